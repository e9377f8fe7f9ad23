#pragma once

#include "manifest/manifest.h"
#include "output/plan.h"

namespace sold {

// The manifest of the planned output. It holds no folder and no time.
Manifest DescribeMerge(const Plan& plan);

}  // namespace sold
