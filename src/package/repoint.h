// Repointing a root that gains no member, and only has to find its needs elsewhere.
//
// Merging it would give it a runtime, and tables that are a second copy of its own. Its code and
// data can as well stay where they are, and so its DWARF and its debug file stay right. Only its
// strings have to grow, so they move to a new segment at its end. That takes one more program
// header, and the tables that follow the headers slide up into the room that the strings have left:
//
//   before  | headers | notes, hash, symbols | strings | code, data, .dynamic  |
//   after   | headers + 1 | notes, hash, symbols |  0  | code, data, .dynamic' | more strings |
//
// The headers could move instead, but then GNU strip would ruin the file.
#pragma once

#include <map>

#include "base/output_file.h"
#include "formats/elf/elf_file.h"

namespace sold {

struct Repointing {
  // For each need that changes, its new name, or nothing if it is dropped.
  std::map<std::string, std::optional<std::string>, std::less<>> needs;
  std::string run_path;
  bool is_inherited = false;  // DT_RPATH, and not DT_RUNPATH
};

// This does not depend on how long the names are.
bool CanRepoint(const ElfFile& root, const Repointing& repointing);
Error WriteRepointed(const ElfFile& root, const Repointing& repointing, const OutputFile& out);

}  // namespace sold
