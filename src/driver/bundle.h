// --bundle: the commands for a folder, and for a wheel. Both are made of bundle_steps.h.
#pragma once

#include "driver/driver.h"

namespace sold {

enum class BundleCommand { kWrite, kCheck, kDryRun };

struct BundleResult {
  Outcome outcome;
  std::string json;    // the report
  std::string groups;  // what --dry-run prints
};

Expected<BundleResult> RunBundle(BundleCommand command, const Options& options, Session& session);

}  // namespace sold
