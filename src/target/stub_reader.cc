#include "target/stub_reader.h"

#include <llvm/Support/MathExtras.h>

namespace sold {
namespace {

// Whether `code` spells `pattern`, in which '?' is any byte, and is `filler` from there to `size`.
bool Spells(Bytes code, std::string_view pattern, uint64_t size, uint8_t filler) {
  if (code.size() < size) return false;
  for (size_t i = 0; i < size; ++i) {
    const uint8_t wanted = i < pattern.size() ? pattern[i] : filler;
    if (wanted != '?' && wanted != code[i]) return false;
  }
  return true;
}

std::optional<StubMeaning> ReadX86_64(Bytes code, uint64_t address, uint64_t got) {
  const auto destination = [&](size_t at) { return address + at + 4 + Load<int32_t>(&code[at]); };
  if (Spells(code, "\xf3\x0f\x1e\xfa\xff\x25????", 16, 0xcc)) {
    return StubMeaning{StubMeaning::kJump, 16, destination(6)};
  }
  if (Spells(code, "\xf3\x0f\x1e\xfa\x68????\xe9????", 16, 0xcc)) {
    return StubMeaning{StubMeaning::kLazy, 16, destination(10), Load<uint32_t>(&code[5])};
  }
  if (Spells(code, "\xff\x35????\xff\x25????", 32, 0xcc) && destination(2) == got + 8 &&
      destination(8) == got + 16) {
    return StubMeaning{StubMeaning::kHeader, 32};
  }
  return std::nullopt;
}

// All three kinds have an adrp into x16 as their second instruction.
std::optional<StubMeaning> ReadAArch64(Bytes code, uint64_t address, uint64_t got) {
  if (code.size() < 16) return std::nullopt;
  const auto word = [&](size_t i) { return uint64_t{Load<uint32_t>(&code[4 * i])}; };
  if ((word(1) & 0x9f00001f) != 0x90000010) return std::nullopt;
  const uint64_t page =
      AlignDown(address + 4, 4096) +
      llvm::SignExtend64<21>((word(1) >> 3 & 0x1ffffc) | (word(1) >> 29 & 3)) * 4096;
  const auto immediate = [&](size_t i) { return word(i) >> 10 & 0xfff; };
  const auto is_load = [&](size_t i) { return (word(i) & 0xffc003ff) == 0xf9400211; };
  const auto is_add = [&](size_t i) { return (word(i) & 0xffc003ff) == 0x91000210; };
  constexpr uint32_t kBtiC = 0xd503245f;
  constexpr uint32_t kBrX17 = 0xd61f0220;
  constexpr uint32_t kPushX16AndX30 = 0xa9bf7bf0;

  if (word(0) == kBtiC && is_load(2) && word(3) == kBrX17) {
    return StubMeaning{StubMeaning::kJump, 16, page + 8 * immediate(2)};
  }
  if (word(0) == kBtiC && is_add(2) && word(3) >> 26 == 5 && immediate(2) % 8 == 0) {
    return StubMeaning{StubMeaning::kLazy, 16, address + 12 + llvm::SignExtend64<26>(word(3)) * 4,
                       (page + immediate(2) - got) / 8 - 3};
  }
  if (code.size() >= 32 && word(0) == kPushX16AndX30 && is_load(2) && is_add(3) &&
      word(4) == kBrX17 && AllZero(code.slice(20, 12)) && page + 8 * immediate(2) == got + 16 &&
      page + immediate(3) == got + 16) {
    return StubMeaning{StubMeaning::kHeader, 32};
  }
  return std::nullopt;
}

}  // namespace

std::optional<StubMeaning> ReadStub(const Target& target, Bytes code, uint64_t address,
                                    uint64_t got) {
  return &target == &X86_64() ? ReadX86_64(code, address, got) : ReadAArch64(code, address, got);
}

}  // namespace sold
