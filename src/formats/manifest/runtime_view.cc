#include "formats/manifest/runtime_view.h"

#include <map>

#include "formats/elf/dynamic.h"
#include "formats/manifest/format1.h"
#include "formats/manifest/format2.h"
#include "runtime/merged/state.h"

namespace sold {
namespace {

SoldArray FromFormat1(const format1::Array& old) { return {old.address, old.count}; }
SoldProtection FromFormat1(const format1::Protection& old) {
  return {old.begin, old.end, old.protection, old.rounding};
}
SoldImportCopy FromFormat1(const format1::ImportCopy& old) { return {old.place, old.slot}; }
SoldStep FromFormat1(const format1::Step& old) {
  return {old.kind, old.place, old.source, old.amount};
}
SoldSymbol FromFormat1(const format1::Symbol& old) {
  return {old.hash, old.value, old.version, old.kind, old.flags};
}
SoldLibrary FromFormat1(const format1::Library& old) {
  return {old.begin,
          old.end,
          old.bias,
          old.init,
          old.fini,
          FromFormat1(old.init_array),
          FromFormat1(old.fini_array),
          old.flags,
          old.names,
          old.first_need,
          old.need_count,
          old.first_symbol,
          old.symbol_count};
}

template <typename Enum>
std::vector<Enum> All(size_t count) {
  std::vector<Enum> values(count);
  for (size_t i = 0; i < count; ++i) values[i] = static_cast<Enum>(i);
  return values;
}

class RuntimeDecoder {
 public:
  explicit RuntimeDecoder(const ElfFile& file) : file_(file) {}

  Expected<RuntimeView> Decode(const Manifest& manifest) {
    RETURN_IF_ERROR(Read(SoldArray{manifest.runtime_address, manifest.runtime_size}, view_.code));
    const Range code = Range::Sized(manifest.runtime_address, manifest.runtime_size);
    RETURN_IF_ERROR(manifest.format == 1   ? DecodeFormat1(code)
                    : manifest.format == 2 ? DecodeFormat2(code)
                                           : DecodeFormat3(code));
    if (view_.landmarks[kSoldTables] != code.end) return Fail("the runtime's size is wrong");
    return std::move(view_);
  }

 private:
  template <typename Array, typename T>
  Error Read(Array array, ArrayRef<T>& table) {
    if ((array.count == 0) != (array.address == 0)) return Fail("the runtime's record is damaged");
    ASSIGN_OR_RETURN(table,
                     file_.TableAt<T>(array.address, array.count, "one of the runtime's tables"));
    view_.extents.push_back(Range::Sized(array.address, BytesOf(table).size()));
    return Ok();
  }

  template <typename Old, typename T>
  Error Convert(format1::Array array, ArrayRef<T>& table) {
    ArrayRef<Old> stored;
    RETURN_IF_ERROR(Read(array, stored));
    if (stored.empty()) return Ok();
    T* items = view_.converted.Allocate<T>(stored.size());
    for (size_t i = 0; i < stored.size(); ++i) items[i] = FromFormat1(stored[i]);
    table = {items, stored.size()};
    return Ok();
  }

  // The image starts with the offsets of its landmarks, and the record follows it. What the stored
  // record lacks of `Record` is zeros.
  template <typename Record>
  Expected<Record> ReadRecord(Range code, ArrayRef<SoldLandmark> landmarks,
                              size_t size = sizeof(Record)) {
    ASSIGN_OR_RETURN(const auto offsets,
                     TableIn<uint32_t>(view_.code, 0, landmarks.size(), "the runtime"));
    for (size_t i = 0; i < landmarks.size(); ++i)
      view_.landmarks[landmarks[i]] = code.begin + offsets[i];
    ArrayRef<uint64_t> words;
    RETURN_IF_ERROR(Read(SoldArray{code.end, size / kWord}, words));
    Record record{};
    std::memcpy(&record, words.data(), size);
    view_.self = record.self;
    view_.flags = record.flags;
    view_.image = record.image;
    view_.entry = record.entry;
    return record;
  }

  void PlaceImports(uint64_t address, ArrayRef<SoldImport> imports) {
    view_.imports = Range::Sized(address, imports.size() * kWord);
    for (size_t i = 0; i < imports.size(); ++i)
      view_.import_places[imports[i]] = address + i * kWord;
  }

  Error DecodeFormat1(Range code) {
    constexpr SoldLandmark kLandmarks[format1::kMarkCount] = {
        kSoldEntry,  kSoldBoot,    kSoldStart,  kSoldStop,        kSoldDlopen,      kSoldDlsym,
        kSoldDlvsym, kSoldDlclose, kSoldDlinfo, kSoldIteratePhdr, kSoldUnwindIndex, kSoldTables};
    ASSIGN_OR_RETURN(const auto record, ReadRecord<format1::Tables>(code, kLandmarks));
    RETURN_IF_ERROR(Convert<format1::Protection>(record.protections, view_.protections));
    RETURN_IF_ERROR(Convert<format1::Array>(record.written_pages, view_.written_pages));
    RETURN_IF_ERROR(Read(record.relative, view_.relative));
    RETURN_IF_ERROR(Convert<format1::ImportCopy>(record.import_copies, view_.import_copies));
    RETURN_IF_ERROR(Convert<format1::Step>(record.steps, view_.steps));
    RETURN_IF_ERROR(Convert<format1::Protection>(record.seals, view_.seals));
    RETURN_IF_ERROR(Convert<format1::Library>(record.libraries, view_.libraries));
    RETURN_IF_ERROR(Read(record.start_order, view_.start_order));
    RETURN_IF_ERROR(Read(record.needs, view_.needs));
    RETURN_IF_ERROR(Convert<format1::Symbol>(record.symbols, view_.symbols));
    RETURN_IF_ERROR(Read(record.strings, view_.strings));
    RETURN_IF_ERROR(Read(record.segments, view_.segments));
    constexpr SoldImport kImports[format1::kImportCount] = {
        kSoldRealDlopen,     kSoldRealDlsym,       kSoldRealDlvsym,  kSoldRealDlclose,
        kSoldRealDlinfo,     kSoldRealIteratePhdr, kSoldRealDlerror, kSoldRealDladdr,
        kSoldRealTlsGetAddr, kSoldRealGetauxval,   kSoldEnviron,     kSoldTlsModule,
        kSoldTlsOffset};
    PlaceImports(record.imports, kImports);
    // Only a file whose members call dlopen has names in its tables, and handles in its state.
    const uint64_t handles = view_.strings.empty() ? 0 : view_.libraries.size();
    view_.state = Range::Sized(record.state, format1::StateSize(view_.libraries.size(), handles));
    return Ok();
  }

  Error DecodeFormat2(Range code) {
    ASSIGN_OR_RETURN(const auto record,
                     ReadRecord<SoldTables>(code, format2::kLandmarks, format2::kRecordSize));
    RETURN_IF_ERROR(ReadTables(record));
    PlaceImports(record.imports, format2::kImports);
    view_.state = Range::Sized(
        record.state, format2::StateSize(view_.libraries.size(), view_.loader_names.size(),
                                         !view_.identities.empty(), view_.unique_names.size()));
    return Ok();
  }

  Error DecodeFormat3(Range code) {
    ASSIGN_OR_RETURN(const auto record,
                     ReadRecord<SoldTables>(code, All<SoldLandmark>(kSoldLandmarkCount)));
    RETURN_IF_ERROR(ReadTables(record));
    PlaceImports(record.imports, All<SoldImport>(kSoldImportCount));
    view_.state = Range::Sized(record.state,
                               SoldLayOutState(view_.libraries.size(), view_.loader_names.size(),
                                               !view_.identities.empty(), view_.unique_names.size())
                                   .size);
    return Ok();
  }

  Error ReadTables(const SoldTables& record) {
    RETURN_IF_ERROR(Read(record.protections, view_.protections));
    RETURN_IF_ERROR(Read(record.written_pages, view_.written_pages));
    RETURN_IF_ERROR(Read(record.relative, view_.relative));
    RETURN_IF_ERROR(Read(record.import_copies, view_.import_copies));
    RETURN_IF_ERROR(Read(record.steps, view_.steps));
    RETURN_IF_ERROR(Read(record.seals, view_.seals));
    RETURN_IF_ERROR(Read(record.thread_words, view_.thread_words));
    RETURN_IF_ERROR(Read(record.libraries, view_.libraries));
    RETURN_IF_ERROR(Read(record.start_order, view_.start_order));
    RETURN_IF_ERROR(Read(record.needs, view_.needs));
    RETURN_IF_ERROR(Read(record.symbols, view_.symbols));
    RETURN_IF_ERROR(Read(record.strings, view_.strings));
    RETURN_IF_ERROR(Read(record.segments, view_.segments));
    RETURN_IF_ERROR(Read(record.loader_names, view_.loader_names));
    RETURN_IF_ERROR(Read(record.witnesses, view_.witnesses));
    RETURN_IF_ERROR(Read(record.identities, view_.identities));
    RETURN_IF_ERROR(Read(record.member_headers, view_.member_headers));
    RETURN_IF_ERROR(Read(record.output, view_.output));
    RETURN_IF_ERROR(Read(record.late_libraries, view_.late_libraries));
    RETURN_IF_ERROR(Read(record.late_protections, view_.late_protections));
    RETURN_IF_ERROR(Read(record.late_relative, view_.late_relative));
    RETURN_IF_ERROR(Read(record.late_imports, view_.late_imports));
    RETURN_IF_ERROR(Read(record.late_writes, view_.late_writes));
    RETURN_IF_ERROR(Read(record.waiting_calls, view_.waiting_calls));
    RETURN_IF_ERROR(Read(record.unique_names, view_.unique_names));
    RETURN_IF_ERROR(Read(record.filters, view_.filters));
    RETURN_IF_ERROR(Read(record.labels, view_.labels));
    RETURN_IF_ERROR(Read(record.unexported, view_.unexported));
    view_.roots_debug_value = record.roots_debug_value;
    view_.look_up = record.look_up;
    return Ok();
  }

  const ElfFile& file_;
  RuntimeView view_;
};

Expected<std::vector<Rela>> RuntimeWritesIn(Range image, const ElfFile& file,
                                            const RuntimeView& runtime, const Arch& arch) {
  std::vector<Rela> writes;
  const auto add = [&](uint64_t place, RelocKind kind, uint64_t addend) {
    writes.push_back({place, arch.Type(kind), static_cast<int64_t>(addend)});
  };
  const auto unknown = [](uint64_t place) {
    return Fail("its runtime sets the thread-local word at ", Hex(place),
                " in a way that cannot be repeated", Detail("hint", "merge the original program"));
  };
  for (const uint64_t place : UnpackRelr(runtime.relative)) {
    if (image.Contains(place)) add(place, RelocKind::kRelative, file.InitialValue(place));
  }

  // A copy of a slot that the loader fills is that slot's relocation, made at the other place.
  std::vector<std::pair<uint64_t, uint64_t>> copies;
  for (const SoldImportCopy& copy : runtime.import_copies) {
    const uint64_t place = runtime.image + copy.place * kWord;
    if (image.Contains(place)) copies.emplace_back(place, runtime.image + copy.slot * kWord);
  }
  for (const SoldStep& step : runtime.steps) {
    if (!image.Contains(step.place)) continue;
    if (step.kind == kSoldStepCopy && step.amount == kWord) {
      copies.emplace_back(step.place, step.source);
    } else if (step.kind == kSoldStepResolve && step.amount == 0) {
      add(step.place, RelocKind::kIndirect, step.source);
    } else {
      return unknown(step.place);
    }
  }
  std::map<uint64_t, Rela> slots;
  for (const Rela& rela : file.dynamic().rela) slots.emplace(rela.r_offset, rela);
  for (const auto& [place, slot] : copies) {
    const auto filled = slots.find(slot);
    if (filled == slots.end()) return unknown(place);
    writes.push_back({place, filled->second.r_info, filled->second.r_addend});
  }
  return writes;
}

}  // namespace

Expected<RuntimeView> ReadRuntime(const ElfFile& file, const Manifest& manifest) {
  return RuntimeDecoder(file).Decode(manifest);
}

Expected<EarlierMerge> ReadEarlierMerge(const ElfFile& file, const Arch& arch) {
  EarlierMerge earlier;
  if (!file.is_program() || !IsMerged(file)) return earlier;
  ASSIGN_OR_RETURN(const Manifest manifest, ReadManifest(file));
  ASSIGN_OR_RETURN(const RuntimeView runtime, ReadRuntime(file, manifest));
  earlier.true_segments = runtime.segments;
  if (const Phdr* tls = file.Find(PT_TLS)) {
    ASSIGN_OR_RETURN(earlier.tls_relocations,
                     RuntimeWritesIn(FileBackedRange(*tls), file, runtime, arch));
  }
  return earlier;
}

}  // namespace sold
