// Where the merged file may not behave as the originals did, and the flag that helps.
#pragma once

#include "layout/layout.h"
#include "resolve/bindings.h"

namespace sold {

// Fails only for --no-undefined.
Error Advise(const Options& options, const Closure& closure, const Bindings& bindings,
             const Layout& layout, Warnings& warnings);

// Strong references that nothing in the closure defines.
Error CheckUndefined(const Options& options, const Closure& closure, const Bindings& bindings,
                     Warnings& warnings);
// Installed libraries that a member seems to open, and that would stay outside.
void SuggestPlugins(const Options& options, const Closure& closure, Warnings& warnings);

}  // namespace sold
