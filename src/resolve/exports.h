// The output's exports.
//
// One symbol table must answer as many did. For each name it holds only winners, in an order and
// with hidden bits that give every kind of lookup its old answer, and that leave to the kept
// libraries the lookups that they used to win.
#pragma once

#include "base/globs.h"
#include "resolve/references.h"

namespace sold {

struct ExportRule {
  bool root = true;
  bool others = true;
  std::vector<std::string> list;
  Globs globs;

  static Expected<ExportRule> From(const Options& options, std::vector<std::string> list);
  bool Covers(LibraryId library, std::string_view name) const {
    return (library == kRoot ? root : others) || globs.Matches(name);
  }
};

class ExportTable {
 public:
  ExportTable(const Closure& closure, const SymbolIndex& index, const References& references,
              const ExportRule& rule);

  // Grouped by name; within a name, in the order that the hash chain must have.
  ArrayRef<Offer> all() const { return all_; }
  ArrayRef<Offer> Of(NameId name) const {
    return {all_.data() + first_[name], all_.data() + first_[name + 1]};
  }
  // What a lookup finds once the members are merged.
  SymbolRef Lookup(NameId name, Query query) const;

 private:
  struct Demand {
    bool required = false;         // something outside cannot do without it
    bool unversioned_use = false;  // a kept library refers to it without a version
  };

  struct Demands {
    std::vector<Demand> by_name;
    // The versions that references ask for, where an unversioned definition has rivals.
    llvm::DenseMap<NameId, llvm::SmallVector<VersionId, 2>> versions;
  };

  Demands CollectDemands(const References& references) const;
  SymbolRef KeptWinner(NameId name, Query query) const;
  void ExportContested(ArrayRef<Offer> offers, llvm::function_ref<bool(const Offer*)> wanted,
                       Demand demand, ArrayRef<VersionId> asked_versions);
  Offer Entry(const Offer& winner, ArrayRef<Offer> offers) const;

  const Closure& closure_;
  const SymbolIndex& index_;
  std::vector<Offer> all_;
  std::vector<uint32_t> first_;
};

}  // namespace sold
