#include "formats/elf/sections.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

namespace sold {
namespace {

Expected<std::vector<InputSection>> ReadIntactSections(Bytes file) {
  ASSIGN_OR_RETURN(const auto header, ValueIn<Ehdr>(file, 0, "the header"));
  if (!StartsWith(TextOf(file), ElfMagic) || header.e_ident[EI_CLASS] != ELFCLASS64)
    return Fail("not a 64-bit ELF file");
  constexpr std::string_view kWhat = "a section";
  if (header.e_shoff == 0) return std::vector<InputSection>();
  if (header.e_shentsize != sizeof(Shdr)) return Fail("the section header size is wrong");
  // Numbers that are too large for the ELF header are in the first section's.
  ASSIGN_OR_RETURN(const auto first, ValueIn<Shdr>(file, header.e_shoff, kWhat));
  const uint64_t count = header.e_shnum != 0 ? header.e_shnum : first.sh_size;
  const uint64_t names_index = header.e_shstrndx != SHN_XINDEX ? header.e_shstrndx : first.sh_link;
  if (count == 0) return std::vector<InputSection>();
  if (count > file.size() / sizeof(Shdr) || names_index >= count)
    return Fail("the section headers are corrupt");
  std::vector<InputSection> sections(count);
  for (size_t i = 0; i < sections.size(); ++i) {
    Shdr& own = sections[i].header;
    ASSIGN_OR_RETURN(own, ValueIn<Shdr>(file, header.e_shoff + i * sizeof own, kWhat));
    if (own.sh_addr >= kAddressLimit || own.sh_size >= kAddressLimit)
      return Fail("a section is too large");
    if (own.sh_type == SHT_NOBITS || own.sh_type == SHT_NULL) continue;
    ASSIGN_OR_RETURN(sections[i].contents,
                     TableIn<uint8_t>(file, own.sh_offset, own.sh_size, kWhat));
  }
  const Bytes names = sections[names_index].contents;
  uint64_t total = 0;
  for (InputSection& section : sections) {
    ASSIGN_OR_RETURN(section.name, StringIn(names, section.header.sh_name, "a section's name"));
    total += section.contents.size();
  }
  if (total > 2 * file.size()) return Fail("its sections overlap over and over");
  return sections;
}

Expected<StaticSymbols> ReadIntactSymbols(ArrayRef<InputSection> sections) {
  for (const InputSection& section : sections) {
    if (section.header.sh_type != SHT_SYMTAB) continue;
    if (section.header.sh_link >= sections.size()) return Fail(".symtab has no table of names");
    const Bytes strings = sections[section.header.sh_link].contents;
    ASSIGN_OR_RETURN(
        const auto symbols,
        TableIn<Sym>(section.contents, 0, section.contents.size() / sizeof(Sym), ".symtab"));
    return StaticSymbols{symbols, strings.take_front(TextOf(strings).rfind('\0') + 1)};
  }
  return StaticSymbols();
}

bool IsAnyOf(std::string_view name, std::initializer_list<std::string_view> names) {
  return llvm::is_contained(names, name);
}

// `part` is what follows ".debug_".
UnloadedKind KindOfDwarf(std::string_view part) {
  if (IsAnyOf(part, {"info", "types", "abbrev", "line", "str", "line_str", "str_offsets", "addr",
                     "aranges", "ranges", "rnglists", "loc", "loclists", "macro", "macinfo",
                     "frame", "sup"}))
    return UnloadedKind::kRebuilt;
  if (IsAnyOf(part, {"names", "pubnames", "pubtypes", "gnu_pubnames", "gnu_pubtypes"}))
    return UnloadedKind::kIndex;
  return part == "gdb_scripts" ? UnloadedKind::kDebuggersScript : UnloadedKind::kOtherDebugData;
}

}  // namespace

std::vector<InputSection> ReadSections(const ElfFile& file) { return ReadSections(file.bytes()); }

std::vector<InputSection> ReadSections(Bytes file) { return OrNothing(ReadIntactSections(file)); }

Bytes AppendedBytes(const ElfFile& file) {
  const Range whole = {0, file.bytes().size()};
  uint64_t end = 0;
  const auto account_for = [&](uint64_t offset, uint64_t size) {
    if (size != 0 && whole.Contains(offset, size)) end = std::max(end, offset + size);
  };
  account_for(file.header().e_phoff, BytesOf(file.program_headers()).size());
  for (const Phdr& header : file.program_headers()) account_for(header.p_offset, header.p_filesz);
  const std::vector<InputSection> sections = ReadSections(file);
  account_for(file.header().e_shoff, sections.size() * sizeof(Shdr));
  for (const InputSection& section : sections)
    account_for(section.header.sh_offset, section.contents.size());
  return file.bytes().drop_front(end);
}

std::string_view StaticSymbols::Name(const Sym& symbol) const {
  return OrNothing(StringIn(strings, symbol.st_name, "a name"));
}

StaticSymbols ReadStaticSymbols(ArrayRef<InputSection> sections) {
  return OrNothing(ReadIntactSymbols(sections));
}

Error CheckSectionsAreIntact(const ElfFile& file) {
  ASSIGN_OR_RETURN(const std::vector<InputSection> sections, ReadIntactSections(file.bytes()));
  ASSIGN_OR_RETURN(const StaticSymbols table, ReadIntactSymbols(sections));
  for (const Sym& symbol : table.symbols) {
    if (symbol.st_name >= table.strings.size())
      return Fail("a name in .symtab lies outside its table");
    if (symbol.st_shndx == SHN_XINDEX) return Fail(".symtab has symbols in sections past 65,279");
  }
  return Ok();
}

std::optional<UnloadedKind> KindOfUnloaded(const InputSection& section) {
  const Shdr& header = section.header;
  const std::string_view name = section.name;
  if ((header.sh_flags & SHF_ALLOC) != 0 || section.contents.empty()) return std::nullopt;
  for (const std::string_view prefix : {".debug_", ".zdebug_"}) {
    if (StartsWith(name, prefix)) return KindOfDwarf(name.substr(prefix.size()));
  }
  if (header.sh_type == SHT_SYMTAB || header.sh_type == SHT_SYMTAB_SHNDX ||
      IsAnyOf(name, {".strtab", ".shstrtab", ".gnu_debuglink", ".gnu_debugaltlink", ".note.stapsdt",
                     ".note.gnu.build-id"}))
    return UnloadedKind::kRebuilt;
  if (name == ".gdb_index" || name == ".gnu_debugdata") return UnloadedKind::kIndex;
  if (header.sh_type == SHT_RELA || header.sh_type == SHT_REL ||
      StartsWithAny(name, {".gnu.build.attributes", ".llvm_addrsig", ".gnu.prelink_undo"}))
    return UnloadedKind::kLinkersLeaving;
  if (StartsWithAny(name, {".stab", ".ctf", ".BTF.ext"})) return UnloadedKind::kOtherDebugData;
  if (header.sh_link != 0 || (header.sh_flags & (SHF_INFO_LINK | SHF_LINK_ORDER)) != 0)
    return UnloadedKind::kUnknownTable;
  if (StartsWithAny(name, {".comment", ".gnu.warning", ".note.gnu.gold-version",
                           ".GCC.command.line", ".ARM.attributes", ".gnu.attributes"}))
    return UnloadedKind::kToolchainMark;
  return UnloadedKind::kOpaque;
}

std::vector<std::string_view> ConstantsOf(const ElfFile& file) {
  for (const InputSection& section : ReadSections(file)) {
    if (section.name == ".rodata") return {TextOf(section.contents)};
  }
  std::vector<std::string_view> parts;
  for (const Phdr& load : file.loads()) {
    for (const Range live : Subtract(FileBackedRange(load), file.dynamic().extents)) {
      parts.push_back(TextOf(file.BytesFrom(live.begin).take_front(live.size())));
    }
  }
  return parts;
}

std::vector<std::string_view> StringsWith(const ElfFile& file, std::string_view mark) {
  constexpr size_t kLongest = 1024;
  std::vector<std::string_view> strings;
  for (const std::string_view text : ConstantsOf(file)) {
    size_t end = 0;
    for (size_t at = text.find(mark); at != std::string_view::npos; at = text.find(mark, end)) {
      size_t begin = at;
      while (begin > 0 && llvm::isPrint(text[begin - 1])) --begin;
      for (end = at + mark.size(); end < text.size() && llvm::isPrint(text[end]);) ++end;
      if (end < text.size() && text[end] == '\0' && end - begin > 2 && end - begin <= kLongest)
        strings.push_back(text.substr(begin, end - begin));
    }
  }
  return strings;
}

}  // namespace sold
