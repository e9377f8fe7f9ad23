#include "output/library_tables.h"

#include <llvm/ADT/STLExtras.h>

#include "base/path.h"
#include "output/string_table.h"

namespace sold {
namespace {

SoldArray FunctionArray(Range array, uint64_t bias) {
  return array.empty() ? SoldArray{} : SoldArray{array.begin + bias, array.size() / kWord};
}

SoldLibrary Describe(const Plan& plan, const Library& library) {
  SoldLibrary entry{};
  entry.flags = library.loaded_at_start() ? 0 : kSoldLoadedLater;
  if (library.is_libc() && !plan.closure.is_program()) entry.flags |= kSoldHostsLibc;
  if (!library.is_member()) return entry;
  const DynamicTables& dynamic = library.file->dynamic();
  const uint64_t bias = plan.layout.bias[library.id];
  entry.flags |= kSoldMember;
  if (plan.closure.libc == Libc::kGlibc && (dynamic.flags & DF_SYMBOLIC) != 0)
    entry.flags |= kSoldSymbolic;
  entry.bias = bias;
  entry.begin = library.file->extent().begin + bias;
  entry.end = library.file->extent().end + bias;
  // glibc starts a program itself, from the output's dynamic section or from the program's code.
  if (plan.Starts(library) && !(plan.layout.packed && library.id == kRoot)) {
    entry.init = dynamic.init == 0 ? 0 : dynamic.init + bias;
    entry.init_array = FunctionArray(dynamic.init_array, bias);
  }
  if (plan.Stops(library)) {
    entry.fini = dynamic.fini == 0 ? 0 : dynamic.fini + bias;
    entry.fini_array = FunctionArray(dynamic.fini_array, bias);
  }
  return entry;
}

void SetValue(const Plan& plan, SymbolRef definition, SoldSymbol& entry) {
  const Sym& symbol = SymbolOf(plan.closure, definition);
  const auto set = [&](SoldSymbolKind kind, uint64_t value) {
    entry.kind = kind;
    entry.value = value;
  };
  if (!InMember(plan.closure, definition)) return set(kSoldSymbolKept, definition.library);
  if (symbol.st_shndx == SHN_ABS) return set(kSoldSymbolAbsolute, symbol.st_value);
  if (symbol.getType() == STT_TLS) {
    return set(kSoldSymbolTls, plan.layout.tls.offsets[definition.library] + symbol.st_value);
  }
  set(symbol.getType() == STT_GNU_IFUNC ? kSoldSymbolIndirect : kSoldSymbolAddress,
      plan.layout.bias[definition.library] + symbol.st_value);
}

// Their `version` is the library's version index for now.
std::vector<SoldSymbol> SymbolsOf(const Plan& plan, const Library& library) {
  const SymbolIndex& index = plan.bindings.index;
  const DynamicTables& dynamic = library.file->dynamic();
  std::vector<SoldSymbol> entries;
  if (library.is_member()) entries.reserve(dynamic.hashed.size());
  for (uint32_t i = dynamic.hashed.begin; i < dynamic.hashed.end; ++i) {
    const std::optional<Offer> offer = index.OfferOf({library.id, i});
    if (!offer || offer->plt_entry) continue;
    const NameId name = index.NameOf(offer->definition);
    const ArrayRef<Offer> rivals = index.Offers(name);
    if (!library.is_member() && rivals.front().file == rivals.back().file) continue;
    SoldSymbol& entry = entries.emplace_back();
    entry.hash = SoldHashName(index.Name(name).data(), index.Name(name).size());
    entry.version = offer->version == kNoVersion ? 0 : library.file->VersionIndex(i);
    entry.flags =
        (offer->hidden ? kSoldHiddenVersion : 0) | (dynamic.versym.empty() ? kSoldAnyVersion : 0);
    if (library.is_member() && library.loaded_at_start() &&
        plan.bindings.export_rule.Covers(library.id, index.Name(name))) {
      entry.flags |= kSoldExported;
    }
    const SymbolRef instance = dynamic.symbols[i].getBinding() == STB_GNU_UNIQUE
                                   ? plan.bindings.references.UniqueInstance(name)
                                   : SymbolRef();
    SetValue(plan, instance ? instance : offer->definition, entry);
  }
  llvm::stable_sort(entries,
                    [](const SoldSymbol& a, const SoldSymbol& b) { return a.hash < b.hash; });
  return entries;
}

Error AddSymbols(const Plan& plan, Workers& workers, StringTable& strings, LibraryTables& tables) {
  const Closure& closure = plan.closure;
  std::vector<std::vector<SoldSymbol>> symbols(closure.size());
  RETURN_IF_ERROR(workers.ForEach(closure.size(), [&](size_t id) {
    if (closure[id].file) symbols[id] = SymbolsOf(plan, closure[id]);
    return Ok();
  }));
  uint32_t count = 0;
  for (LibraryId id = 0; id < closure.size(); ++id) {
    std::vector<uint32_t> offsets(
        closure[id].file ? closure[id].file->dynamic().version_names.size() : 0);
    for (SoldSymbol& entry : symbols[id]) {
      if (entry.version == 0) continue;
      uint32_t& offset = offsets[entry.version];
      if (offset == 0)
        offset = strings.Intern(closure[id].file->dynamic().version_names[entry.version]);
      entry.version = offset;
    }
    tables.libraries[id].first_symbol = count;
    count += tables.libraries[id].symbol_count = symbols[id].size();
  }
  tables.symbols.reserve(count * sizeof(SoldSymbol));
  for (const std::vector<SoldSymbol>& own : symbols) AppendBytes(tables.symbols, BytesOf(own));
  return Ok();
}

}  // namespace

std::vector<std::string> AliasesOf(const Closure& closure, const Library& member) {
  if (member.id == kRoot && closure.is_program()) return {};
  std::vector<std::string> aliases = {member.name};
  for (const std::string& request : member.requests) AppendOnce(aliases, FileName(request));
  // libx.so.1.2.3 may be libx.so.1.2, libx.so.1 and libx.so as well.

  std::string name = FileName(RealPath(closure.search->Resolve(member.path)));
  for (; Contains(name, ".so"); name.resize(name.rfind('.'))) {
    const std::string path = closure.search->Resolve(JoinPath(member.origin, name));
    if (InodeOf(path) == member.file->mapping().inode()) AppendOnce(aliases, name);
  }
  llvm::erase_if(aliases, [](const std::string& alias) { return alias.empty(); });
  return aliases;
}

Expected<LibraryTables> BuildLibraryTables(const Plan& plan, Workers& workers) {
  const Closure& closure = plan.closure;
  LibraryTables tables;
  for (const LibraryId id : plan.bindings.start_order) {
    if (closure[id].is_member() && closure[id].loaded_at_start()) tables.start_order.push_back(id);
  }
  for (const Library& library : closure.libraries)
    tables.libraries.push_back(Describe(plan, library));
  if (!plan.bindings.imports.wraps_dlopen) return tables;

  StringTable strings;
  for (const Library& library : closure.libraries) {
    SoldLibrary& entry = tables.libraries[library.id];
    entry.first_need = tables.needs.size();
    entry.need_count = library.needs.size();
    llvm::append_range(tables.needs, library.needs);
    entry.names = strings.size();
    for (const std::string& name :
         library.is_member() ? AliasesOf(closure, library) : std::vector{library.name}) {
      strings.Append(name);
    }
    strings.Append("");
  }
  RETURN_IF_ERROR(AddSymbols(plan, workers, strings, tables));
  tables.strings = strings.Take();
  return tables;
}

}  // namespace sold
