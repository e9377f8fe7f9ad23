#include "package/grouping.h"

#include <glog/logging.h>
#include <llvm/ADT/DenseMap.h>

#include "loader/known_libraries.h"
#include "package/expectations.h"

namespace sold {
namespace {

using llvm::BitVector;

// Each try costs a forecast. Past this many, libraries are promoted a scope at a time.
constexpr size_t kMostSinglePromotions = 300;

class Grouper {
 public:
  Grouper(const Graph& graph, const LoaderRules& rules)
      : graph_(graph),
        closure_(graph.closure),
        rules_(rules),
        expectations_(graph, rules),
        reached_by_(closure_.size(), BitVector(closure_.size())),
        leads_(closure_.size()),
        loners_(closure_.size()) {
    for (const LibraryId from : graph.ids()) {
      const Scope scope = Scope::BreadthFirst(closure_, from);
      for (const LibraryId id : scope.libraries()) reached_by_[id].set(from.index());
      reach_.Add(scope.libraries().size());
      if (graph.roots[from]) leads_.set(from.index());
    }
  }

  Expected<Forecast> Run() {
    SetSpecialLibrariesApart();
    std::vector<LibraryId> promoted;
    while (const std::optional<Conflict> conflict = FirstConflict()) {
      std::vector<LibraryId> suspects = SuspectsFor(*conflict);
      if (suspects.empty()) return Unresolvable(*conflict);
      if (promoted.size() < kMostSinglePromotions) suspects.resize(1);
      for (const LibraryId id : suspects) {
        VLOG(1) << Printable(Cat("promoting ", closure_[id].name, " for the sake of ",
                                 closure_[conflict->expected].name, " under ",
                                 closure_[conflict->top].name));
        leads_.set(id.index());
        promoted.push_back(id);
      }
    }
    // Some were only guesses, and some were overtaken by later ones.
    for (size_t i = 0; promoted.size() <= kMostSinglePromotions && i < promoted.size(); ++i) {
      leads_.reset(promoted[i].index());
      if (FirstConflict()) leads_.set(promoted[i].index());
    }
    return Forecast(graph_, rules_, MakeGroups());
  }

 private:
  bool Reaches(LibraryId from, LibraryId to) const { return reached_by_[to].test(from.index()); }
  std::optional<Conflict> FirstConflict() const {
    return expectations_.FirstConflict(Forecast(graph_, rules_, MakeGroups()));
  }

  void SetSpecialLibrariesApart() {
    const ByLibrary<bool> has_static_tls = FindStaticTlsGuests(graph_);
    for (const Library& member : closure_.members()) {
      if (IsKnownAs(member.name, KnownLibrary::kSoughtByName)) leads_.set(member.id.index());
      // Without IFUNC there are no spans, and a program has few headers to spare.
      if (has_static_tls[member.id] || (member.file->is_program() && !rules_.has_ifunc))
        loners_.set(member.id.index());
      // A library without versions serves any, but not once it shares a file with one that has
      // some.
      for (const VersionNeed& need : member.dynamic().version_needs) {
        const LibraryId source = graph_.NeedOf(member.id, need.file);
        if (source.has_value() && closure_[source].is_member() &&
            closure_[source].dynamic().version_definitions.empty())
          loners_.set(source.index());
      }
    }
  }

  // Files in a cycle cannot be written one after another. That does no harm if each has a single
  // member, which can stand in for it. So a cycle is either all in one group, or all loners.
  BitVector LonersWithTheirCycles() const {
    BitVector loners = loners_;
    BitVector leads = leads_;
    for (const unsigned index : (leads |= loners_).set_bits()) {
      const LibraryId lead(index);
      const auto leads_back = [&](LibraryId need) { return Reaches(need, lead); };
      if (llvm::none_of(closure_[lead].needs, leads_back)) continue;
      for (const unsigned other : reached_by_[lead].set_bits()) {
        if (closure_[LibraryId(other)].is_member() && Reaches(lead, LibraryId(other)))
          loners.set(other);
      }
    }
    return loners;
  }

  // The lead is the member that leads to most. What it does not lead to is added to its needs.
  void ChooseLead(Group& group) const {
    llvm::stable_sort(group.members,
                      [&](LibraryId a, LibraryId b) { return reach_[a] > reach_[b]; });
    group.lead = group.members.front();
    for (const LibraryId id : group.members) {
      const auto leads_to_it = [&](LibraryId top) { return Reaches(top, id); };
      if (!leads_to_it(group.lead) && llvm::none_of(group.added, leads_to_it))
        group.added.push_back(id);
    }
  }

  std::vector<Group> MakeGroups() const {
    const BitVector loners = LonersWithTheirCycles();
    BitVector leads = leads_;
    leads |= loners;
    std::vector<std::pair<size_t, Group>> groups;  // with the number of leads that reach each
    llvm::DenseMap<BitVector, size_t> by_leads;
    for (const Library& member : closure_.members()) {
      BitVector key = reached_by_[member.id];
      key &= leads;
      const size_t at = loners.test(member.id.index())
                            ? groups.size()
                            : by_leads.try_emplace(key, groups.size()).first->second;
      // A loner has the same leads as the libraries that only it needs, and must come after those.
      if (at == groups.size())
        groups.emplace_back(2 * key.count() - (loners.test(member.id.index()) ? 1 : 0), Group());
      Group& group = groups[at].second;
      group.members.push_back(member.id);
      if (leads.test(member.id.index())) group.lead = member.id;
    }
    llvm::stable_sort(groups, [](const auto& a, const auto& b) { return a.first > b.first; });
    std::vector<Group> sorted;
    for (auto& [depth, group] : groups) {
      if (!group.lead.has_value()) ChooseLead(group);
      sorted.push_back(std::move(group));
    }
    return sorted;
  }

  // The likeliest first: the two libraries, then those that lead to them, nearest first.
  std::vector<LibraryId> SuspectsFor(const Conflict& conflict) const {
    const auto loads_top = [&](const Library& one) {
      return graph_.roots[one.id] && Reaches(one.id, conflict.top);
    };
    const LibraryId root = graph_.roots[conflict.top]
                               ? conflict.top
                               : llvm::find_if(closure_.libraries, loads_top)->id;
    std::vector<LibraryId> suspects = Scope::BreadthFirst(closure_, root).libraries();
    std::reverse(suspects.begin(), suspects.end());
    llvm::erase_if(suspects,
                   [&](LibraryId id) { return !graph_.IsVendored(id) || leads_.test(id.index()); });
    const auto distance = [&](LibraryId id) {
      if (id == conflict.expected || id == conflict.found) return id == conflict.found ? 0 : 1;
      const bool leads_there = Reaches(id, conflict.expected) ||
                               (conflict.found.has_value() && Reaches(id, conflict.found));
      return leads_there ? 2 : 3;
    };
    llvm::stable_sort(suspects,
                      [&](LibraryId a, LibraryId b) { return distance(a) < distance(b); });
    return suspects;
  }

  Error Unresolvable(const Conflict& conflict) const {
    return Fail(closure_[conflict.top].path, ": however its libraries are grouped, ",
                closure_[conflict.expected].name, " would lose its place among them",
                Detail("hint", "keep that outside with -e"));
  }

  const Graph& graph_;
  const Closure& closure_;
  const LoaderRules& rules_;
  Expectations expectations_;
  ByLibrary<BitVector> reached_by_;  // the libraries that lead to each, itself included
  ByLibrary<size_t> reach_;          // how many each leads to
  BitVector leads_;                  // the roots, and those that have been promoted
  BitVector loners_;                 // leads that take no other member into their file
};

}  // namespace

Expected<Forecast> GroupLibraries(const Graph& graph, const LoaderRules& rules) {
  return Grouper(graph, rules).Run();
}

}  // namespace sold
