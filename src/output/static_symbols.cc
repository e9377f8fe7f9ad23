#include "output/static_symbols.h"

#include <llvm/ADT/STLExtras.h>

#include "manifest/manifest.h"

namespace sold {
namespace {

class StaticSymbolCollector {
 public:
  StaticSymbolCollector(const Plan& plan, const SectionTable& sections)
      : plan_(plan), sections_(sections) {}

  void AddRuntime(uint32_t section) {
    const Layout& layout = plan_.layout;
    std::vector<uint64_t> starts = {layout.Mark(kSoldUnwindIndex)};
    for (const UnwindRow& row : layout.runtime_unwind.rows) starts.push_back(row.function);
    llvm::sort(starts);
    for (size_t i = 0; i + 1 < starts.size(); ++i) {
      std::string name = "sold_runtime";
      for (int mark = 0; mark < kSoldUnwindIndex; ++mark) {
        if (layout.Mark(static_cast<SoldMark>(mark)) == starts[i])
          name = Cat("sold_", kMarkNames[mark]);
      }
      locals_.push_back({strings_.Intern(name), STT_FUNC, 0, static_cast<uint16_t>(section),
                         starts[i], starts[i + 1] - starts[i]});
    }
  }

  void AddMember(const Library& member, ArrayRef<InputSection> inputs) {
    locals_.push_back({strings_.Append(member.name), STT_FILE, 0, SHN_ABS, 0, 0});
    // perf stretches a symbol without a size, such as _end, as far as the next; this stops that.
    Add(member, {0, STT_OBJECT, 0, 0, member.file->extent().begin, 1}, member.name);
    const StaticSymbols own = ReadStaticSymbols(inputs);
    for (const Sym& symbol : own.symbols) {
      const bool loaded = symbol.st_shndx < inputs.size() &&
                          (inputs[symbol.st_shndx].header.sh_flags & SHF_ALLOC) != 0;
      const std::string_view name = own.Name(symbol);
      const Rename* rename =
          symbol.getBinding() == STB_LOCAL ? nullptr : plan_.closure.renames.From(name);
      if (loaded && symbol.getType() != STT_SECTION)
        Add(member, symbol, rename != nullptr ? rename->to : name);
    }
    // A merged member's .symtab leaves things out in the same way.
    if (!own.symbols.empty() && !IsMerged(*member.file)) return;
    const SymbolIndex& index = plan_.bindings.index;
    const ArrayRef<Sym> dynamic = member.file->dynamic().symbols;
    for (uint32_t i = 1; i < dynamic.size(); ++i) {
      if (dynamic[i].st_shndx == SHN_UNDEF || dynamic[i].st_shndx == SHN_ABS) continue;
      const SymbolRef symbol = {member.id, i};
      if (llvm::none_of(plan_.bindings.exports.Of(index.NameOf(symbol)),
                        [&](const Offer& entry) { return entry.definition == symbol; })) {
        Add(member, dynamic[i], index.Name(index.NameOf(symbol)));
      }
    }
  }

  Expected<StaticSymbolTable> Finish() {
    if (strings_.overflowed()) {
      return Fail(plan_.closure[kRoot].path, ": the names for debuggers exceed 4 GiB",
                  Detail("hint", "use --strip"));
    }
    StaticSymbolTable table;
    table.first_global = locals_.size();
    table.symbols.reserve((locals_.size() + globals_.size()) * sizeof(Sym));
    AppendBytes(table.symbols, BytesOf(locals_));
    AppendBytes(table.symbols, BytesOf(globals_));
    table.strings = strings_.Take();
    return table;
  }

 private:
  void Add(const Library& member, Sym symbol, std::string_view name) {
    // These two are taken to be the file's own.
    if (name.empty() || name == "_DYNAMIC" || name == "_GLOBAL_OFFSET_TABLE_") return;
    symbol = sections_.Moved(plan_.layout, member.id, symbol);
    symbol.st_name = strings_.Append(name);
    if (!plan_.bindings.export_rule.Covers(member.id, name)) symbol.setBinding(STB_LOCAL);
    (symbol.getBinding() == STB_LOCAL ? locals_ : globals_).push_back(symbol);
  }

  const Plan& plan_;
  const SectionTable& sections_;
  std::vector<Sym> locals_ = {Sym{}};
  std::vector<Sym> globals_;
  StringTable strings_;
};

}  // namespace

Expected<StaticSymbolTable> BuildStaticSymbols(const Plan& plan, const SectionsByLibrary& inputs,
                                               const SectionTable& sections,
                                               uint32_t runtime_section) {
  StaticSymbolCollector collector(plan, sections);
  collector.AddRuntime(runtime_section);
  for (const LibraryId id : plan.closure.members) collector.AddMember(plan.closure[id], inputs[id]);
  return collector.Finish();
}

}  // namespace sold
