#include "output/dynamic_symbols.h"

#include "output/gnu_hash.h"

namespace sold {
namespace {

Sym ImportedSymbol(const Plan& plan, const Import& import) {
  Sym symbol{};
  uint8_t type = STT_NOTYPE;
  if (import.model) {
    const Sym& model = SymbolOf(plan.closure, import.model);
    type = IsFunction(model) ? uint8_t{STT_FUNC} : model.getType();
    symbol.st_other = model.st_other & plan.closure.target->no_lazy_binding_mark;
    if (plan.closure.is_program() && type == STT_OBJECT) symbol.st_size = model.st_size;  // to copy
  }
  // GNU ld rejects an undefined symbol at a version that its own file defines. So this one poses as
  // a hidden definition, which the hash table leaves out and no lookup can find.
  if (import.wants_own_version()) std::tie(symbol.st_shndx, type) = std::pair(SHN_ABS, STT_NOTYPE);
  symbol.setBindingAndType(import.weak ? STB_WEAK : STB_GLOBAL, type);
  return symbol;
}

Sym ExportedSymbol(const Plan& plan, const Offer& entry, const SectionTable& sections,
                   uint32_t stub_section) {
  Sym symbol = sections.Moved(plan.layout, entry.definition.library,
                              SymbolOf(plan.closure, entry.definition));
  if (entry.plt_entry) symbol.st_shndx = SHN_UNDEF;
  if (symbol.getType() != STT_GNU_IFUNC) return symbol;
  const auto thunk = plan.linkage.thunks.find(symbol.st_value);
  if (thunk != plan.linkage.thunks.end()) {
    symbol.setType(STT_FUNC);
    symbol.st_value = thunk->second;
    symbol.st_size = 0;
    symbol.st_shndx = stub_section;
  }
  return symbol;
}

}  // namespace

DynamicSymbols BuildDynamicSymbols(const Plan& plan, const VersionTables& versions,
                                   const SectionTable& sections, uint32_t stub_section,
                                   StringTable& strings) {
  const SymbolIndex& names = plan.bindings.index;
  const ArrayRef<Offer> exports = plan.bindings.exports.all();
  const ArrayRef<Import> imports = plan.bindings.imports.symbols;
  std::vector<uint32_t> hashes;
  hashes.reserve(exports.size());
  size_t text_size = 0;
  for (const Offer& entry : exports) {
    hashes.push_back(names.GnuHashOf(names.NameOf(entry.definition)));
    text_size += names.Name(names.NameOf(entry.definition)).size() + 1;
  }
  for (const Import& import : imports) text_size += names.Name(import.name).size() + 1;
  strings.Reserve(text_size);
  GnuHashPlan hash = BuildGnuHash(hashes, 1 + imports.size());

  DynamicSymbols table;
  const size_t count = 1 + exports.size() + imports.size();
  table.hash = std::move(hash.table);
  table.symbols.resize(count * sizeof(Sym));
  table.index.reserve(count);
  table.index.push_back(0);
  if (versions.definition_count + versions.need_count != 0)
    table.versions.resize(count * sizeof(uint16_t));

  std::vector<uint32_t> name_offsets(names.name_count());
  const auto put = [&](uint32_t index, NameId name, Sym symbol, uint16_t version) {
    if (name_offsets[name] == 0) name_offsets[name] = strings.Append(names.Name(name));
    symbol.st_name = name_offsets[name];
    Store(&table.symbols[index * sizeof symbol], symbol);
    if (!table.versions.empty()) Store(&table.versions[index * sizeof version], version);
    table.index.push_back(index);
  };
  for (size_t i = 0; i < exports.size(); ++i) {
    const Offer& entry = exports[i];
    put(hash.index[i], names.NameOf(entry.definition),
        ExportedSymbol(plan, entry, sections, stub_section),
        versions.IndexOf(entry.version, VersionSourceOf(names, entry)) |
            (entry.hidden ? VERSYM_HIDDEN : 0));
  }
  for (size_t i = 0; i < imports.size(); ++i) {
    const Import& import = imports[i];
    put(1 + i, import.name, ImportedSymbol(plan, import),
        versions.IndexOf(import.version, import.version_source) |
            (import.wants_own_version() ? VERSYM_HIDDEN : 0));
  }
  return table;
}

}  // namespace sold
