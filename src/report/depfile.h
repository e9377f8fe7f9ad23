// --depfile: a rule for Make and Ninja, by which the output depends on every file that was read.
#pragma once

#include "closure/closure.h"
#include "sold/sold.h"

namespace sold {

// Fails for a path that Make's syntax cannot express.
Expected<std::string> FormatDepfile(const Closure& closure, const Options& options,
                                    const std::vector<std::string>& debug_files);

}  // namespace sold
