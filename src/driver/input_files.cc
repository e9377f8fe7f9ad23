#include "driver/input_files.h"

#include <llvm/ADT/StringSet.h>

#include "loader/search.h"

namespace sold {
namespace {

constexpr std::string_view kDebugFileRole = "a member's debug file";

}  // namespace

void InputFiles::Add(const std::string& path, std::string_view role) {
  if (const std::optional<FileStamp> stamp = StampOf(path))
    inputs_.push_back({path, std::string(role), *stamp});
}

void InputFiles::Add(const MappedFile& file, std::string_view role) {
  inputs_.push_back({file.path(), std::string(role), file.stamp()});
}

void InputFiles::AddLibraries(const Closure& closure) {
  sysroot_ = closure.search->sysroot();
  for (const Library& library : closure.libraries) {
    if (!library.file) continue;
    const MappedFile& file = library.file->mapping();
    const bool is_root = library.is_root();
    inputs_.push_back({file.path(), is_root ? "the input" : "the input's library " + library.name,
                       file.stamp(), is_root});
  }
}

void InputFiles::AddDebugFile(const std::string& path) { Add(path, kDebugFileRole); }

void InputFiles::AddDebugFilesOf(const InputFiles& other) {
  llvm::copy_if(other.inputs_, std::back_inserter(inputs_),
                [](const Input& input) { return input.role == kDebugFileRole; });
}

std::vector<std::string> InputFiles::Paths() const {
  std::vector<std::string> paths;
  llvm::StringSet<> seen;
  for (const Input& input : inputs_) {
    if (seen.insert(input.path).second) paths.push_back(input.path);
  }
  llvm::append_range(paths, folders_);
  return paths;
}

Error InputFiles::CheckMayWrite(const std::string& path, bool may_be_root) const {
  for (const std::optional<Inode>& inode :
       {InodeOf(path), InodeOf(ResolveInSysroot(path, sysroot_))}) {
    if (!inode) continue;
    for (const Input& input : inputs_) {
      if (input.stamp.inode != *inode || (input.is_root && may_be_root)) continue;
      return Fail(path, ": is ", input.role, ", and would be lost", Detail("read as", input.path));
    }
  }
  return Ok();
}

const std::string* InputFiles::FindChanged() const {
  for (const Input& input : inputs_) {
    const std::optional<FileStamp> now = StampOf(input.path);
    if (!now || *now != input.stamp) return &input.path;
  }
  return nullptr;
}

}  // namespace sold
