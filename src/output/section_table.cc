#include "output/section_table.h"

#include <llvm/ADT/STLExtras.h>

namespace sold {
namespace {

// Tools expect one of each of these in a file, or take them for live tables. They become part of
// the member's plain code or data; all other sections keep their names.
bool IsLinkersOwn(const InputSection& section) {
  constexpr std::string_view kNames[] = {
      ".bss",   ".bss.rel.ro",    ".ctors",        ".data",    ".data.rel.ro",
      ".dtors", ".eh_frame",      ".eh_frame_hdr", ".fini",    ".gcc_except_table",
      ".got",   ".got.plt",       ".init",         ".interp",  ".iplt",
      ".jcr",   ".plt",           ".plt.got",      ".plt.sec", ".rodata",
      ".text",  ".tm_clone_table"};
  const uint32_t type = section.header.sh_type;
  return (type != SHT_PROGBITS && type != SHT_NOBITS) || (section.header.sh_flags & SHF_TLS) != 0 ||
         llvm::is_contained(kNames, section.name) || section.name.empty();
}

std::vector<InputSection> NamedSections(ArrayRef<InputSection> sections) {
  std::vector<InputSection> named;
  llvm::copy_if(sections, std::back_inserter(named), [](const InputSection& section) {
    return section.occupies_memory() && !IsLinkersOwn(section);
  });
  llvm::stable_sort(named, [](auto& a, auto& b) { return a.range() < b.range(); });
  return named;
}

uint64_t SectionFlags(uint32_t permissions) {
  return SHF_ALLOC | ((permissions & PF_W) != 0 ? uint64_t{SHF_WRITE} : 0) |
         ((permissions & PF_X) != 0 ? uint64_t{SHF_EXECINSTR} : 0);
}

}  // namespace

bool IsPayload(const InputSection& section) {
  return section.header.sh_type == SHT_PROGBITS && (section.header.sh_flags & SHF_ALLOC) == 0 &&
         !StartsWithAny(section.name, {".debug", ".zdebug", ".gnu", ".gdb_index", ".stab",
                                       ".comment", ".note", ".ctf", ".BTF"});
}

uint32_t SectionTable::Add(std::string_view name, uint32_t type, uint64_t flags, Range memory,
                           uint64_t offset, uint64_t alignment, uint64_t entry_size) {
  if (memory.empty()) return 0;
  headers_.push_back({names_.Intern(name), type, flags, memory.begin, offset, memory.size(), 0, 0,
                      alignment, entry_size});
  return headers_.size() - 1;
}

void SectionTable::AddMembers(const Closure& closure, const Layout& layout,
                              const SectionsByLibrary& inputs) {
  members_.resize(closure.size());
  LibraryId current = kNoLibrary;
  std::vector<InputSection> named;
  for (const Segment& segment : layout.segments) {
    for (const Piece& piece : segment.pieces) {
      if (piece.member == kNoLibrary) {
        Add(".eh_frame_hdr", SHT_PROGBITS, SHF_ALLOC, piece.memory, piece.offset, 4);
        continue;
      }
      if (std::exchange(current, piece.member) != piece.member) {
        named = NamedSections(inputs[current]);
        members_[current].begin = size();
      }
      const uint64_t end = &piece == &segment.pieces.back() ? segment.memory.end : piece.memory.end;
      AddPiece(closure, segment, piece, end, layout.bias[current], named);
      members_[current].end = size();
    }
  }
}

void SectionTable::AddPiece(const Closure& closure, const Segment& segment, const Piece& piece,
                            uint64_t end, uint64_t bias, ArrayRef<InputSection> named) {
  const uint64_t file_end = segment.file_backed().end;
  const auto add = [&](std::string_view name, std::string_view zeros_name, uint64_t flags,
                       Range range, uint64_t alignment) {
    const Range stored = range.Within({0, file_end});
    const Range zeros = range.Within({file_end, UINT64_MAX});
    Add(name, SHT_PROGBITS, flags, stored, segment.OffsetOf(stored.begin), alignment);
    Add(zeros_name, SHT_NOBITS, flags, zeros, segment.OffsetOf(file_end),
        stored.empty() ? alignment : 1);
  };
  const uint64_t flags = SectionFlags(piece.permissions);
  const std::string& member = closure[piece.member].name;
  const char* kind = (flags & SHF_EXECINSTR) != 0 ? ".text."
                     : (flags & SHF_WRITE) != 0   ? ".data."
                                                  : ".rodata.";
  const auto add_plain = [&](Range range) {
    add(kind + member, ".bss." + member, flags, range, 1);
  };

  uint64_t at = &piece == &segment.pieces.front() ? segment.memory.begin : piece.memory.begin;
  for (const InputSection& section : named) {
    const Range whole = section.range().Shifted(bias);
    const Range range = whole.Within({at, piece.memory.end});
    if (range.empty()) continue;
    const uint64_t alignment = section.header.sh_addralign;
    const bool aligned = llvm::isPowerOf2_64(alignment) && range.begin % alignment == 0;
    add_plain({at, range.begin});
    add(section.name, section.name, flags & (section.header.sh_flags | SHF_ALLOC), range,
        aligned ? alignment : 1);
    at = range.end;
  }
  add_plain({at, end});
}

uint16_t SectionTable::IndexAt(LibraryId member, uint64_t address) const {
  const ArrayRef<Shdr> own =
      ArrayRef(headers_).slice(members_[member].begin, members_[member].size());
  const Shdr* after =
      llvm::partition_point(own, [&](const Shdr& one) { return one.sh_addr <= address; });
  return std::max(after - 1, own.begin()) - headers_.data();
}

Sym SectionTable::Moved(const Layout& layout, LibraryId member, Sym symbol) const {
  if (symbol.st_shndx == SHN_ABS) return symbol;
  if (symbol.getType() == STT_TLS && layout.tls.size != 0) {
    symbol.st_value += layout.tls.offsets[member];
    symbol.st_shndx =
        symbol.st_value < layout.tls.image_size || tls_zeros_ == 0 ? tls_data_ : tls_zeros_;
  } else {
    symbol.st_value += layout.bias[member];
    symbol.st_shndx = IndexAt(member, symbol.st_value);
  }
  return symbol;
}

Buffer SectionTable::Finish(uint64_t offset, Ehdr& header) {
  names_.Intern(".shstrtab");
  header.e_shstrndx = Add(".shstrtab", SHT_STRTAB, 0, {0, names_.size()}, offset, 1);
  Buffer bytes = names_.Take();
  header.e_shoff = AlignUp(offset + bytes.size(), kWord);
  header.e_shnum = headers_.size();
  header.e_shentsize = sizeof(Shdr);
  bytes.resize(header.e_shoff - offset);
  AppendBytes(bytes, BytesOf(headers_));
  return bytes;
}

}  // namespace sold
