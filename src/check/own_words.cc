#include <llvm/ADT/STLExtras.h>

#include "check/region.h"

namespace sold::check {

Error CheckOwnWords(const Shared& shared, Accounted& accounted) {
  const Subject& subject = shared.models.subject;
  const ElfFile& merged = *subject.merged;
  const DynamicTables& dynamic = merged.dynamic();
  std::vector<uint64_t> explained = shared.writes.slots();
  const auto expect = [&](uint64_t place, const Value& value) {
    explained.push_back(place);
    if (merged.is_fixed() && value.base == Value::kNumber)
      accounted.push_back(Range::Sized(place, kWord));
    return Region(shared, shared.writes.In(kNoLibrary), Range::Sized(place, kWord))
        .Expect(place, value);
  };
  RETURN_IF_ERROR(expect(dynamic.fini_array.begin, AddressValue(subject, subject.Mark(kSoldStop))));
  if (subject.boots()) {
    const ArrayRef<Rela> last_table = dynamic.plt_rela.empty() ? dynamic.rela : dynamic.plt_rela;
    if (last_table.empty()) return Fail("no relocation enters the runtime");
    RETURN_IF_ERROR(expect(last_table.back().r_offset, {Value::kResolver, RelocKind::kAbsolute,
                                                        kWord, subject.Mark(kSoldBoot)}));
  } else {
    RETURN_IF_ERROR(
        expect(dynamic.init_array.begin, AddressValue(subject, subject.Mark(kSoldStart))));
  }
  for (int i = 0; i < kSoldTlsModule; ++i) {
    const uint64_t place = subject.tables.imports + i * kWord;
    const Write* write = shared.writes.Outside(place);
    const bool wanted = i == kSoldRealIteratePhdr ? write != nullptr : shared.wraps_dlopen;
    if (!wanted) continue;
    explained.push_back(place);
    ASSIGN_OR_RETURN(const Value value,
                     write != nullptr ? shared.writes.Evaluate(*write) : Value());
    if (value.name != kImportNames[i] || value.lazy ||
        (value.base >= Value::kKept && value.offset != 0)) {
      return Differs("one of the runtime's imports is wrong", kImportNames[i],
                     Describe(subject, value));
    }
  }
  if (shared.wraps_dlopen && merged.Find(PT_TLS) != nullptr) {
    RETURN_IF_ERROR(expect(subject.tables.imports + kSoldTlsModule * kWord,
                           {Value::kTls, RelocKind::kTlsModule}));
  }

  llvm::sort(explained);
  std::vector<Range> tls_images;
  for (const LibraryId id : subject.closure.members) {
    if (const Phdr* block = subject.File(id).Find(PT_TLS)) {
      tls_images.push_back(Range::Sized(
          merged.RangeOf(PT_TLS).begin + subject.claims[id]->tls_offset, block->p_filesz));
    }
  }
  uint64_t free_from = 0;
  for (const Write& write : shared.writes.In(kNoLibrary)) {
    if (llvm::any_of(tls_images, [&](Range image) { return image.Contains(write.place); }))
      continue;
    ASSIGN_OR_RETURN(const Value value, shared.writes.Evaluate(write));
    const Phdr* load = merged.LoadAt(write.place, value.size);
    if (!std::binary_search(explained.begin(), explained.end(), write.place) ||
        write.place < std::max(free_from, merged.RangeOf(PT_DYNAMIC).end) || load == nullptr ||
        (load->p_flags & PF_W) == 0) {
      return Fail("the word at ", Hex(write.place), " is relocated, and should not be");
    }
    free_from = write.place + value.size;
  }
  return Ok();
}

}  // namespace sold::check
