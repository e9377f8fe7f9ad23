#include "package/graph.h"

#include <llvm/ADT/StringSet.h>

#include <set>

#include "base/path.h"
#include "loader/known_libraries.h"
#include "loader/loading.h"
#include "loader/platform_tags.h"
#include "loader/scope.h"
#include "loader/search.h"
#include "loader/selection.h"

namespace sold {
namespace {

std::optional<Meaning> FileOf(const Library& library) {
  return library.file ? std::optional(Meaning{library.path}) : std::nullopt;
}

class GraphLoader {
 public:
  GraphLoader(const Settings& settings, const Tree& tree, const Binaries& binaries, KeepRule keep)
      : binaries_(binaries), keep_(keep), graph_{settings, tree}, by_name_(tree.schemes.size()) {
    graph_.left_alone = binaries.left_alone;
    graph_.debug_files = binaries.debug_files;
    graph_.foreign = binaries.foreign;
    graph_.closure.arch = binaries.arch;
    graph_.closure.libc = binaries.libc;
    for (const Binary& binary : binaries.roots) roots_[KeyOf(binary)] = &binary;
    for (const Binary& binary : binaries.left_alone) left_alone_.insert(KeyOf(binary).second);
    for (const Binary& binary : llvm::concat<const Binary>(binaries.roots, binaries.left_alone)) {
      graph_.files[binary.file->mapping().inode()] = binary.file;
      if (binary.file->is_program()) continue;
      for (const std::string& path : binary.paths) in_tree_[FileName(path)].push_back(&binary);
      in_tree_[binary.file->dynamic().soname].push_back(&binary);
    }
  }

  Expected<Graph> Run() {
    for (const Binary* binary : InLoadingOrder()) {
      if (graph_.by_file.count(KeyOf(*binary)) != 0) continue;
      graph_.drops_python = !binary->file->is_program() && MayDropPython();
      RETURN_IF_ERROR(AddTop(binary->scheme, graph_.tree.PathOf(binary->paths.front())));
    }
    if (binaries_.roots.empty()) return std::move(graph_);
    RETURN_IF_ERROR(AddPlugins());
    RETURN_IF_ERROR(Divide());
    RETURN_IF_ERROR(CheckDisputes());
    for (const LibraryId id : graph_.ids()) {
      if (!graph_.roots[id]) continue;
      graph_.roots[id]->needed_as = PathToNeed(id);
      for (const std::string& path : graph_.roots[id]->paths)
        graph_.closure.by_name.try_emplace(FileName(path), id);
    }
    return std::move(graph_);
  }

 private:
  using Key = std::pair<size_t, Inode>;

  // One name of one library, that means another file under a second root.
  struct Dispute {
    LibraryId user;
    LibraryId first;
    LibraryId second;
    std::string root;
  };

  static Key KeyOf(const Binary& binary) { return {binary.scheme, binary.file->mapping().inode()}; }
  Library& At(LibraryId id) { return graph_.closure.libraries[id.index()]; }

  // A program that embeds Python does need the library, and so does a file that is only copied.
  // Programs are loaded first.
  bool MayDropPython() const {
    const Selection& flags = graph_.settings.selection;
    const auto is_python = [](std::string_view name) {
      return IsKnownAs(name, KnownLibrary::kPython);
    };
    const auto is_asked_for = [&](std::string_view name) {
      return is_python(name) &&
             (AnyNamesLibrary(flags.exclude_so, name) || StartsWithAny(name, flags.include_so) ||
              StartsWithAny(name, flags.only_so));
    };
    return graph_.settings.output.is_for_wheel &&
           llvm::none_of(graph_.closure.libraries,
                         [&](const Library& one) { return is_python(one.name); }) &&
           llvm::none_of(binaries_.left_alone,
                         [&](const Binary& one) {
                           return llvm::any_of(one.file->dynamic().needed, is_python);
                         }) &&
           llvm::none_of(binaries_.roots, [&](const Binary& one) {
             return llvm::any_of(one.file->dynamic().needed, is_asked_for);
           });
  }

  // The C library and the compilers' runtimes need only one another, on any system.
  bool IsOpaque(size_t scheme, const Library& library) const {
    const Inode inode = library.file->mapping().inode();
    return graph_.settings.output.is_for_wheel && !library.is_root() &&
           roots_.count({scheme, inode}) == 0 && left_alone_.count(inode) == 0 &&
           !IsKnownAs(library.name, KnownLibrary::kLibc | KnownLibrary::kCompilerRuntime) &&
           keep_(library);
  }

  // Whether the tag's libz will do shows only once the members are known. If it will not, the
  // libraries are divided again.
  Error Divide() {
    Closure& closure = graph_.closure;
    std::set<LibraryId> too_new;
    const auto rule = [&](const Library& library) -> std::optional<KeptBecause> {
      if (library.is_root() || too_new.count(library.id) != 0) return std::nullopt;
      if (library.file && left_alone_.count(library.file->mapping().inode()) != 0)
        return {{KeptBecause::kLeftInTree}};
      // A file of the tree stays where it is, and so does the way to its archives.
      std::optional<KeptBecause> kept = keep_(library);
      if (kept && kept->reason == KeptBecause::kKpack && graph_.tree.Within(RealPath(library.path)))
        return std::nullopt;
      return kept;
    };
    RETURN_IF_ERROR(Partition(closure, rule));
    for (const Library& library : closure.libraries) {
      if (library.is_kept_as(KeptBecause::kInTag) &&
          IsKnownAs(library.name, KnownLibrary::kCarriedIfTooNew) &&
          AsksTooMuchOf(library.name, graph_.OutsideNeeds(), graph_.settings.gates.plat))
        too_new.insert(library.id);
    }
    return too_new.empty() ? Ok() : Partition(closure, rule);
  }

  // Programs, then the libraries that no root names, and then the others.
  std::vector<const Binary*> InLoadingOrder() const {
    llvm::StringSet<> named;
    std::vector<const Binary*> order;
    for (const Binary& binary : binaries_.roots) {
      order.push_back(&binary);
      for (const std::string_view name : binary.file->dynamic().needed)
        named.insert(FileName(name));
    }
    const auto position = [&](const Binary* binary) {
      if (binary->file->is_program()) return 0;
      const auto is_named = [&](const std::string& path) { return named.contains(FileName(path)); };
      return llvm::any_of(binary->paths, is_named) ? 2 : 1;
    };
    llvm::stable_sort(order,
                      [&](const Binary* a, const Binary* b) { return position(a) < position(b); });
    return order;
  }

  // Of several, the one whose path has most in common with the requester's.
  const Binary* LibraryOfTree(const std::string& name, const Library& requester) const {
    const auto found = in_tree_.find(FileName(name));
    if (found == in_tree_.end()) return nullptr;
    const auto closeness = [&](const Binary* binary) {
      const std::string path = graph_.tree.PathOf(binary->paths.front());
      return std::mismatch(path.begin(), path.end(), requester.path.begin(), requester.path.end())
                 .first -
             path.begin();
    };
    return *std::max_element(found->second.begin(), found->second.end(),
                             [&](auto* a, auto* b) { return closeness(a) < closeness(b); });
  }

  // What `name` is to mean, if not the file that the search has found. The search has the last word
  // for a program, unless it finds nothing, or a mere copy of a file that is known. A library is
  // loaded into a process that may have settled the name already.
  std::optional<Meaning> Guess(size_t scheme, const Library& requester, const std::string& name,
                               const SearchResult& found) const {
    const bool has_host = !requester.top().file->is_program();
    const auto changes_nothing = [&](const ElfFile& file) {
      return !found.file || found.file->bytes() == file.bytes();
    };

    // An earlier root has loaded the same requester.
    const LibraryId user = graph_.Find(scheme, requester);
    const LibraryId settled = user.has_value() ? graph_.NeedOf(user, name) : kNoLibrary;
    if (settled.has_value() && graph_.closure[settled].file &&
        (has_host || changes_nothing(*graph_.closure[settled].file)))
      return FileOf(graph_.closure[settled]);
    if (found.file && roots_.count({scheme, found.file->inode()}) != 0) return std::nullopt;

    // The tree has a library of that name. If an earlier root needs that, it is likely to be the
    // host. But a tree may also have a stub of a driver, or a C library for some other use.
    const bool is_systems =
        (IsKeptByDefault(name) && !IsKnownAs(name, KnownLibrary::kCompilerRuntime)) ||
        AnyNamesLibrary(graph_.settings.selection.exclude_so, name);
    if (const Binary* own = is_systems ? nullptr : LibraryOfTree(name, requester)) {
      const auto entry = graph_.by_file.find(KeyOf(*own));
      const bool is_needed = own->scheme == scheme && entry != graph_.by_file.end() &&
                             !graph_.closure[entry->second].requests.empty();
      if ((has_host && is_needed && found.place.is_system()) || changes_nothing(*own->file))
        return Meaning{graph_.tree.PathOf(own->paths.front())};
    }

    // An earlier root has found a library of that name outside the tree.
    const auto known = by_name_[scheme].find(name);
    if (known == by_name_[scheme].end()) return std::nullopt;
    const Library& namesake = graph_.closure[known->second];
    return namesake.file && changes_nothing(*namesake.file) ? FileOf(namesake) : std::nullopt;
  }

  // `closure` is the one that `library` is from, and `ids` has the entries of those before it.
  LibraryId EntryFor(size_t scheme, const Library& library, const ByLibrary<LibraryId>& ids) {
    LibraryId id =
        library.file ? graph_.Find(scheme, library) : by_name_[scheme].lookup(library.name);
    if (id.has_value()) return id;
    id = LibraryId(graph_.closure.size());
    Library& entry = graph_.closure.libraries.emplace_back(library);
    entry.id = id;
    entry.needs.clear();
    const auto ours = [&](const Requester* other) -> const Requester* {
      return other != nullptr ? &At(ids[static_cast<const Library*>(other)->id]) : nullptr;
    };
    entry.parent = ours(entry.parent);

    entry.place.owner = ours(entry.place.owner);
    for (Place& place : entry.tried) place.owner = ours(place.owner);
    graph_.schemes.Add(scheme);
    graph_.roots.Add(std::nullopt);
    if (!library.file) return id;

    const Key key = {scheme, library.file->mapping().inode()};
    graph_.by_file[key] = id;
    graph_.files[key.second] = library.file;
    if (const auto binary = roots_.find(key); binary != roots_.end()) {
      graph_.roots[id].emplace().paths = binary->second->paths;
      entry.parent = nullptr;
      entry.path = graph_.tree.PathOf(binary->second->paths.front());
    }
    return id;
  }

  void LayOver(size_t scheme, const Closure& closure) {
    const size_t first_new = graph_.closure.size();
    ByLibrary<LibraryId> ids;
    for (const Library& library : closure.libraries) {
      const LibraryId id = EntryFor(scheme, library, ids);
      ids.Add(id);
      for (const std::string& name : library.requests) {
        AppendOnce(At(id).requests, name);
        if (!Contains(name, "/")) by_name_[scheme].try_emplace(name, id);
        graph_.closure.by_name.try_emplace(name, id);
      }
    }
    for (const Library& library : closure.libraries) {
      Library& entry = At(ids[library.id]);
      for (size_t i = 0; i < library.needs.size(); ++i) {
        const LibraryId need = ids[library.needs[i]];
        if (entry.id.index() >= first_new) {
          entry.needs.push_back(need);
        } else if (i < entry.needs.size() && entry.needs[i] != need) {
          disputes_.push_back({entry.id, entry.needs[i], need, closure.root().path});
        }
      }
    }
  }

  Error AddTop(size_t scheme, const std::string& path) {
    const Selection& flags = graph_.settings.selection;
    const auto guess = [&](const Library& requester, const std::string& name,
                           const SearchResult& found) {
      return Guess(scheme, requester, name, found);
    };
    Precedents precedents = graph_.PrecedentsIn(scheme, graph_.files, guess);
    precedents.follows = [&, as_decided = precedents.follows](const Library& requester,
                                                              std::string_view name) {
      if (IsOpaque(scheme, requester))
        graph_.opaque.emplace(scheme, requester.file->mapping().inode());
      return as_decided(requester, name);
    };
    ASSIGN_OR_RETURN(const Closure closure,
                     LoadLibraries(path, graph_.settings.search,
                                   {flags.add_so, flags.add_so_if_exists}, precedents));
    LayOver(scheme, closure);
    if (!graph_.closure.search) graph_.closure.search = closure.search;
    for (const std::string& name : closure.added) AppendOnce(graph_.closure.added, name);

    std::optional<Root>& root = graph_.roots[graph_.Find(scheme, closure.root())];
    if (!root) root.emplace();
    root->added = closure.added;
    root->is_top = true;
    return Ok();
  }

  // Something opens a plugin by its name, so it has to stay a file of that name. `way` leads to it
  // from the libraries' folder.
  Error AddPlugin(const std::string& path, const std::string& way, AskedFor flag) {
    const std::optional<Inode> inode = InodeOf(graph_.closure.search->Resolve(path));
    if (!inode) return Fail(path, ": cannot open: ", LastSystemError());
    const Key key = {0, *inode};
    if (roots_.count(key) != 0 || left_alone_.count(*inode) != 0) return Ok();
    if (graph_.by_file.count(key) == 0) RETURN_IF_ERROR(AddTop(key.first, path));
    const LibraryId id = graph_.by_file.at(key);
    if (IsPartOfLibc(At(id).name))
      return Fail(FlagOf(flag), " ", way, " cannot be bundled: it is part of the C library");
    if (!graph_.roots[id]) graph_.roots[id].emplace();
    Root& root = *graph_.roots[id];
    AppendOnce(root.paths, JoinPath(graph_.tree.schemes[key.first].libraries, way));
    root.is_plugin = true;
    At(id).parent = nullptr;
    At(id).asked_for = flag;
    return Ok();
  }

  // As in a merge, a plugin is searched for from any library that could open it.
  Expected<std::string> FindPlugin(const std::string& name) const {
    if (Contains(name, "/") && !AfterOrigin(name)) return name;
    for (const Library& library : graph_.closure.libraries) {
      if (!library.file || !(library.is_root() || library.file->Imports("dlopen"))) continue;
      const SearchResult found = graph_.closure.search->Find(name, library, /*system_too=*/false);
      if (found.file) return found.path;
    }
    if (const Library* loaded = graph_.closure.Named(name); loaded != nullptr && loaded->file)
      return loaded->path;
    if (const Binary* own = LibraryOfTree(name, graph_.closure.root()))
      return graph_.tree.PathOf(own->paths.front());
    return Fail("cannot find ", name, Detail("needed by", "--add-plugin"),
                Detail("hint", "add its folder with -L"));
  }

  Error AddPlugins() {
    for (const std::string& name : graph_.settings.selection.add_plugins) {
      ASSIGN_OR_RETURN(const std::string path, FindPlugin(name));
      RETURN_IF_ERROR(AddPlugin(path, FileName(name), AskedFor::kAddPlugin));
    }
    for (const std::string& folder : graph_.settings.selection.add_plugin_dirs) {
      ASSIGN_OR_RETURN(const std::vector<std::string> paths,
                       ListPlugins(graph_.settings, graph_.closure.root().path, RealPath(folder)));
      for (const std::string& path : paths) {
        RETURN_IF_ERROR(AddPlugin(path, RelativePath(path, FolderOf(RealPath(folder))),
                                  AskedFor::kAddPluginDir));
      }
    }
    return Ok();
  }

  // A kept library is not rewritten, and goes on finding what it finds.
  Error CheckDisputes() const {
    const Closure& closure = graph_.closure;
    for (const auto& [user, first, second, root] : disputes_) {
      if (!closure[user].is_member() ||
          (!closure[first].is_member() && !closure[second].is_member()))
        continue;
      return Fail(closure[user].path, " gets a different ", closure[first].name,
                  " under different roots, and a bundle has it only once",
                  Detail("one", closure[first].path),
                  Detail("the other", closure[second].path, ", under ", root),
                  Detail("hint", "bundle those roots apart, or keep it outside with -e ",
                         closure[user].name));
    }
    return Ok();
  }

  // The loader goes by file names, and lib/libfoo.so.1.2 is best asked for as lib/libfoo.so.1.
  std::string PathToNeed(LibraryId id) const {
    const std::vector<std::string>& paths = graph_.roots[id]->paths;
    std::vector<std::string> names = graph_.closure[id].requests;
    names.push_back(graph_.closure[id].name);
    for (const std::string& name : names) {
      const auto path =
          llvm::find_if(paths, [&](const auto& one) { return FileName(one) == FileName(name); });
      if (path != paths.end()) return *path;
    }
    return paths.front();
  }

  const Binaries& binaries_;
  KeepRule keep_;
  Graph graph_;
  std::map<Key, const Binary*> roots_;
  std::set<Inode> left_alone_;
  llvm::StringMap<std::vector<const Binary*>> in_tree_;  // the libraries, by each of their names
  std::vector<llvm::StringMap<LibraryId>> by_name_;      // by scheme
  std::vector<Dispute> disputes_;
};

}  // namespace

LibraryId Graph::Find(size_t scheme, const Library& library) const {
  const auto found =
      library.file ? by_file.find({scheme, library.file->mapping().inode()}) : by_file.end();
  return found != by_file.end() ? found->second : kNoLibrary;
}

LibraryId Graph::NeedOf(LibraryId id, std::string_view name) const {
  for (const LibraryId need : closure[id].needs) {
    if (llvm::is_contained(closure[need].requests, name)) return need;
  }
  return kNoLibrary;
}

std::vector<std::string> Graph::StartingPaths(LibraryId root) const {
  return Binary{closure[root].file, schemes[root], roots[root]->paths}.StartingPaths(tree);
}

Precedents Graph::PrecedentsIn(size_t scheme, const KnownFiles& known,
                               decltype(Precedents::meaning_of) meaning_of) const {
  Precedents precedents = {&known, closure.libc, std::move(meaning_of)};
  precedents.follows = [this, scheme](const Library& requester, std::string_view name) {
    const bool is_opaque = opaque.count({scheme, requester.file->mapping().inode()}) != 0;
    return !Drops(name) && (!is_opaque || IsPartOfLibc(name));
  };
  return precedents;
}

Expected<Closure> Graph::ClosureOf(LibraryId root, const std::string& path,
                                   Overruled overruled) const {
  const auto as_here = [&](const Library& requester, const std::string& name,
                           const SearchResult& found) -> std::optional<Meaning> {
    const LibraryId user = Find(schemes[root], requester);
    const LibraryId need = user.has_value() ? NeedOf(user, name) : kNoLibrary;
    if (!need.has_value() || !closure[need].file) return std::nullopt;
    if (overruled && found.file && found.file->inode() != closure[need].file->mapping().inode())
      overruled(user, need, found);
    return FileOf(closure[need]);
  };
  ASSIGN_OR_RETURN(Closure own, LoadLibraries(path, settings.search, {roots[root]->added},
                                              PrecedentsIn(schemes[root], files, as_here)));
  RETURN_IF_ERROR(Partition(own, [&](const Library& library) {
    const LibraryId id = Find(schemes[root], library);
    return id.has_value() ? closure[id].kept : KeptBecause{KeptBecause::kAsStored};
  }));
  return own;
}

Requirements Graph::OutsideNeeds() const {
  Requirements all = Requirements::OnSystemOf(closure);
  for (const Library& member : closure.members()) {
    all.Add(member.name, member.file, [&](std::string_view name) {
      const LibraryId need = NeedOf(member.id, name);
      if (!need.has_value()) return Drops(name);
      return closure[need].is_member() || closure[need].is_kept_as(KeptBecause::kLeftInTree) ||
             closure[need].is_kept_as(KeptBecause::kInWheelsData);
    });
  }
  // A binary that is only copied still asks for a vendored library by its old name.
  llvm::StringSet<> in_tree;
  for (const TreeEntry& entry : tree.entries) in_tree.insert(FileName(entry.path));
  for (const Binary& binary : left_alone)
    all.Add(binary.paths.front(), binary.file,
            [&](std::string_view name) { return in_tree.contains(FileName(name)); });
  return all;
}

Expected<Graph> LoadGraph(const Settings& settings, const Tree& tree, const Binaries& binaries,
                          KeepRule keep) {
  return GraphLoader(settings, tree, binaries, keep).Run();
}

std::optional<KeptBecause> WhyKeepOutOfWheel(const Selection& selection, const Tree& tree,
                                             const Binaries& binaries, const Library& library) {
  const auto scheme_of = [&](const Library& one) {
    return tree.SchemeOf(tree.Within(one.path).value_or(""));
  };
  if (library.file && scheme_of(library.top()) == 0 && scheme_of(library) == Wheel::kDataScheme)
    return {{KeptBecause::kInWheelsData}};
  std::optional<KeptBecause> kept = WhyKeep(selection, binaries.libc, library);
  const bool may_travel = kept && (kept->reason == KeptBecause::kCompilerRuntime ||
                                   kept->reason == KeptBecause::kSharedWithHost ||
                                   (kept->reason == KeptBecause::kDriver &&
                                    IsKnownAs(library.name, KnownLibrary::kVendorNeutral)));
  if (kept && !may_travel) return kept;
  if (StartsWithAny(library.name, selection.include_so) ||
      StartsWithAny(library.name, selection.only_so))
    return std::nullopt;
  if (IsKnownAs(library.name, KnownLibrary::kPython)) return {{KeptBecause::kPython}};
  if (!IsInSomeTag(library.name, *binaries.arch, binaries.libc)) return std::nullopt;
  return {{KeptBecause::kInTag}};
}

}  // namespace sold
