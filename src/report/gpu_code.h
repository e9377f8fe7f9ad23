// Counting the GPU code objects in a section.
#pragma once

#include <map>
#include <string>

#include "base/bytes.h"

namespace sold {

// By architecture: sm_90 for machine code, compute_90 for PTX, gfx1030 for AMD's.
using GpuCode = std::map<std::string, size_t>;

// Does nothing for sections other than .nv_fatbin and .hip_fatbin. It stops at damage.
void CountGpuCode(std::string_view section, Bytes contents, GpuCode& counts);

}  // namespace sold
