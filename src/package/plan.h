// All that has to be decided before the first file of a bundle is written.
#pragma once

#include "base/workers.h"
#include "package/placement.h"
#include "package/repoint.h"

namespace sold {

struct BundlePlan {
  Placement placement;  // each file comes after those that it needs, unless they are in a cycle
  IdVector<FileId, Settings> merges;  // for each file, all but where to write it
};

// With `may_leave_tree`, a run path may name the folders of kept libraries outside the tree.
Expected<BundlePlan> PlanBundle(const Graph& graph, bool may_leave_tree, Workers& workers);

// What has to change in a file that has no member but its lead.
Repointing RepointingOf(const Graph& graph, const Placement& placement, const BundleFile& file,
                        const OutputSettings& output);

// A root keeps its entries that start from $ORIGIN or lead into the tree. Then come the ways to the
// files that it needs, and to the plugins if it could open them. With `may_leave_tree`, the folders
// in which run paths led to its kept libraries come last.
//
// `file` and the others in `placement` need no more than the right folders in their paths.
Expected<std::string> PlanRunPathInBundle(const Graph& graph, const Placement& placement,
                                          const BundleFile& file, bool may_leave_tree);

}  // namespace sold
