// The unwind index must have exactly the runtime's rows and then each member's. Each leads to the
// function's record: within the member, or where the manifest says that its records have gone.
#include <llvm/Support/MathExtras.h>

#include "formats/elf/sections.h"
#include "formats/elf/unwind.h"
#include "verify/merge/checks.h"

namespace sold::check {
namespace {

// Takes the rows for `own` from the front of `rest`, which are the merged index's.
Error CompareRows(const Subject& subject, const UnwindIndex& merged, ArrayRef<UnwindRow>& rest,
                  const UnwindIndex& own, uint64_t bias, uint64_t bias_of_records) {
  for (const UnwindRow original : own.rows) {
    const uint64_t function = own.FunctionOf(original) + bias;
    const uint64_t fde = own.FdeOf(original) + bias_of_records;
    if (rest.empty() || merged.FunctionOf(rest[0]) != function || merged.FdeOf(rest[0]) != fde) {
      return Differs(
          Cat("the unwind entry of the function at ", subject.Describe(function), " is wrong"),
          "the record at " + subject.Describe(fde),
          rest.empty() ? "none"
                       : Cat(Hex(merged.FdeOf(rest[0])), ", for the function at ",
                             Hex(merged.FunctionOf(rest[0]))));
    }
    rest = rest.drop_front();
  }
  return Ok();
}

// The copy has to be the original, but that each distance in it leads where it did.
Error CheckGatheredRecords(const Subject& subject, const Library& member, const UnwindIndex& own) {
  const Range place = subject.claims[member.id]->frames;
  const Range records = Range::Sized(own.frames, place.size());
  const auto distances = FindFrameDistances(*member.file, own, records);
  Buffer expected = member.file->BytesFrom(records.begin).take_front(records.size()).vec();
  if (!distances || expected.size() != place.size())
    return Fail("the unwind records of ", member.name, " have moved, and cannot");
  for (const FrameDistance& field : *distances) {
    const uint64_t offset = field.place - records.begin;
    const uint64_t distance = field.target + subject.Bias(member.id) - (place.begin + offset);
    if (!llvm::isIntN(8 * field.size, static_cast<int64_t>(distance)))
      return Fail("an unwind record of ", member.name, " does not reach its function");
    std::memcpy(&expected[offset], &distance, field.size);
  }
  return About("the unwind records of " + member.name,
               CompareBytes(subject, place.begin, expected));
}

// Debuggers read this section from end to end, so it has to be made of whole blocks of records.
Error CheckSection(const Subject& subject, ArrayRef<uint64_t> starts, Range gathered) {
  for (const InputSection& section : ReadSections(*subject.merged)) {
    if (section.name != ".eh_frame") continue;
    const bool is_right =
        gathered.empty()
            ? llvm::is_contained(starts, section.range().begin)
            : section.range() == Range{gathered.begin, gathered.end + sizeof(uint32_t)};
    if (!is_right) return Fail("the section .eh_frame is not where the unwind records are");
  }
  return Ok();
}

// Where the section .eh_frame of the member begins. That of a merged one is not in its index.
uint64_t StartOfRecords(const ElfFile& member, const UnwindIndex& own) {
  for (const InputSection& section : ReadSections(member)) {
    if (IsMerged(member) && section.name == ".eh_frame") return section.range().begin;
  }
  return own.frames;
}

}  // namespace

Error MatchFrames(Subject& subject) {
  for (const Library& member : subject.closure.members()) {
    const Range moved = subject.claims[member.id]->frames;
    if (moved.empty()) continue;
    ASSIGN_OR_RETURN(const UnwindIndex own, ReadUnwindIndex(*member.file));
    std::vector<Range>& dead = subject.dead[member.id];
    for (const Range left :
         {member.file->RangeOf(PT_GNU_EH_FRAME), Range::Sized(own.frames, moved.size())}) {
      const Phdr* load = member.file->LoadAt(left.begin, left.size());
      if (load == nullptr || (load->p_flags & PF_W) != 0)
        return Fail("the unwind records of ", member.name, " have moved, and cannot");
      dead.push_back(left);
    }
    llvm::sort(dead);
  }
  return Ok();
}

Error CheckUnwind(const Subject& subject, Accounted& accounted) {
  const auto memory = [&](uint64_t address) { return subject.merged->BytesFrom(address); };
  const Range place = subject.merged->RangeOf(PT_GNU_EH_FRAME);
  if (!StartsWith(TextOf(memory(place.begin)), kSearchableIndex) ||
      place.begin % alignof(UnwindRow) != 0) {
    return Fail("the unwind index is missing or cannot be searched");
  }
  ASSIGN_OR_RETURN(const UnwindIndex index, ReadUnwindIndex(memory, place.begin));
  ASSIGN_OR_RETURN(const UnwindIndex runtime,
                   ReadUnwindIndex(memory, subject.Landmark(kSoldUnwindIndex)));
  RETURN_IF_ERROR(Compare("the unwind index's size",
                          kUnwindIndexHeaderSize + BytesOf(index.rows).size(), place.size()));
  RETURN_IF_ERROR(Compare("the unwind index's frame pointer", runtime.frames, index.frames));
  if (!llvm::is_sorted(index.rows)) return Fail("the unwind index is not sorted");
  accounted.Add(place);

  ArrayRef<UnwindRow> rest = index.rows;
  RETURN_IF_ERROR(CompareRows(subject, index, rest, runtime, 0, 0));
  std::vector<uint64_t> starts;
  Range gathered;
  for (const Library& member : subject.closure.members()) {
    ASSIGN_OR_RETURN(const UnwindIndex own, ReadUnwindIndex(*member.file));
    const uint64_t bias = subject.Bias(member.id);
    const Range moved = subject.claims[member.id]->frames;
    RETURN_IF_ERROR(CompareRows(subject, index, rest, own, bias,
                                moved.empty() ? bias : moved.begin - own.frames));
    starts.push_back(StartOfRecords(*member.file, own) + bias);
    if (moved.empty()) continue;
    if (gathered.empty()) gathered = {moved.begin, moved.begin};
    RETURN_IF_ERROR(
        Compare("the place of the unwind records of " + member.name, gathered.end, moved.begin));
    RETURN_IF_ERROR(CheckGatheredRecords(subject, member, own));
    gathered.end = moved.end;
  }
  accounted.Add(gathered);
  RETURN_IF_ERROR(CheckSection(subject, starts, gathered));
  return Compare("the number of unwind entries", index.rows.size() - rest.size(),
                 index.rows.size());
}

}  // namespace sold::check
