// Where the merged file may not behave as the originals did, and the flag that helps.
#pragma once

#include "layout/layout.h"
#include "resolve/bindings.h"

namespace sold {

// Fails for --no-undefined, and for a set that the loader would reject.
Error Advise(const Options& options, const Closure& closure, const Bindings& bindings,
             const Layout& layout, Warnings& warnings);

// The members' strong references that nothing in the closure defines, less --allow-undefined's.
Expected<std::vector<const Reference*>> FindUndefined(const Options& options,
                                                      const Closure& closure,
                                                      const Bindings& bindings);
Error CheckUndefined(const Options& options, const Closure& closure, const Bindings& bindings,
                     ArrayRef<const Reference*> undefined, Warnings& warnings);
Error CheckLoaderWouldAccept(const Closure& closure, const Bindings& bindings,
                             ArrayRef<const Reference*> undefined, Warnings& warnings);
void WarnOfLostMarks(const Closure& closure, const Bindings& bindings, Warnings& warnings);
// Installed libraries that a member seems to open, and that would stay outside.
void SuggestPlugins(const Options& options, const Closure& closure, Warnings& warnings);

}  // namespace sold
