// Which file of a bundle holds which libraries.
//
// Each file with several is an ordinary merge, whose root is the file's *lead*. Its kept libraries
// are the system's, and the other files of the bundle.
#pragma once

#include <llvm/ADT/StringSet.h>

#include "formats/manifest/manifest.h"
#include "package/graph.h"

namespace sold {

using FileId = Id<struct FileTag>;

struct BundleFile {
  // A root that gains no member may be right as it is, or need no more than repoint.h does.
  enum Making { kCopied, kRepointed, kMerged };

  std::vector<LibraryId> members;  // in load order, the lead first
  std::string path;                // in the bundle
  std::string needed_as;           // the path by whose name the other files ask for it
  Making making = kMerged;

  LibraryId lead() const { return members.front(); }
  bool is_copy() const { return making == kCopied; }
  bool is_merged() const { return making == kMerged; }
};

struct Placement {
  IdVector<FileId, BundleFile> files;
  ByLibrary<FileId> file_of;  // none for a kept library

  FileId Add(BundleFile file);
};

// What the manifests of a bundle that exists say. They are taken on trust, so verify it first.
class StoredBundle {
 public:
  explicit StoredBundle(const Tree& bundle);

  // Those who check a bundle need not repeat its -e and --include-so. What it holds was merged, and
  // what it names was kept; `by_flags` only gives a better reason.
  std::optional<KeptBecause> WhyKept(const Library& library,
                                     std::optional<KeptBecause> by_flags) const;
  Placement PlacementIn(const Graph& graph) const;

 private:
  const Tree& bundle_;
  std::map<std::string, Manifest> manifests_;  // by path
  llvm::StringSet<> held_;
  llvm::StringSet<> kept_;
};

// The files of a bundle that have been written so far.
class WrittenFiles {
 public:
  WrittenFiles(const Graph& graph, const Placement& placement, std::string folder);

  std::string PathOf(FileId id) const;
  Error Add(FileId id);
  const ElfFile& operator[](FileId id) const { return *written_[id]; }

  // What one file is merged from: its members, with the other files as kept libraries. Where files
  // need one another in a cycle, the lead of one that is not written yet stands in for it.
  Expected<Closure> ClosureOf(FileId id, const Settings& settings, Warnings& warnings) const;

 private:
  // What `requester` means by `name`. It may be an original, or a file of the bundle.
  LibraryId LibraryMeant(size_t scheme, const Library& requester, const std::string& name) const;

  const Graph& graph_;
  const Placement& placement_;
  std::string folder_;
  IdVector<FileId, std::shared_ptr<const ElfFile>> written_;
  std::map<Inode, FileId> by_inode_;
  KnownFiles files_;
};

}  // namespace sold
