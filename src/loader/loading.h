// Loading the root and its needs as the loader would, without running anything.
#pragma once

#include <functional>
#include <map>

#include "loader/closure.h"
#include "settings/settings.h"

namespace sold {

struct SearchResult;

using KnownFiles = std::map<Inode, std::shared_ptr<const ElfFile>>;
void AddFilesOf(const Closure& closure, KnownFiles& files);

// The libraries that flags add to a root's.
struct Additions {
  std::vector<std::string> needs = {};
  std::vector<std::string> needs_if_found = {};
  std::vector<std::string> plugins = {};
  std::vector<std::string> plugins_in_folders = {};
  std::vector<std::string> plugins_in_data = {};

  static Expected<Additions> From(const Settings& settings);
};

// The paths of the shared objects in and under a folder that are for the root's machine, sorted.
// What the flags or the defaults keep outside is left out, and so are stand-ins, the root and an
// earlier output.
Expected<std::vector<std::string>> ListPlugins(const Settings& settings,
                                               const std::string& root_path,
                                               ArrayRef<std::string> folders);

// The file that a name is to mean, whatever the search has found.
struct Meaning {
  std::string path;
  // If that is another file of the same bundle, the name under which the output has to need it.
  std::string other_files_name = {};
};

// Whether a library's need for that name counts. In a wheel some do not; see package/graph.h.
using Follows = std::function<bool(const Library& requester, std::string_view name)>;

// What is known of a root that is one of many. A root that is loaded on its own needs none of it.
struct Precedents {
  const KnownFiles* files = nullptr;  // these are not read again, unless they have changed
  std::optional<Libc> libc = {};      // a root need not name its C library
  // Returns nothing to leave a name to the search.
  std::function<std::optional<Meaning>(const Library& requester, const std::string& name,
                                       const SearchResult& found)>
      meaning_of = {};
  std::shared_ptr<const ElfFile> root = {};  // if it is not at its path yet
  // A merge leaves those to the loader, as it leaves the filters themselves.
  bool loads_filtees = false;
  Follows follows = {};  // if this is empty, all needs are
};

// A library that is not found is still listed, without a file. A standalone program counts as the
// merged program within it.
Expected<Closure> LoadLibraries(const std::string& root, const SearchSettings& search,
                                const Additions& additions, const Precedents& precedents = {});

// The C library that a file names, if it names one.
std::optional<Libc> LibcNamedBy(const ElfFile& file);

// Nothing for a library that is to be merged. Its file is null if it was not found.
using KeepRule = llvm::function_ref<std::optional<KeptBecause>(const Library&)>;

// Divides a closure into members and kept libraries, anew. Whatever a kept library needs is kept
// too, or its state would exist twice. A library that was not found is an error, unless it is kept
// and is no part of the C library.
Error Partition(Closure& closure, KeepRule keep);

// The loader refuses a set in which a library lacks a version that another needs from it. For a
// member that is an error: once it is merged, nobody is left to check. A kept library may be newer
// where the output runs, so that is only a warning, unless --sysroot names that system.
Error CheckNeededVersions(const Closure& closure, Warnings& warnings);

}  // namespace sold
