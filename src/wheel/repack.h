// Making a wheel of a bundle.
#pragma once

#include "base/workers.h"
#include "tree/placement.h"
#include "wheel/wheel.h"

namespace sold {

struct Repacking {
  const Wheel& original;
  const Placement& placement;
  const Tree& bundle;  // of the original's tree
  WheelName name;
  std::string sbom;
};

// `scratch` is an empty folder.
Error WriteWheel(const Repacking& repacking, const std::string& path, const std::string& scratch,
                 Workers& workers);

}  // namespace sold
