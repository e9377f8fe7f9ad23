#include "layout/tls.h"

#include <llvm/ADT/STLExtras.h>

namespace sold {
namespace {

constexpr uint64_t kLargestBlock = uint64_t{1} << 30;

uint64_t Alignment(const Phdr& block) { return std::max<uint64_t>(block.p_align, 1); }

}  // namespace

Expected<TlsLayout> PlanTls(const Closure& closure, uint64_t address) {
  TlsLayout tls;
  tls.offsets.resize(closure.size());
  const auto block_of = [&](LibraryId id) { return closure[id].file->Find(PT_TLS); };
  const auto place = [&](LibraryId id, uint64_t offset) {
    tls.offsets[id] = offset;
    tls.size = offset + block_of(id)->p_memsz;
    if (block_of(id)->p_filesz != 0) tls.image_size = offset + block_of(id)->p_filesz;
  };
  std::vector<LibraryId> movable;
  for (const LibraryId id : closure.members) {
    if (block_of(id) == nullptr) continue;
    tls.alignment = std::max(tls.alignment, Alignment(*block_of(id)));
    if (id != kRoot || !closure.is_program()) movable.push_back(id);
  }
  // Blocks of nothing but zeros go last, where they take no room in the file.
  std::stable_partition(movable.begin(), movable.end(),
                        [&](LibraryId id) { return block_of(id)->p_filesz != 0; });

  // The loader keeps a block congruent to its p_vaddr. Above the thread pointer, that lets the
  // program's block start where it did even though the alignment has grown.
  const Phdr* pinned = closure.is_program() ? block_of(kRoot) : nullptr;
  const bool below = closure.target->tls_below_thread_pointer;
  uint64_t skew = 0;
  if (pinned != nullptr && !below) {
    skew = AlignLike(closure.target->thread_header_size, pinned->p_vaddr, Alignment(*pinned));
    place(kRoot, 0);
  }
  for (const LibraryId id : movable) {
    place(id, AlignLike(tls.size, block_of(id)->p_vaddr - skew, Alignment(*block_of(id))));
  }
  if (pinned != nullptr && below) {
    const uint64_t distance = AlignLike(pinned->p_memsz, -pinned->p_vaddr, Alignment(*pinned));
    const uint64_t end = AlignUp(tls.size + distance, tls.alignment);
    place(kRoot, end - distance);
    tls.size = end;
  }
  if (tls.size > kLargestBlock) {
    return Fail(closure[kRoot].path, ": the members' thread-local storage exceeds 1 GiB",
                Detail("hint", "keep the largest users of it outside with -e"));
  }
  tls.address = AlignLike(address, skew, tls.alignment);
  return tls;
}

}  // namespace sold
