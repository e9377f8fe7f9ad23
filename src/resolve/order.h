// The orders in which the loader takes libraries.
#pragma once

#include "closure/closure.h"

namespace sold {

// For lookups: breadth first. Every host has the C library before a library root's needs.
std::vector<LibraryId> ScopeOrder(const Closure& closure);

// For relocation and constructors: each library after its needs. The root comes last of those
// that are loaded at start, and the plugins' closures follow it.
std::vector<LibraryId> StartOrder(const Closure& closure);

}  // namespace sold
