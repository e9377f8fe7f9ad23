// A section has to be one zlib stream. Its shards are compressed on their own, each up to a byte's
// end, and one after another they are such a stream, once it has its header and its checksum.
#include "output/section_compressor.h"

#include <llvm/Support/Endian.h>
#include <zlib.h>

#include "elf/types.h"

namespace sold {
namespace {

constexpr uint64_t kShard = 1 << 20;
constexpr uint64_t kShardsInMemory = 32;

Expected<Buffer> CompressShard(Bytes shard, bool is_last) {
  constexpr int kWithoutHeader = -15;
  constexpr int kDefaultMemory = 8;
  constexpr size_t kRoomToFlush = 16;
  z_stream stream{};
  if (deflateInit2(&stream, Z_BEST_SPEED, Z_DEFLATED, kWithoutHeader, kDefaultMemory,
                   Z_DEFAULT_STRATEGY) != Z_OK)
    return Fail("out of memory");
  Buffer out(deflateBound(&stream, shard.size()) + kRoomToFlush);
  stream.next_in = const_cast<uint8_t*>(shard.data());
  stream.avail_in = shard.size();
  stream.next_out = out.data();
  stream.avail_out = out.size();
  const int status = deflate(&stream, is_last ? Z_FINISH : Z_SYNC_FLUSH);
  out.resize(stream.total_out);
  deflateEnd(&stream);
  if (status != (is_last ? Z_STREAM_END : Z_OK)) return Fail("zlib cannot compress a section");
  return out;
}

}  // namespace

Expected<Range> AppendCompressedSection(Bytes section, const OutputFile& file, Workers& workers) {
  Range place = Range::Sized(file.Size(), 0);
  const auto append = [&](Bytes bytes) {
    return file.Write(std::exchange(place.end, place.end + bytes.size()), bytes);
  };
  Buffer header;
  Append(header, Elf64_Chdr{ELFCOMPRESS_ZLIB, 0, section.size(), 1});
  AppendBytes(header, {0x78, 0x01});  // zlib's own: the fastest level
  RETURN_IF_ERROR(append(header));

  for (Bytes rest = section; !rest.empty();) {
    const Bytes batch = rest.take_front(kShard * kShardsInMemory);
    std::vector<Buffer> shards(AlignUp(batch.size(), kShard) / kShard);
    RETURN_IF_ERROR(workers.ForEach(shards.size(), [&](size_t i) {
      const Bytes shard = batch.drop_front(i * kShard).take_front(kShard);
      return CompressShard(shard, shard.end() == section.end()).moveInto(shards[i]);
    }));
    for (const Buffer& shard : shards) RETURN_IF_ERROR(append(shard));
    rest = rest.drop_front(batch.size());
  }
  Buffer checksum;
  Append(checksum, llvm::support::ubig32_t(adler32_z(1, section.data(), section.size())));
  RETURN_IF_ERROR(append(checksum));
  return place;
}

}  // namespace sold
