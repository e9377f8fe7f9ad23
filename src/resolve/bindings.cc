#include "resolve/bindings.h"

#include <llvm/ADT/STLExtras.h>

#include "elf/dynamic.h"
#include "resolve/needed.h"
#include "resolve/order.h"

namespace sold {
namespace {

// The loader finds only what the hash table lists under the right hash, as it does not once a name
// has been edited in place. The output's table would bring such a symbol to life.
Error CheckHashesOfMembers(const Closure& closure, const SymbolIndex& index) {
  const bool renamed = !closure.renames.all().empty();
  for (const LibraryId id : closure.members) {
    const ElfFile& file = *closure[id].file;
    const DynamicTables& dynamic = file.dynamic();
    for (uint32_t i = dynamic.hashed.begin; dynamic.gnu_hash && i < dynamic.hashed.end; ++i) {
      const uint32_t hash =
          renamed ? GnuHash(file.SymbolName(i)) : index.GnuHashOf(index.NameOf({id, i}));
      if ((dynamic.gnu_hash->chains[i - dynamic.hashed.begin] | 1) == (hash | 1) ||
          !index.OfferOf({id, i}))
        continue;
      return Fail(closure[id].path, ": the GNU hash table is corrupt: it does not match the name ",
                  file.SymbolName(i));
    }
  }
  return Ok();
}

Error CheckRenames(const Closure& closure, const SymbolIndex& index, Warnings& warnings) {
  for (const Rename& rename : closure.renames.all()) {
    const std::optional<NameId> name = index.Find(rename.to);
    if (!name) {
      warnings.push_back(Cat(rename.where, ": no merged library has the symbol ", rename.from));
      continue;
    }
    const auto defines = [&](const std::string& original) {
      return llvm::find_if(index.Offers(*name), [&](const Offer& offer) {
        return closure[offer.file].is_member() &&
               closure[offer.file].file->SymbolName(offer.definition.index) == original;
      });
    };
    const Offer* end = index.Offers(*name).end();
    if (rename.from == rename.to || defines(rename.from) == end || defines(rename.to) == end)
      continue;
    return Fail(
        rename.where, ": the new name collides with an existing symbol",
        Detail("renamed", rename.from, ", defined by ", closure[defines(rename.from)->file].name),
        Detail("existing", rename.to, ", defined by ", closure[defines(rename.to)->file].name));
  }
  return Ok();
}

// Kept libraries are not rewritten, so their lookups must come out as they did.
void WarnOfChangedBindings(const Closure& closure, const Bindings& bindings, Warnings& warnings) {
  for (const Reference& reference : bindings.references.all()) {
    if (InMember(closure, reference.symbol) || !reference.winner || reference.binds_to_self())
      continue;
    const NameId name = bindings.index.NameOf(reference.symbol);
    const VersionId version = bindings.index.VersionOf(reference.symbol);
    SymbolRef now = bindings.exports.Lookup(name, {version, reference.use});
    if ((closure[reference.symbol.library].file->dynamic().flags & DF_SYMBOLIC) != 0 &&
        bindings.index.OfferOf(reference.symbol)) {
      now = reference.symbol;
    }
    // Any kept library may now be the first to ask for a unique symbol, which settles it for all.
    const auto in_member = [&](const Offer& offer) { return closure[offer.file].is_member(); };
    if (reference.rule == Rule::kUnique && llvm::none_of(bindings.index.Offers(name), in_member))
      continue;
    if (now == reference.winner) continue;
    // C++ has many equal copies of an inline function, and a PLT entry may lead to the winner.
    const bool inline_copy = SymbolOf(closure, reference.winner).getBinding() == STB_WEAK &&
                             StartsWith(bindings.index.Name(name), "_Z");
    if (now && inline_copy) continue;
    if (now && SymbolOf(closure, now).st_shndx == SHN_UNDEF &&
        Winner(bindings.index.GlobalOffers(name), {bindings.index.VersionOf(now), Use::kCall}) ==
            reference.winner) {
      continue;
    }
    warnings.push_back(
        Cat(closure[reference.symbol.library].name, " will bind ",
            DescribeSymbol(bindings.index.Name(name), bindings.index.VersionName(version)),
            " differently", Detail("before", closure[reference.winner.library].name),
            Detail("after", now ? closure[now.library].name : "nothing"),
            Detail("hint", "export it, or keep its library outside with -e")));
  }
}

std::vector<SymbolRef> FindThunks(const Closure& closure, const References& references) {
  std::vector<SymbolRef> thunks;
  for (const Reference& reference : references.all()) {
    if (closure.is_program() && !InMember(closure, reference.symbol) &&
        InMember(closure, reference.winner) &&
        SymbolOf(closure, reference.winner).getType() == STT_GNU_IFUNC) {
      thunks.push_back(reference.winner);
    }
  }
  return thunks;
}

}  // namespace

Bindings::Bindings(const Closure& closure, ExportRule rule)
    : export_rule(std::move(rule)),
      start_order(StartOrder(closure)),
      start_rank(closure.size()),
      index(closure),
      references(closure, index, start_order),
      exports(closure, index, references, export_rule) {
  for (uint32_t rank = 0; rank < start_order.size(); ++rank) start_rank[start_order[rank]] = rank;
}

Expected<std::unique_ptr<Bindings>> Resolve(const Closure& closure, const Options& options,
                                            std::vector<std::string> export_list,
                                            Warnings& warnings) {
  ASSIGN_OR_RETURN(ExportRule rule, ExportRule::From(options, std::move(export_list)));
  auto bindings = std::make_unique<Bindings>(closure, std::move(rule));
  RETURN_IF_ERROR(CheckHashesOfMembers(closure, bindings->index));
  RETURN_IF_ERROR(CheckRenames(closure, bindings->index, warnings));
  ASSIGN_OR_RETURN(bindings->imports, PlanImports(closure, bindings->index, bindings->references,
                                                  bindings->exports, options.bind_functions));
  bindings->needed = PlanNeeded(closure, bindings->index, bindings->imports);
  ASSIGN_OR_RETURN(bindings->run_path, PlanRunPath(closure, bindings->needed, options, warnings));
  bindings->thunks = FindThunks(closure, bindings->references);
  WarnOfChangedBindings(closure, *bindings, warnings);
  return bindings;
}

}  // namespace sold
