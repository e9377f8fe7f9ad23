// Unwind information: one index for the unwinder, and one frame section for debuggers.
#pragma once

#include "layout/layout.h"

namespace sold {

// The members' rows, one member after another.
Buffer BuildUnwindIndex(const Closure& closure, const Layout& layout);

// Debuggers ignore the index and read one section, so the members' records are repeated as
// .debug_frame. It comes in parts, which follow one another in the file.
Expected<std::vector<Buffer>> BuildDebugFrames(const Closure& closure, const Layout& layout,
                                               Workers& workers);

}  // namespace sold
