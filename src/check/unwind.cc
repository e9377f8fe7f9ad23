#include "elf/unwind.h"

#include <llvm/ADT/STLExtras.h>

#include <atomic>

#include "check/checks.h"

namespace sold::check {
namespace {

// The rows of `all` within `range` must be exactly `own`, moved by `bias`.
Error CompareRows(const Subject& subject, ArrayRef<UnwindRow> all, Range range,
                  ArrayRef<UnwindRow> own, uint64_t bias) {
  const UnwindRow* row = llvm::lower_bound(all, UnwindRow{range.begin, 0});
  for (const UnwindRow& original : own) {
    const UnwindRow expected = {original.function + bias, original.fde + bias};
    if (row == all.end() || !(*row == expected)) {
      return Differs(Cat("the unwind entry of the function at ",
                         subject.Describe(expected.function), " is wrong"),
                     "the record at " + subject.Describe(expected.fde),
                     row == all.end()
                         ? "none"
                         : Cat(Hex(row->fde), ", for the function at ", Hex(row->function)));
    }
    ++row;
  }
  return Ok();
}

}  // namespace

Error CheckUnwind(const Subject& subject, Workers& workers, Accounted& accounted) {
  const auto memory = [&](uint64_t address) { return subject.merged->BytesFrom(address); };
  const Range place = subject.merged->RangeOf(PT_GNU_EH_FRAME);
  // The one form that libgcc searches.
  constexpr std::string_view kSearchable = "\x01\x1b\x03\x3b";
  if (!StartsWith(TextOf(memory(place.begin)), kSearchable))
    return Fail("the unwind index is missing or cannot be searched");
  ASSIGN_OR_RETURN(const UnwindIndex index, ReadUnwindIndex(memory, place.begin));
  ASSIGN_OR_RETURN(const UnwindIndex runtime,
                   ReadUnwindIndex(memory, subject.Mark(kSoldUnwindIndex)));
  RETURN_IF_ERROR(Compare("the unwind index's size", 12 + 8 * index.rows.size(), place.size()));
  RETURN_IF_ERROR(Compare("the unwind index's frame pointer", runtime.frames, index.frames));
  if (!llvm::is_sorted(index.rows)) return Fail("the unwind index is not sorted");
  accounted.push_back(place);

  RETURN_IF_ERROR(CompareRows(subject, index.rows, Range(), runtime.rows, 0));
  std::atomic<size_t> rows = runtime.rows.size();
  RETURN_IF_ERROR(workers.ForEach(subject.closure.members.size(), [&](size_t i) -> Error {
    const LibraryId id = subject.closure.members[i];
    ASSIGN_OR_RETURN(const UnwindIndex own, ReadUnwindIndex(subject.File(id)));
    rows += own.rows.size();
    return CompareRows(subject, index.rows, subject.claims[id]->addresses, own.rows,
                       subject.Bias(id));
  }));
  return Compare("the number of unwind entries", rows, index.rows.size());
}

}  // namespace sold::check
