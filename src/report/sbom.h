// The bill of materials.
#pragma once

#include "base/workers.h"
#include "report/packages.h"

namespace sold {

// CycloneDX 1.5 JSON, with a component for each file. It has no time, and its serial number is a
// digest of the rest, so the same inputs give the same text.
std::string FormatSbom(const Inventory& inventory, const std::string& output_name,
                       Workers& workers);

}  // namespace sold
