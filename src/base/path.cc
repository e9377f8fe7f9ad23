#include "base/path.h"

#include <dirent.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <filesystem>

#include "base/text.h"

namespace sold {

namespace fs = std::filesystem;

std::string FileName(std::string_view path) { return fs::path(path).filename(); }

std::string FolderOf(std::string_view path) {
  const fs::path folder = fs::path(path).parent_path();
  return folder.empty() ? "." : folder;
}

std::string JoinPath(std::string_view folder, std::string_view name) {
  return fs::path(folder) / name;
}

std::string NormalPath(const std::string& path) { return fs::path(path).lexically_normal(); }

std::string AbsolutePath(const std::string& path) {
  std::error_code no_working_folder;
  const std::string absolute = fs::absolute(path, no_working_folder);
  return no_working_folder ? path : absolute;
}

std::string RealPath(const std::string& path) {
  std::error_code error;
  const fs::path absolute = fs::absolute(path, error);
  const fs::path real = fs::weakly_canonical(absolute, error);
  std::string text = error ? absolute.lexically_normal() : real;
  if (text.size() > 1 && text.back() == '/') text.pop_back();
  return text;
}

std::string RealEntry(const std::string& path) {
  return JoinPath(RealPath(FolderOf(path)), FileName(path));
}

std::optional<std::string> ReadLink(const std::string& path) {
  std::error_code not_a_link;
  const std::string target = fs::read_symlink(path, not_a_link);
  return not_a_link ? std::nullopt : std::optional(target);
}

bool IsFolder(const std::string& path) {
  std::error_code absent;
  return fs::is_directory(path, absent);
}

std::vector<std::string> FileNamesIn(const std::string& folder) {
  std::vector<std::string> names;
  std::error_code error;
  for (fs::directory_iterator at(folder, error), end; !error && at != end; at.increment(error)) {
    names.push_back(at->path().filename());
  }
  std::sort(names.begin(), names.end());
  return names;
}

Expected<std::vector<std::string>> PathsUnder(const std::string& folder) {
  std::vector<std::string> paths;
  for (std::vector<std::string> pending = {folder}; !pending.empty();) {
    const std::string next = std::move(pending.back());
    pending.pop_back();
    std::error_code error;
    for (fs::directory_iterator at(next, error), end; !error && at != end; at.increment(error)) {
      paths.push_back(at->path());
      if (fs::is_directory(at->symlink_status(error))) pending.push_back(at->path());
      if (error) break;
    }
    if (error) return Fail(next, ": cannot list: ", error.message());
  }
  std::sort(paths.begin(), paths.end());
  return paths;
}

Error MakeFolders(const std::string& folder, std::vector<std::string>* made) {
  std::error_code error;
  const bool is_new = fs::create_directory(folder, error);
  if (error == std::errc::no_such_file_or_directory && FolderOf(folder) != folder &&
      FolderOf(folder) != "." && !IsFolder(FolderOf(folder))) {
    RETURN_IF_ERROR(MakeFolders(FolderOf(folder), made));
    return MakeFolders(folder, made);
  }
  if (error) return Fail(folder, ": cannot create: ", error.message());
  if (is_new && made != nullptr) made->push_back(folder);
  return Ok();
}

void RemoveTree(const char* name, int parent) {
  if (unlinkat(parent, name, 0) == 0 || (errno != EISDIR && errno != EPERM)) return;
  fchmodat(parent, name, S_IRWXU, 0);
  const int folder = openat(parent, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
  alignas(dirent64) char entries[1024];
  for (long size = 0; (size = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0;) {
    for (long at = 0; at < size;) {
      const char* child = entries + at + offsetof(dirent64, d_name);
      if (strcmp(child, ".") != 0 && strcmp(child, "..") != 0) RemoveTree(child, folder);
      uint16_t length = 0;
      std::memcpy(&length, entries + at + offsetof(dirent64, d_reclen), sizeof length);
      at += length;
    }
  }
  close(folder);
  unlinkat(parent, name, AT_REMOVEDIR);
}

std::string RelativePath(const std::string& to, const std::string& from) {
  return fs::path(to).lexically_relative(from);
}

bool IsWithin(const std::string& path, const std::string& folder) {
  return path == folder || StartsWith(path, JoinPath(folder, ""));
}

std::string AsSysroot(const std::string& folder) {
  const std::string real = folder.empty() ? "" : RealPath(folder);
  return real == "/" ? "" : real;
}

std::string ResolveInSysroot(const std::string& path, const std::string& sysroot) {
  if (sysroot.empty() || path.empty()) return path;
  constexpr int kMostLinks = 40;  // as the kernel
  // A path that is spelled from the sysroot down is the target's, and ".." cannot leave that. Any
  // other is this machine's until it follows a link within the sysroot.
  bool confined = IsWithin(path, sysroot);
  std::string resolved = confined ? sysroot : StartsWith(path, "/") ? "/" : RealPath(".");
  std::vector<std::string> pending = Split(path.substr(confined ? sysroot.size() : 0), "/");
  for (int links = 0; !pending.empty();) {
    const std::string part = std::move(pending.front());
    pending.erase(pending.begin());
    if (part.empty() || part == ".") continue;
    if (part == "..") {
      if (!confined || resolved != sysroot) resolved = FolderOf(resolved);
      continue;
    }
    const std::optional<std::string> target = ReadLink(JoinPath(resolved, part));
    if (!target) {
      resolved = JoinPath(resolved, part);
      continue;
    }
    if (++links > kMostLinks) return "";
    confined = IsWithin(resolved, sysroot);
    if (StartsWith(*target, "/")) resolved = confined ? sysroot : "/";
    const std::vector<std::string> parts = Split(*target, "/");
    pending.insert(pending.begin(), parts.begin(), parts.end());
  }
  return confined ? resolved : path;
}

}  // namespace sold
