// Guessing which libraries members open with dlopen, from the names among their constants.
#pragma once

#include "closure/closure.h"
#include "sold/sold.h"

namespace sold {

// Warns of installed libraries that a member seems to open, and that would stay outside.
void SuggestPlugins(const Options& options, const Closure& closure, Warnings& warnings);

}  // namespace sold
