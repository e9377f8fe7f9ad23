// File names, as strings.
#pragma once

#include <string>
#include <string_view>

namespace sold {

std::string FileName(std::string_view path);
std::string FolderOf(std::string_view path);  // "." for a bare name
std::string JoinPath(std::string_view folder, std::string_view name);

// Absolute, with symbolic links resolved as far as the path exists.
std::string RealPath(const std::string& path);
// The way from the folder `from` to `to`; both are real paths.
std::string RelativePath(const std::string& to, const std::string& from);
bool IsWithin(const std::string& path, const std::string& folder);

// Follows the links within `sysroot`, a real path, as a process with that root folder would,
// however `path` leads there. A path that meets no such link is returned as it is.
std::string ResolveInSysroot(const std::string& path, const std::string& sysroot);

}  // namespace sold
