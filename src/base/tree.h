// A folder that is to be bundled, as a list of all that is in it. An unpacked wheel is one too.
#pragma once

#include <ctime>
#include <string>
#include <vector>

#include "base/mapped_file.h"

namespace sold {

using Owner = std::pair<unsigned, unsigned>;  // user and group

struct TreeEntry {
  std::string path;   // from the top of the tree, like all paths here
  unsigned mode = 0;  // with the type, as lstat has it
  Inode inode;
  uint64_t size = 0;
  timespec modified{};
  std::string link_target;
  Owner owner;
  // It is a link that leads somewhere now, and would not if the tree were all there is.
  bool leads_out = false;

  bool is_folder() const;
  bool is_file() const;
  bool is_link() const;
};

// A part of the tree that is installed as one, so that relative paths hold within it. A plain
// folder is a single scheme. pip spreads a wheel over several.
struct Scheme {
  std::string path;
  std::string libraries;  // the folder that is to get those which its files share
};

// Another place that a folder may be in, once the tree is installed. It may lie outside the tree.
struct OtherPlace {
  std::string folder;
  std::string place;
};

struct Tree {
  std::string folder;  // a real path
  unsigned mode = 0;   // of that folder
  Owner owner;
  std::vector<TreeEntry> entries;  // sorted, so that each folder comes before its contents
  std::vector<Scheme> schemes;     // the first is the whole, less the others
  std::vector<OtherPlace> other_places;

  // It has no schemes yet. With `copy_links`, a link that leads out is listed as what it leads to,
  // or as a relative link if that is in the list already.
  static Expected<Tree> List(const std::string& folder, bool copy_links = false);

  std::string PathOf(const std::string& path) const;
  // The reverse, for any path on this machine. Nothing if that is not in the tree.
  std::optional<std::string> Within(const std::string& path) const;
  const TreeEntry* Find(const std::string& path) const;
  size_t SchemeOf(const std::string& path) const;
};

// Like FolderOf, but the top of a tree is "".
std::string FolderInTree(const std::string& path);

}  // namespace sold
