// Finds room for a five-byte jump around each two-byte syscall instruction:
//
//   b8 01 01 00 00      mov $257, %eax          these two are the site, and move to the trampoline
//   0f 05               syscall
//   48 3d 00 f0 ff ff   cmp $-4096, %rax        this would have done as well
//
// An instruction can move unless it branches or has a relative operand. Nothing may branch to any
// instruction of a site but its first.
#include <llvm/ADT/DenseSet.h>
#include <llvm/MC/MCAsmInfo.h>
#include <llvm/MC/MCContext.h>
#include <llvm/MC/MCDisassembler/MCDisassembler.h>
#include <llvm/MC/MCInst.h>
#include <llvm/MC/MCInstrAnalysis.h>
#include <llvm/MC/MCInstrInfo.h>
#include <llvm/MC/MCRegisterInfo.h>
#include <llvm/MC/MCSubtargetInfo.h>
#include <llvm/MC/MCTargetOptions.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Support/TargetSelect.h>

#include <mutex>

#include "arch/arch.h"

namespace sold::x86_64 {
namespace {

constexpr size_t kJumpSize = 5;
// All that serve.c may answer: read, open, close, stat, fstat, lseek, mmap, pread64, access,
// openat, newfstatat and faccessat.
constexpr uint32_t kLoadersCalls[] = {0, 2, 3, 4, 5, 8, 9, 17, 21, 257, 262, 269};
constexpr uint32_t kFileCalls[] = {
#define FILE_CALL(number, ...) number,
#include "arch/x86_64/file_calls.def"
#undef FILE_CALL
};

struct Instruction {
  uint64_t address = 0;
  Bytes bytes;
  uint64_t destination = 0;  // of a direct branch
  bool branches = false;
  bool can_move = false;
  bool changes_number = false;  // it writes to %rax
  bool is_target = false;       // of some branch

  bool is_system_call() const { return bytes == Bytes({0x0f, 0x05}); }
  bool is_move_to_eax() const { return bytes.size() == 5 && bytes[0] == 0xb8; }
  bool clears_eax() const { return bytes == Bytes({0x31, 0xc0}); }
};

// Older loaders save the bound registers of Intel's MPX, which LLVM has forgotten. They do so with
// 66 0f 1a and 66 0f 1b, which take their operands as the long nop 66 0f 1f does.
Buffer WithMpxAsNop(Bytes code) {
  constexpr size_t kLongestInstruction = 15;
  Buffer copy = code.take_front(kLongestInstruction).vec();
  if (copy.size() > 2 && copy[0] == 0x66 && copy[1] == 0x0f && (copy[2] == 0x1a || copy[2] == 0x1b))
    copy[2] = 0x1f;
  return copy;
}

class Disassembler {
 public:
  Disassembler()
      : target_(FindTarget()),
        registers_(target_.createMCRegInfo(kTriple)),
        syntax_(target_.createMCAsmInfo(*registers_, kTriple, llvm::MCTargetOptions())),
        processor_(target_.createMCSubtargetInfo(kTriple, "", "")),
        opcodes_(target_.createMCInstrInfo()),
        analysis_(target_.createMCInstrAnalysis(opcodes_.get())),
        context_(llvm::Triple(kTriple), syntax_.get(), registers_.get(), processor_.get()),
        decoder_(target_.createMCDisassembler(*processor_, context_)),
        rax_(Register("RAX")),
        al_(Register("AL")),
        rip_(Register("RIP")) {}

  Expected<std::vector<Instruction>> DecodeAll(ArrayRef<Code> sections) const {
    std::vector<Instruction> all;
    for (const Code& section : sections) {
      for (uint64_t at = 0, size = 0; at < section.bytes.size(); at += size) {
        const Bytes code = section.bytes.drop_front(at);
        const uint64_t address = section.address + at;
        llvm::MCInst decoded;
        if (!Decode(code, address, decoded, size) &&
            !Decode(WithMpxAsNop(code), address, decoded, size))
          return Fail("the instruction at ", Hex(address), " is unknown to sold's LLVM");
        all.push_back(Describe(decoded, address, code.take_front(size)));
        analysis_->evaluateBranch(decoded, address, size, all.back().destination);
      }
    }
    llvm::DenseSet<uint64_t> targets;
    for (const Instruction& one : all) targets.insert(one.destination % kAddressLimit);
    for (Instruction& one : all) one.is_target = targets.contains(one.address);
    return all;
  }

 private:
  static constexpr const char* kTriple = "x86_64-linux-gnu";

  static const llvm::Target& FindTarget() {
    static std::once_flag registered;
    std::call_once(registered, [] {
      LLVMInitializeX86TargetInfo();
      LLVMInitializeX86TargetMC();
      LLVMInitializeX86Disassembler();
    });
    std::string error;
    return *llvm::TargetRegistry::lookupTarget(kTriple, error);
  }

  bool Decode(Bytes code, uint64_t address, llvm::MCInst& decoded, uint64_t& size) const {
    return decoder_->getInstruction(decoded, size, code, address, llvm::nulls()) ==
           llvm::MCDisassembler::Success;
  }

  unsigned Register(std::string_view name) const {
    unsigned number = 1;
    while (registers_->getName(number) != name) ++number;
    return number;
  }

  Instruction Describe(const llvm::MCInst& decoded, uint64_t address, Bytes bytes) const {
    const llvm::MCInstrDesc& kind = opcodes_->get(decoded.getOpcode());
    const llvm::StringRef name = opcodes_->getName(decoded.getOpcode());
    const bool is_relative = llvm::any_of(decoded, [&](const llvm::MCOperand& operand) {
      return operand.isReg() && operand.getReg() == rip_;
    });
    Instruction one = {address, bytes};
    one.branches = kind.isBranch() || kind.isCall() || kind.isReturn();
    // LLVM takes some prefixes for instructions, and a landing pad has to stay where it is.
    one.can_move = !one.branches && !is_relative && !one.is_system_call() &&
                   !name.contains("PREFIX") && !name.contains("ENDBR");
    one.changes_number = one.is_system_call() || kind.hasDefOfPhysReg(decoded, rax_, *registers_) ||
                         kind.hasImplicitDefOfPhysReg(al_, registers_.get());
    return one;
  }

  const llvm::Target& target_;
  std::unique_ptr<llvm::MCRegisterInfo> registers_;
  std::unique_ptr<llvm::MCAsmInfo> syntax_;
  std::unique_ptr<llvm::MCSubtargetInfo> processor_;
  std::unique_ptr<llvm::MCInstrInfo> opcodes_;
  std::unique_ptr<llvm::MCInstrAnalysis> analysis_;
  llvm::MCContext context_;
  std::unique_ptr<llvm::MCDisassembler> decoder_;
  unsigned rax_, al_, rip_;
};

// A call is left alone only if the one way to it loads a number that is of no concern.
bool MayConcernFiles(ArrayRef<Instruction> all, size_t call, Sweep sweep) {
  const ArrayRef<uint32_t> wanted = sweep == Sweep::kForFiles ? ArrayRef<uint32_t>(kFileCalls)
                                                              : ArrayRef<uint32_t>(kLoadersCalls);
  for (size_t i = call; i > 0 && !all[i].is_target && !all[i - 1].branches; --i) {
    const Instruction& before = all[i - 1];
    if (before.is_move_to_eax())
      return llvm::is_contained(wanted, Load<uint32_t>(&before.bytes[1]));
    if (before.clears_eax()) return llvm::is_contained(wanted, 0U);
    if (before.changes_number) break;
  }
  return true;
}

// Instructions before `floor` belong to the previous site.
std::optional<Site> SiteAround(ArrayRef<Instruction> all, size_t call, uint64_t floor) {
  size_t first = call;
  size_t last = call;
  const auto size = [&] { return all[last].address + all[last].bytes.size() - all[first].address; };
  const auto can_take_previous = [&] {
    return first > 0 && !all[first].is_target && all[first - 1].can_move &&
           all[first - 1].address >= floor;
  };
  const auto can_take_next = [&] {
    return last + 1 < all.size() && !all[last + 1].is_target && all[last + 1].can_move;
  };
  while (size() < kJumpSize && can_take_previous()) --first;
  while (size() < kJumpSize && can_take_next()) ++last;
  if (size() < kJumpSize) return std::nullopt;
  return Site{all[first].address, Bytes(all[first].bytes.data(), size()),
              all[call].address - all[first].address};
}

std::optional<Site> SiteBefore(ArrayRef<Instruction> all, size_t call, uint64_t floor) {
  size_t first = call;
  const auto size = [&] { return all[call].address - all[first].address; };
  for (; size() < kJumpSize; --first) {
    if (first == 0 || all[first].is_target || !all[first - 1].can_move ||
        all[first - 1].address < floor)
      return std::nullopt;
  }
  return Site{all[first].address, Bytes(all[first].bytes.data(), size()), size(),
              Site::kBeforeCall};
}

// The cancellable routine is known by its shape, in glibc and musl alike:
//
//   mov (%rdi), %eax     the thread's flag, which it tests
//   mov %rsi, %rax       the number, and then the other arguments
//   syscall
//   ret
std::optional<uint64_t> CancellableRoutineWith(ArrayRef<Instruction> all, size_t call) {
  constexpr size_t kMostInstructions = 16;
  if (call + 1 == all.size() || all[call + 1].bytes != Bytes({0xc3})) return std::nullopt;
  bool takes_number = false;
  for (size_t i = call; i-- > 0 && call - i < kMostInstructions;) {
    takes_number |= all[i].bytes == Bytes({0x48, 0x89, 0xf0});
    if (!takes_number || all[i].bytes != Bytes({0x8b, 0x07})) continue;
    const bool has_landing_pad = i > 0 && all[i - 1].bytes == Bytes({0xf3, 0x0f, 0x1e, 0xfa});
    return all[has_landing_pad ? i - 1 : i].address;
  }
  return std::nullopt;
}

Error AddBranchesTo(uint64_t routine, ArrayRef<Instruction> all, std::vector<Site>& sites) {
  for (const Instruction& one : all) {
    if (one.destination != routine) continue;
    if (one.bytes.size() != kJumpSize || (one.bytes[0] != 0xe8 && one.bytes[0] != 0xe9))
      return Fail("the branch at ", Hex(one.address),
                  " to its cancellable routine cannot be redirected");
    sites.push_back({one.address, one.bytes, 0, Site::kToCancellable, routine});
  }
  return Ok();
}

}  // namespace

Expected<std::vector<Site>> FindSites(ArrayRef<Code> code, Sweep sweep) {
  ASSIGN_OR_RETURN(const std::vector<Instruction> all, Disassembler().DecodeAll(code));
  std::vector<Site> sites;
  uint64_t floor = 0;
  for (size_t i = 0; i < all.size(); ++i) {
    if (!all[i].is_system_call() || !MayConcernFiles(all, i, sweep)) continue;
    std::optional<Site> site;
    if (sweep == Sweep::kForFiles) {
      if (const std::optional<uint64_t> routine = CancellableRoutineWith(all, i)) {
        RETURN_IF_ERROR(AddBranchesTo(*routine, all, sites));
        continue;
      }
      site = SiteBefore(all, i, floor);
    }
    if (!site) site = SiteAround(all, i, floor);
    if (!site)
      return Fail("there is no room for a jump at the system call at ", Hex(all[i].address));
    sites.push_back(*site);
    floor = site->address + site->code.size();
  }
  return sites;
}

}  // namespace sold::x86_64
