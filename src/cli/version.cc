// The version names the commit. It has a file of its own, so that a commit recompiles only this.
#include "cli/version.h"

namespace sold {

const char* Version() { return SOLD_VERSION; }

}  // namespace sold
