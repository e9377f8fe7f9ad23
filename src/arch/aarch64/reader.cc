#include <llvm/Support/MathExtras.h>

#include "arch/code_reader.h"

namespace sold::aarch64 {
namespace {

bool IsWord(CodeCursor& code, uint32_t expected) {
  return code.HasWord() && code.Word() == expected && code.Skip(4);
}

bool IsBranch(CodeCursor& code, bool links, uint64_t target) {
  return code.HasWord() && code.Word() >> 26 == (links ? 0b100101 : 0b000101) &&
         code.address + 4 * llvm::SignExtend64<26>(code.Word()) == target && code.Skip(4);
}

class Matcher final : public CodeReader {
  // All three kinds have an adrp into x16 as their second instruction.
  std::optional<StubMeaning> ReadStub(Bytes code, uint64_t address, uint64_t got) const override {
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

  std::optional<size_t> ReadRedirection(const Site& site, const Redirection& way, Bytes jump,
                                        Bytes trampoline) const override {
    CodeCursor there = {jump, way.site};
    CodeCursor code = {trampoline, way.trampoline};
    const auto restores = [&] { return IsWord(code, 0xa8c17bf0); };
    const auto asks = [&] {
      return IsWord(code, 0xa9bf7bf0) && IsBranch(code, true, way.server);  // it saves x16 and x30
    };
    const auto goes_to = [&](uint64_t distance) {
      return IsBranch(code, false, way.site + distance);
    };
    bool is_right = false;
    if (site.kind == Site::kAroundCall) {
      is_right = IsBranch(there, false, way.trampoline) && asks() &&
                 IsWord(code, 0xb4000090) &&  // past the next three, if x16 is zero
                 restores() && IsWord(code, 0xd4000001) && goes_to(4) &&  // the call
                 restores() && goes_to(4);
    } else if (site.kind == Site::kBeforeCall) {
      is_right = IsBranch(there, false, way.trampoline) && code.Is(site.code) && asks() &&
                 IsWord(code, 0xb4000070) &&  // past the next two
                 restores() && goes_to(4) && restores() && goes_to(8);
    } else {
      const auto original = Load<uint32_t>(site.code.data());
      is_right = IsBranch(there, original >> 31 != 0, way.trampoline) && asks() &&
                 IsWord(code, 0xb4000070) && restores() &&
                 goes_to(4 * llvm::SignExtend64<26>(original)) && restores() &&
                 IsWord(code, 0xd65f03c0);
    }
    return is_right ? std::optional(code.address - way.trampoline) : std::nullopt;
  }
};

}  // namespace

const CodeReader& Reader() {
  static const Matcher kReader;
  return kReader;
}

}  // namespace sold::aarch64
