// What each library's references bind to in the unmerged set.
#pragma once

#include <llvm/ADT/DenseMap.h>

#include <array>

#include "resolve/symbol_index.h"

namespace sold {

// Why a definition won.
enum class Rule : uint8_t {
  kUndefined,
  kLocal,
  kSymbolic,
  kProtected,
  kUnique,
  kGlobalScope,
  kPluginScope,
};

// One for each (library, symbol, use) that relocations ask for.
struct Reference {
  SymbolRef symbol;
  SymbolRef winner;
  Use use = Use::kAddress;
  Rule rule = Rule::kUndefined;
  bool lazy = true;  // every relocation for it may wait for the first call

  bool binds_to_self() const { return rule >= Rule::kLocal && rule <= Rule::kProtected; }
};

inline Use UseOf(RelocKind kind) {
  if (kind == RelocKind::kCopy) return Use::kCopy;
  return kind == RelocKind::kCall || IsTls(kind) ? Use::kCall : Use::kAddress;
}

// Whether the loader may leave this entry of DT_JMPREL until it is first called.
bool IsLazy(const Closure& closure, const Library& library, const Rela& rela, RelocKind kind);

class References {
 public:
  References(const Closure& closure, const SymbolIndex& index, ArrayRef<LibraryId> start_order);

  ArrayRef<Reference> all() const { return all_; }
  // The position in all() of a reference that some relocation makes.
  uint32_t Position(SymbolRef symbol, Use use) const {
    return positions_[symbol.library][symbol.index][static_cast<size_t>(use)] - 1;
  }
  // The instance that a unique symbol's name has, if anything refers to it.
  SymbolRef UniqueInstance(NameId name) const { return unique_.lookup(name); }

 private:
  void Scan(const Library& library, ArrayRef<Rela> table, bool is_plt);
  void Bind(Reference& reference);
  SymbolRef SearchPluginScope(LibraryId plugin, NameId name, Query query);

  const Closure& closure_;
  const SymbolIndex& index_;
  std::vector<Reference> all_;
  std::vector<std::vector<std::array<uint32_t, 3>>> positions_;  // plus one; 0 for none
  llvm::DenseMap<NameId, SymbolRef> unique_;
  llvm::DenseMap<LibraryId, llvm::DenseMap<LibraryId, uint32_t>> plugin_ranks_;
};

}  // namespace sold
