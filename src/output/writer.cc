#include "output/writer.h"

#include <llvm/ADT/STLExtras.h>

#include "output/block_writer.h"

namespace sold {
namespace {

// Bytes of a member that go into the file in one stretch.
struct Stretch {
  LibraryId member;
  Bytes bytes;
  uint64_t address;  // in the output
  uint64_t offset;
};

// `source` is at the member's addresses, and goes to `address` and `offset` without its dead
// tables.
void AddStretches(const Library& member, Range source, uint64_t address, uint64_t offset,
                  std::vector<Stretch>& out) {
  for (const Range live : Subtract(source, member.file->dynamic().extents)) {
    const uint64_t skipped = live.begin - source.begin;
    out.push_back({member.id, member.file->BytesFrom(live.begin).take_front(live.size()),
                   address + skipped, offset + skipped});
  }
}

// Those of the pieces that have all of `permissions`, in the order of the file.
std::vector<Stretch> StretchesOf(const Closure& closure, const Layout& layout,
                                 uint32_t permissions) {
  std::vector<Stretch> stretches;
  for (const Segment& segment : layout.segments) {
    for (const Piece& piece : segment.pieces) {
      if (piece.member == kNoLibrary || (piece.permissions & permissions) != permissions) continue;
      AddStretches(closure[piece.member], piece.file_backed().Shifted(-layout.bias[piece.member]),
                   piece.memory.begin, piece.offset, stretches);
    }
  }
  return stretches;
}

std::vector<Stretch> TlsImages(const Plan& plan, const Image& image) {
  std::vector<Stretch> stretches;
  for (const LibraryId id : plan.closure.members) {
    const Phdr* block = plan.closure[id].file->Find(PT_TLS);
    if (block == nullptr || block->p_filesz == 0) continue;
    const uint64_t offset = plan.layout.tls.offsets[id];
    AddStretches(plan.closure[id], FileBackedRange(*block), plan.layout.tls.address + offset,
                 image.tls_image_offset + offset, stretches);
  }
  return stretches;
}

class Patcher {
 public:
  Patcher(const Plan& plan, const OutputFile& out) : plan_(plan), out_(out) {}

  // If the stretch is `copied` already, only the parts with patches are written.
  Error Write(const Stretch& stretch, bool copied) {
    for (uint64_t at = 0; at < stretch.bytes.size(); at += kLargestBuffer) {
      const Bytes bytes = stretch.bytes.drop_front(at).take_front(kLargestBuffer);
      buffer_.clear();
      Apply(plan_.fixups[stretch.member].constants, bytes, stretch.address + at);
      Apply(plan_.linkage.patches, bytes, stretch.address + at);
      if (!plan_.linkage.pointers_are_relocations)
        Apply(plan_.fixups[stretch.member].pointers, bytes, stretch.address + at);
      if (buffer_.empty() && copied) continue;
      RETURN_IF_ERROR(out_.Write(stretch.offset + at, buffer_.empty() ? bytes : Bytes(buffer_)));
    }
    return Ok();
  }

 private:
  static constexpr uint64_t kLargestBuffer = 256 << 10;

  // The first patch to `bytes` brings them into the buffer.
  void Apply(ArrayRef<Patch> patches, Bytes bytes, uint64_t address) {
    const Range range = Range::Sized(address, bytes.size());
    const Patch* patch = llvm::partition_point(
        patches, [&](const Patch& one) { return uint64_t{one.place} + one.size <= address; });
    for (; patch != patches.end() && patch->place < range.end; ++patch) {
      if (buffer_.empty()) buffer_.assign(bytes.begin(), bytes.end());
      const Range part = Range::Sized(patch->place, patch->size).Within(range);
      if (part.size() == kWord) {
        Store(&buffer_[part.begin - address], patch->value);
      } else {
        const uint64_t value = patch->value >> 8 * (part.begin - patch->place);
        std::memcpy(&buffer_[part.begin - address], &value, part.size());
      }
    }
  }

  const Plan& plan_;
  const OutputFile& out_;
  Buffer buffer_;
};

}  // namespace

Error CopyMembers(const Closure& closure, const Layout& layout, const OutputFile& out,
                  const std::function<void(uint64_t)>& progress) {
  BlockWriter writer(out);
  for (const Stretch& stretch : StretchesOf(closure, layout, 0)) {
    RETURN_IF_ERROR(
        writer.Copy(stretch.offset, stretch.bytes, closure[stretch.member].file->mapping()));
    progress(stretch.offset + stretch.bytes.size());
  }
  return writer.Flush();
}

Error WriteTheRest(const Plan& plan, const Image& image, const OutputFile& out) {
  Patcher patcher(plan, out);
  for (const Stretch& stretch : StretchesOf(plan.closure, plan.layout, PF_W))
    RETURN_IF_ERROR(patcher.Write(stretch, /*copied=*/true));
  for (const Stretch& stretch : TlsImages(plan, image))
    RETURN_IF_ERROR(patcher.Write(stretch, /*copied=*/false));
  for (const Chunk& chunk : image.chunks) RETURN_IF_ERROR(out.Write(chunk.offset, chunk.bytes));
  return out.Resize(image.size);
}

}  // namespace sold
