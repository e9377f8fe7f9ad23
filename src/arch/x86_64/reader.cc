#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include "arch/code_reader.h"

namespace sold::x86_64 {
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

bool IsBranch(CodeCursor& code, uint8_t opcode, uint64_t target) {
  return code.Is({opcode}) && code.HasWord() &&
         code.address + 4 + llvm::SignExtend64<32>(code.Word()) == target && code.Skip(4);
}

class Matcher final : public CodeReader {
  std::optional<StubMeaning> ReadStub(Bytes code, uint64_t address, uint64_t got) const override {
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

  std::optional<size_t> ReadRedirection(const Site& site, const Redirection& way, Bytes jump,
                                        Bytes trampoline) const override {
    CodeCursor there = {jump, way.site};
    CodeCursor code = {trampoline, way.trampoline};
    const uint64_t end = way.site + site.code.size();
    const auto asks = [&] {
      return IsBranch(there, 0xe9, way.trampoline) &&
             llvm::all_of(there.rest, [](uint8_t byte) { return byte == 0xcc; }) &&
             code.Is(site.code.take_front(site.call_offset)) &&
             code.Is({0x48, 0x8d, 0x64, 0x24, 0x80}) &&  // below the red zone
             IsBranch(code, 0xe8, way.server) && code.Is({0x48, 0x8d, 0xa4, 0x24, 0x80, 0, 0, 0});
    };
    bool is_right = false;
    if (site.kind == Site::kAroundCall) {
      is_right = asks() && code.Is({0xe3, 0x02, 0x0f, 0x05}) &&  // the call, unless %rcx is zero
                 code.Is(site.code.drop_front(site.call_offset + 2)) && IsBranch(code, 0xe9, end);
    } else if (site.kind == Site::kBeforeCall) {
      is_right = asks() && code.Is({0xe3, 0x05}) && IsBranch(code, 0xe9, end) &&
                 IsBranch(code, 0xe9, end + 2);
    } else {
      is_right =
          IsBranch(there, site.code[0], way.trampoline) && IsBranch(code, 0xe8, way.server) &&
          code.Is({0x4d, 0x85, 0xdb, 0x74, 0x05}) &&  // on to the routine, unless %r11 is zero
          IsBranch(code, 0xe9, end + Load<int32_t>(&site.code[1])) && code.Is({0xc3});
    }
    return is_right ? std::optional(code.address - way.trampoline) : std::nullopt;
  }
};

}  // namespace

const CodeReader& Reader() {
  static const Matcher kReader;
  return kReader;
}

}  // namespace sold::x86_64
