// Finding a library's file as the loader would, without running anything.
#pragma once

#include <llvm/ADT/StringMap.h>

#include <optional>
#include <string>
#include <vector>

#include "arch/arch.h"
#include "base/bytes.h"
#include "base/path.h"
#include "formats/elf/elf_file.h"
#include "loader/requester.h"
#include "settings/settings.h"

namespace sold {

// Where a program finds the loader, unless it was linked for another place.
std::string UsualLoader(const Arch& arch, Libc libc);

struct SearchResult {
  std::unique_ptr<MappedFile> file;  // null if nothing was found
  std::string path;
  Place place;
  std::vector<Place> tried;
  std::vector<std::string> skipped;  // files that were passed over, each with its reason
};

class LibrarySearch {
 public:
  // `root` has been opened from `root_path`.
  LibrarySearch(const SearchSettings& settings, const Arch& arch, Libc libc, const ElfFile& root,
                const std::string& root_path);

  // With `system_too`, the system is searched even if --custom-library-path stands in for it.
  SearchResult Find(std::string_view name, const Requester& requester, bool system_too) const;

  const std::string& sysroot() const { return sysroot_; }
  // What $ORIGIN stands for in the root.
  const std::string& root_origin() const { return root_origin_; }
  // The entries of LD_LIBRARY_PATH that depend on a program, for a root that is not one.
  const std::vector<std::string>& unknowable_entries() const { return unknowable_entries_; }
  // The file on this machine that the target would reach by `path`.
  std::string Resolve(const std::string& path) const { return ResolveInSysroot(path, sysroot_); }
  // A path as the target system spells it, from one on this machine, and the reverse.
  std::string TargetPath(const std::string& path) const;
  std::string LocalPath(std::string_view path) const;
  // The file on this machine that the target would reach by a path of its own spelling.
  std::string FileAt(std::string_view path) const { return Resolve(LocalPath(path)); }
  // Fills in $LIB, $PLATFORM and $ORIGIN.
  std::string ExpandTokens(std::string_view text, std::string_view origin) const;

 private:
  std::vector<Place> Places(const Requester& requester, bool system_too) const;
  std::unique_ptr<MappedFile> OpenOnTarget(std::string_view path) const;
  void ReadGlibcSettings(std::string_view interpreter);
  void ReadMuslSettings(std::string_view interpreter);
  void ReadEnvironment(const std::string& stand_in_folder);

  void AddRunPath(Place::Source source, const Requester& owner, std::vector<Place>& places) const;
  bool Try(const std::string& path, SearchResult& result) const;

  const Arch& arch_;
  Libc libc_;
  std::string sysroot_;
  std::string root_origin_;
  bool root_is_program_;
  std::string lib_token_;  // what $LIB stands for
  std::vector<std::string> unknowable_entries_;
  std::vector<std::string> flag_folders_;
  std::vector<std::string> custom_folders_;
  decltype(SearchSettings::sees) sees_;
  std::vector<std::string> environment_folders_;
  std::vector<std::string> default_folders_;
  llvm::StringMap<std::string> cache_;
};

}  // namespace sold
