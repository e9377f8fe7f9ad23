#include "arch/code_writer.h"

namespace sold::aarch64 {

Expected<std::vector<Site>> FindSites(ArrayRef<Code> code, Sweep sweep);
const CodeReader& Reader();

namespace {

constexpr PltShape kPlt = {/*header_size=*/32, /*stub_size=*/16, /*reserved_got_words=*/3};

constexpr Arch::Relocation kRelocations[] = {
    {R_AARCH64_RELATIVE, RelocKind::kRelative},
    {R_AARCH64_ABS64, RelocKind::kAbsolute},
    {R_AARCH64_JUMP_SLOT, RelocKind::kCall},
    {R_AARCH64_GLOB_DAT, RelocKind::kGot},
    {R_AARCH64_NONE, RelocKind::kNone},
    {R_AARCH64_COPY, RelocKind::kCopy},
    {R_AARCH64_IRELATIVE, RelocKind::kIndirect},
    {R_AARCH64_TLS_DTPMOD64, RelocKind::kTlsModule},
    {R_AARCH64_TLS_DTPREL64, RelocKind::kTlsOffset},
    {R_AARCH64_TLS_TPREL64, RelocKind::kTlsStatic},
    {R_AARCH64_TLSDESC, RelocKind::kTlsDescriptor},
};

constexpr Arch::PropertyRange kProperties[] = {
    {{GNU_PROPERTY_AARCH64_FEATURE_1_AND, GNU_PROPERTY_AARCH64_FEATURE_1_AND + 1},
     PropertyRule::kAll},
};

// They describe a member's own PLT. Calls with a variant convention are bound at start-up.
constexpr int64_t kAdvisoryTags[] = {DT_AARCH64_BTI_PLT, DT_AARCH64_PAC_PLT,
                                     DT_AARCH64_VARIANT_PCS};

// x16 and x17 are the registers that the ABI leaves to PLT code.
class Assembler {
 public:
  Assembler(uint8_t* out, uint64_t address) : out_(out), address_(address) {}
  void LandingPad() { Emit(0xd503245f); }      // bti c
  void SaveX16AndLink() { Emit(0xa9bf7bf0); }  // stp x16, x30, [sp, #-16]!
  void PageToX16(uint64_t of) {                // adrp x16, of
    const uint64_t pages = (of >> 12) - (address_ >> 12);
    Emit(0x90000010 | (pages & 3) << 29 | (pages >> 2 & 0x7ffff) << 5);
  }
  void AddToX16(uint64_t of) { Emit(0x91000210 | (of & 0xfff) << 10); }  // add x16, x16, :lo12:of
  void LoadX17(uint64_t of) { Emit(0xf9400211 | (of & 0xff8) << 7); }    // ldr x17, [x16, :lo12:of]
  void JumpToX17() { Emit(0xd61f0220); }                                 // br x17
  void Jump(uint64_t to) { Emit(0x14000000 | ((to - address_) >> 2 & 0x3ffffff)); }  // b to

 private:
  void Emit(uint32_t instruction) {
    Store(out_, instruction);
    out_ += sizeof instruction;
    address_ += sizeof instruction;
  }

  uint8_t* out_;
  uint64_t address_;
};

constexpr uint32_t kSystemCall = 0xd4000001;  // svc #0
constexpr uint32_t kBranch = 0x14000000;
constexpr uint32_t kBranchAndLink = 0x94000000;
constexpr uint32_t kSaveScratch = 0xa9bf7bf0;          // stp x16, x30, [sp, #-16]!
constexpr uint32_t kRestoreScratch = 0xa8c17bf0;       // ldp x16, x30, [sp], #16
constexpr uint32_t kSkipThreeIfAnswered = 0xb4000090;  // cbz x16, . + 16
constexpr uint32_t kSkipTwoIfAnswered = 0xb4000070;    // cbz x16, . + 12
constexpr uint32_t kReturn = 0xd65f03c0;

// `code` begins at `address`.
void AppendBranch(Buffer& code, uint64_t address, uint32_t opcode, uint64_t target) {
  const uint64_t distance = target - (address + code.size());
  Append(code, static_cast<uint32_t>(opcode | (distance >> 2 & 0x3ffffff)));
}

bool IsBareSection(Bytes code, bool calls_profiler) {
  constexpr size_t kMostInstructions = 7;
  size_t calls = 0;
  for (size_t at = 0; at + sizeof(uint32_t) <= code.size(); at += sizeof(uint32_t))
    calls += (Load<uint32_t>(&code[at]) & 0xfc000000) == kBranchAndLink ? 1 : 0;
  return code.size() <= kMostInstructions * sizeof(uint32_t) && calls <= (calls_profiler ? 1 : 0);
}

constexpr ManylinuxVersions kManylinux[] = {{17, "LIBATOMIC_1.0"},
                                            {26, "GLIBCXX_3.4.24 CXXABI_1.3.11 GCC_7.0.0"}};

// The lazy resolver takes no index. It derives one from x16, the address of the call's slot in the
// GOT, even where the relocation writes somewhere else.
class Writer final : public CodeWriter {
  void WriteHeader(uint8_t* out, uint64_t address, uint64_t got) const override {
    const uint64_t resolver = got + 2 * kWord;
    Assembler code(out, address);
    code.SaveX16AndLink();
    code.PageToX16(resolver);
    code.LoadX17(resolver);
    code.AddToX16(resolver);
    code.JumpToX17();
  }
  void WriteLazyStub(uint8_t* out, uint64_t address, uint32_t index, uint64_t header,
                     uint64_t got) const override {
    const uint64_t slot = got + kPlt.GotSlotOffset(index);
    Assembler code(out, address);
    code.LandingPad();
    code.PageToX16(slot);
    code.AddToX16(slot);
    code.Jump(header);
  }
  void WriteJumpStub(uint8_t* out, uint64_t address, uint64_t slot) const override {
    Assembler code(out, address);
    code.LandingPad();
    code.PageToX16(slot);
    code.LoadX17(slot);
    code.JumpToX17();
  }
  Buffer WriteJump(const Site& site, const Redirection& way) const override {
    Buffer code;
    const bool links =
        site.kind == Site::kToCancellable && Load<uint32_t>(site.code.data()) >= kBranchAndLink;
    AppendBranch(code, way.site, links ? kBranchAndLink : kBranch, way.trampoline);
    return code;
  }
  Buffer WriteTrampoline(const Site& site, const Redirection& way) const override {
    const uint64_t end = way.site + site.code.size();
    Buffer code = site.code.take_front(site.call_offset).vec();
    Append(code, kSaveScratch);
    AppendBranch(code, way.trampoline, kBranchAndLink, way.server);
    Append(code, site.kind == Site::kAroundCall ? kSkipThreeIfAnswered : kSkipTwoIfAnswered);
    Append(code, kRestoreScratch);
    if (site.kind == Site::kAroundCall) Append(code, kSystemCall);
    AppendBranch(code, way.trampoline, kBranch,
                 site.kind == Site::kToCancellable ? way.site - site.address + site.routine : end);
    Append(code, kRestoreScratch);
    if (site.kind == Site::kToCancellable) {
      Append(code, kReturn);
    } else {
      AppendBranch(code, way.trampoline, kBranch, site.kind == Site::kBeforeCall ? end + 4 : end);
    }
    return code;
  }
};

}  // namespace

const Arch& Describe() {
  static const Writer kWriter;
  static const Arch kArch = {
      EM_AARCH64,
      "aarch64",
      /*ld_cache_flags=*/0x0a03,
      /*largest_page=*/65536,
      kRelocations,
      /*slots_take_addends=*/true,
      /*tls_below_thread_pointer=*/false,
      /*thread_header_size=*/16,
      /*thread_alignment=*/32,
      /*stack_executable_by_default=*/false,
      kProperties,
      /*isa_level_property=*/0,
      kAdvisoryTags,
      "/lib/ld-linux-aarch64.so.1",
      STO_AARCH64_VARIANT_PCS,
      kPlt,
      kWriter,
      Reader(),
      FindSites,
      IsBareSection,
      /*first_manylinux=*/17,
      kManylinux,
  };
  return kArch;
}

}  // namespace sold::aarch64
