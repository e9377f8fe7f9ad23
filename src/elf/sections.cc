#include "elf/sections.h"

namespace sold {
namespace {

Expected<std::vector<InputSection>> ReadIntactSections(Bytes file) {
  ASSIGN_OR_RETURN(const auto header, ValueIn<Ehdr>(file, 0, "the header"));
  if (!StartsWith(TextOf(file), ElfMagic) || header.e_ident[EI_CLASS] != ELFCLASS64)
    return Fail("not a 64-bit ELF file");
  constexpr std::string_view kWhat = "a section";
  if (header.e_shentsize != sizeof(Shdr) || header.e_shstrndx >= header.e_shnum) {
    return Fail("no section names");
  }
  std::vector<InputSection> sections(header.e_shnum);
  for (size_t i = 0; i < sections.size(); ++i) {
    Shdr& own = sections[i].header;
    ASSIGN_OR_RETURN(own, ValueIn<Shdr>(file, header.e_shoff + i * sizeof own, kWhat));
    if (own.sh_addr >= kAddressLimit || own.sh_size >= kAddressLimit) return Fail("too large");
    if (own.sh_type == SHT_NOBITS) continue;
    ASSIGN_OR_RETURN(sections[i].contents,
                     TableIn<uint8_t>(file, own.sh_offset, own.sh_size, kWhat));
  }
  const Bytes names = sections[header.e_shstrndx].contents;
  for (InputSection& section : sections) {
    ASSIGN_OR_RETURN(section.name, StringIn(names, section.header.sh_name, kWhat));
  }
  return sections;
}

template <typename T>
T OrNothing(Expected<T> value) {
  if (value) return std::move(*value);
  llvm::consumeError(value.takeError());
  return {};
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
  for (const InputSection& section : sections) {
    if (section.header.sh_type != SHT_SYMTAB || section.header.sh_link >= sections.size()) continue;
    const size_t count = section.contents.size() / sizeof(Sym);
    return {OrNothing(TableIn<Sym>(section.contents, 0, count, ".symtab")),
            sections[section.header.sh_link].contents};
  }
  return {};
}

}  // namespace sold
