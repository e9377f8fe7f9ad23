// Finds the system calls to redirect. A branch is as long as any instruction, so there is always
// room.
#include <llvm/ADT/DenseSet.h>
#include <llvm/Support/MathExtras.h>

#include "arch/arch.h"

namespace sold::aarch64 {
namespace {

constexpr uint32_t kFileCalls[] = {
#define FILE_CALL(number, ...) number,
#include "arch/aarch64/file_calls.def"
#undef FILE_CALL
};

struct Instruction {
  uint64_t address;
  Bytes bytes;
  bool is_target = false;  // of some branch

  uint32_t word() const { return Load<uint32_t>(bytes.data()); }
  bool Is(uint32_t mask, uint32_t bits) const { return (word() & mask) == bits; }
  bool is_system_call() const { return word() == 0xd4000001; }
  bool is_plain_branch() const { return Is(0x7c000000, 0x14000000); }  // b or bl
  // The group of branches, exceptions and system instructions, with the landing pads.
  bool is_special() const { return Is(0x1c000000, 0x14000000); }
  // adr, adrp, or a load of a literal.
  bool is_relative() const { return Is(0x1f000000, 0x10000000) || Is(0x3b000000, 0x18000000); }
  bool is_move_to_x8() const { return Is(0x7fe0001f, 0x52800008); }
  // An instruction's result is in its lowest field, and that of a load of a pair in another too.
  bool may_change_x8() const { return Is(0x1f, 8) || Is(0x3a407c00, 0x28402000); }

  // Of a direct branch; otherwise 0.
  uint64_t destination() const {
    if (is_plain_branch()) return address + 4 * llvm::SignExtend64<26>(word());
    if (Is(0xff000000, 0x54000000) || Is(0x7e000000, 0x34000000))  // b.cond, cbz and cbnz
      return address + 4 * llvm::SignExtend64<19>(word() >> 5);
    if (Is(0x7e000000, 0x36000000))
      return address + 4 * llvm::SignExtend64<14>(word() >> 5);  // tbz and tbnz
    return 0;
  }
};

std::vector<Instruction> DecodeAll(ArrayRef<Code> sections) {
  std::vector<Instruction> all;
  llvm::DenseSet<uint64_t> targets;
  for (const Code& section : sections) {
    for (size_t at = 0; at + sizeof(uint32_t) <= section.bytes.size(); at += sizeof(uint32_t)) {
      all.push_back({section.address + at, section.bytes.slice(at, sizeof(uint32_t))});
      targets.insert(all.back().destination() % kAddressLimit);
    }
  }
  for (Instruction& one : all) one.is_target = targets.contains(one.address);
  return all;
}

// A call is left alone only if the one way to it loads a number that is of no concern.
bool MayConcernFiles(ArrayRef<Instruction> all, size_t call) {
  for (size_t i = call; i > 0 && !all[i].is_target && !all[i - 1].is_special(); --i) {
    if (all[i - 1].is_move_to_x8())
      return llvm::is_contained(kFileCalls, all[i - 1].word() >> 5 & 0xffff);
    if (all[i - 1].may_change_x8()) break;
  }
  return true;
}

// The cancellable routine is known by its shape, in glibc and musl alike:
//
//   ldr w0, [x0]     the thread's flag, which it tests
//   mov x8, x1       the number, and then the other arguments
//   svc 0
//   ret
std::optional<uint64_t> CancellableRoutineWith(ArrayRef<Instruction> all, size_t call) {
  constexpr size_t kMostInstructions = 16;
  constexpr uint32_t kLandingPad = 0xd503245f;
  if (call + 1 == all.size() || all[call + 1].word() != 0xd65f03c0) return std::nullopt;
  bool takes_number = false;
  for (size_t i = call; i-- > 0 && call - i < kMostInstructions;) {
    takes_number |= all[i].word() == 0xaa0103e8;
    if (takes_number && all[i].word() == 0xb9400000)
      return all[i > 0 && all[i - 1].word() == kLandingPad ? i - 1 : i].address;
  }
  return std::nullopt;
}

Error AddBranchesTo(uint64_t routine, ArrayRef<Instruction> all, std::vector<Site>& sites) {
  for (const Instruction& one : all) {
    if (one.destination() != routine) continue;
    if (!one.is_plain_branch())
      return Fail("the branch at ", Hex(one.address),
                  " to its cancellable routine cannot be redirected");
    sites.push_back({one.address, one.bytes, 0, Site::kToCancellable, routine});
  }
  return Ok();
}

Site SiteAt(ArrayRef<Instruction> all, size_t call, Sweep sweep) {
  if (sweep == Sweep::kForFiles && call > 0 && !all[call].is_target &&
      !all[call - 1].is_special() && !all[call - 1].is_relative())
    return {all[call - 1].address, all[call - 1].bytes, sizeof(uint32_t), Site::kBeforeCall};
  return {all[call].address, all[call].bytes};
}

}  // namespace

// All of the loader's calls are redirected.
Expected<std::vector<Site>> FindSites(ArrayRef<Code> code, Sweep sweep) {
  const std::vector<Instruction> all = DecodeAll(code);
  std::vector<Site> sites;
  for (size_t i = 0; i < all.size(); ++i) {
    if (!all[i].is_system_call() || (sweep == Sweep::kForFiles && !MayConcernFiles(all, i)))
      continue;
    if (const std::optional<uint64_t> routine = CancellableRoutineWith(all, i)) {
      RETURN_IF_ERROR(AddBranchesTo(*routine, all, sites));
    } else {
      sites.push_back(SiteAt(all, i, sweep));
    }
  }
  return sites;
}

}  // namespace sold::aarch64
