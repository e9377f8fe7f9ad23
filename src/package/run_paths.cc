// How each file of a bundle finds the others, wherever the bundle is.
#include <set>

#include "base/path.h"
#include "loader/identity.h"
#include "loader/known_libraries.h"
#include "loader/scope.h"
#include "loader/search.h"
#include "package/plan.h"

namespace sold {
namespace {

class BundleRunPath {
 public:
  BundleRunPath(const Graph& graph, const BundleFile& file)
      : graph_(graph), search_(*graph.closure.search), file_(file) {
    const std::vector<std::string> paths =
        graph.roots[file.lead()] ? graph.StartingPaths(file.lead()) : std::vector{file.path};
    for (const std::string& path : paths) origins_.push_back(graph.tree.PathOf(FolderInTree(path)));
  }

  void KeepOwnEntries() {
    const Library& root = graph_.closure[file_.lead()];
    for (const std::string& entry : Split(root.run_path(), ":")) {
      if (IsExcluded(entry)) continue;
      if (AfterOrigin(entry)) {
        AppendOnce(entries_, entry);
        for (const std::string& origin : origins_)
          served_.emplace(origin, RealPath(search_.ExpandTokens(entry, origin)));
      } else if (StartsWith(entry, "/")) {
        const std::string folder = search_.ExpandTokens(search_.LocalPath(entry), "");
        if (const std::optional<std::string> within = graph_.tree.Within(folder)) LeadTo(*within);
      }
    }
  }

  void LeadTo(const std::string& folder_in_tree) {
    const std::string folder = graph_.tree.PathOf(folder_in_tree);
    for (const std::string& origin : origins_) {
      if (!served_.emplace(origin, folder).second) continue;
      AddMadeUp(WayFromOrigin(folder, origin));
      for (const OtherPlace& other : graph_.tree.other_places)
        AddMadeUp(WayFromOrigin(Placed(folder, other), Placed(origin, other)));
    }
  }

  void LeadToKept(const Library& kept, bool may_leave_tree) {
    if (!kept.file) return;
    const std::string folder = RealPath(search_.Resolve(kept.origin));
    if (const std::optional<std::string> within = graph_.tree.Within(folder)) {
      // The tree's own C library goes with the tree's own loader, which a run path cannot choose.
      if (!IsPartOfLibc(kept.name)) LeadTo(*within);
    } else if (may_leave_tree && kept.place.is_run_path()) {
      AddMadeUp(search_.TargetPath(folder));
    }
  }

  // A module reaches a library in another wheel by an entry such as $ORIGIN/../nvidia/cublas/lib,
  // which leads nowhere until both are installed. What it loads has to go the same way.
  void LeadToOtherWheels() {
    for (const LibraryId id : graph_.ids()) {
      if (!graph_.roots[id] || graph_.schemes[id] != graph_.schemes[file_.lead()]) continue;
      const Library& root = graph_.closure[id];
      for (const std::string& entry : Split(root.run_path(), ":")) {
        if (!AfterOrigin(entry) || IsExcluded(entry)) continue;
        const std::optional<std::string> folder =
            graph_.tree.Within(search_.ExpandTokens(entry, FolderOf(root.path)));
        if (folder && !folder->empty() && graph_.tree.Find(*folder) == nullptr) LeadTo(*folder);
      }
    }
  }

  Expected<std::string> Finish() {
    if (!unspeakable_.empty()) {
      return Fail(file_.path, ": its run path would need the entry ", unspeakable_,
                  Detail("cause", "a run path cannot name a folder with ':' or '$' in it"),
                  Detail("hint", "rename the folder"));
    }
    for (const std::string& entry : Split(graph_.settings.output.runpath.value_or(""), ":"))
      AppendOnce(entries_, entry);
    return Join(entries_, ":");
  }

 private:
  // Only the way between two results counts, so the tree is put deep enough for any "..".
  std::string Placed(const std::string& path, const OtherPlace& other) const {
    const std::string folder = graph_.tree.PathOf(other.folder);
    const std::string within = IsWithin(path, folder)
                                   ? Cat(other.place, "/", RelativePath(path, folder))
                                   : RelativePath(path, graph_.tree.folder);
    return llvm::StringRef(NormalPath("/prefix/lib-or-lib64/python/site/" + within))
        .rtrim('/')
        .str();
  }

  bool IsExcluded(const std::string& entry) const {
    return llvm::any_of(graph_.settings.output.exclude_runpath_contains,
                        [&](const std::string& text) { return Contains(entry, text); });
  }

  void AddMadeUp(const std::string& entry) {
    if (AfterOrigin(entry).value_or(entry).find_first_of(":$") != std::string::npos)
      unspeakable_ = entry;
    AppendOnce(entries_, entry);
  }

  const Graph& graph_;
  const LibrarySearch& search_;
  const BundleFile& file_;
  // These are real paths, as if the bundle were where the tree is.
  std::vector<std::string> origins_;
  std::set<std::pair<std::string, std::string>> served_;  // an origin, and where it has a way to
  std::vector<std::string> entries_;
  std::string unspeakable_;
};

}  // namespace

Expected<std::string> PlanRunPathInBundle(const Graph& graph, const Placement& placement,
                                          const BundleFile& file, bool may_leave_tree) {
  const Closure& closure = graph.closure;
  const LibraryId lead = file.lead();
  BundleRunPath run_path(graph, file);
  if (graph.roots[lead] && !graph.roots[lead]->is_plugin) run_path.KeepOwnEntries();

  std::set<LibraryId> kept;
  bool opens = false;
  for (const LibraryId member : file.members) {
    opens |= closure[member].file->Imports("dlopen");
    for (const LibraryId need : closure[member].needs) {
      const FileId holder = placement.file_of[need];
      if (!holder.has_value()) {
        kept.insert(need);
      } else if (holder != placement.file_of[lead]) {
        run_path.LeadTo(FolderInTree(placement.files[holder].needed_as));
      }
    }
  }
  for (const LibraryId id : graph.ids()) {
    const std::optional<Root>& root = graph.roots[id];
    if (opens && root && root->is_plugin && graph.schemes[id] == graph.schemes[lead])
      run_path.LeadTo(FolderInTree(root->paths.front()));
  }
  const auto is_excluded = [&](LibraryId id) {
    return closure[id].is_kept_as(KeptBecause::kExcludeSo) ||
           closure[id].is_kept_as(KeptBecause::kExcludeDir);
  };
  if (!may_leave_tree && !graph.roots[lead] && llvm::any_of(kept, is_excluded))
    run_path.LeadToOtherWheels();
  // A kept library may have found its own needs by inheriting a member's DT_RPATH.
  const std::vector<LibraryId> named(kept.begin(), kept.end());
  const Scope outside = Scope::BreadthFirst(closure, lead, named);
  for (const LibraryId id : outside.libraries()) {
    if (!closure[id].is_member()) run_path.LeadToKept(closure[id], may_leave_tree);
  }
  return run_path.Finish();
}

}  // namespace sold
