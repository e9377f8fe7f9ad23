// The runtime's calls to mprotect.
#pragma once

#include "layout/layout.h"

namespace sold {

// Take each page of a packed program from how it is mapped to how it was.
std::vector<SoldProtection> PlanProtections(const Layout& layout);

// The members' RELRO ranges. The loader honours only one, and that is the tail's.
std::vector<SoldProtection> PlanSeals(const Closure& closure, const Layout& layout);

// `headers`, with the members' own segments in place of the spans; empty if there are no spans.
Expected<std::vector<Phdr>> TrueSegments(const Closure& closure, const Layout& layout,
                                         ArrayRef<Phdr> headers);

}  // namespace sold
