// --stub-dir: files under the members' sonames that lead outside libraries to the merged copy.
//
// For a library, a symbolic link does it, since the loader knows a file by its inode. A program
// cannot be loaded again that way, so each stand-in is a tiny library with the member's soname and
// versions, which needs the program.
#pragma once

#include "output/output_file.h"
#include "output/plan.h"

namespace sold {

struct StandIn {
  std::string path;
  std::string link_target;  // or else:
  Buffer contents;
};

// Fails if one would replace anything but an earlier stand-in.
Expected<std::vector<StandIn>> PlanStandIns(const Plan& plan);
Error WriteStandIns(const std::string& folder, ArrayRef<StandIn> stand_ins);

}  // namespace sold
