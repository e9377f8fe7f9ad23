#include "resolve/run_path.h"

#include <glog/logging.h>
#include <llvm/ADT/STLExtras.h>

#include "closure/kept.h"

namespace sold {
namespace {

// A run path has no escapes: a colon always ends an entry, and the loader expands what follows a
// dollar sign. The only tokens that are meant are those that were written in the first place.
Error CheckSpelling(const RunPathEntry& entry) {
  if (!Contains(entry.rebased, ":") &&
      llvm::count(entry.rebased, '$') <= llvm::count(entry.written, '$'))
    return Ok();
  return Fail("the output's run path would need the entry ", entry.rebased,
              Detail("cause", "a run path cannot name a folder with ':' or '$' in it"),
              Detail("hint", "rename the folder"));
}

class RunPathPlanner {
 public:
  RunPathPlanner(const Closure& closure, const Model& model, const Options& options)
      : closure_(closure), model_(model), options_(options) {}

  Expected<RunPath> Plan(ArrayRef<LibraryId> needed) {
    const Library& root = closure_.root();
    // The outside files that name stand-ins get the way to them only by inheriting it.
    inherited_ = root.rpath.has_value() || !model_.way_to_stand_ins.empty();
    if (!model_.way_to_stand_ins.empty())
      entries_.push_back({root.id, "$ORIGIN", model_.way_to_stand_ins});
    if (!options_.override_runpath) {
      AddAllOf(root);
      for (const Library& library : closure_.libraries) {
        AddWayTo(library, std::binary_search(needed.begin(), needed.end(), library.id));
      }
      AddWaysOfDlopen();
    }

    std::vector<std::string> folders;
    for (const RunPathEntry& entry : entries_) {
      RETURN_IF_ERROR(CheckSpelling(entry));
      AppendOnce(folders, entry.rebased);
    }
    if (options_.override_runpath) {
      for (const std::string& folder : Split(options_.runpath, ":")) AppendOnce(folders, folder);
    }
    const bool no_defaults =
        root.no_default_folders && llvm::none_of(closure_.members(), [&](const Library& member) {
          return DependsOnDefaultFolders(member);
        });
    VLOG(1) << (inherited_ ? "DT_RPATH: " : "DT_RUNPATH: ") << Printable(Join(folders, ":"));
    return RunPath{Join(folders, ":"), inherited_, no_defaults};
  }

 private:
  void Add(const RunPathEntry& entry) {
    const auto excludes = [&](const std::string& text) {
      return Contains(entry.written, text) || Contains(entry.rebased, text);
    };
    if (llvm::none_of(options_.exclude_runpath_contains, excludes)) entries_.push_back(entry);
  }

  void AddAllOf(const Library& owner) {
    for (const RunPathEntry& entry : owner.identity.run_path) Add(entry);
  }

  // A kept library that the output does not name is loaded by another kept one. If it was found
  // through a member's DT_RPATH, which that one inherited, it must now inherit the output's.
  void AddWayTo(const Library& library, bool named_by_output) {
    const std::optional<RunPathEntry>& way = library.identity.found_through;
    if (!way) return;
    const bool from_member = closure_[way->owner].is_member();
    if (named_by_output || from_member) Add(*way);
    if (!named_by_output && from_member) inherited_ = true;
  }

  // dlopen searches its caller's DT_RUNPATH, or else the DT_RPATH of each library from the caller
  // up to the root.
  void AddWaysOfDlopen() {
    ByLibrary<bool> added(closure_.size());
    for (const Library& member : closure_.members()) {
      if (!member.file->Imports("dlopen")) continue;
      if (member.runpath) {
        AddAllOf(member);
        continue;
      }
      for (const Library* at = &member; at != nullptr; at = at->loader()) {
        if (!at->rpath || added[at->id]) continue;
        added[at->id] = inherited_ = true;
        AddAllOf(*at);
      }
    }
  }

  // DF_1_NODEFLIB binds only the file that has it, so the root's must not spread to such a member.
  bool DependsOnDefaultFolders(const Library& member) const {
    const auto is_in_system = [&](LibraryId id) {
      const Library& need = closure_[id];
      const bool host_has_it = model_.has_host && IsLoadedByEveryHost(need.name);
      return !need.is_member() && !host_has_it && (!need.file || need.place.is_system());
    };
    return !member.no_default_folders &&
           (member.file->Imports("dlopen") || llvm::any_of(member.needs, is_in_system));
  }

  const Closure& closure_;
  const Model& model_;
  const Options& options_;
  std::vector<RunPathEntry> entries_;
  bool inherited_ = false;
};

}  // namespace

Expected<RunPath> PlanRunPath(const Closure& closure, const Model& model,
                              ArrayRef<LibraryId> needed, const Options& options) {
  return RunPathPlanner(closure, model, options).Plan(needed);
}

}  // namespace sold
