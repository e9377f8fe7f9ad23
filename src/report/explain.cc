#include "report/explain.h"

#include <llvm/ADT/STLExtras.h>

namespace sold {
namespace {

std::string WithoutSpaces(std::string text) {
  llvm::erase_if(text, [](char letter) { return letter == ' '; });
  return text;
}

std::vector<NameId> FindNames(const SymbolIndex& index, const std::string& symbol) {
  std::vector<NameId> names;
  if (const std::optional<NameId> exact = index.Find(symbol)) names.push_back(*exact);
  const std::string wanted = WithoutSpaces(symbol);
  if (StartsWith(symbol, "_Z")) return names;
  for (const NameId name : index.names()) {
    if (!StartsWith(index.Name(name), "_Z")) continue;
    const std::string plain = WithoutSpaces(Demangle(index.Name(name)));
    if (plain == wanted || StartsWith(plain, wanted + "(") || StartsWith(plain, wanted + "["))
      names.push_back(name);
  }
  return names;
}

std::string Who(const Library& library) {
  return Printable(library.name) + (library.is_member() ? "" : " (kept)");
}

std::string DescribeDefinition(const Closure& closure, const Bindings& bindings,
                               const Definition& definition) {
  const Sym& symbol = SymbolOf(closure, definition.symbol);
  std::vector<std::string> traits = {symbol.getBinding() == STB_WEAK         ? "weak"
                                     : symbol.getBinding() == STB_GNU_UNIQUE ? "unique"
                                                                             : "global"};
  if (Visibility(symbol) == STV_PROTECTED) traits.emplace_back("protected");
  if (symbol.getType() == STT_GNU_IFUNC) traits.emplace_back("IFUNC");
  if (symbol.getType() == STT_TLS) traits.emplace_back("thread-local");
  if (definition.plt_entry) traits.emplace_back("a PLT entry");
  if (definition.version != kUnversioned) {
    traits.push_back(Cat(definition.hidden ? "hidden" : "default", " version ",
                         Printable(bindings.index.VersionName(definition.version))));
  }
  if (closure[definition.symbol.library].is_member()) {
    const bool exported = bindings.exports.Lists(bindings.index, definition.symbol);
    traits.emplace_back(exported ? "exported" : "not exported");
  }
  return Cat(Who(closure[definition.symbol.library]), " at ", Hex(symbol.st_value), ": ",
             Join(traits, ", "));
}

std::string DescribeRule(const Bindings& bindings, const Reference& reference) {
  switch (reference.rule) {
    case Rule::kUndefined:
      return "nothing in its scope defines it";
    case Rule::kLocal:
      return "the symbol is local";
    case Rule::kSymbolic:
      return "DT_SYMBOLIC binds a library to itself";
    case Rule::kProtected:
      return "protected visibility binds a library to itself";
    case Rule::kUnique:
      return "a unique symbol has one instance";
    case Rule::kPluginScope:
      return "first in the plugin's own closure, as the global scope has none";
    case Rule::kGlobalScope:
      break;
  }
  const VersionId wanted = bindings.index.VersionOf(reference.symbol);
  const std::optional<Definition> definition = bindings.index.AsDefinition(reference.winner);
  std::string text = "first in breadth-first order";
  if (reference.use == Use::kCopy) text += " after the program, which copies it";
  if (wanted != kUnversioned)
    return text + (definition->version == wanted
                       ? " with that version"
                       : "; an unversioned definition serves any version");
  if (definition->version == kUnversioned) return text;
  return text + (definition->first_version
                     ? "; an unversioned reference takes the first version"
                     : "; an unversioned reference takes the default version");
}

std::string DescribeReference(const Closure& closure, const Bindings& bindings,
                              const Reference& reference, const Route& route) {
  const std::string_view version =
      bindings.index.VersionName(bindings.index.VersionOf(reference.symbol));
  const char* after = !reference.from_member || route.is_lookup() ? "looked up by the loader"
                      : route.wrapper                             ? "goes through sold's runtime"
                                                                  : "bound at merge time";
  return Cat(Who(closure[reference.symbol.library]),
             version.empty() ? "" : ", wanting " + Printable(version), " -> ",
             reference.winner ? Who(closure[reference.winner.library]) : "undefined",
             "\n      rule: ", DescribeRule(bindings, reference), "\n      once merged: ", after);
}

}  // namespace

Expected<std::string> Explain(const Closure& closure, const Bindings& bindings,
                              const std::string& symbol) {
  const SymbolIndex& index = bindings.index;
  const IdVector<ReferenceId, Reference>& references = bindings.references.all;
  std::string out;
  for (const NameId name : FindNames(index, symbol)) {
    std::vector<std::string> definitions;
    for (const Definition& definition : index.Definitions(name))
      definitions.push_back(DescribeDefinition(closure, bindings, definition));
    std::vector<std::string> uses;
    for (const ReferenceId id : references.ids()) {
      if (index.NameOf(references[id].symbol) != name) continue;
      AppendOnce(uses,
                 DescribeReference(closure, bindings, references[id], bindings.imports.routes[id]));
    }
    if (definitions.empty() && uses.empty()) continue;
    const std::string plain = Demangle(index.Name(name));
    out += Printable(plain == index.Name(name) ? plain : Cat(plain, "  ", index.Name(name)));
    out += "\n  defined by, in lookup order:\n    " +
           (definitions.empty() ? "nothing" : Join(definitions, "\n    "));
    out += "\n  referred to by:\n    " + (uses.empty() ? "nothing" : Join(uses, "\n    ")) + "\n";
  }
  if (out.empty())
    return Fail("no library in the closure of ", closure.root().name, " defines or refers to ",
                symbol);
  return out;
}

}  // namespace sold
