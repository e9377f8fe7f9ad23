// The bytes that nothing relocates: members' code and constants must be as they were, and all that
// no check has accounted for must be zero. So no byte of the file escapes every check.
#include <llvm/ADT/STLExtras.h>

#include "formats/elf/sections.h"
#include "verify/merge/checks.h"

namespace sold::check {

Error CompareBytes(const Subject& subject, uint64_t address, Bytes expected,
                   llvm::function_ref<uint64_t(uint64_t)> excused) {
  const Bytes found = subject.merged->BytesFrom(address).take_front(expected.size());
  if (found.size() < expected.size()) {
    return Fail("the bytes at ", subject.Describe(address + found.size()), " are missing");
  }
  constexpr size_t kBlock = 4096;
  for (size_t at = 0; at < found.size();) {
    const size_t end = std::min(at + kBlock, found.size());
    if (std::memcmp(&found[at], &expected[at], end - at) == 0) at = end;
    while (at < end) {
      while (at + kWord < end && Load<uint64_t>(&found[at]) == Load<uint64_t>(&expected[at]))
        at += kWord;
      const uint64_t passed = found[at] == expected[at] ? 1 : excused ? excused(address + at) : 0;
      if (passed == 0) {
        return Differs(Cat("the byte at ", subject.Describe(address + at), " is wrong"),
                       Hex(expected[at]), Hex(found[at]));
      }
      at += passed;
    }
  }
  return Ok();
}

Error CheckReadOnlyBytes(const Subject& subject, Workers& workers, Accounted& accounted) {
  // One GPU library may be most of the file, so the threads take equal shares and not members.
  constexpr uint64_t kShare = 4 << 20;
  std::vector<std::pair<uint64_t, Bytes>> shares;
  for (const Library& member : subject.closure.members()) {
    const ElfFile& file = *member.file;
    accounted.Add(subject.gpu[member.id].gathered);
    for (const Phdr& load : file.loads()) {
      if ((load.p_flags & PF_W) != 0) continue;
      for (const Range live : Subtract(FileBackedRange(load), subject.dead[member.id])) {
        accounted.Add(live.Shifted(subject.Bias(member.id)));
        for (uint64_t at = live.begin; at < live.end; at += kShare) {
          shares.emplace_back(at + subject.Bias(member.id),
                              file.BytesFrom(at).take_front(std::min(kShare, live.end - at)));
        }
      }
    }
  }
  return workers.ForEach(shares.size(), [&](size_t i) {
    return CompareBytes(subject, shares[i].first, shares[i].second);
  });
}

// This goes by file offsets, since a segment's first and last page bring their neighbours along.
Error CheckPadding(const Subject& subject, const Accounted& accounted, Workers& workers) {
  const ElfFile& merged = *subject.merged;
  std::vector<Range> known = {
      Range::Sized(merged.header().e_shoff, merged.header().e_shnum * sizeof(Shdr))};
  for (const Range range : accounted.ranges()) {
    const Phdr* load = merged.LoadAt(range.begin, 1);
    if (load == nullptr) continue;
    known.push_back(range.Within(FileBackedRange(*load)).Shifted(load->p_offset - load->p_vaddr));
  }
  uint64_t loaded_end = 0;
  for (const Phdr& load : merged.loads())
    loaded_end = std::max(loaded_end, load.p_offset + load.p_filesz);
  for (const InputSection& section : ReadSections(merged)) {
    if ((section.header.sh_flags & SHF_ALLOC) != 0 || section.header.sh_type == SHT_NOBITS)
      continue;
    known.push_back(Range::Sized(section.header.sh_offset, section.header.sh_size)
                        .Within({loaded_end, UINT64_MAX}));
  }
  llvm::sort(known);
  const std::vector<Range> gaps = Subtract({0, merged.bytes().size()}, known);
  return workers.ForEach(gaps.size(), [&](size_t i) -> Error {
    const Range gap = gaps[i];
    const Bytes bytes = merged.bytes().slice(gap.begin, gap.size());
    if (AllZero(bytes)) return Ok();
    const uint64_t offset = gap.begin + TextOf(bytes).find_first_not_of('\0');
    std::string where = "file offset " + Hex(offset);
    for (const Phdr& load : merged.loads()) {
      if (offset - load.p_offset < load.p_filesz)
        where = subject.Describe(offset - load.p_offset + load.p_vaddr);
    }
    return Differs(Cat("the padding or dead table at ", where, " is not empty"), "0x0",
                   Hex(merged.bytes()[offset]));
  });
}

}  // namespace sold::check
