// File names, as strings. This is sold's one path API, and the only user of std::filesystem.
#pragma once

#include <fcntl.h>

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace sold {

// These look only at the text.
std::string FileName(std::string_view path);
std::string FolderOf(std::string_view path);  // "." for a bare name
std::string JoinPath(std::string_view folder, std::string_view name);
std::string NormalPath(const std::string& path);  // without "." and ".."
// The way from the folder `from` to `to`; both are real paths.
std::string RelativePath(const std::string& to, const std::string& from);
bool IsWithin(const std::string& path, const std::string& folder);

// These ask the file system.
std::string AbsolutePath(const std::string& path);
// Absolute, with symbolic links resolved as far as the path exists.
std::string RealPath(const std::string& path);
// The same, but for the last part. That is the entry that a rename onto `path` replaces.
std::string RealEntry(const std::string& path);
// Nothing, unless `path` is a symbolic link.
std::optional<std::string> ReadLink(const std::string& path);
bool IsFolder(const std::string& path);
// Sorted. Empty for a folder that cannot be read.
std::vector<std::string> FileNamesIn(const std::string& folder);
// All that is in and under a folder, sorted. Links to folders are not followed. An error names the
// folder that cannot be read.
Expected<std::vector<std::string>> PathsUnder(const std::string& folder);

// These change it. Each folder that the first makes is added to `made`, the outermost first.
Error MakeFolders(const std::string& folder, std::vector<std::string>* made = nullptr);
// As far as it can. Read-only folders are no obstacle. It allocates nothing, so that a process that
// is dying can call it.
void RemoveTree(const char* name, int parent = AT_FDCWD);

// The `sysroot` that the next function takes: a real path, or empty for this machine's own root.
std::string AsSysroot(const std::string& folder);
// Follows the links within `sysroot`, a real path, as a process with that root folder would,
// however `path` leads there. A path that meets no such link is returned as it is.
std::string ResolveInSysroot(const std::string& path, const std::string& sysroot);

}  // namespace sold
