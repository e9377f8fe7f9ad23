// The section headers. The loader ignores them, but strip keeps only what they cover.
#pragma once

#include "elf/sections.h"
#include "layout/layout.h"
#include "output/string_table.h"

namespace sold {

using SectionsByLibrary = std::vector<std::vector<InputSection>>;

class SectionTable {
 public:
  // Sections are added in the order of their addresses. Empty ones are left out, and get index 0.
  uint32_t Add(std::string_view name, uint32_t type, uint64_t flags, Range memory, uint64_t offset,
               uint64_t alignment, uint64_t entry_size = 0);
  // Covers every byte of the members' segments.
  void AddMembers(const Closure& closure, const Layout& layout, const SectionsByLibrary& inputs);

  Shdr& operator[](uint32_t index) { return headers_[index]; }
  size_t size() const { return headers_.size(); }

  // The section of `member` that a symbol at `address` is listed under.
  uint16_t IndexAt(LibraryId member, uint64_t address) const;
  // `symbol` of `member`, at its address or TLS offset in the output.
  Sym Moved(const Layout& layout, LibraryId member, Sym symbol) const;
  void SetTlsSections(uint32_t data, uint32_t zeros) {
    tls_data_ = data;
    tls_zeros_ = zeros;
  }

  // Adds the table of names at `offset`, and returns that and the headers, which follow it.
  Buffer Finish(uint64_t offset, Ehdr& header);

 private:
  void AddPiece(const Closure& closure, const Segment& segment, const Piece& piece, uint64_t end,
                uint64_t bias, ArrayRef<InputSection> named);

  std::vector<Shdr> headers_ = {Shdr{}};
  StringTable names_;
  std::vector<Range> members_;  // by library: the indices of its sections
  uint32_t tls_data_ = 0;
  uint32_t tls_zeros_ = 0;
};

// Whether a section that is not loaded means something to the program or its users, and not only
// to linkers and debuggers.
bool IsPayload(const InputSection& section);

}  // namespace sold
