// The verifier. It reads the written file back, and runs nothing.
#pragma once

#include "base/workers.h"
#include "closure/closure.h"

namespace sold {

// Succeeds if loading the file at `path` gives the same memory and bindings as loading
// options.input_file. Messages call it options.output_file. Returns the originals.
Expected<Closure> Verify(const Options& options, const std::string& path, Workers& workers,
                         Warnings& warnings, std::vector<std::string>& notes);

}  // namespace sold
