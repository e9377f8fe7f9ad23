#include "resolve/run_path.h"

#include <llvm/ADT/STLExtras.h>

#include "base/path.h"
#include "closure/kept.h"

namespace sold {
namespace {

std::string FromOrigin(const std::string& folder, const std::string& origin) {
  const std::string way = RelativePath(folder, origin);
  return way == "." ? "$ORIGIN" : "$ORIGIN/" + way;
}

// Whether the library is found by its place next to the root, and not by an absolute path.
bool MovesWithRoot(const Closure& closure, const Library& library) {
  if (library.id == kRoot) return true;
  const Place& place = library.place;
  if (place.owner != nullptr && AfterOrigin(place.entry)) {
    return MovesWithRoot(closure, *static_cast<const Library*>(place.owner));
  }
  return !StartsWith(library.origin, "/") ||
         IsWithin(RealPath(library.origin), RealPath(closure[kRoot].origin));
}

std::string Rebase(const Closure& closure, const Library& owner, const std::string& entry) {
  const std::optional<std::string_view> rest = AfterOrigin(entry);
  if (!rest || owner.id == kRoot) return entry;
  const std::string folder = RealPath(closure.search->Resolve(Cat(owner.origin, *rest)));
  return MovesWithRoot(closure, owner)
             ? FromOrigin(folder, RealPath(closure.search->Resolve(closure[kRoot].origin)))
             : closure.search->TargetPath(folder);
}

std::string WayToStandIns(const Options& options) {
  return FromOrigin(RealPath(options.stub_dir), RealPath(FolderOf(options.output_file)));
}

std::vector<std::string> RunPathOf(const Library& library) {
  return Split(library.runpath.value_or(library.rpath.value_or("")), ":");
}

// A run path has no escapes: a colon always ends an entry, and the loader expands what follows a
// dollar sign. `entry` was made from folders' names and from `model`, whose tokens are meant.
Error CheckSpelling(const std::string& entry, std::string_view model) {
  if (!Contains(entry, ":") && llvm::count(entry, '$') <= llvm::count(model, '$')) return Ok();
  return Fail("the output's run path would need the entry ", entry,
              Detail("cause", "a run path cannot name a folder with ':' or '$' in it"),
              Detail("hint", "rename the folder"));
}

// DF_1_NODEFLIB binds only the file that has it, so the output may have it only if no other member
// looks in the system's folders.
bool KeepsOutOfDefaultFolders(const Closure& closure, const Library& member) {
  const auto is_in_system = [&](LibraryId id) {
    const Library& need = closure[id];
    const bool host_has_it = !closure.is_program() && IsLoadedByEveryHost(need.name);
    return !need.is_member() && !host_has_it && (!need.file || need.place.source >= Place::kCache);
  };
  return member.no_default_folders ||
         (!member.file->Imports("dlopen") && llvm::none_of(member.needs, is_in_system));
}

class RunPathPlanner {
 public:
  RunPathPlanner(const Closure& closure, const Options& options)
      : closure_(closure), options_(options) {}

  Expected<RunPath> Plan(ArrayRef<LibraryId> needed) {
    const Library& root = closure_[kRoot];
    result_.inherited = root.rpath.has_value();
    if (!options_.stub_dir.empty()) {
      entries_.push_back(WayToStandIns(options_));
      RETURN_IF_ERROR(CheckSpelling(entries_.back(), "$ORIGIN"));
      result_.inherited = true;
    }
    if (options_.override_runpath) {
      for (const std::string& entry : Split(options_.runpath, ":")) AppendOnce(entries_, entry);
    } else {
      AddAll(root);
      for (const Library& library : closure_.libraries) {
        if (!library.is_member())
          AddWayTo(library, std::binary_search(needed.begin(), needed.end(), library.id));
      }
      AddWaysOfDlopen();
    }
    for (const auto& [entry, original] : rebased_) RETURN_IF_ERROR(CheckSpelling(entry, original));
    result_.path = Join(entries_, ":");
    result_.no_default_folders =
        root.no_default_folders && llvm::all_of(closure_.members, [&](LibraryId id) {
          return KeepsOutOfDefaultFolders(closure_, closure_[id]);
        });
    for (const LibraryId id : needed) {
      const Library& library = closure_[id];
      const std::string& request = library.requests.front();
      const bool from_flag = library.place.source == Place::kFlag && Contains(request, "/");
      result_.needed.push_back(from_flag ? library.name
                                         : Rebase(closure_, *library.loader(), request));
    }
    return result_;
  }

 private:
  void Add(const Library& owner, const std::string& entry) {
    const std::string rebased = Rebase(closure_, owner, entry);
    if (llvm::none_of(options_.exclude_runpath_contains, [&](const std::string& text) {
          return Contains(entry, text) || Contains(rebased, text);
        })) {
      AppendOnce(entries_, rebased);
      rebased_.emplace_back(rebased, entry);
    }
  }

  void AddAll(const Library& owner) {
    for (const std::string& entry : RunPathOf(owner)) Add(owner, entry);
  }

  void AddWayTo(const Library& kept, bool named_by_output) {
    const Place& place = kept.place;
    if (place.source != Place::kRpath && place.source != Place::kRunpath) return;
    const auto& owner = *static_cast<const Library*>(place.owner);
    if (named_by_output || owner.is_member()) Add(owner, place.entry);
    if (!named_by_output && owner.is_member()) result_.inherited = true;
  }

  void AddWaysOfDlopen() {
    std::vector<bool> added(closure_.size());
    for (const LibraryId id : closure_.members) {
      const Library& member = closure_[id];
      if (!member.file->Imports("dlopen")) continue;
      if (member.runpath) AddAll(member);
      for (const Library* at = &member; !member.runpath && at != nullptr; at = at->loader()) {
        if (!at->rpath || added[at->id]) continue;
        added[at->id] = result_.inherited = true;
        AddAll(*at);
      }
    }
  }

  const Closure& closure_;
  const Options& options_;
  std::vector<std::string> entries_;
  std::vector<std::pair<std::string, std::string>> rebased_;  // each entry, and its original
  RunPath result_;
};

// Repeats the search from the output. A run path that the user edited is the user's affair.
void WarnOfOtherFiles(const Closure& closure, ArrayRef<LibraryId> needed, const RunPath& plan,
                      Warnings& warnings) {
  const Requester output =
      closure[kRoot].WithRunPath(plan.path, plan.inherited, plan.no_default_folders);
  for (size_t i = 0; i < needed.size(); ++i) {
    const Library& library = closure[needed[i]];
    if (!library.file || library.place.source == Place::kFlag) continue;
    const SearchResult again = closure.search->Find(plan.needed[i], output, /*system_too=*/true);
    const bool is_loader = library.place.source == Place::kDefault && IsPartOfLibc(library.name);
    if (is_loader || (again.file && again.file->inode() == library.file->mapping().inode()))
      continue;
    warnings.push_back(Cat("the output's run path does not lead to the same ", library.name,
                           Detail("before", library.path),
                           Detail("after", again.file ? again.path : "not found"),
                           Detail("hint", "give the run path with --runpath")));
  }
}

}  // namespace

Expected<RunPath> PlanRunPath(const Closure& closure, ArrayRef<LibraryId> needed,
                              const Options& options, Warnings& warnings) {
  ASSIGN_OR_RETURN(RunPath plan, RunPathPlanner(closure, options).Plan(needed));
  if (!options.override_runpath && options.exclude_runpath_contains.empty()) {
    WarnOfOtherFiles(closure, needed, plan, warnings);
  }
  return plan;
}

uint64_t LongestSearchEntries(const Closure& closure, const Options& options) {
  uint64_t size = options.runpath.size() + 1;
  if (!options.stub_dir.empty()) size += WayToStandIns(options).size() + 1;
  for (const Library& library : closure.libraries) {
    for (const std::string& entry : RunPathOf(library))
      size += Rebase(closure, library, entry).size() + 1;
    if (library.is_member()) continue;
    // A version need may name it as it was asked for, and DT_NEEDED as rebased.
    const std::string& request = library.requests.front();
    size += request.size() + 1 + Rebase(closure, *library.loader(), request).size() + 1;
  }
  return size;
}

}  // namespace sold
