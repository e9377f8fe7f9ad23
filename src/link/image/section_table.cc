#include "link/image/section_table.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <map>

#include "link/layout/layout.h"

namespace sold {
namespace {

// The sections that cover a member's bytes.
//
// A member's own sections keep their names where tools look for them, as for .nv_fatbin. The rest
// of each chunk becomes .text.libfoo.so, .rodata.libfoo.so, .data.libfoo.so or .bss.libfoo.so,
// since tools expect only one .eh_frame or .got in a file.
struct NamedSection {
  std::string name;
  Shdr header;
};

// Tools expect one of each of these in a file, or take them for live tables.
bool IsLinkersOwn(const InputSection& section) {
  constexpr std::string_view kNames[] = {".bss",
                                         ".bss.rel.ro",
                                         ".ctors",
                                         ".data",
                                         ".data.rel.ro",
                                         ".dtors",
                                         ".eh_frame",
                                         ".eh_frame_hdr",
                                         ".fini",
                                         ".gcc_except_table",
                                         ".got",
                                         ".got.plt",
                                         ".init",
                                         ".interp",
                                         ".iplt",
                                         ".jcr",
                                         ".plt",
                                         ".plt.got",
                                         ".plt.sec",
                                         ".rodata",
                                         ".text",
                                         ".tm_clone_table",
                                         section::kProbesBase};
  const uint32_t type = section.header.sh_type;
  return (type != SHT_PROGBITS && type != SHT_NOBITS) || (section.header.sh_flags & SHF_TLS) != 0 ||
         llvm::is_contained(kNames, section.name) || section.name.empty();
}

// Tools that rewrite a file want sections to cover a PT_NOTE exactly. So a run is cut where each of
// the root's own note sections begins, and the parts take those sections' names.
void AppendNoteSections(const NoteRun& run, ArrayRef<InputSection> own,
                        std::vector<InputSection>& sections) {
  const Range whole = {run.addresses.begin.value(), run.addresses.end.value()};
  std::map<uint64_t, std::string_view> names = {{whole.begin, ".note.root"}};
  for (const InputSection& section : own) {
    const Range part = section.range().Within(whole);
    if (section.header.sh_type == SHT_NOTE && section.occupies_memory() && !part.empty())
      names[part.begin] = section.name;
  }
  for (auto part = names.begin(); part != names.end(); ++part) {
    const uint64_t end = std::next(part) != names.end() ? std::next(part)->first : whole.end;
    sections.push_back(
        {part->second,
         {0, SHT_NOTE, SHF_ALLOC, part->first, 0, end - part->first, 0, 0, run.alignment, 0},
         {}});
  }
}

constexpr std::string_view kNamesSection = ".shstrtab";

uint64_t SectionFlags(uint32_t permissions) {
  return SHF_ALLOC | ((permissions & PF_W) != 0 ? uint64_t{SHF_WRITE} : 0) |
         ((permissions & PF_X) != 0 ? uint64_t{SHF_EXECINSTR} : 0);
}

Shdr HeaderOf(const Chunk& chunk) {
  const Section& section = chunk.section;
  const uint64_t flags =
      chunk.shape.region == Region::kUnloaded ? 0 : SectionFlags(chunk.permissions());
  // The head is executable for the runtime's sake alone.
  const bool is_code = chunk.shape.region == Region::kStubs || section.name == section::kRuntime;
  return {0,
          section.type,
          (is_code ? flags : flags & ~uint64_t{SHF_EXECINSTR}) | section.extra_flags,
          chunk.address(),
          chunk.offset.value(),
          chunk.memory.size(),
          0,
          section.info,
          chunk.shape.alignment,
          section.entry_size};
}

// Once GPU code is gathered, what is left in a member must not hide the new section.
std::vector<InputSection> SectionsThatKeepTheirNames(const Layout& layout, const Library& member) {
  const std::vector<InputSection> own = ReadSections(*member.file);
  std::vector<InputSection> sections;
  for (const NoteRun& run : member.is_root() ? ArrayRef(layout.root_notes) : ArrayRef<NoteRun>())
    AppendNoteSections(run, own, sections);
  llvm::copy_if(own, std::back_inserter(sections), [&](const InputSection& section) {
    return section.occupies_memory() && !IsLinkersOwn(section) &&
           !(layout.gpu.gathers && GpuSectionNamed(section.name) != nullptr);
  });
  if (const MemberFrames& frames = layout.frames.members[member.id];
      frames.fate == MemberFrames::kNamed) {
    const Range records = frames.records;
    sections.push_back(
        {section::kFrames,
         {0, SHT_PROGBITS, SHF_ALLOC | SHF_WRITE, records.begin, 0, records.size(), 0, 0, 4, 0},
         {}});
  }
  llvm::stable_sort(sections, [](const auto& a, const auto& b) { return a.range() < b.range(); });
  return sections;
}

// They cover every byte of `chunk`, which lies in `segment`. `named` are its member's, as above.
std::vector<NamedSection> SectionsOfPiece(const Layout& layout, const Segment& segment,
                                          const Chunk& chunk, ArrayRef<InputSection> named) {
  std::vector<NamedSection> sections;
  // Whether bytes are stored or zeros is for the segment to say: a span stores its members' bss.
  const OutputAddress file_end = segment.file_backed().end;
  const auto add = [&](std::string_view name, std::string_view zeros_name, uint64_t flags,
                       OutputRange range, uint64_t alignment) {
    const auto add_part = [&](std::string_view part_name, uint32_t type, OutputRange part) {
      if (part.empty()) return;
      const FileOffset offset = segment.OffsetOf(std::min(part.begin, file_end));
      sections.push_back({std::string(part_name),
                          {0, type, flags, part.begin.value(), offset.value(), part.size(), 0, 0,
                           part.begin == range.begin ? alignment : 1, 0}});
    };
    add_part(name, SHT_PROGBITS, {range.begin, std::min(range.end, file_end)});
    add_part(zeros_name, SHT_NOBITS, {std::max(range.begin, file_end), range.end});
  };

  const Library& member = *chunk.shape.piece->member;
  const uint64_t flags = SectionFlags(chunk.permissions());
  const char* kind = (flags & SHF_EXECINSTR) != 0 ? ".text."
                     : (flags & SHF_WRITE) != 0   ? ".data."
                                                  : ".rodata.";
  const auto add_plain = [&](OutputRange range) {
    add(kind + member.name, ".bss." + member.name, flags, range, 1);
  };

  // A segment may have been widened to whole pages.
  OutputAddress at = &chunk == segment.chunks.front() ? segment.memory.begin : chunk.memory.begin;
  const OutputAddress end = &chunk == segment.chunks.back() ? segment.memory.end : chunk.memory.end;
  for (const InputSection& section : named) {
    const OutputRange range =
        layout.Move(member.id, AsInput(section.range())).Within({at, chunk.memory.end});
    if (range.empty()) continue;
    const uint64_t alignment = section.header.sh_addralign;
    const bool aligned = llvm::isPowerOf2_64(alignment) && IsAligned(range.begin, alignment);
    add_plain({at, range.begin});
    add(section.name, section.name, flags & (section.header.sh_flags | SHF_ALLOC), range,
        aligned ? alignment : 1);
    if (section.header.sh_type == SHT_NOTE) sections.back().header.sh_type = SHT_NOTE;
    at = range.end;
  }
  add_plain({at, end});
  return sections;
}

}  // namespace

SectionTable::SectionTable(const Layout& layout, ArrayRef<Segment> segments,
                           ArrayRef<const Chunk*> unloaded)
    : members_(layout.biases.size()) {
  std::vector<InputSection> named;
  const Library* root_with_lines = nullptr;
  for (const Segment& segment : segments) {
    for (const Chunk* chunk : segment.chunks) {
      if (!chunk->shape.piece) {
        chunk->section.name == section::kTlsImage ? AddTls(layout, *chunk) : AddOwn(*chunk);
        continue;
      }
      const Library& member = *chunk->shape.piece->member;
      Range& indices = members_[member.id];
      if (member.is_root() && layout.has_lines[member.id]) root_with_lines = &member;
      if (indices.begin == 0) {
        indices.begin = headers_.size();
        named = SectionsThatKeepTheirNames(layout, member);
      }
      for (const NamedSection& section : SectionsOfPiece(layout, segment, *chunk, named))
        Add(section.name, section.header);
      indices.end = headers_.size();
    }
  }
  for (const Chunk* chunk : unloaded) AddOwn(*chunk);
  for (const auto& [index, name] : links_) headers_[index].sh_link = IndexOf(name);
  if (root_with_lines != nullptr) NameRootsCodeText(*root_with_lines);
}

// valgrind looks for lines only in .text, and crashes if that covers any data. So one member can
// have it. Some tools need a .text, and it is otherwise the runtime's.
void SectionTable::NameRootsCodeText(const Library& root) {
  const uint32_t plain_name = names_.Intern(".text." + root.name);
  Shdr* largest = nullptr;
  for (uint64_t i = members_[root.id].begin; i < members_[root.id].end; ++i) {
    if (headers_[i].sh_name == plain_name &&
        (largest == nullptr || headers_[i].sh_size > largest->sh_size))
      largest = &headers_[i];
  }
  if (largest == nullptr) return;
  largest->sh_name =
      std::exchange(headers_[IndexOf(section::kRuntime)].sh_name, names_.Intern(".sold.runtime"));
}

uint32_t SectionTable::Add(std::string_view name, Shdr header) {
  header.sh_name = names_.Intern(name);
  headers_.push_back(header);
  return headers_.size() - 1;
}

void SectionTable::AddOwn(const Chunk& chunk) {
  const Section& section = chunk.section;
  if (section.name.empty()) return;
  if (section.shared && IndexOf(section.name) == headers_.size() - 1) {
    headers_.back().sh_size =
        (chunk.offset + chunk.memory.size()).value() - headers_.back().sh_offset;
    return;
  }
  const uint32_t index = Add(section.name, HeaderOf(chunk));
  // The root's own sections are not loaded either, and may have any name.
  if (chunk.shape.region != Region::kUnloaded || section.shared) own_[section.name] = index;
  if (!section.link.empty()) links_.emplace_back(index, section.link);
}

// .tbss takes no room, and only tells how large the block is.
void SectionTable::AddTls(const Layout& layout, const Chunk& image) {
  const auto add = [&](const char* name, uint32_t type, Range offsets) -> uint32_t {
    if (offsets.empty()) return 0;
    const uint64_t address = image.address() + offsets.begin;
    return own_[name] = Add(name, {0, type, SHF_ALLOC | SHF_WRITE | SHF_TLS, address,
                                   image.offset.value() + offsets.begin, offsets.size(), 0, 0,
                                   llvm::MinAlign(address, layout.tls.alignment), 0});
  };
  tls_data_ = add(section::kTlsImage, SHT_PROGBITS, {0, layout.tls.image_size});
  tls_zeros_ = add(section::kTlsZeros, SHT_NOBITS, {layout.tls.image_size, layout.tls.size});
}

void SectionTable::AddNames(FileOffset offset) {
  const uint32_t index = Add(kNamesSection, {0, SHT_STRTAB, 0, 0, offset.value(), 0, 0, 0, 1, 0});
  headers_[index].sh_size = names_.size();
}

uint32_t SectionTable::IndexAt(LibraryId member, OutputAddress address) const {
  const ArrayRef<Shdr> own = headers().slice(members_[member].begin, members_[member].size());
  const Shdr* after =
      llvm::partition_point(own, [&](const Shdr& one) { return one.sh_addr <= address.value(); });
  return std::max(after - 1, own.begin()) - headers_.data();
}

Sym SectionTable::Moved(const Layout& layout, LibraryId member, Sym symbol) const {
  const SymbolValue value = ValueOf(layout, member, symbol);
  symbol.st_value = value.value;
  if (value.kind == SymbolValue::kThreadLocal && layout.tls.size != 0) {
    symbol.st_shndx =
        value.value < layout.tls.image_size || tls_zeros_ == 0 ? tls_data_ : tls_zeros_;
  } else if (value.kind != SymbolValue::kNumber) {
    symbol.st_shndx = IndexAt(member, value.address());
  }
  return symbol;
}

}  // namespace sold
