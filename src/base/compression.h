// zlib and zstd, in which GPU code and DWARF may be stored.
#pragma once

#include "base/bytes.h"

namespace sold {

enum class Compression { kZlib, kZstd };

// Fills `out` exactly, from the stream that `bytes` start with. Returns the stream's size.
Expected<uint64_t> Decompress(Compression method, Bytes bytes, MutableBytes out);

}  // namespace sold
