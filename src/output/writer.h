// Putting the members' bytes, and then the rest, into the file.
#pragma once

#include "output/image.h"
#include "output/output_file.h"

namespace sold {

// Code and constants never change, so they can be copied as soon as the layout is known.
// `progress` is told how far into the file the copying has come.
Error CopyReadOnly(const Closure& closure, const Layout& layout, const OutputFile& out,
                   const std::function<void(uint64_t)>& progress);

// The members' data with its patches, and the generated parts.
Error WriteTheRest(const Plan& plan, const Image& image, const OutputFile& out);

}  // namespace sold
