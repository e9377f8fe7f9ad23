#include "resolve/needed.h"

#include <set>

namespace sold {
namespace {

// Each library's place in the breadth-first order that starts from `needed`.
std::vector<size_t> Ranks(const Closure& closure, const std::set<LibraryId>& needed) {
  std::vector<size_t> ranks(closure.size(), SIZE_MAX);
  std::vector<LibraryId> order;
  const auto add = [&](LibraryId id) {
    if (id == kRoot || ranks[id] != SIZE_MAX) return;
    ranks[id] = order.size();
    order.push_back(id);
  };
  for (const LibraryId id : needed) add(id);
  for (size_t next = 0; next < order.size();) {
    for (const LibraryId need : closure[order[next++]].needs) add(need);
  }
  return ranks;
}

// The pairs of kept libraries that define a common name, the earlier one first.
std::set<std::pair<LibraryId, LibraryId>> Rivals(const Closure& closure, const SymbolIndex& index) {
  std::set<std::pair<LibraryId, LibraryId>> rivals;
  for (NameId name = 0; name < index.name_count(); ++name) {
    if (index.Offers(name).size() < 2) continue;
    LibraryId previous = kNoLibrary;
    for (const Offer& offer : index.Offers(name)) {
      if (closure[offer.file].is_member()) continue;
      if (previous < offer.file) rivals.emplace(previous, offer.file);
      previous = offer.file;
    }
  }
  return rivals;
}

}  // namespace

std::vector<LibraryId> PlanNeeded(const Closure& closure, const SymbolIndex& index,
                                  const Imports& imports) {
  std::set<LibraryId> needed;  // in load order
  for (const LibraryId member : closure.members) {
    for (const LibraryId need : closure[member].needs) {
      if (!closure[need].is_member()) needed.insert(need);
    }
  }
  for (const Import& import : imports.symbols) {
    if (import.version_source != kNoLibrary) needed.insert(import.version_source);
  }
  const auto rivals = Rivals(closure, index);
  for (size_t before = 0; before != needed.size();) {
    before = needed.size();
    const std::vector<size_t> ranks = Ranks(closure, needed);
    for (const auto& [earlier, later] : rivals) {
      if (ranks[earlier] > ranks[later]) needed.insert(earlier);
    }
  }
  return {needed.begin(), needed.end()};
}

}  // namespace sold
