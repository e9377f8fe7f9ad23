// Symbols that nothing in the closure defines.
#include <map>

#include "advice/topics.h"

namespace sold {

Expected<std::vector<const Reference*>> FindUndefined(const Options& options,
                                                      const Closure& closure,
                                                      const Bindings& bindings) {
  auto allowed = Globs::Create(options.allow_undefined);
  if (!allowed) return About("--allow-undefined", allowed.takeError());
  std::vector<const Reference*> undefined;
  for (const Reference& reference : bindings.references.all) {
    if (reference.winner || !reference.from_member ||
        SymbolOf(closure, reference.symbol).getBinding() == STB_WEAK)
      continue;
    const std::string_view name = bindings.index.Name(reference.symbol);
    const bool is_allowed = !options.allow_undefined.empty() &&
                            (allowed->Matches(name) || allowed->Matches(Demangle(name)));
    if (!is_allowed) undefined.push_back(&reference);
  }
  return undefined;
}

Error CheckNoUndefined(const Options& options, const Closure& closure, const Bindings& bindings) {
  if (!options.no_undefined) return Ok();
  ASSIGN_OR_RETURN(const std::vector<const Reference*> undefined,
                   FindUndefined(options, closure, bindings));
  if (undefined.empty()) return Ok();
  std::map<std::string, std::vector<std::string>> needers;
  for (const Reference& reference : llvm::make_pointee_range(undefined))
    AppendOnce(needers[bindings.index.Describe(reference.symbol)],
               closure[reference.symbol.library].name);
  std::vector<std::string> errors;
  errors.reserve(needers.size());
  for (const auto& [symbol, libraries] : needers)
    errors.push_back("undefined symbol: " + symbol + Detail("needed by", Join(libraries, ", ")));
  std::vector<std::string> absent;
  for (const Library& library : closure.libraries) {
    if (!library.file) absent.push_back(library.name);
  }
  return Fail(
      Join(errors, "\n"),
      absent.empty() ? "" : Detail("not found", Join(absent, ", "), "; add their folders with -L"),
      Detail("hint",
             "add its library with --add-so, or leave it to the host with --allow-undefined"));
}

void WarnOfPluginsUndefined(const Findings& findings, ArrayRef<const Reference*> undefined,
                            Warnings& warnings) {
  const auto& [options, closure, model, bindings, layout] = findings;
  if (bindings.plugins.deferred) return;
  const SymbolIndex& index = bindings.index;
  std::map<LibraryId, std::vector<std::string>> in_plugins;
  for (const Reference& reference : llvm::make_pointee_range(undefined)) {
    const Library& library = closure[reference.symbol.library];
    // Another plugin's definition would have been there after a dlopen with RTLD_GLOBAL.
    if (!library.loaded_at_start() &&
        (!reference.lazy || !index.Definitions(index.NameOf(reference.symbol)).empty()))
      in_plugins[library.id].push_back(index.Describe(reference.symbol));
  }
  for (const auto& [id, symbols] : in_plugins) {
    Warn(warnings, Warning::kEarlyPlugins,
         Cat("the plugin ", closure[id].name,
             " has undefined symbols, which may now stop the whole file from loading",
             Detail("symbols", JoinSome(symbols, 5)),
             Detail("hint",
                    "add their library with --add-so, or leave them to the host with "
                    "--allow-undefined")));
  }
}

}  // namespace sold
