// The licence texts that have to travel with an output.
#pragma once

#include <set>

#include "report/packages.h"

namespace sold {

struct Licences {
  std::map<std::string, std::string> texts;  // by the paths that they are to have
  std::set<std::string> sources;             // the files that they were read from
};

// Those of the files that pass `is_carried`. A note names the ones that have none.
Licences FindLicences(const Inventory& inventory,
                      llvm::function_ref<bool(const PackagedFile&)> is_carried, Notes& notes);

}  // namespace sold
