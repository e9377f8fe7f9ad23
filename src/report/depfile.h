// --depfile: a rule for Make and Ninja, by which the output depends on every file that was read.
#pragma once

#include "base/error.h"

namespace sold {

// Fails for a path that Make's syntax cannot express.
Expected<std::string> FormatDepfile(const std::string& output_file,
                                    const std::vector<std::string>& inputs);

}  // namespace sold
