// Questions about a merged file that need no inputs.
#pragma once

#include <string>

#include "base/error.h"
#include "report/report.h"

namespace sold {

// --list
Expected<std::string> ListManifest(const std::string& path);
Expected<MergeReport> ReportFromManifest(const std::string& path);

}  // namespace sold
