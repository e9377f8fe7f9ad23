// The ELF header and the program headers.
#pragma once

#include "output/plan.h"

namespace sold {

// `tail` is the tail's segments, the last of which holds the manifest.
std::vector<Phdr> BuildProgramHeaders(const Plan& plan, uint64_t head_size, ArrayRef<Segment> tail,
                                      Range manifest);

// Complete but for the section headers' fields.
Ehdr BuildElfHeader(const Plan& plan, size_t program_headers);
Ehdr BlankElfHeader(uint16_t machine, size_t program_headers);

bool WantsExecutableStack(const Target& target, const ElfFile& file);

}  // namespace sold
