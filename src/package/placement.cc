#include "package/placement.h"

#include "base/path.h"
#include "formats/elf/notes.h"
#include "loader/selection.h"

namespace sold {

FileId Placement::Add(BundleFile file) {
  for (const LibraryId member : file.members) file_of[member] = FileId(files.size());
  return files.Add(std::move(file));
}

StoredBundle::StoredBundle(const Tree& bundle) : bundle_(bundle) {
  for (const TreeEntry& entry : bundle.entries) {
    if (!entry.is_file()) continue;
    // Most files are not merged.
    Expected<std::unique_ptr<ElfFile>> file = ElfFile::Open(bundle.PathOf(entry.path));
    if (llvm::errorToBool(file.takeError())) continue;
    Expected<Manifest> manifest = ReadManifest(**file);
    if (llvm::errorToBool(manifest.takeError())) continue;
    for (const ManifestMember& member : manifest->members) held_.insert(member.name);
    for (const std::string& name : manifest->kept) kept_.insert(name);
    manifests_[entry.path] = std::move(*manifest);
  }
}

std::optional<KeptBecause> StoredBundle::WhyKept(const Library& library,
                                                 std::optional<KeptBecause> by_flags) const {
  if (held_.contains(library.name)) return std::nullopt;
  if (!by_flags && kept_.contains(library.name)) return {{KeptBecause::kAsStored}};
  return by_flags;
}

Placement StoredBundle::PlacementIn(const Graph& graph) const {
  Placement placement;
  placement.file_of.resize(graph.closure.size());
  std::multimap<std::tuple<size_t, std::string, std::string>, LibraryId> unplaced;
  for (const LibraryId id : graph.ids()) {
    const Library& library = graph.closure[id];
    if (graph.IsVendored(id))
      unplaced.emplace(std::tuple(graph.schemes[id], library.name, BuildId(*library.file)), id);
  }
  const auto add = [&](BundleFile file, size_t scheme) {
    const ArrayRef<ManifestMember> members =
        !file.is_merged()
            ? ArrayRef<ManifestMember>()
            : ArrayRef(manifests_.at(file.path).members).drop_front(file.members.size());
    for (const ManifestMember& member : members) {
      const auto [found, end] = unplaced.equal_range({scheme, member.name, member.build_id});
      if (found != end) file.members.push_back(unplaced.extract(found).mapped());
    }
    if (!file.members.empty()) placement.Add(std::move(file));
  };
  std::set<std::string> of_roots;
  for (const LibraryId id : graph.ids()) {
    if (!graph.roots[id]) continue;
    const std::string& path = graph.roots[id]->paths.front();
    const auto manifest = manifests_.find(path);
    // A root that was merged before it was bundled has a manifest even as a copy.
    const uint64_t size = graph.closure[id].file->bytes().size();
    const TreeEntry* entry = bundle_.Find(path);
    const BundleFile::Making making =
        manifest != manifests_.end() && manifest->second.members.front().size == size
            ? BundleFile::kMerged
        : entry != nullptr && entry->size != size ? BundleFile::kRepointed
                                                  : BundleFile::kCopied;
    add({{id}, path, graph.roots[id]->needed_as, making}, graph.schemes[id]);
    of_roots.insert(graph.roots[id]->paths.begin(), graph.roots[id]->paths.end());
  }
  for (const std::string& path : llvm::make_first_range(manifests_)) {
    if (graph.tree.Find(path) == nullptr && of_roots.count(path) == 0)
      add({{}, path, path}, graph.tree.SchemeOf(path));
  }
  return placement;
}

WrittenFiles::WrittenFiles(const Graph& graph, const Placement& placement, std::string folder)
    : graph_(graph),
      placement_(placement),
      folder_(std::move(folder)),
      written_(placement.files.size()),
      files_(graph.files) {}

std::string WrittenFiles::PathOf(FileId id) const {
  return JoinPath(folder_, placement_.files[id].path);
}

Error WrittenFiles::Add(FileId id) {
  ASSIGN_OR_RETURN(written_[id], ElfFile::Open(PathOf(id)));
  const Inode inode = written_[id]->mapping().inode();
  by_inode_[inode] = id;
  files_[inode] = written_[id];
  return Ok();
}

LibraryId WrittenFiles::LibraryMeant(size_t scheme, const Library& requester,
                                     const std::string& name) const {
  const Closure& closure = graph_.closure;
  const LibraryId original = graph_.Find(scheme, requester);
  const auto written = by_inode_.find(requester.file->mapping().inode());
  const FileId file = original.has_value()         ? placement_.file_of[original]
                      : written != by_inode_.end() ? written->second
                                                   : FileId();
  if (original.has_value()) {
    const LibraryId need = graph_.NeedOf(original, name);
    if (need.has_value()) return need;
  }
  if (!file.has_value()) return kNoLibrary;

  // The name is that of another file of the bundle, or of a member that was added to the lead's
  // needs.
  const auto answers = [&](LibraryId id) {
    const auto is_name = [&](const std::string& own) { return FileName(own) == FileName(name); };
    const FileId holder = placement_.file_of[id];
    return llvm::any_of(closure[id].requests, is_name) ||
           (holder.has_value() && is_name(placement_.files[holder].needed_as));
  };
  for (const LibraryId member : placement_.files[file].members) {
    if (answers(member)) return member;
    const auto need = llvm::find_if(closure[member].needs, answers);
    if (need != closure[member].needs.end()) return *need;
  }
  return kNoLibrary;
}

Expected<Closure> WrittenFiles::ClosureOf(FileId id, const Settings& settings,
                                          Warnings& warnings) const {
  const size_t scheme = graph_.schemes[placement_.files[id].lead()];
  const auto as_placed = [&](const Library& requester, const std::string& name,
                             const SearchResult&) -> std::optional<Meaning> {
    const LibraryId meant = LibraryMeant(scheme, requester, name);
    if (!meant.has_value() || !graph_.closure[meant].file) return std::nullopt;
    const FileId holder = placement_.file_of[meant];
    if (!holder.has_value() || holder == id) return Meaning{graph_.closure[meant].path};
    const BundleFile& other = placement_.files[holder];
    return Meaning{written_[holder] ? PathOf(holder) : graph_.closure[other.lead()].path,
                   FileName(other.needed_as)};
  };
  ASSIGN_OR_RETURN(Closure closure,
                   LoadLibraries(settings.input, settings.search, {settings.selection.add_so},
                                 graph_.PrecedentsIn(scheme, files_, as_placed)));
  RETURN_IF_ERROR(Partition(closure, [&](const Library& library) -> std::optional<KeptBecause> {
    const LibraryId own = graph_.Find(scheme, library);
    return own.has_value() ? graph_.closure[own].kept : KeptBecause{KeptBecause::kAsStored};
  }));
  RETURN_IF_ERROR(CompleteClosure(closure, warnings));
  return closure;
}

}  // namespace sold
