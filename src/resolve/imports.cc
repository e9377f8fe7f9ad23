#include "resolve/imports.h"

#include <llvm/ADT/STLExtras.h>

#include "runtime/image.h"

namespace sold {
namespace {

class ImportPlanner {
 public:
  ImportPlanner(const Closure& closure, const SymbolIndex& index, const ExportTable& exports,
                bool bind_functions)
      : closure_(closure), index_(index), exports_(exports), bind_functions_(bind_functions) {
    for (int mark = kSoldDlopen; mark <= kSoldIteratePhdr; ++mark) {
      wrapped_[*index.Find(kMarkNames[mark])] = static_cast<SoldMark>(mark);
    }
  }

  Expected<Imports> Plan(const References& known) {
    const ArrayRef<Reference> references = known.all();
    imports_.wraps_dlopen = closure_.members.size() > 1 && llvm::any_of(references, [&](auto& one) {
                              const std::optional<SoldMark> mark = Wrappable(one);
                              return mark && *mark <= kSoldDlvsym;
                            });
    imports_.routes.resize(references.size());
    for (size_t i = 0; i < references.size(); ++i) {
      if (!InMember(closure_, references[i].symbol)) continue;
      ASSIGN_OR_RETURN(imports_.routes[i], RouteOf(references[i]));
    }
    for (int i = 0; imports_.wraps_dlopen && i < kSoldTlsModule; ++i) {
      if (i != kSoldRealIteratePhdr) ImportForRuntime(static_cast<SoldImport>(i));
    }
    imports_.reaches_tls =
        imports_.wraps_dlopen || llvm::any_of(closure_.members, [&](LibraryId id) {
          return HasResolverInTlsImage(id, known);
        });
    if (imports_.reaches_tls) ImportForRuntime(kSoldRealTlsGetAddr);
    return std::move(imports_);
  }

 private:
  // Whether a thread-local's first value is what a member's IFUNC resolver chooses.
  bool HasResolverInTlsImage(LibraryId id, const References& references) const {
    const Phdr* block = closure_[id].file->Find(PT_TLS);
    if (block == nullptr || block->p_filesz == 0) return false;
    const auto is_resolved = [&](const Rela& rela) {
      if (!FileBackedRange(*block).Contains(rela.r_offset)) return false;
      const RelocKind kind = closure_.target->Kind(rela.getType());
      if (kind <= RelocKind::kIndirect || kind == RelocKind::kUnknown)
        return kind == RelocKind::kIndirect;
      const SymbolRef winner =
          references.all()[references.Position({id, rela.getSymbol()}, UseOf(kind))].winner;
      return InMember(closure_, winner) && SymbolOf(closure_, winner).getType() == STT_GNU_IFUNC;
    };
    const DynamicTables& dynamic = closure_[id].file->dynamic();
    return llvm::any_of(dynamic.rela, is_resolved) || llvm::any_of(dynamic.plt_rela, is_resolved) ||
           (id == kRoot && llvm::any_of(closure_.earlier_merge.tls_relocations, is_resolved));
  }

  bool IsWeak(const Reference& reference) const {
    return SymbolOf(closure_, reference.symbol).getBinding() == STB_WEAK;
  }

  // Only the C library's own functions are wrapped, and a test for their presence stays one.
  std::optional<SoldMark> Wrappable(const Reference& reference) const {
    const auto found = wrapped_.find(index_.NameOf(reference.symbol));
    if (found == wrapped_.end() || !InMember(closure_, reference.symbol) ||
        InMember(closure_, reference.winner) || (!reference.winner && IsWeak(reference)) ||
        reference.use == Use::kCopy) {
      return std::nullopt;
    }
    return found->second;
  }

  // Weak and unversioned, so that the output needs no more of the C library than its inputs did.
  void ImportForRuntime(SoldImport which) {
    imports_.for_runtime[which] = Add({*index_.Find(kImportNames[which]), kNoVersion, kNoLibrary,
                                       /*weak=*/true, SymbolRef()});
  }

  Expected<Route> RouteOf(const Reference& reference) {
    if (const std::optional<SoldMark> mark = Wrappable(reference)) {
      if (*mark != kSoldIteratePhdr && imports_.wraps_dlopen) return Route{0, mark};
      if (*mark == kSoldIteratePhdr && closure_.is_program() && closure_.libc == Libc::kGlibc) {
        ImportForRuntime(kSoldRealIteratePhdr);
        return Route{0, mark};
      }
    }
    const bool inside = InMember(closure_, reference.winner);
    if (inside && (closure_.is_program() || reference.binds_to_self() ||
                   (bind_functions_ && IsFunction(SymbolOf(closure_, reference.winner))))) {
      return Route();
    }

    // Ask as the member did, or else in a way that singles out the winner.
    const NameId name = index_.NameOf(reference.symbol);
    const Import own = {name, index_.VersionOf(reference.symbol),
                        index_.VersionSource(reference.symbol), IsWeak(reference),
                        reference.symbol};
    Import unversioned = own;
    std::tie(unversioned.version, unversioned.version_source) = std::pair(kNoVersion, kNoLibrary);
    Import winners = unversioned;
    if (reference.winner) winners.version = index_.VersionOf(reference.winner);
    if (!inside && winners.version != kNoVersion) winners.version_source = reference.winner.library;
    for (const Import& import : {own, winners, unversioned}) {
      if (exports_.Lookup(name, {import.version, reference.use}) == reference.winner) {
        return Route{SymbolFor(import, reference.use), {}};
      }
    }
    if (inside || (!reference.winner && own.weak)) return Route();
    if (!reference.winner) return Route{Add(own), {}};
    return Fail(
        "one file cannot keep ", closure_[reference.symbol.library].name, "'s binding of ",
        DescribeSymbol(index_.Name(name), index_.VersionName(own.version)),
        Detail("bound to", closure_[reference.winner.library].name),
        Detail("hint", "keep it outside with -e ", closure_[reference.symbol.library].name));
  }

  // An export serves as the reference too, unless being protected would bind it without a lookup.
  SymbolNumber SymbolFor(const Import& import, Use use) {
    const bool own_version = import.version_source == kNoLibrary;
    for (const Offer& entry : exports_.Of(import.name)) {
      const bool fits =
          use == Use::kCopy ? entry.definition == import.model : own_version && !entry.plt_entry;
      if (fits && entry.version == import.version &&
          Visibility(SymbolOf(closure_, entry.definition)) == STV_DEFAULT) {
        return 1 + (&entry - exports_.all().data());
      }
    }
    return Add(import);
  }

  SymbolNumber Add(const Import& import) {
    const uint64_t name_and_strength = uint64_t{import.name} << 1 | (import.weak ? 1 : 0);
    const auto [entry, is_new] = numbers_.try_emplace(
        {name_and_strength, import.version}, 1 + exports_.all().size() + imports_.symbols.size());
    if (is_new) imports_.symbols.push_back(import);
    return entry->second;
  }

  const Closure& closure_;
  const SymbolIndex& index_;
  const ExportTable& exports_;
  bool bind_functions_;
  llvm::DenseMap<NameId, SoldMark> wrapped_;
  llvm::DenseMap<std::pair<uint64_t, VersionId>, SymbolNumber> numbers_;
  Imports imports_;
};

}  // namespace

Expected<Imports> PlanImports(const Closure& closure, const SymbolIndex& index,
                              const References& references, const ExportTable& exports,
                              bool bind_functions) {
  return ImportPlanner(closure, index, exports, bind_functions).Plan(references);
}

}  // namespace sold
