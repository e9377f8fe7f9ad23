// How the output finds its kept libraries.
#pragma once

#include "closure/closure.h"

namespace sold {

struct RunPath {
  std::vector<std::string> needed;  // the DT_NEEDED names
  std::string path;
  bool inherited = false;  // DT_RPATH, which also serves the files that this one loads
};

// The root's run path, then those of the members' entries that a kept library or a dlopen may
// need. $ORIGIN is rebased on the assumption that the output is installed where the root was.
RunPath PlanRunPath(const Closure& closure, ArrayRef<LibraryId> needed, const Options& options,
                    Warnings& warnings);

}  // namespace sold
