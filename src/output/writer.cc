#include "output/writer.h"

#include <llvm/ADT/STLExtras.h>
#include <unistd.h>

namespace sold {
namespace {

// Copies stretches of one member, leaving its dead tables as holes.
class MemberCopier {
 public:
  MemberCopier(const ElfFile& file, const OutputFile& out)
      : file_(file), out_(out), fd_(file.mapping().Reopen()) {}
  MemberCopier(const MemberCopier&) = delete;
  MemberCopier& operator=(const MemberCopier&) = delete;
  ~MemberCopier() {
    if (fd_ >= 0) close(fd_);
  }

  // `source` is at the member's addresses, and `shift` takes those to the patches' places.
  Error Copy(Range source, uint64_t offset, uint64_t shift = 0,
             ArrayRef<ArrayRef<Patch>> patches = {}) {
    const uint64_t step = patches.empty() ? kLargestCopy : kLargestBuffer;
    for (const Range live : Subtract(source, file_.dynamic().extents)) {
      for (uint64_t at = live.begin; at < live.end; at += step) {
        const Bytes bytes = file_.BytesFrom(at).take_front(std::min(step, live.end - at));
        const uint64_t to = offset + (at - source.begin);
        RETURN_IF_ERROR(Apply(bytes, at + shift, patches)
                            ? out_.Write(to, buffer_)
                            : out_.Copy(to, bytes, file_.mapping(), fd_));
      }
    }
    return Ok();
  }

 private:
  static constexpr uint64_t kLargestCopy = uint64_t{1} << 30;
  static constexpr uint64_t kLargestBuffer = 256 << 10;

  // Fills the buffer with `bytes` and their patches, unless they have none.
  bool Apply(Bytes bytes, uint64_t address, ArrayRef<ArrayRef<Patch>> lists) {
    const Range range = Range::Sized(address, bytes.size());
    buffer_.clear();
    for (const ArrayRef<Patch> list : lists) {
      const Patch* patch = llvm::partition_point(
          list, [&](const Patch& one) { return uint64_t{one.place} + one.size <= address; });
      for (; patch != list.end() && patch->place < range.end; ++patch) {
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
    return !buffer_.empty();
  }

  const ElfFile& file_;
  const OutputFile& out_;
  int fd_;
  Buffer buffer_;
};

// Calls `visit` for each member's pieces that are writable, or for those that are not.
Error ForEachPiece(const Closure& closure, const Layout& layout, const OutputFile& out,
                   bool writable,
                   llvm::function_ref<Error(const Piece&, Range source, MemberCopier&)> visit) {
  std::optional<MemberCopier> copier;
  LibraryId current = kNoLibrary;
  for (const Segment& segment : layout.segments) {
    for (const Piece& piece : segment.pieces) {
      if (piece.member == kNoLibrary || ((piece.permissions & PF_W) != 0) != writable) continue;
      if (std::exchange(current, piece.member) != piece.member)
        copier.emplace(*closure[current].file, out);
      RETURN_IF_ERROR(visit(piece, piece.file_backed().Shifted(-layout.bias[current]), *copier));
    }
  }
  return Ok();
}

}  // namespace

Error CopyReadOnly(const Closure& closure, const Layout& layout, const OutputFile& out,
                   const std::function<void(uint64_t)>& progress) {
  return ForEachPiece(closure, layout, out, /*writable=*/false,
                      [&](const Piece& piece, Range source, MemberCopier& copier) {
                        Error error = copier.Copy(source, piece.offset);
                        progress(piece.offset + piece.file_size);
                        return error;
                      });
}

Error WriteTheRest(const Plan& plan, const Image& image, const OutputFile& out) {
  const Layout& layout = plan.layout;
  const auto patches_of = [&](LibraryId id) {
    std::vector<ArrayRef<Patch>> lists = {plan.fixups[id].constants, plan.linkage.patches};
    if (!plan.linkage.pointers_are_relocations) lists.emplace_back(plan.fixups[id].pointers);
    return lists;
  };
  RETURN_IF_ERROR(ForEachPiece(plan.closure, layout, out, /*writable=*/true,
                               [&](const Piece& piece, Range source, MemberCopier& copier) {
                                 return copier.Copy(source, piece.offset, layout.bias[piece.member],
                                                    patches_of(piece.member));
                               }));
  for (const LibraryId id : plan.closure.members) {
    const Phdr* block = plan.closure[id].file->Find(PT_TLS);
    if (block == nullptr || block->p_filesz == 0) continue;
    const uint64_t offset = layout.tls.offsets[id];
    RETURN_IF_ERROR(MemberCopier(*plan.closure[id].file, out)
                        .Copy(FileBackedRange(*block), image.tls_image_offset + offset,
                              layout.tls.address + offset - block->p_vaddr, patches_of(id)));
  }
  for (const Chunk& chunk : image.chunks) RETURN_IF_ERROR(out.Write(chunk.offset, chunk.bytes));
  return out.Resize(image.size);
}

}  // namespace sold
