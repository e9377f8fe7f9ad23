// Making the stand-ins that --stub-dir asks for.
#pragma once

#include "image/plan.h"
#include "manifest/stand_in.h"

namespace sold {

// Fails if one would replace anything but an earlier stand-in.
Expected<std::vector<StandIn>> PlanStandIns(const Plan& plan);

}  // namespace sold
