#include "layout/segments.h"

#include <llvm/ADT/STLExtras.h>

#include <numeric>

namespace sold {
namespace {

// Each cut costs the loader one more mmap.
constexpr uint64_t kSmallestCut = 16 << 10;

bool CanBeInSpan(const Piece& piece) {
  return piece.permissions == PF_R || piece.permissions == (PF_R | PF_X) ||
         piece.permissions == (PF_R | PF_W);
}

Segment Join(ArrayRef<Piece> pieces) {
  Segment segment;
  segment.pieces = pieces;
  segment.memory = {pieces.front().memory.begin, pieces.back().memory.end};
  segment.file_size = pieces.back().file_backed().end - segment.memory.begin;
  segment.flags = pieces.front().permissions;
  for (const Piece& piece : pieces) {
    if (piece.permissions != segment.flags) {
      segment.flags = (segment.flags | piece.permissions) & ~PF_W;
    }
  }
  return segment;
}

}  // namespace

std::vector<Piece> PiecesOf(const Library& member, uint64_t page, bool cut) {
  std::vector<Piece> pieces;
  for (const Phdr& load : member.file->loads()) {
    std::vector<Range> holes;
    for (const Range table : member.file->dynamic().extents) {
      const Range hole = table.Within(FileBackedRange(load)).Inward(page);
      if (cut && (load.p_flags & PF_W) == 0 && !hole.empty() && hole.size() >= kSmallestCut) {
        holes.push_back(hole);
      }
    }
    for (const Range part : Subtract(MemoryRange(load), holes)) {
      const uint64_t file_size = std::min(part.end, FileBackedRange(load).end) - part.begin;
      pieces.push_back({member.id, &load, part, file_size, Permissions(load)});
    }
  }
  return pieces;
}

std::vector<Segment> Pack(ArrayRef<Piece> pieces, size_t most) {
  // Joining piece i to the one before puts the addresses between them into the file.
  constexpr uint64_t kNever = UINT64_MAX;
  std::vector<uint64_t> waste(pieces.size(), kNever);
  for (size_t i = 1; i < pieces.size(); ++i) {
    if (CanBeInSpan(pieces[i - 1]) && CanBeInSpan(pieces[i])) {
      waste[i] = pieces[i].memory.begin - pieces[i - 1].file_backed().end;
    }
  }
  std::vector<size_t> starts(pieces.size());
  std::iota(starts.begin(), starts.end(), 0);
  llvm::stable_sort(starts, [&](size_t a, size_t b) { return waste[a] > waste[b]; });
  // An mprotect costs less than an mmap, so once there are spans, small gaps are closed too.
  const uint64_t small = pieces.size() > most ? kSmallestCut : 0;
  while (!starts.empty() && waste[starts.back()] < (starts.size() > most ? kNever : small))
    starts.pop_back();
  llvm::sort(starts);
  starts.push_back(pieces.size());

  std::vector<Segment> segments;
  for (size_t i = 0; i + 1 < starts.size(); ++i) {
    segments.push_back(Join(pieces.slice(starts[i], starts[i + 1] - starts[i])));
  }
  return segments;
}

void FillWritablePages(std::vector<Segment>& segments, uint64_t page) {
  for (Segment& segment : segments) {
    if ((segment.flags & PF_W) == 0) continue;
    const uint64_t file_end = segment.file_backed().end;
    segment.memory = segment.memory.Outward(page);
    segment.file_size = file_end - segment.memory.begin;
  }
}

uint64_t AssignOffsets(std::vector<Segment>& segments, uint64_t offset, uint64_t page) {
  for (Segment& segment : segments) {
    // The kernel cannot clear the rest of a read-only page, so the file has those zeros.
    if ((segment.flags & PF_W) == 0 && segment.file_size < segment.memory.size()) {
      const uint64_t end = AlignUp(segment.file_backed().end, page);
      segment.file_size = end - segment.memory.begin;
      segment.memory.end = std::max(segment.memory.end, end);
    }
    segment.offset = AlignLike(offset, segment.memory.begin, page);
    for (Piece& piece : segment.pieces) piece.offset = segment.OffsetOf(piece.memory.begin);
    offset = segment.offset + segment.file_size;
  }
  return offset;
}

}  // namespace sold
