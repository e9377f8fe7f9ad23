// Which libraries are merged, going by the flags and the defaults.
#pragma once

#include "closure/closure.h"
#include "sold/sold.h"

namespace sold {

// Loads the closure that `options` describe, and warns of flags that did not do what they say.
Expected<Closure> SelectClosure(const Options& options, Renames renames, Warnings& warnings);

}  // namespace sold
