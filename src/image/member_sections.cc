#include "image/member_sections.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace sold {
namespace {

// Tools expect one of each of these in a file, or take them for live tables.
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

}  // namespace

uint64_t SectionFlags(uint32_t permissions) {
  return SHF_ALLOC | ((permissions & PF_W) != 0 ? uint64_t{SHF_WRITE} : 0) |
         ((permissions & PF_X) != 0 ? uint64_t{SHF_EXECINSTR} : 0);
}

std::vector<InputSection> SectionsThatKeepTheirNames(const ElfFile& file, bool gathers_gpu_code) {
  std::vector<InputSection> sections = ReadSections(file);
  llvm::erase_if(sections, [&](const InputSection& section) {
    return !section.occupies_memory() || IsLinkersOwn(section) ||
           (gathers_gpu_code && GpuSectionNamed(section.name) != nullptr);
  });
  llvm::stable_sort(sections, [](const auto& a, const auto& b) { return a.range() < b.range(); });
  return sections;
}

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
    at = range.end;
  }
  add_plain({at, end});
  return sections;
}

}  // namespace sold
