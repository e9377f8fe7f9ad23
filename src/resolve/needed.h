// The output's DT_NEEDED list.
#pragma once

#include "resolve/imports.h"

namespace sold {

// The kept libraries that members name, in lookup order, and any deeper one whose place in that
// order decides a binding.
std::vector<LibraryId> PlanNeeded(const Closure& closure, const SymbolIndex& index,
                                  const Imports& imports);

}  // namespace sold
