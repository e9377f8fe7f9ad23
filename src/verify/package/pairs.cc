#include "verify/package/pairs.h"

#include "base/path.h"
#include "formats/elf/notes.h"
#include "loader/known_libraries.h"
#include "loader/search.h"

namespace sold::check {
namespace {

// A manifest records what was added to a root's needs by its file name alone.
const Library* Answering(const Closure& closure, const std::string& name) {
  if (const Library* named = closure.Named(name)) return named;
  const auto found = llvm::find_if(closure.libraries, [&](const Library& library) {
    return llvm::any_of(library.requests,
                        [&](const std::string& one) { return FileName(one) == FileName(name); });
  });
  return found != closure.libraries.end() ? &*found : nullptr;
}

const Library* WithInode(const Closure& closure, Inode inode) {
  const auto found = llvm::find_if(closure.libraries, [&](const Library& library) {
    return library.file && library.file->mapping().inode() == inode;
  });
  return found != closure.libraries.end() ? &*found : nullptr;
}

bool IsMember(const ElfFile& candidate, const BundledFile& file, size_t member) {
  if (member == 0 && file.original)
    return candidate.mapping().inode() == file.original->mapping().inode() ||
           candidate.bytes() == file.original->bytes();
  const ManifestMember& claim = file.manifest->members[member];
  return claim.size == candidate.bytes().size() &&
         (claim.build_id.empty() ? claim.digest == DigestOf(candidate)
                                 : claim.build_id == BuildId(candidate));
}

// Two libraries may be alike to the last byte, and then only their names tell them apart.
LibraryId FindMember(const RootPair& pair, const BundledFile& file, size_t member) {
  LibraryId found;
  for (const Library& library : pair.before.libraries) {
    if (!library.file || pair.holders[library.id].has_value() ||
        !IsMember(*library.file, file, member))
      continue;
    const bool is_surely_it =
        member == 0 && file.original
            ? library.file->mapping().inode() == file.original->mapping().inode()
            : library.name == file.manifest->members[member].name;
    if (is_surely_it) return library.id;
    if (!found.has_value()) found = library.id;
  }
  return found;
}

}  // namespace

PairLoader::PairLoader(const BundleToVerify& bundle, const Binaries& binaries,
                       const WheelBoundary& boundary, Warnings& warnings)
    : bundle_(bundle),
      binaries_(binaries),
      boundary_(boundary),
      warnings_(warnings),
      known_(bundle.files) {
  for (const Binary& root : binaries.roots) {
    for (const std::string& path : root.paths) roots_[path] = bundle.input.PathOf(path);
    paths_of_roots_[root.file->mapping().inode()] = root.paths.front();
    known_[root.file->mapping().inode()] = root.file;
  }
}

Expected<std::vector<Binary>> PairLoader::FindRoots() {
  std::vector<Binary> roots = binaries_.roots;
  std::stable_partition(roots.begin(), roots.end(),
                        [](const Binary& one) { return one.file->is_program(); });
  if (roots.empty()) return roots;
  const Selection& flags = bundle_.settings.selection;
  for (const std::string& name : flags.add_plugins) {
    ASSIGN_OR_RETURN(const std::string original, FindPlugin(name));
    if (!original.empty()) RETURN_IF_ERROR(AddPlugin(original, FileName(name), roots));
  }
  for (const std::string& folder : flags.add_plugin_dirs) {
    ASSIGN_OR_RETURN(const std::vector<std::string> paths,
                     ListPlugins(bundle_.settings, roots_.begin()->second, RealPath(folder)));
    for (const std::string& path : paths)
      RETURN_IF_ERROR(AddPlugin(path, RelativePath(path, FolderOf(RealPath(folder))), roots));
  }
  return roots;
}

// A plugin is searched for from any library that could open it. Empty if none finds it, as for one
// that lies in the tree.
Expected<std::string> PairLoader::FindPlugin(const std::string& name) {
  if (Contains(name, "/") && !AfterOrigin(name)) return name;
  std::string loaded;
  for (const std::string& root : llvm::make_first_range(roots_)) {
    ASSIGN_OR_RETURN(const Closure closure, LoadInput(root, {}));
    for (const Library& library : closure.libraries) {
      if (!library.file || !(library.is_root() || library.file->Imports("dlopen"))) continue;
      const SearchResult found = closure.search->Find(name, library, /*system_too=*/false);
      if (found.file) return found.path;
    }
    if (const Library* named = closure.Named(name); named != nullptr && loaded.empty())
      loaded = named->path;
  }
  return loaded;
}

// `way` leads to it from the folder of the bundle's libraries.
Error PairLoader::AddPlugin(const std::string& original, const std::string& way,
                            std::vector<Binary>& roots) {
  if (bundle_.input.Within(original)) return Ok();
  ASSIGN_OR_RETURN(const std::shared_ptr<const ElfFile> file,
                   ElfFile::Open(ResolveInSysroot(original, bundle_.settings.search.sysroot)));
  const std::string path = JoinPath(bundle_.input.schemes.front().libraries, way);
  if (!roots_.emplace(path, original).second) return Ok();
  if (paths_of_roots_.emplace(file->mapping().inode(), path).second) {
    roots.push_back({file, 0, {path}});
    return Ok();
  }
  llvm::find_if(roots, [&](const Binary& root) {
    return root.file->mapping().inode() == file->mapping().inode();
  })->paths.push_back(path);
  return Ok();
}

Expected<const BundledFile*> PairLoader::FileAt(const std::string& path) {
  const std::optional<std::string> within = bundle_.output.Within(path);
  const std::optional<Inode> inode = InodeOf(path);
  if (!within || !inode) return nullptr;
  if (const auto known = files_.find(*inode); known != files_.end()) return &known->second;
  BundledFile file;
  file.path = *within;
  file.is_root = roots_.count(*within) != 0;
  if (file.is_root || bundle_.input.Find(*within) != nullptr) {
    file.original_path = file.is_root ? roots_.at(*within) : bundle_.input.PathOf(*within);
    ASSIGN_OR_RETURN(file.original, ElfFile::Open(ResolveInSysroot(
                                        file.original_path, bundle_.settings.search.sysroot)));
  }
  ASSIGN_OR_RETURN(known_[*inode], ElfFile::Open(path));
  const bool is_copy = file.original && file.original->bytes() == known_[*inode]->bytes();
  file.is_repointed = !is_copy && file.is_root && !IsMerged(*known_[*inode]);
  if (!is_copy && !file.is_repointed)
    RETURN_IF_ERROR(About(*within, ReadManifest(*known_[*inode]).moveInto(file.manifest)));
  return &(files_[*inode] = std::move(file));
}

Precedents PairLoader::PrecedentsUnder(const std::string& root, bool is_program,
                                       decltype(Precedents::meaning_of) meaning_of) const {
  Precedents precedents = {&known_, binaries_.libc, std::move(meaning_of)};
  precedents.follows = boundary_.FollowsUnder(root, binaries_, is_program);
  return precedents;
}

// In the input's tree, no run path can lead there yet. So a name means the library of that name
// among the data, unless the search finds a different one.
std::optional<Meaning> PairLoader::LibraryInData(const std::string& name,
                                                 const SearchResult& found) const {
  if (IsKeptByDefault(name) && !IsKnownAs(name, KnownLibrary::kCompilerRuntime))
    return std::nullopt;
  for (const Binary& root : binaries_.roots) {
    const auto is_named = [&](const std::string& path) { return FileName(path) == name; };
    if (root.scheme == Wheel::kDataScheme && llvm::any_of(root.paths, is_named) &&
        (!found.file ||
         (found.file->bytes() == root.file->bytes() && !bundle_.input.Within(found.path))))
      return Meaning{bundle_.input.PathOf(root.paths.front())};
  }
  return std::nullopt;
}

// --add-so is for the roots at the top. A program is one, and a library says that it was taken for
// one.
Expected<Closure> PairLoader::LoadInput(const std::string& path, const Overrides& overrides) {
  ASSIGN_OR_RETURN(const BundledFile* file, FileAt(bundle_.output.PathOf(path)));
  if (file == nullptr || !file->original) return Fail("it lacks ", path);
  const Selection& flags = bundle_.settings.selection;
  Additions additions;
  if (file->original->is_program() || (file->manifest && !file->manifest->options.add_so.empty()))
    additions = {flags.add_so, flags.add_so_if_exists};
  const auto overridden = [&](const Library&, const std::string& name,
                              const SearchResult& found) -> std::optional<Meaning> {
    if (overrides.count(name) != 0) return Meaning{overrides.at(name)};
    return boundary_.SeesDataAsOutside(path) ? LibraryInData(name, found) : std::nullopt;
  };
  ASSIGN_OR_RETURN(Closure closure,
                   LoadLibraries(roots_.at(path), bundle_.settings.search, additions,
                                 PrecedentsUnder(path, file->original->is_program(), overridden)));
  AddFilesOf(closure, known_);
  for (const Library& library : closure.libraries) {
    if (!library.file) continue;
    Original& original =
        originals_
            .try_emplace(library.file->mapping().inode(), Original{library.path, library.file, {}})
            .first->second;
    for (const std::string& name : library.requests) AppendOnce(original.names, name);
  }
  return closure;
}

Expected<Closure> PairLoader::LoadOutput(const std::string& path, const Closure& before) {
  const auto keep_the_same = [&](const Library& requester, const std::string& name,
                                 const SearchResult& found) -> std::optional<Meaning> {
    const bool host_has_it = !before.is_program() && IsKnownAs(name, KnownLibrary::kInEveryProcess);
    const Library* was = Answering(before, name);
    if (was != nullptr && boundary_.SeesDataAsOutside(path) && boundary_.IsData(was->path))
      return Meaning{was->path};
    if (was == nullptr || !was->file ||
        (!host_has_it && found.file && bundle_.output.Within(found.path)))
      return std::nullopt;
    // A file of the bundle has to find the tree's libraries by itself. A kept one cannot.
    if (bundle_.output.Within(requester.path) && bundle_.input.Within(was->path) &&
        !IsPartOfLibc(was->name))
      return std::nullopt;
    const auto root = paths_of_roots_.find(was->file->mapping().inode());
    if (root == paths_of_roots_.end()) return Meaning{was->path};
    return bundle_.output.Within(requester.path)
               ? std::nullopt
               : std::optional(Meaning{bundle_.output.PathOf(root->second)});
  };
  SearchSettings search;
  search.sysroot = bundle_.settings.search.sysroot;
  search.reads_environment = false;
  return LoadLibraries(bundle_.output.PathOf(path), search, {},
                       PrecedentsUnder(path, before.is_program(), keep_the_same));
}

// A vendored library may be one that only another root finds.
Expected<std::optional<PairLoader::Original>> PairLoader::OriginalOf(const BundledFile& file,
                                                                     size_t member) {
  if (member == 0 && file.original)
    return Original{file.original_path, file.original, {Cat(file.original->dynamic().soname)}};
  if (!std::exchange(has_loaded_all_, true)) {
    for (const std::string& root : llvm::make_first_range(roots_))
      RETURN_IF_ERROR(LoadInput(root, {}).takeError());
  }
  for (const Original& original : llvm::make_second_range(originals_)) {
    if (IsMember(*original.file, file, member)) return original;
  }
  return std::nullopt;
}

Error PairLoader::Excuse(const std::string& root, const Library& found, const std::string& taken) {
  const std::string change =
      Cat(" will get another ", found.name, " than the loader finds without the bundle");
  const auto says_so = [&](const Warning& warning) {
    return warning.kind == Warning::kOtherLibrary && Contains(warning.message, change);
  };
  const std::string message =
      Cat(root, change, Detail("before", found.path), Detail("after", taken));
  if (bundle_.intent != nullptr)
    return llvm::any_of(bundle_.intent->warnings, says_so) ? Ok() : Fail(message);
  if (llvm::none_of(warnings_, says_so)) Warn(warnings_, Warning::kOtherLibrary, message);
  return Ok();
}

// False if `before` has to be loaded again, with the overrides that this has added.
Expected<bool> PairLoader::Match(RootPair& pair, Overrides& overrides) {
  pair.holders.resize(pair.before.size());
  pair.positions.resize(pair.before.size());
  pair.members.resize(pair.after.size());
  std::vector<std::pair<const Library*, size_t>> strangers;  // a file, and one of its members
  for (const Library& library : pair.after.libraries) {
    const BundledFile* file = nullptr;
    if (library.file) RETURN_IF_ERROR(FileAt(library.file->mapping().path()).moveInto(file));
    pair.files.Add(file);
    for (size_t i = 0; i < (file != nullptr ? file->member_count() : 1) && library.file; ++i) {
      const Library* kept =
          file == nullptr ? WithInode(pair.before, library.file->mapping().inode()) : nullptr;
      const LibraryId id = file != nullptr   ? FindMember(pair, *file, i)
                           : kept != nullptr ? kept->id
                                             : kNoLibrary;
      pair.members[library.id].push_back(id);
      if (id.has_value()) {
        pair.holders[id] = library.id;
        pair.positions[id] = i;
      } else if (file != nullptr) {
        strangers.emplace_back(&library, i);
      }
    }
  }

  // What the search has found may be a consequence of what it has not, so that is filled in first.
  const size_t known = overrides.size();
  std::string problem;
  for (const bool replaces : {false, true}) {
    for (const auto& [holder, member] : strangers) {
      const BundledFile& file = *pair.files[holder->id];
      ASSIGN_OR_RETURN(std::optional<Original> original, OriginalOf(file, member));
      if (!original) {
        problem =
            Cat(file.path, " holds a ", file.manifest->members[member].name, " that no root loads",
                Detail("hint",
                       "give the flags that made the bundle; if that library has changed since, "
                       "bundle again"));
        continue;
      }
      if (problem.empty()) problem = Cat("it now loads ", FileName(original->path), " too");
      if (member == 0) llvm::append_range(original->names, holder->requests);
      for (const std::string& name : original->names) {
        const Library* rival = Answering(pair.before, name);
        if (rival == nullptr || rival->is_root() || pair.holders[rival->id].has_value() ||
            (rival->file != nullptr) != replaces ||
            !overrides.emplace(rival->requests.front(), original->path).second)
          continue;
        if (!replaces) break;
        RETURN_IF_ERROR(Excuse(pair.path, *rival, original->path));
        return false;
      }
    }
    if (overrides.size() != known) return false;
  }
  if (!problem.empty()) return Fail(problem);
  return true;
}

Expected<std::unique_ptr<RootPair>> PairLoader::Load(const std::string& path) {
  for (Overrides overrides;;) {
    auto pair = std::make_unique<RootPair>();
    pair->path = path;
    ASSIGN_OR_RETURN(pair->before, LoadInput(path, overrides));
    ASSIGN_OR_RETURN(pair->after, LoadOutput(path, pair->before));
    ASSIGN_OR_RETURN(const bool is_complete, Match(*pair, overrides));
    if (is_complete) return pair;
  }
}

Precedents PairLoader::PrecedentsFor(const RootPair& pair, LibraryId file) const {
  const auto as_in_pair = [this, &pair, file](const Library&, const std::string& name,
                                              const SearchResult& found) -> std::optional<Meaning> {
    const Library* original =
        Contains(name, "$") && found.file ? WithInode(pair.before, found.file->inode()) : nullptr;
    if (original == nullptr) original = pair.before.Named(name);
    const Library* holder = original == nullptr ? pair.after.Named(name) : nullptr;
    if (original == nullptr && holder == nullptr) original = Answering(pair.before, name);
    if (holder != nullptr && holder->file)
      original = &pair.before[pair.members[holder->id].front()];
    if (original == nullptr || !original->file) {
      // A kept library that only another root finds.
      for (const Original& other : llvm::make_second_range(originals_)) {
        if (!found.file && llvm::is_contained(other.names, name)) return Meaning{other.path};
      }
      return std::nullopt;
    }
    if (pair.FileOf(original->id) == nullptr || pair.holders[original->id] == file)
      return Meaning{original->path};
    const Library& other = pair.after[pair.holders[original->id]];
    return Meaning{other.path,
                   other.requests.empty() ? other.name : FileName(other.requests.front())};
  };
  return PrecedentsUnder(pair.path, pair.before.is_program(), as_in_pair);
}

}  // namespace sold::check
