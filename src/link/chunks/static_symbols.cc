// .symtab and .strtab, for debuggers and profilers.
//
// They have every member's own .symtab, or that of its debug file. A stripped member contributes
// what it no longer exports; tools read the rest from .dynsym, as they did before. All local
// symbols have to come before the first global one, so each member has three chunks: its locals,
// its globals and their names.
#include <llvm/ADT/DenseSet.h>

#include "formats/elf/sections.h"
#include "formats/manifest/manifest.h"
#include "link/chunks/chunks.h"
#include "link/chunks/tables.h"
#include "link/resolve/bindings.h"

namespace sold {
namespace {

constexpr const char* kStaticStrings = ".strtab";

// The symbols of one member, or of the runtime, as they were there. Their st_name count from
// `first_name`.
struct SymbolList {
  const Library* member = nullptr;
  std::vector<Sym> locals;
  std::vector<Sym> globals;
  std::vector<std::string_view> names;
  uint64_t names_size = 0;
  uint64_t first_name = 0;

  void Add(Sym symbol, std::string_view name) {
    symbol.st_name = std::exchange(names_size, names_size + name.size() + 1);
    names.push_back(name);
    (symbol.getBinding() == STB_LOCAL ? locals : globals).push_back(symbol);
  }
};

// Each function of the runtime has an unwind record, so those say where they begin. All that are
// not landmarks have one name, and neighbours share a symbol.
SymbolList SymbolsOfRuntime(const Layout& layout) {
  static const std::vector<std::string> kNames = [] {
    std::vector<std::string> names;
    for (const std::string_view name : kLandmarkNames) names.push_back(Cat("sold_", name));
    return names;
  }();
  SymbolList list;
  list.Add(Sym{}, "");
  const UnwindIndex& index = layout.frames.runtime;
  const ArrayRef<UnwindRow> rows = index.rows;
  for (size_t i = 0; i < rows.size(); ++i) {
    const uint64_t begin = index.FunctionOf(rows[i]);
    const uint64_t end = i + 1 < rows.size() ? index.FunctionOf(rows[i + 1]) : index.address;
    std::string_view name = "sold_runtime";
    for (size_t mark = 0; mark < kNames.size(); ++mark) {
      if (LandmarkOffset(layout.runtime, static_cast<SoldLandmark>(mark)) == begin)
        name = kNames[mark];
    }
    if (name == list.names.back()) {
      list.locals.back().st_size += end - begin;
    } else {
      list.Add({0, STT_FUNC, 0, 0, begin, end - begin}, name);
    }
  }
  return list;
}

SymbolList SymbolsOfMember(const Plan& plan, const Library& member) {
  SymbolList list;
  list.member = &member;
  // Debuggers prefer a global symbol, which should be the variable's one instance.
  llvm::DenseSet<uint64_t> displaced;
  for (const DisplacedVariable& variable :
       FindDisplacedVariables(plan.closure, plan.bindings, member))
    displaced.insert(variable.own.begin);
  const auto add = [&](Sym symbol, std::string_view name) {
    // Tools take these two to be the file's own.
    if (name.empty() || name == "_DYNAMIC" || name == "_GLOBAL_OFFSET_TABLE_") return;
    const bool is_displaced = symbol.getType() == STT_OBJECT && symbol.st_value < kAddressLimit &&
                              displaced.contains(symbol.st_value);
    if (is_displaced || !plan.bindings.export_rule.Covers(member, name))
      symbol.setBinding(STB_LOCAL);
    list.Add(symbol, name);
  };
  list.Add({0, STT_FILE, 0, SHN_ABS, 0, 0}, member.name);
  // perf stretches a symbol without a size, such as _end, as far as the next; this stops that.
  add({0, STT_OBJECT, 0, 0, member.file->extent().begin, 1}, member.name);

  std::vector<InputSection> sections = ReadSections(*member.file);
  const DebugFile* separate = plan.debug_sources.of[member.id].file.get();
  if (separate != nullptr && ReadStaticSymbols(sections).symbols.empty())
    sections = separate->sections;
  const StaticSymbols own = ReadStaticSymbols(sections);
  for (const Sym& symbol : own.symbols) {
    const bool loaded = symbol.st_shndx < sections.size() &&
                        (sections[symbol.st_shndx].header.sh_flags & SHF_ALLOC) != 0;
    const bool is_number = symbol.st_shndx == SHN_ABS && symbol.getType() == STT_NOTYPE;
    if ((!loaded && !is_number) || symbol.getType() == STT_SECTION) continue;
    const std::string_view name = own.Name(symbol);
    const Rename* rename =
        symbol.getBinding() == STB_LOCAL ? nullptr : plan.closure.renames.From(name);
    add(symbol, rename != nullptr ? rename->to : name);
  }

  // A merged member's .symtab leaves its exports out in the same way as this one.
  if (!own.symbols.empty() && !IsMerged(*member.file)) return list;
  const ArrayRef<Sym> dynamic = member.dynamic().symbols;
  for (uint32_t i = 1; i < dynamic.size(); ++i) {
    const SymbolRef symbol = {member.id, i};
    if (dynamic[i].st_shndx == SHN_UNDEF || dynamic[i].st_shndx == SHN_ABS) continue;
    if (!plan.bindings.exports.Lists(plan.bindings.index, symbol))
      add(dynamic[i], plan.bindings.index.Name(symbol));
  }
  return list;
}

class SymbolsChunk final : public Chunk {
 public:
  SymbolsChunk(std::shared_ptr<const SymbolList> list, ArrayRef<Sym> symbols, uint32_t first_global)
      : Chunk(
            {".symtab", SHT_SYMTAB, sizeof(Sym), kStaticStrings, first_global, 0, /*shared=*/true},
            {Region::kUnloaded, BytesOf(symbols).size()}),
        list_(std::move(list)),
        symbols_(symbols) {}

  void Write(const Image& image, MutableBytes out) const override {
    const Layout& layout = image.plan().layout;
    Cursor cursor(out);
    for (Sym symbol : symbols_) {
      symbol.st_name += list_->first_name;
      if (list_->member != nullptr) {
        symbol = image.sections().Moved(layout, list_->member->id, symbol);
      } else if (symbol.getType() == STT_FUNC) {
        symbol.st_value = layout.runtime_bias.Move(InputAddress(symbol.st_value)).value();
        symbol.st_shndx = image.sections().IndexOf(section::kRuntime);
      }
      cursor.Put(symbol);
    }
  }

 private:
  std::shared_ptr<const SymbolList> list_;
  ArrayRef<Sym> symbols_;
};

class NamesChunk final : public Chunk {
 public:
  explicit NamesChunk(std::shared_ptr<const SymbolList> list)
      : Chunk(SharedSection(kStaticStrings, SHT_STRTAB), {Region::kUnloaded, list->names_size, 1}),
        list_(std::move(list)) {}

  void Write(const Image& /*image*/, MutableBytes out) const override {
    Cursor cursor(out);
    for (const std::string_view name : list_->names) cursor.PutString(name);
  }

 private:
  std::shared_ptr<const SymbolList> list_;
};

}  // namespace

Error AddStaticSymbols(const Plan& plan, Workers& workers, Chunks& chunks) {
  std::vector<std::shared_ptr<SymbolList>> lists(1 + plan.closure.member_list.size());
  RETURN_IF_ERROR(workers.ForEach(lists.size(), [&](size_t i) {
    lists[i] = std::make_shared<SymbolList>(
        i == 0 ? SymbolsOfRuntime(plan.layout)
               : SymbolsOfMember(plan, *plan.closure.member_list[i - 1]));
    return Ok();
  }));
  uint64_t names_size = 0;
  uint32_t locals = 0;
  for (const std::shared_ptr<SymbolList>& list : lists) {
    list->first_name = std::exchange(names_size, names_size + list->names_size);
    locals += list->locals.size();
  }
  if (names_size > UINT32_MAX) {
    return Fail(plan.closure.root().path, ": the names for debuggers exceed 4 GiB",
                Detail("hint", "use --strip"));
  }
  for (const auto& list : lists) AddChunk<SymbolsChunk>(chunks, list, list->locals, locals);
  for (const auto& list : lists) AddChunk<SymbolsChunk>(chunks, list, list->globals, locals);
  for (const auto& list : lists) AddChunk<NamesChunk>(chunks, list);
  return Ok();
}

}  // namespace sold
