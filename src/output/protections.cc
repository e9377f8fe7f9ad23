#include "output/protections.h"

#include <llvm/ADT/STLExtras.h>
#include <sys/mman.h>

#include "manifest/manifest.h"

namespace sold {
namespace {

uint32_t Protection(uint32_t flags) {
  return ((flags & PF_R) != 0 ? PROT_READ : 0) | ((flags & PF_W) != 0 ? PROT_WRITE : 0) |
         ((flags & PF_X) != 0 ? PROT_EXEC : 0);
}

// Joins neighbouring calls.
void Add(std::vector<SoldProtection>& table, SoldProtection range) {
  SoldProtection* last = table.empty() ? nullptr : &table.back();
  if (last != nullptr && last->protection == range.protection && last->rounding == kSoldEndUp &&
      range.rounding == kSoldEndUp &&
      AlignUp(last->end, kSmallestPage) >= AlignDown(range.begin, kSmallestPage)) {
    last->end = range.end;
  } else {
    table.push_back(range);
  }
}

// A merged program that is merged again is one piece per span; its own table has the truth.
void AppendTrueLoads(const Closure& closure, const Layout& layout, const Piece& piece,
                     std::vector<Phdr>& out) {
  ArrayRef<Phdr> inner;
  if (piece.member == kRoot) inner = closure.earlier_merge.true_segments;
  const auto add = [&](Range memory, uint32_t flags) {
    if (memory.empty()) return;
    const Range stored = memory.Within(piece.file_backed());
    out.push_back({PT_LOAD, flags, memory.begin - piece.memory.begin + piece.offset, memory.begin,
                   memory.begin, stored.empty() ? 0 : stored.size(), memory.size(), layout.page});
  };
  if (inner.empty()) add(piece.memory, piece.permissions);
  for (const Phdr& load : inner) {
    if (load.p_type == PT_LOAD)
      add(MemoryRange(load).Shifted(layout.bias[kRoot]).Within(piece.memory), load.p_flags);
  }
}

}  // namespace

std::vector<SoldProtection> PlanProtections(const Layout& layout) {
  std::vector<SoldProtection> table;
  for (const Segment& segment : layout.packed ? ArrayRef(layout.segments) : ArrayRef<Segment>()) {
    const Piece* previous = nullptr;
    // One call covers all the constants between two stretches of code. Later calls override it for
    // the data and gaps among them.
    constexpr size_t kNoCall = SIZE_MAX;
    size_t constants_call = kNoCall;
    for (const Piece& piece : segment.pieces) {
      Range memory = piece.memory;
      if (previous != nullptr && previous->source == piece.source) {
        memory.begin = previous->memory.end;  // dead tables, which may as well be readable
      } else if (previous != nullptr &&
                 !Range{previous->memory.end, memory.begin}.Inward(kSmallestPage).empty()) {
        Add(table, {previous->memory.end, memory.begin, PROT_NONE, kSoldBeginUp});
      }
      if (piece.permissions == segment.flags) {
        constants_call = kNoCall;
      } else if (piece.permissions == PF_R && constants_call != kNoCall) {
        table[constants_call].end = memory.end;
      } else {
        Add(table, {memory.begin, memory.end, Protection(piece.permissions), kSoldEndUp});
        if (piece.permissions == PF_R) constants_call = table.size() - 1;
      }
      previous = &piece;
    }
    if (segment.memory.end > AlignUp(previous->memory.end, kSmallestPage)) {
      Add(table, {previous->memory.end, segment.memory.end, PROT_NONE, kSoldBeginUp | kSoldEndUp});
    }
  }
  return table;
}

std::vector<SoldProtection> PlanSeals(const Closure& closure, const Layout& layout) {
  std::vector<SoldProtection> table;
  for (const LibraryId id : closure.members) {
    const ElfFile& file = *closure[id].file;
    // Its end may be rounded up past the segment, to where the output has nothing mapped.
    for (const Phdr& load : file.loads()) {
      const Range range =
          file.RangeOf(PT_GNU_RELRO).Within(MemoryRange(load).Outward(kSmallestPage));
      if (AlignDown(range.begin, kSmallestPage) >= AlignDown(range.end, kSmallestPage)) continue;
      const bool whole = range.end < file.RangeOf(PT_GNU_RELRO).end;
      table.push_back({range.begin + layout.bias[id], range.end + layout.bias[id], PROT_READ,
                       whole ? uint32_t{kSoldEndUp} : 0});
    }
  }
  return table;
}

Expected<std::vector<Phdr>> TrueSegments(const Closure& closure, const Layout& layout,
                                         ArrayRef<Phdr> headers) {
  std::vector<Phdr> truth;
  const auto is_span = [](const Segment& segment) { return segment.pieces.size() > 1; };
  if (!layout.packed || (llvm::none_of(layout.segments, is_span) && !IsMerged(closure.root())))
    return truth;
  auto segment = layout.segments.begin();
  for (const Phdr& header : headers) {
    if (header.p_type != PT_LOAD || segment == layout.segments.end() ||
        header.p_vaddr != segment->memory.begin) {
      truth.push_back(header);
      continue;
    }
    for (const Piece& piece : (segment++)->pieces) {
      AppendTrueLoads(closure, layout, piece, truth);
    }
  }
  if (truth.size() > UINT16_MAX)
    return Fail(closure[kRoot].path, ": the members have over 65,535 segments");
  return truth;
}

}  // namespace sold
