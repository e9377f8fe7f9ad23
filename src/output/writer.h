// Putting the members' bytes, and then the rest, into the file.
#pragma once

#include "output/image.h"
#include "output/output_file.h"

namespace sold {

// Copies the members as they are, which can start as soon as the layout is known. Their dead tables
// become zeros. `progress` is told how far into the file the copying has come.
Error CopyMembers(const Closure& closure, const Layout& layout, const OutputFile& out,
                  const std::function<void(uint64_t)>& progress);

// Once that is done: the members' data where it has patches, and the generated parts.
Error WriteTheRest(const Plan& plan, const Image& image, const OutputFile& out);

}  // namespace sold
