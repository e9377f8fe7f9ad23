// Loads one root of a bundle twice, and says which library of the input is where in the output.
//
//   before   mods/a.so   libstate.so     libc.so.6   libdeep.so
//   after    mods/a.so   libstate-1a.so  libc.so.6
//
// Here the manifest of libstate-1a.so lists two members, whose identities are those of libstate.so
// and libdeep.so. Nothing helps the second search but the files' own run paths. Kept libraries are
// the system's affair, so they are taken to be the same on both sides.
//
// A module may count on its host for a library that its own search does not find. The bundle's
// library of that name then completes the first side. If the search does find another, the bundle
// has changed a binding, and that passes only with a warning.
#pragma once

#include <llvm/ADT/StringSet.h>

#include "loader/binaries.h"
#include "loader/requirements.h"
#include "verify/package/verify.h"

namespace sold::check {

// A file of the output that some root loads.
struct BundledFile {
  std::string path;
  std::shared_ptr<const ElfFile> original;  // the input's at that path, or the plugin; else null
  std::string original_path;
  std::optional<Manifest> manifest;  // nothing for a copy, or for one that is only repointed
  bool is_repointed = false;
  bool is_root = false;

  size_t member_count() const { return manifest ? manifest->members.size() : 1; }
  // Any other is a kept library that the tree happens to have.
  bool is_bundled() const { return manifest || is_root; }
};

struct RootPair {
  std::string path;
  Closure before;
  Closure after;

  // By the libraries of `before`: the one of `after` that has it, and its place among the members.
  ByLibrary<LibraryId> holders;
  ByLibrary<size_t> positions;
  // By those of `after`.
  ByLibrary<const BundledFile*> files;  // null for one outside the bundle
  ByLibrary<std::vector<LibraryId>> members;

  // Null for a kept library.
  const BundledFile* FileOf(LibraryId original) const {
    const BundledFile* file = holders[original].has_value() ? files[holders[original]] : nullptr;
    return file != nullptr && file->is_bundled() ? file : nullptr;
  }
};

// Where a wheel ends. What lies beyond is the same on both sides, and is left out of both.
class WheelBoundary {
 public:
  // `output` has the binaries of the output, and none unless that is a wheel.
  WheelBoundary(const BundleToVerify& bundle, const Binaries& output);

  // A wheel of format 2 has no such boundary, and each of its scripts is a scheme of its own.
  bool is_of_format_2() const { return is_of_format_2_; }
  // Whether the wheel's rules, or a flag, leave the library outside.
  bool Excuses(const Library& library, const Binaries& input) const;
  // To a root in site-packages, the libraries among the wheel's data are outside ones. These two
  // take any root's path in the bundle, and a path of the input or the output.
  bool SeesDataAsOutside(const std::string& root) const;
  bool IsData(const std::string& path) const;
  Follows FollowsUnder(const std::string& root, const Binaries& input, bool is_program) const;

 private:
  const BundleToVerify& bundle_;
  llvm::StringSet<> inside_;  // the names of the output's binaries and of their members
  bool is_of_format_2_ = false;
  bool needs_python_ = false;
};

class PairLoader {
 public:
  PairLoader(const BundleToVerify& bundle, const Binaries& binaries, const WheelBoundary& boundary,
             Warnings& warnings);

  // The tree's, programs first, and then the plugins that flags add. Call it before Load.
  Expected<std::vector<Binary>> FindRoots();
  Expected<std::unique_ptr<RootPair>> Load(const std::string& path);
  // What the names mean when one file of the pair is verified as a merge.
  Precedents PrecedentsFor(const RootPair& pair, LibraryId file) const;

 private:
  // A library that has been loaded from the input's side.
  struct Original {
    std::string path;
    std::shared_ptr<const ElfFile> file;
    std::vector<std::string> names;
  };
  using Overrides = std::map<std::string, std::string>;  // a path for each name

  Error AddPlugin(const std::string& original, const std::string& way, std::vector<Binary>& roots);
  Expected<std::string> FindPlugin(const std::string& name);
  Expected<Closure> LoadInput(const std::string& path, const Overrides& overrides);
  Expected<Closure> LoadOutput(const std::string& path, const Closure& before);
  Precedents PrecedentsUnder(const std::string& root, bool is_program,
                             decltype(Precedents::meaning_of) meaning_of) const;
  std::optional<Meaning> LibraryInData(const std::string& name, const SearchResult& found) const;
  // Null for a file outside the bundle.
  Expected<const BundledFile*> FileAt(const std::string& path);
  Expected<std::optional<Original>> OriginalOf(const BundledFile& file, size_t member);
  Expected<bool> Match(RootPair& pair, Overrides& overrides);
  Error Excuse(const std::string& root, const Library& found, const std::string& taken);

  const BundleToVerify& bundle_;
  const Binaries& binaries_;
  const WheelBoundary& boundary_;
  Warnings& warnings_;
  KnownFiles known_;
  std::map<std::string, std::string> roots_;     // each one's original, by its paths in the bundle
  std::map<Inode, std::string> paths_of_roots_;  // and the reverse
  std::map<Inode, BundledFile> files_;
  std::map<Inode, Original> originals_;
  bool has_loaded_all_ = false;
};

// That the pair loads the same libraries, and has every lookup end at the same definition.
// `start_order` is given the error, if its libraries start in another order.
Error CheckRoot(const RootPair& pair, Workers& workers, std::string& start_order);

// `file` is one of `after`.
Error CheckRepointed(const RootPair& pair, LibraryId file);

// That RECORD lists each file as it is, that the tags in the name and in WHEEL are the same and are
// true of the files, and that the bill of materials has these names. `binaries` are the output's.
Error CheckWheel(const BundleToVerify& bundle, const Binaries& binaries, Requirements on_system,
                 const std::set<std::string>& members, Workers& workers);
// That a file in site-packages has a way to a library among the wheel's data, as pip installs them.
Error CheckWayToData(const BundleToVerify& bundle, const Library& user, const Library& need);

}  // namespace sold::check
