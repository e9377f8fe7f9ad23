// Loading the root and its needs as the loader would, without running anything.
#pragma once

#include "closure/closure.h"
#include "sold/sold.h"

namespace sold {

// Files that have been read already, by path.
using KnownFiles = llvm::StringMap<std::shared_ptr<const ElfFile>>;

KnownFiles FilesOf(const Closure& closure);

// A library that is not found is still listed, without a file. Nothing is kept or merged yet; see
// partition.h. Where the search ends at a `known` file that has not changed, it is not read again.
Expected<Closure> LoadLibraries(const Options& options, Renames renames,
                                const KnownFiles& known = {});

}  // namespace sold
