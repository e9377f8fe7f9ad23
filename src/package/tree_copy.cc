#include <fcntl.h>
#include <llvm/ADT/ScopeExit.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <set>

#include "base/output_file.h"
#include "base/path.h"
#include "package/writing.h"

namespace sold {
namespace {

Error CannotCreate(const std::string& path) {
  return Fail(path, ": cannot create: ", LastSystemError());
}

Error Link(const std::string& existing, const std::string& path) {
  return link(existing.c_str(), path.c_str()) == 0 ? Ok() : CannotCreate(path);
}

// Not every file system has times.
void SetTime(const TreeEntry& entry, const std::string& path) {
  const std::array<timespec, 2> times = {timespec{0, UTIME_OMIT}, entry.modified};
  utimensat(AT_FDCWD, path.c_str(), times.data(), AT_SYMLINK_NOFOLLOW);
}

// Only root can give files away, and only for root would a copy otherwise change hands unasked.
bool Give(const Owner& owner, const std::string& path) {
  struct stat status {};
  if (geteuid() != 0) return true;
  // Even a change to the same owner would clear the set-ID bits.
  return (lstat(path.c_str(), &status) == 0 && Owner(status.st_uid, status.st_gid) == owner) ||
         lchown(path.c_str(), owner.first, owner.second) == 0;
}

Error CopyFile(const std::string& from, const std::string& to, const Owner& owner,
               Warnings& warnings) {
  auto opened = MappedFile::Open(from);
  if (!opened) return About(from, opened.takeError());
  const MappedFile& original = **opened;
  ASSIGN_OR_RETURN(const std::unique_ptr<OutputFile> copy, OutputFile::Create(to, 0600));
  const int descriptor = original.Reopen();
  const auto closer = llvm::make_scope_exit([&] { close(descriptor); });
  RETURN_IF_ERROR(copy->Resize(original.bytes().size()));
  for (const Range part : original.StoredParts()) {
    RETURN_IF_ERROR(copy->Copy(part.begin, original.bytes().slice(part.begin, part.size()),
                               original, descriptor));
  }
  // This comes before the mode, whose set-ID bits depend on it. SetOwnersAndModes tells of a
  // failure.
  if (geteuid() == 0) std::ignore = fchown(copy->descriptor(), owner.first, owner.second);
  CopyAttributes(original, *copy, warnings);
  return copy->CloseAs(to);
}

Error CopyEntry(const Tree& tree, const TreeEntry& entry, const std::string& to,
                Warnings& warnings) {
  if (entry.is_file()) {
    RETURN_IF_ERROR(CopyFile(tree.PathOf(entry.path), to, entry.owner, warnings));
  } else if (entry.is_link()) {
    if (symlink(entry.link_target.c_str(), to.c_str()) != 0) return CannotCreate(to);
  } else if (S_ISFIFO(entry.mode) || S_ISSOCK(entry.mode)) {
    if (mknod(to.c_str(), entry.mode, 0) != 0) return CannotCreate(to);
    chmod(to.c_str(), entry.mode & ALLPERMS);
  } else {
    return Fail(tree.PathOf(entry.path), ": cannot be copied: it is a device");
  }
  SetTime(entry, to);
  return Ok();
}

}  // namespace

Error CopyTree(const Graph& graph, const Placement& placement, const StagingFolder& folder,
               Workers& workers, Warnings& warnings) {
  const auto in_folder = [&](const std::string& path) { return JoinPath(folder.path(), path); };
  std::set<Inode> to_merge;
  for (const BundleFile& file : placement.files) {
    RETURN_IF_ERROR(MakeFolders(FolderOf(in_folder(file.path))));
    const TreeEntry* entry = graph.tree.Find(file.path);
    if (entry != nullptr && !file.is_copy()) to_merge.insert(entry->inode);
    if (entry == nullptr && file.is_copy()) {
      RETURN_IF_ERROR(CopyFile(graph.closure[file.lead()].file->mapping().path(),
                               in_folder(file.path), graph.tree.owner, warnings));
    }
  }

  std::vector<const TreeEntry*> to_copy;
  std::vector<const TreeEntry*> to_link;
  std::map<Inode, const TreeEntry*> first_of;
  for (const TreeEntry& entry : graph.tree.entries) {
    if (entry.is_folder()) {
      RETURN_IF_ERROR(MakeFolders(in_folder(entry.path)));
    } else if (to_merge.count(entry.inode) == 0) {
      (first_of.emplace(entry.inode, &entry).second ? to_copy : to_link).push_back(&entry);
    }
  }
  std::vector<Warnings> warnings_of(to_copy.size());
  RETURN_IF_ERROR(workers.ForEach(to_copy.size(), [&](size_t i) -> Error {
    RETURN_IF_ERROR(folder.CheckNotInterrupted());
    return CopyEntry(graph.tree, *to_copy[i], in_folder(to_copy[i]->path), warnings_of[i]);
  }));
  for (const Warnings& some : warnings_of) llvm::append_range(warnings, some);
  for (const TreeEntry* entry : to_link)
    RETURN_IF_ERROR(Link(in_folder(first_of[entry->inode]->path), in_folder(entry->path)));
  return Ok();
}

Error LinkOtherPaths(const Graph& graph, const BundleFile& file, const std::string& folder) {
  const std::optional<Root>& root = graph.roots[file.lead()];
  if (!root) return Ok();
  for (const std::string& path : llvm::drop_begin(root->paths)) {
    const TreeEntry* entry = graph.tree.Find(path);
    if (entry != nullptr && (entry->is_link() || file.is_copy())) continue;
    RETURN_IF_ERROR(MakeFolders(FolderOf(JoinPath(folder, path))));
    RETURN_IF_ERROR(Link(JoinPath(folder, file.path), JoinPath(folder, path)));
  }
  return Ok();
}

Error SetOwnersAndModes(const Tree& tree, const std::string& folder, Warnings& warnings) {
  ASSIGN_OR_RETURN(std::vector<std::string> paths, PathsUnder(folder));
  paths.insert(paths.begin(), folder);
  std::vector<std::string> not_given;
  for (const std::string& path : llvm::reverse(paths)) {
    // What is new is like the nearest folder of the tree that holds it.
    const std::string own = path == folder ? "" : RelativePath(path, folder);
    std::string model = own;
    while (!model.empty() && tree.Find(model) == nullptr) model = FolderInTree(model);
    const TreeEntry* entry = tree.Find(model);
    if (!Give(entry != nullptr ? entry->owner : tree.owner, path)) not_given.push_back(own);
    const unsigned mode = entry != nullptr ? entry->mode : tree.mode;
    if (S_ISDIR(mode) && IsFolder(path) && chmod(path.c_str(), mode & ALLPERMS) != 0)
      return CannotCreate(path);
  }
  if (!not_given.empty()) {
    Warn(warnings, Warning::kLostAttribute,
         Cat("the output lacks the owner or group of ", JoinSome(not_given, 5),
             Detail("hint", "bundle first, and set that afterwards")));
  }
  return Ok();
}

}  // namespace sold
