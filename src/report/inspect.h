// Questions about a merged file that need no inputs.
#pragma once

#include <string>

#include "base/error.h"
#include "report/report.h"

namespace sold {

// --list
Expected<std::string> ListManifest(const std::string& path);
Expected<MergeReport> ReportFromManifest(const std::string& path);
// --locate. The address is hexadecimal, as the file has it: without the load bias.
Expected<std::string> Locate(const std::string& address, const std::string& path);

}  // namespace sold
