// Loading the root and its needs as the loader would, without running anything.
#pragma once

#include "closure/closure.h"
#include "sold/sold.h"

namespace sold {

// A library that is not found is still listed, without a file. Nothing is kept or merged yet; see
// partition.h.
Expected<Closure> LoadLibraries(const Options& options, Renames renames);

}  // namespace sold
