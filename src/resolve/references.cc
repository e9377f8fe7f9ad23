#include "resolve/references.h"

#include <llvm/ADT/STLExtras.h>

namespace sold {

bool IsLazy(const Closure& closure, const Library& library, const Rela& rela, RelocKind kind) {
  const DynamicTables& dynamic = library.file->dynamic();
  return kind == RelocKind::kCall && closure.libc == Libc::kGlibc &&
         (dynamic.flags & DF_BIND_NOW) == 0 &&
         (dynamic.symbols[rela.getSymbol()].st_other & closure.target->no_lazy_binding_mark) == 0;
}

// The order matters only to unique symbols, where the first lookup decides.
References::References(const Closure& closure, const SymbolIndex& index,
                       ArrayRef<LibraryId> start_order)
    : closure_(closure), index_(index), positions_(closure.size()) {
  size_t most = 0;
  for (const Library& library : closure.libraries) {
    if (library.file) most += library.file->dynamic().symbols.size();
  }
  all_.reserve(most);
  for (const LibraryId id : start_order) {
    const Library& library = closure[id];
    if (!library.file) continue;
    positions_[id].resize(library.file->dynamic().symbols.size());
    Scan(library, library.file->dynamic().rela, /*is_plt=*/false);
    Scan(library, library.file->dynamic().plt_rela, /*is_plt=*/true);
  }
}

void References::Scan(const Library& library, ArrayRef<Rela> table, bool is_plt) {
  for (const Rela& rela : table) {
    const RelocKind kind = closure_.target->Kind(rela.getType());
    if (kind <= RelocKind::kIndirect || kind == RelocKind::kUnknown) continue;
    const Use use = UseOf(kind);
    uint32_t& position = positions_[library.id][rela.getSymbol()][static_cast<size_t>(use)];
    if (position == 0) {
      Reference& reference = all_.emplace_back();
      reference.symbol = {library.id, rela.getSymbol()};
      reference.use = use;
      Bind(reference);
      position = all_.size();
    }
    all_[position - 1].lazy &= is_plt && IsLazy(closure_, library, rela, kind);
  }
}

void References::Bind(Reference& reference) {
  const Library& library = closure_[reference.symbol.library];
  const Sym& symbol = library.file->dynamic().symbols[reference.symbol.index];
  const bool glibc = closure_.libc == Libc::kGlibc;
  const auto take = [&](SymbolRef winner, Rule rule) {
    if (winner) std::tie(reference.winner, reference.rule) = std::pair(winner, rule);
    return static_cast<bool>(winner);
  };
  if (reference.symbol.index == 0 || symbol.getBinding() == STB_LOCAL ||
      (glibc && (Visibility(symbol) == STV_HIDDEN || Visibility(symbol) == STV_INTERNAL))) {
    take(reference.symbol, Rule::kLocal);
    return;
  }

  const NameId name = index_.NameOf(reference.symbol);
  const Query query = {index_.VersionOf(reference.symbol), reference.use};
  const ArrayRef<Offer> global = index_.GlobalOffers(name);
  if (glibc && (library.file->dynamic().flags & DF_SYMBOLIC) != 0) {
    const auto is_own = [&](const Offer& offer) { return offer.file == library.id; };
    take(Winner(index_.Offers(name).drop_until(is_own).take_while(is_own), query), Rule::kSymbolic);
  }
  if (!reference.winner && !take(Winner(global, query), Rule::kGlobalScope) &&
      !library.loaded_at_start()) {
    take(SearchPluginScope(library.plugin, name, query), Rule::kPluginScope);
  }
  if (!glibc || !reference.winner || reference.use == Use::kCopy) return;

  // A unique symbol has one instance for its name, whatever the version or the scope.
  if (SymbolOf(closure_, reference.winner).getBinding() == STB_GNU_UNIQUE) {
    take(unique_.try_emplace(name, reference.winner).first->second, Rule::kUnique);
  }
  // A protected function yields only to a PLT entry that leads back to it.
  if (Visibility(symbol) == STV_PROTECTED && symbol.st_shndx != SHN_UNDEF) {
    const bool leads_back = reference.winner.library == kRoot && library.id != kRoot &&
                            Winner(global, {query.version, Use::kCall}) == reference.symbol;
    if (!leads_back) take(reference.symbol, Rule::kProtected);
  }
}

SymbolRef References::SearchPluginScope(LibraryId plugin, NameId name, Query query) {
  llvm::DenseMap<LibraryId, uint32_t>& ranks = plugin_ranks_[plugin];
  if (ranks.empty()) {
    for (const LibraryId id : closure_.BreadthFirst(plugin)) ranks.try_emplace(id, ranks.size());
  }
  llvm::SmallVector<Offer> offers;
  llvm::copy_if(index_.Offers(name), std::back_inserter(offers),
                [&](const Offer& offer) { return ranks.count(offer.file) != 0; });
  llvm::stable_sort(offers, [&](const Offer& a, const Offer& b) {
    return ranks.lookup(a.file) < ranks.lookup(b.file);
  });
  return Winner(offers, query);
}

}  // namespace sold
