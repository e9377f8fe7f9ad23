// What can be said only of a whole bundle. Each of its files gets the advice of any merge too.
#pragma once

#include "package/plan.h"

namespace sold {

// Fails for --no-undefined.
Error AdviseOnBundle(const Graph& graph, const BundlePlan& plan, Workers& workers,
                     Warnings& warnings, Notes& notes);

// What a wheel carries that something else may still look for outside, and what it has dropped.
Error AdviseOnWheel(const Graph& graph, Workers& workers, Notes& notes);

// What would break once the bundle has moved, or is on another machine.
Error AdviseOnMoving(const Graph& graph, const Placement& placement, bool is_wheel,
                     Workers& workers, Warnings& warnings, Notes& notes);

}  // namespace sold
