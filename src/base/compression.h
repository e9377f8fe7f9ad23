// zlib and zstd, in which GPU code, DWARF and wheels may be stored.
#pragma once

#include "base/bytes.h"
#include "base/workers.h"

namespace sold {

enum class Compression { kZlib, kZstd };

// Fills `out` exactly, from the stream that `bytes` start with. Returns the stream's size.
Expected<uint64_t> Decompress(Compression method, Bytes bytes, MutableBytes out);

// Passes on a deflate stream without a header, in pieces. The number of threads does not show in
// it. `level` is libdeflate's, from 1 to 12.
Error Deflate(Bytes bytes, int level, Workers& workers, llvm::function_ref<Error(Bytes)> take);

}  // namespace sold
