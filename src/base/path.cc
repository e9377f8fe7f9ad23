#include "base/path.h"

#include <filesystem>

#include "base/text.h"

namespace sold {

namespace fs = std::filesystem;

std::string FileName(std::string_view path) {
  return std::string(path.substr(path.rfind('/') + 1));
}

std::string FolderOf(std::string_view path) {
  const size_t slash = path.rfind('/');
  if (slash == std::string_view::npos) return ".";
  return std::string(path.substr(0, std::max<size_t>(slash, 1)));
}

std::string JoinPath(std::string_view folder, std::string_view name) {
  return Cat(folder, folder.empty() || EndsWith(folder, "/") ? "" : "/", name);
}

std::string RealPath(const std::string& path) {
  std::error_code error;
  const fs::path absolute = fs::absolute(path, error);
  const fs::path real = fs::weakly_canonical(absolute, error);
  std::string text = error ? absolute.lexically_normal() : real;
  if (text.size() > 1 && text.back() == '/') text.pop_back();
  return text;
}

std::string RelativePath(const std::string& to, const std::string& from) {
  return fs::path(to).lexically_relative(from);
}

bool IsWithin(const std::string& path, const std::string& folder) {
  return path == folder || StartsWith(path, JoinPath(folder, ""));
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
    std::error_code not_a_link;
    const std::string target = fs::read_symlink(JoinPath(resolved, part), not_a_link);
    if (not_a_link) {
      resolved = JoinPath(resolved, part);
      continue;
    }
    if (++links > kMostLinks) return "";
    confined = IsWithin(resolved, sysroot);
    if (StartsWith(target, "/")) resolved = confined ? sysroot : "/";
    const std::vector<std::string> parts = Split(target, "/");
    pending.insert(pending.begin(), parts.begin(), parts.end());
  }
  return confined ? resolved : path;
}

}  // namespace sold
