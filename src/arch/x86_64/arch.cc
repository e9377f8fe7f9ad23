#include <llvm/ADT/STLExtras.h>

#include "arch/code_writer.h"

namespace sold::x86_64 {

Expected<std::vector<Site>> FindSites(ArrayRef<Code> code, Sweep sweep);
const CodeReader& Reader();

namespace {

constexpr PltShape kPlt = {/*header_size=*/32, /*stub_size=*/16, /*reserved_got_words=*/3};

constexpr Arch::Relocation kRelocations[] = {
    {R_X86_64_RELATIVE, RelocKind::kRelative},
    {R_X86_64_64, RelocKind::kAbsolute},
    {R_X86_64_JUMP_SLOT, RelocKind::kCall},
    {R_X86_64_GLOB_DAT, RelocKind::kGot},
    {R_X86_64_NONE, RelocKind::kNone},
    {R_X86_64_COPY, RelocKind::kCopy},
    {R_X86_64_IRELATIVE, RelocKind::kIndirect},
    {R_X86_64_DTPMOD64, RelocKind::kTlsModule},
    {R_X86_64_DTPOFF64, RelocKind::kTlsOffset},
    {R_X86_64_TPOFF64, RelocKind::kTlsStatic},
    {R_X86_64_TLSDESC, RelocKind::kTlsDescriptor},
    {R_X86_64_32, RelocKind::kAbsolute32},
    {R_X86_64_PC32, RelocKind::kPcRelative32},
    {R_X86_64_SIZE32, RelocKind::kSize32},
    {R_X86_64_SIZE64, RelocKind::kSize64},
    {38, RelocKind::kRelative},  // R_X86_64_RELATIVE64, which LLVM does not list
};

constexpr Arch::PropertyRange kProperties[] = {
    {{0xc0000000, 0xc0000002}, PropertyRule::kForLinkers},  // withdrawn forms of the ISA level
    {{0xc0000002, 0xc0008000}, PropertyRule::kAll},
    {{0xc0008000, 0xc0010000}, PropertyRule::kAny},
    {{0xc0010000, 0xc0018000}, PropertyRule::kAnyIfKnown},
};

// DT_X86_64_PLT, DT_X86_64_PLTSZ and DT_X86_64_PLTENT, which allow the loader to rewrite the PLT.
constexpr int64_t kAdvisoryTags[] = {0x70000000, 0x70000001, 0x70000003};

// Lays instructions down one after another, over a background of breakpoints.
class Assembler {
 public:
  Assembler(uint8_t* out, uint64_t address, uint64_t size) : out_(out), address_(address) {
    std::memset(out, 0xcc, size);
  }
  void LandingPad() { Emit({0xf3, 0x0f, 0x1e, 0xfa}); }
  void Push(uint32_t value) { Emit({0x68}), Operand(value); }
  void Jump(uint64_t to) { Emit({0xe9}), Displacement(to); }
  void PushFrom(uint64_t slot) { Emit({0xff, 0x35}), Displacement(slot); }
  void JumpThrough(uint64_t slot) { Emit({0xff, 0x25}), Displacement(slot); }

 private:
  void Emit(std::initializer_list<uint8_t> bytes) {
    for (const uint8_t byte : bytes) out_[size_++] = byte;
  }
  void Operand(uint32_t value) {
    Store(out_ + size_, value);
    size_ += sizeof value;
  }
  void Displacement(uint64_t to) { Operand(to - (address_ + size_ + 4)); }

  uint8_t* out_;
  uint64_t address_;
  size_t size_ = 0;
};

constexpr uint8_t kCall = 0xe8;
constexpr uint8_t kJump = 0xe9;
constexpr uint8_t kTrap = 0xcc;

// `code` begins at `address`.
void AppendBranch(Buffer& code, uint64_t address, uint8_t opcode, uint64_t target) {
  code.push_back(opcode);
  Append(code, static_cast<int32_t>(target - (address + code.size() + sizeof(int32_t))));
}

// Only their sizes tell these apart, since they have no fixed length of instruction.
bool IsBareSection(Bytes code, bool calls_profiler) {
  constexpr size_t kWithCall[] = {0x17, 0x1a, 0x1b};
  constexpr size_t kWithout[] = {0x3, 0x9, 0xd};
  return llvm::is_contained(calls_profiler ? kWithCall : kWithout, code.size());
}

class Writer final : public CodeWriter {
  void WriteHeader(uint8_t* out, uint64_t address, uint64_t got) const override {
    Assembler code(out, address, kPlt.header_size);
    code.PushFrom(got + kWord);
    code.JumpThrough(got + 2 * kWord);
  }
  void WriteLazyStub(uint8_t* out, uint64_t address, uint32_t index, uint64_t header,
                     uint64_t /*got*/) const override {
    Assembler code(out, address, kPlt.stub_size);
    code.LandingPad();
    code.Push(index);
    code.Jump(header);
  }
  void WriteJumpStub(uint8_t* out, uint64_t address, uint64_t slot) const override {
    Assembler code(out, address, kPlt.stub_size);
    code.LandingPad();
    code.JumpThrough(slot);
  }
  Buffer WriteJump(const Site& site, const Redirection& way) const override {
    Buffer code;
    AppendBranch(code, way.site, site.kind == Site::kToCancellable ? site.code[0] : kJump,
                 way.trampoline);
    code.resize(site.code.size(), kTrap);
    return code;
  }
  // It steps over the red zone, and none of its own instructions changes the flags.
  Buffer WriteTrampoline(const Site& site, const Redirection& way) const override {
    Buffer code;
    if (site.kind == Site::kToCancellable) {
      AppendBranch(code, way.trampoline, kCall, way.server);
      AppendBytes(code, {0x4d, 0x85, 0xdb, 0x74, 5});  // test %r11, %r11; jz past the jump
      AppendBranch(code, way.trampoline, kJump, way.site - site.address + site.routine);
      code.push_back(0xc3);  // ret
      return code;
    }
    AppendBytes(code, site.code.take_front(site.call_offset));
    AppendBytes(code, {0x48, 0x8d, 0x64, 0x24, 0x80});  // lea -128(%rsp), %rsp
    AppendBranch(code, way.trampoline, kCall, way.server);
    AppendBytes(code, {0x48, 0x8d, 0xa4, 0x24, 0x80, 0, 0, 0});  // lea 128(%rsp), %rsp
    const uint64_t end = way.site + site.code.size();
    if (site.kind == Site::kBeforeCall) {
      AppendBytes(code, {0xe3, 5});  // jrcxz past the jump to the system call
      AppendBranch(code, way.trampoline, kJump, end);
      AppendBranch(code, way.trampoline, kJump, end + 2);
      return code;
    }
    AppendBytes(code, {0xe3, 2});  // jrcxz past the system call
    AppendBytes(code, site.code.drop_front(site.call_offset));
    AppendBranch(code, way.trampoline, kJump, end);
    return code;
  }
};

}  // namespace

const Arch& Describe() {
  static const Writer kWriter;
  static const Arch kArch = {
      EM_X86_64,
      "x86_64",
      /*ld_cache_flags=*/0x0303,
      /*largest_page=*/4096,
      kRelocations,
      /*slots_take_addends=*/false,
      /*tls_below_thread_pointer=*/true,
      /*thread_header_size=*/0,
      /*thread_alignment=*/64,
      /*stack_executable_by_default=*/true,
      kProperties,
      /*isa_level_property=*/0xc0008002,
      kAdvisoryTags,
      "/lib64/ld-linux-x86-64.so.2",
      /*no_lazy_binding_mark=*/0,
      kPlt,
      kWriter,
      Reader(),
      FindSites,
      IsBareSection,
      /*first_manylinux=*/5,
      /*manylinux_versions=*/{},
  };
  return kArch;
}

}  // namespace sold::x86_64
