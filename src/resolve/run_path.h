// How the output finds its kept libraries.
#pragma once

#include "closure/closure.h"

namespace sold {

struct RunPath {
  std::vector<std::string> needed;  // the DT_NEEDED names
  std::string path;
  bool inherited = false;           // DT_RPATH, which also serves the files that this one loads
  bool no_default_folders = false;  // DF_1_NODEFLIB
};

// The root's run path, then those of the members' entries that a kept library or a dlopen may
// need. $ORIGIN is rebased on the assumption that the output is installed where the root was.
Expected<RunPath> PlanRunPath(const Closure& closure, ArrayRef<LibraryId> needed,
                              const Options& options, Warnings& warnings);

// An upper bound on the size of the plan's strings, which needs no symbols.
uint64_t LongestSearchEntries(const Closure& closure, const Options& options);

}  // namespace sold
