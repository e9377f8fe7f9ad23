// Writing the parts of a bundle that are not merged.
#pragma once

#include "base/installation.h"
#include "base/workers.h"
#include "formats/wheel/wheel.h"
#include "package/placement.h"

namespace sold {

// The part of a bundle that is a plain copy of its tree.

// Fills `folder` with all but the files that are to be merged, and makes the folders for those.
// Copies keep their times too, by which Python and make judge what is up to date.
Error CopyTree(const Graph& graph, const Placement& placement, const StagingFolder& folder,
               Workers& workers, Warnings& warnings);

// Once it has been written, gives a file its other paths, unless they are symbolic links.
Error LinkOtherPaths(const Graph& graph, const BundleFile& file, const std::string& folder);

// Gives the folders their modes and, under root, everything its owner. This comes last, since a
// folder may be read-only.
Error SetOwnersAndModes(const Tree& tree, const std::string& folder, Warnings& warnings);

// Making a wheel of a bundle.
struct Repacking {
  const Wheel& original;
  const Placement& placement;
  const Tree& bundle;  // of the original's tree
  WheelName name;
  std::string sbom;
  std::map<std::string, std::string> licences;  // new entries, with their texts
  int64_t time;
};

// `scratch` is an empty folder.
Error WriteWheel(const Repacking& repacking, const std::string& path, const std::string& scratch,
                 Workers& workers);

}  // namespace sold
