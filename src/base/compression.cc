#include "base/compression.h"

#include <libdeflate.h>
#include <llvm/ADT/ScopeExit.h>
#include <zlib.h>
#include <zstd.h>

namespace sold {
namespace {

constexpr uint64_t kShard = 2 << 20;
constexpr uint64_t kShardsInMemory = 32;

// libdeflate writes only whole streams, whose last block is marked as such by its first bit and
// may end within a byte. For another stream to follow, that bit is cleared, and an empty stored
// block is added, which ends with a whole byte. Only decoding tells where the blocks are.
Error LeaveOpen(Buffer& stream) {
  constexpr int kWithoutHeader = -15;
  constexpr int kUnusedBits = 7;  // these three are parts of z_stream::data_type
  constexpr int kInLastBlock = 64;
  constexpr int kAtEndOfBlock = 128;
  z_stream decoder{};
  if (inflateInit2(&decoder, kWithoutHeader) != Z_OK) return Fail("out of memory");
  const auto finish = llvm::make_scope_exit([&] { inflateEnd(&decoder); });
  decoder.next_in = stream.data();
  decoder.avail_in = stream.size();
  Buffer unwanted(1 << 16);
  uint64_t begin = 0;  // of the latest block, in bits
  uint64_t end = 0;
  while ((decoder.data_type & (kInLastBlock | kAtEndOfBlock)) != (kInLastBlock | kAtEndOfBlock)) {
    decoder.next_out = unwanted.data();
    decoder.avail_out = unwanted.size();
    if (inflate(&decoder, Z_BLOCK) != Z_OK) return Fail("zlib cannot read what libdeflate wrote");
    if ((decoder.data_type & kAtEndOfBlock) != 0)
      begin = std::exchange(end, 8 * decoder.total_in - (decoder.data_type & kUnusedBits));
  }
  stream[begin / 8] &= ~(1 << (begin % 8));
  if (end % 8 != 0) stream[end / 8] &= (1 << (end % 8)) - 1;
  // A stored block has three bits of zeros, padding, its size, and the complement of that.
  stream.resize(AlignUp(end + 3, 8) / 8);
  AppendBytes(stream, {0, 0, 0xff, 0xff});
  return Ok();
}

Expected<Buffer> DeflateShard(Bytes all, uint64_t number, int level) {
  const Bytes shard = all.drop_front(number * kShard).take_front(kShard);
  libdeflate_compressor* compressor = libdeflate_alloc_compressor(level);
  if (compressor == nullptr) return Fail("out of memory");
  Buffer out(libdeflate_deflate_compress_bound(compressor, shard.size()));
  out.resize(
      libdeflate_deflate_compress(compressor, shard.data(), shard.size(), out.data(), out.size()));
  libdeflate_free_compressor(compressor);
  if (shard.end() != all.end()) RETURN_IF_ERROR(LeaveOpen(out));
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
