// Turning the members' segments into the output's.
//
// A library may have any number of program headers, but Linux before 6.17 refuses a program with
// more than 73. So a program's neighbouring segments are packed into spans. A span is mapped
// readable and executable, and the runtime gives each page its true permissions. It only ever
// takes execute permission away, since hardened services may not add it.
#pragma once

#include "closure/closure.h"

namespace sold {

// A stretch of memory with one set of permissions: a member's segment, or what is left of it on
// one side of its dead tables.
struct Piece {
  LibraryId member = kNoLibrary;  // none for what sold generates
  const Phdr* source = nullptr;
  Range memory;
  uint64_t file_size = 0;
  uint32_t permissions = 0;
  uint64_t offset = 0;  // in the output

  Range file_backed() const { return Range::Sized(memory.begin, file_size); }
};

struct Segment {
  Range memory;
  uint64_t offset = 0;
  uint64_t file_size = 0;
  uint32_t flags = 0;
  std::vector<Piece> pieces;

  Range file_backed() const { return Range::Sized(memory.begin, file_size); }
  uint64_t OffsetOf(uint64_t address) const { return address - memory.begin + offset; }
};

// A member's pieces, at its own addresses. With `cut`, they leave out large dead tables.
std::vector<Piece> PiecesOf(const Library& member, uint64_t page, bool cut);

// If there are more than `most` pieces, joins neighbours, least waste first, until there are at
// most that many segments and no small gaps, or until none can be joined.
std::vector<Segment> Pack(ArrayRef<Piece> pieces, size_t most);

// Widens each writable segment to whole pages. musl's loader gives malloc the parts of such a
// segment's first and last page that the segment does not cover. It spares the one PT_GNU_RELRO
// range that it knows of, but not the members' ranges, which the runtime later makes read-only.
void FillWritablePages(std::vector<Segment>& segments, uint64_t page);

// Gives each segment and piece its place in the file, from `offset` on. Returns where they end.
uint64_t AssignOffsets(std::vector<Segment>& segments, uint64_t offset, uint64_t page);

}  // namespace sold
