#include "base/compression.h"

#include <zlib.h>
#include <zstd.h>

namespace sold {

Expected<uint64_t> Decompress(Compression method, Bytes bytes, MutableBytes out) {
  const auto damaged = [] { return Fail("its compressed data is damaged"); };
  if (method == Compression::kZlib) {
    uLongf written = out.size();
    uLong read = bytes.size();
    if (uncompress2(out.data(), &written, bytes.data(), &read) != Z_OK || written != out.size())
      return damaged();
    return read;
  }
  // lld writes a section as many frames.
  uint64_t read = 0;
  do {
    const Bytes rest = bytes.drop_front(read);
    const size_t frame = ZSTD_findFrameCompressedSize(rest.data(), rest.size());
    if (ZSTD_isError(frame) != 0) return damaged();
    const size_t written = ZSTD_decompress(out.data(), out.size(), rest.data(), frame);
    if (ZSTD_isError(written) != 0) return damaged();
    read += frame;
    out = out.drop_front(written);
  } while (!out.empty());
  return read;
}

}  // namespace sold
