// What one build of glibc says of itself, and where the rest of it is installed.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "base/error.h"
#include "formats/elf/elf_file.h"

namespace sold {

// Releases go by the number after "2.". Before 2.28, libc has no open of its own to redirect.
constexpr unsigned kOldestGlibc = 28;
constexpr unsigned kNewestTestedGlibc = 44;

// From the text that --version prints. The loader has that only from 2.33 on.
std::optional<unsigned> ReleaseOf(const ElfFile& file);

// Those that the loader searches last, in its order.
std::vector<std::string> DefaultFoldersOf(const ElfFile& loader);

// A folder whose name is built into libc.
struct GlibcFolder {
  std::string as_asked;   // by libc, at run time
  std::string installed;  // on this machine
};

struct Glibc {
  unsigned release = 0;
  std::string folder;  // of libc.so.6 and its fellows
  GlibcFolder gconv;
  GlibcFolder locales;

  // `path` has no links in it.
  static Expected<Glibc> Describe(const ElfFile& libc, const std::string& path);
};

// Which of the files in glibc's gconv folder convert a given character set.

// The text files that list the modules, as paths within the folder, in the order that libc reads.
std::vector<std::string> GconvConfiguration(const std::string& folder);

// The file names of the modules for a list such as "euc-jp,latin2". Those may need others.
Expected<std::set<std::string>> GconvModulesFor(const std::string& list, const std::string& folder);

}  // namespace sold
