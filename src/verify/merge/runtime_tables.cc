// The runtime's tables must start and stop the members as the loader did, and answer dlopen and
// dlsym as it did.
#include <llvm/ADT/STLExtras.h>

#include "base/path.h"
#include "verify/merge/checks.h"
#include "verify/merge/plugins.h"
#include "verify/merge/sorted_index.h"

namespace sold::check {
namespace {

class TableChecker {
 public:
  explicit TableChecker(const Models& models)
      : models_(models),
        subject_(models.subject),
        closure_(subject_.closure),
        tables_(subject_.runtime) {}

  Error Check(Workers& workers, Accounted& accounted) {
    RETURN_IF_ERROR(CheckRecord(accounted));
    MatchLibraries();
    RETURN_IF_ERROR(CheckStartOrder());
    RETURN_IF_ERROR(CheckTrueSegments());
    wraps_ = models_.wrappers.wraps_calls();
    const bool lacks_wrappers = subject_.Landmark(kSoldDlopen) == subject_.manifest.runtime_address;
    if (lacks_wrappers &&
        (wraps_ || subject_.closure.is_program() || subject_.manifest.defers_plugins))
      return Fail("the runtime lacks the wrappers that the members need");
    if (!models_.wrappers.needs_symbols() && !tables_.symbols.empty())
      return Fail("the runtime's tables for dlsym are not needed");
    RETURN_IF_ERROR(workers.ForEach(tables_.libraries.size(),
                                    [&](size_t number) { return CheckLibrary(number); }));
    return CheckFilters();
  }

 private:
  Error CheckRecord(Accounted& accounted) const {
    const uint64_t flags =
        (closure_.is_program() ? kSoldIsProgram : 0) | (subject_.is_glibc() ? 0 : kSoldIsMusl);
    RETURN_IF_ERROR(
        Compare("the runtime's own address", subject_.Landmark(kSoldTables), tables_.self));
    RETURN_IF_ERROR(Compare("the runtime's flags", flags, tables_.flags));
    RETURN_IF_ERROR(
        Compare("the runtime's lowest address", subject_.merged->extent().begin, tables_.image));
    accounted.Add(tables_.extents);
    if (subject_.manifest.format < 3) return Ok();
    return Compare("the place of the root's DT_DEBUG", RootsDebugValue(),
                   tables_.roots_debug_value);
  }

  // Where the loader wrote the address of its list of files; 0 if it did not.
  uint64_t RootsDebugValue() const {
    const ElfFile& root = *closure_.root().file;
    uint64_t place = root.RangeOf(PT_DYNAMIC).begin + kWord;
    for (const Dyn& entry : closure_.is_program() ? root.dynamic().entries : ArrayRef<Dyn>()) {
      const Phdr* load = root.LoadAt(place, kWord);
      if (entry.tag == DT_DEBUG && load != nullptr && (load->p_flags & PF_W) != 0)
        return place + subject_.root_claim().bias;
      place += sizeof entry;
    }
    return 0;
  }

  // A bit that is missing hides a symbol. The runtime finds a library's words from its first
  // symbol, so the libraries' symbols have to follow one another.
  Error CheckFilters() const {
    const bool has_filters = subject_.manifest.format >= 3 && models_.wrappers.needs_symbols();
    std::vector<uint64_t> expected;
    ArrayRef<SoldSymbol> rest = tables_.symbols;
    for (const SoldLibrary& entry : has_filters ? tables_.libraries : ArrayRef<SoldLibrary>()) {
      if (entry.first_symbol != tables_.symbols.size() - rest.size() ||
          entry.symbol_count > rest.size())
        return Fail("the runtime's tables for dlsym are out of order");
      const size_t start = expected.size();
      const uint64_t size = SoldFilterSize(entry.first_symbol, entry.symbol_count);
      expected.resize(start + size);
      for (const SoldSymbol& symbol : rest.take_front(entry.symbol_count))
        expected[start + SoldFilterWord(symbol.hash, size)] |= SoldFilterBits(symbol.hash);
      rest = rest.drop_front(entry.symbol_count);
    }
    return ArrayRef(expected) == tables_.filters
               ? Ok()
               : Fail("dlsym's filters disagree with its symbols");
  }

  // The kept libraries here may need other things than those at the merge did, so they go by name.
  void MatchLibraries() {
    auto kept = subject_.manifest.kept.begin();
    for (const LibraryId id : subject_.members_by_number)
      library_of_.push_back(id.has_value() ? &closure_[id] : KeptLibraryNamed(subject_, *kept++));
  }

  std::string NameOf(uint32_t number) const {
    return number < library_of_.size() && library_of_[number] != nullptr ? library_of_[number]->name
                                                                         : "an unknown library";
  }

  Error CheckStartOrder() const {
    ArrayRef<uint32_t> order = tables_.start_order;
    for (const LibraryId id : models_.before.process().start_order()) {
      if (!closure_[id].is_member() || !closure_[id].loaded_at_start()) continue;
      if (order.empty() || order[0] >= library_of_.size() ||
          library_of_[order[0]] != &closure_[id]) {
        return Differs("the members start in the wrong order", closure_[id].name,
                       order.empty() ? "no more" : NameOf(order[0]));
      }
      order = order.drop_front();
    }
    return order.empty() ? Ok() : Fail(NameOf(order[0]), " starts, and should not");
  }

  // CheckPages has seen to the PT_LOAD entries.
  Error CheckTrueSegments() const {
    const ArrayRef<Phdr> truth = tables_.segments;
    for (const Phdr& header : truth.empty() ? truth : subject_.merged->program_headers()) {
      if (header.p_type == PT_LOAD || llvm::any_of(truth, [&](const Phdr& own) {
            return own.p_type == header.p_type && own.p_flags == header.p_flags &&
                   MemoryRange(own) == MemoryRange(header);
          })) {
        continue;
      }
      return Fail("dl_iterate_phdr would not show the program header of type ", Hex(header.p_type));
    }
    return Ok();
  }

  Error CheckLibrary(size_t number) const {
    const Library* library = library_of_[number];
    if (library == nullptr) return Ok();
    const SoldLibrary& entry = tables_.libraries[number];
    SoldLibrary expected{};
    expected.flags = (library->is_member() ? kSoldMember : 0) |
                     (library->loaded_at_start() ? 0 : kSoldLoadedLater);
    if (!library->is_member()) expected.flags = entry.flags & kSoldLoadedLater;
    if (library->is_libc() && !closure_.is_program()) expected.flags |= kSoldHostsLibc;
    if (const ManifestMember* claim = subject_.claims[library->id]) {
      const DynamicTables& dynamic = library->file->dynamic();
      if (subject_.is_glibc() && (dynamic.flags & DF_SYMBOLIC) != 0)
        expected.flags |= kSoldSymbolic;
      const auto moved = [&](uint64_t address) { return address == 0 ? 0 : address + claim->bias; };
      const auto array = [&](Range range) {
        return SoldArray{moved(range.begin), range.size() / kWord};
      };
      std::tie(expected.begin, expected.end, expected.bias) =
          std::tuple(claim->addresses.begin, claim->addresses.end, claim->bias);
      if (claim->starts && !(library->is_root() && subject_.boots())) {
        std::tie(expected.init, expected.init_array) =
            std::pair(moved(dynamic.init), array(dynamic.init_array));
      }
      if (claim->stops)
        std::tie(expected.fini, expected.fini_array) =
            std::pair(moved(dynamic.fini), array(dynamic.fini_array));
    }
    if (std::memcmp(&expected, &entry, wraps_ ? offsetof(SoldLibrary, names) : sizeof entry) != 0) {
      return Fail("the runtime has the wrong addresses, constructors or destructors for ",
                  library->name);
    }
    if (!wraps_) return Ok();
    if (!Range{0, tables_.needs.size()}.Contains(entry.first_need, entry.need_count) ||
        !Range{0, tables_.symbols.size()}.Contains(entry.first_symbol, entry.symbol_count)) {
      return Fail("the runtime's entry for ", library->name, " points outside its tables");
    }
    RETURN_IF_ERROR(CheckNames(*library, entry));
    RETURN_IF_ERROR(CheckNeeds(*library, tables_.needs.slice(entry.first_need, entry.need_count)));
    return library->file && models_.wrappers.needs_symbols()
               ? CheckSymbols(*library,
                              tables_.symbols.slice(entry.first_symbol, entry.symbol_count))
               : Ok();
  }

  Error CheckNames(const Library& library, const SoldLibrary& entry) const {
    std::vector<std::string> found;
    for (uint64_t at = entry.names;; at += found.back().size() + 1) {
      ASSIGN_OR_RETURN(const std::string_view name,
                       StringIn(tables_.strings, at, "a name in the runtime's table"));
      if (name.empty()) break;
      found.emplace_back(name);
    }
    std::vector<std::string> expected =
        library.is_member() ? subject_.claims[library.id]->aliases : std::vector{library.name};
    if (library.is_member() && !library.is_root()) {
      AppendOnce(expected, library.name);
      for (const std::string& request : library.requests) AppendOnce(expected, FileName(request));
    }
    return found == expected ? Ok()
                             : Differs("dlopen would know " + library.name + " by the wrong names",
                                       Join(expected, ", "), Join(found, ", "));
  }

  Error CheckNeeds(const Library& library, ArrayRef<uint32_t> needs) const {
    std::vector<std::string> expected;
    std::vector<std::string> found;
    for (const LibraryId id : library.needs) expected.push_back(closure_[id].name);
    for (const uint32_t number : needs) found.push_back(NameOf(number));
    const bool in_range =
        llvm::all_of(needs, [&](uint32_t number) { return number < tables_.libraries.size(); });
    if (in_range && (found == expected || !library.is_member())) return Ok();
    return Differs("the runtime has the wrong needs for " + library.name, Join(expected, ", "),
                   Join(found, ", "));
  }

  bool Matches(const SoldSymbol& entry, Found definition) const {
    if (!models_.before.IsInside(definition)) {
      return entry.kind == kSoldSymbolKept &&
             NameOf(entry.value) == closure_[definition.library].name;
    }
    const Value value = models_.before.Of(definition);
    if (value.base == Value::kResolver)
      return entry.kind == kSoldSymbolIndirect && entry.value == value.identity;
    const bool absolute = models_.before.process().Symbol(definition).st_shndx == SHN_ABS;
    return entry.value == value.offset &&
           entry.kind == (absolute                    ? kSoldSymbolAbsolute
                          : value.base == Value::kTls ? kSoldSymbolTls
                                                      : kSoldSymbolAddress);
  }

  // A kept library is listed only where it competes with another.
  bool ShouldBeListed(const Library& library, uint32_t index) const {
    const Process& process = models_.before.process();
    const Sym& symbol = library.dynamic().symbols[index];
    if (!IsDefinition(symbol) || symbol.st_shndx == SHN_UNDEF) return false;
    if (!subject_.is_glibc() && library.file->IsHiddenVersion(index)) return false;
    return library.is_member() ||
           process.definitions().AnyLibrary(process.Name(library.id, index),
                                            [&](LibraryId id) { return id != library.id; });
  }

  bool Describes(const SoldSymbol& entry, const Library& library, uint32_t index) const {
    const Process& process = models_.before.process();
    const char* name = process.NameText(library.id, index);
    uint16_t flags =
        (library.file->IsHiddenVersion(index) ? kSoldHiddenVersion : 0) |
        (library.dynamic().versym.empty() ? kSoldAnyVersion : 0) |
        (library.is_member() && subject_.ShouldExport(library.id, name) ? kSoldExported : 0);
    const std::string_view version = process.Version(library.id, index);
    const bool has_version =
        version.empty() ? entry.version == 0 : subject_.String(entry.version) == version;
    if (subject_.manifest.format > 1 && subject_.is_glibc() &&
        library.file->VersionIndex(index) == kFirstVersionIndex)
      flags |= kSoldFirstVersion;
    const bool unique = library.dynamic().symbols[index].getBinding() == STB_GNU_UNIQUE;
    const bool unsettled = unique && IsUnsettled(models_, {library.id, index});
    if (unsettled &&
        std::binary_search(tables_.unique_names.begin(), tables_.unique_names.end(), entry.hash))
      flags |= kSoldUnique;
    const Found instance = unique && !unsettled ? process.UniqueInstance(name) : Found();
    return entry.flags == flags && has_version &&
           Matches(entry, instance ? instance : Found(library.id, index));
  }

  // The table is sorted by hash, and a name's versions are in the library's own order.
  Error CheckSymbols(const Library& library, ArrayRef<SoldSymbol> entries) const {
    const auto by_hash = [](const SoldSymbol& a, const SoldSymbol& b) { return a.hash < b.hash; };
    if (!llvm::is_sorted(entries, by_hash))
      return Fail("dlsym's table for ", library.name, " is not sorted");
    const Process& process = models_.before.process();
    const Range hashed = library.dynamic().hashed;
    std::vector<uint32_t> listed;
    std::vector<uint64_t> hashes;
    for (uint32_t i = hashed.begin; i < hashed.end; ++i) {
      library.file->PrefetchSymbolName(i + kPrefetchDistance);
      if (!ShouldBeListed(library, i)) continue;
      const std::string_view name = process.NameText(library.id, i);
      listed.push_back(i);
      hashes.push_back(SoldHashName(name.data(), name.size()));
    }
    const SortedIndex<SoldSymbol, &SoldSymbol::hash> index(entries);
    std::vector<uint32_t> seen(entries.size() + 1);  // by the first entry with each hash
    for (size_t i = 0; i < listed.size(); ++i) {
      if (i + kPrefetchDistance < listed.size()) index.Prefetch(hashes[i + kPrefetchDistance]);
      const size_t first = index.FirstFrom(hashes[i]);
      const size_t at = first + seen[first]++;
      if (at >= entries.size() || entries[at].hash != hashes[i] ||
          !Describes(entries[at], library, listed[i])) {
        return Fail("dlsym would not find ",
                    DescribeSymbol(process.NameText(library.id, listed[i]),
                                   process.Version(library.id, listed[i])),
                    " in ", library.name);
      }
    }
    return Compare("the number of symbols that dlsym knows in " + library.name, listed.size(),
                   entries.size());
  }

  const Models& models_;
  const Subject& subject_;
  const Closure& closure_;
  const RuntimeView& tables_;
  std::vector<const Library*> library_of_;  // null for a kept one that is no longer loaded
  bool wraps_ = false;
};

}  // namespace

Error CheckRuntimeTables(const Models& models, Workers& workers, Accounted& accounted) {
  return TableChecker(models).Check(workers, accounted);
}

}  // namespace sold::check
