// All that each commit has to compile again.
#include "cli/version.h"

namespace sold {

const char* Version() { return SOLD_VERSION; }

}  // namespace sold
