#include "base/compression.h"

#include <zlib.h>
#include <zstd.h>

namespace sold {
namespace {

constexpr uint64_t kShard = 1 << 20;
constexpr uint64_t kShardsInMemory = 32;

// Each shard ends with a whole byte, so that one after another they are a stream. It may refer back
// into the bytes before it, as it would in any stream.
Expected<Buffer> DeflateShard(Bytes all, uint64_t number, int level) {
  constexpr size_t kWindow = 1 << 15;
  const Bytes before = all.take_front(number * kShard).take_back(kWindow);
  const Bytes shard = all.drop_front(number * kShard).take_front(kShard);
  const bool is_last = shard.end() == all.end();
  constexpr int kWithoutHeader = -15;
  constexpr int kDefaultMemory = 8;
  constexpr size_t kRoomToFlush = 16;
  z_stream stream{};
  if (deflateInit2(&stream, level, Z_DEFLATED, kWithoutHeader, kDefaultMemory,
                   Z_DEFAULT_STRATEGY) != Z_OK)
    return Fail("out of memory");
  if (!before.empty()) deflateSetDictionary(&stream, before.data(), before.size());
  Buffer out(deflateBound(&stream, shard.size()) + kRoomToFlush);
  stream.next_in = const_cast<uint8_t*>(shard.data());
  stream.avail_in = shard.size();
  stream.next_out = out.data();
  stream.avail_out = out.size();
  const int status = deflate(&stream, is_last ? Z_FINISH : Z_SYNC_FLUSH);
  out.resize(stream.total_out);
  deflateEnd(&stream);
  if (status != (is_last ? Z_STREAM_END : Z_OK)) return Fail("zlib cannot compress it");
  return out;
}

}  // namespace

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

Error Deflate(Bytes bytes, int level, Workers& workers, llvm::function_ref<Error(Bytes)> take) {
  const uint64_t count = std::max<uint64_t>(1, AlignUp(bytes.size(), kShard) / kShard);
  for (uint64_t first = 0; first < count; first += kShardsInMemory) {
    std::vector<Buffer> shards(std::min(kShardsInMemory, count - first));
    RETURN_IF_ERROR(workers.ForEach(shards.size(), [&](size_t i) {
      return DeflateShard(bytes, first + i, level).moveInto(shards[i]);
    }));
    for (const Buffer& shard : shards) RETURN_IF_ERROR(take(shard));
  }
  return Ok();
}

}  // namespace sold
