#include <map>

#include "driver/advice.h"

namespace sold {

Error CheckUndefined(const Options& options, const Closure& closure, const Bindings& bindings,
                     Warnings& warnings) {
  auto allowed = MakeGlobs(options.allow_undefined);
  if (!allowed) return About("--allow-undefined", allowed.takeError());
  const SymbolIndex& index = bindings.index;
  std::map<std::string, std::vector<std::string>> needers;
  std::map<LibraryId, std::vector<std::string>> in_plugins;
  for (const Reference& reference : bindings.references.all()) {
    if (reference.winner || !InMember(closure, reference.symbol) ||
        SymbolOf(closure, reference.symbol).getBinding() == STB_WEAK)
      continue;
    const Library& library = closure[reference.symbol.library];
    const NameId name = index.NameOf(reference.symbol);
    // Another plugin's definition would have been there after a dlopen with RTLD_GLOBAL.
    const bool matters_to_plugin =
        !library.loaded_at_start() && (!reference.lazy || !index.Offers(name).empty());
    if ((!options.no_undefined && !matters_to_plugin) || allowed->Matches(index.Name(name)) ||
        allowed->Matches(Demangle(index.Name(name))))
      continue;
    const std::string symbol =
        DescribeSymbol(index.Name(name), index.VersionName(index.VersionOf(reference.symbol)));
    AppendOnce(needers[symbol], library.name);
    if (matters_to_plugin) in_plugins[library.id].push_back(symbol);
  }

  if (options.no_undefined && !needers.empty()) {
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
        absent.empty() ? ""
                       : Detail("not found", Join(absent, ", "), "; add their folders with -L"),
        Detail("hint",
               "add its library with --add-so, or leave it to the host with --allow-undefined"));
  }
  for (const auto& [id, symbols] : in_plugins) {
    warnings.push_back(Cat(
        "the plugin ", closure[id].name,
        " has undefined symbols, which may now stop the whole file from loading",
        Detail("symbols", JoinSome(symbols, 5)),
        Detail(
            "hint",
            "add their library with --add-so, or leave them to the host with --allow-undefined")));
  }
  return Ok();
}

}  // namespace sold
