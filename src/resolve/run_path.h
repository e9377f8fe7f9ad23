// How the output finds its kept libraries, and what its members open with dlopen.
#pragma once

#include "model/model.h"

namespace sold {

struct RunPath {
  std::string path;
  bool inherited = false;           // DT_RPATH, which also serves the files that this one loads
  bool no_default_folders = false;  // DF_1_NODEFLIB
};

// The root's run path, then those of the members' entries that a kept library or a dlopen may need.
// `needed` is sorted.
Expected<RunPath> PlanRunPath(const Closure& closure, const Model& model,
                              ArrayRef<LibraryId> needed, const Options& options);

}  // namespace sold
