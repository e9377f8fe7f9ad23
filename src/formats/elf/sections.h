// Section headers and the static symbol table. The loader reads neither, so a file whose section
// headers are missing or damaged simply has none. CheckSectionsAreIntact tells what that hides.
#pragma once

#include "formats/elf/elf_file.h"

namespace sold {

struct InputSection {
  std::string_view name;
  Shdr header;
  Bytes contents;  // empty for SHT_NOBITS

  Range range() const { return Range::Sized(header.sh_addr, header.sh_size); }
  // Whether it has addresses of its own; .tbss only describes part of each thread's block.
  bool occupies_memory() const {
    const bool zeros_per_thread = (header.sh_flags & SHF_TLS) != 0 && header.sh_type == SHT_NOBITS;
    return (header.sh_flags & SHF_ALLOC) != 0 && header.sh_size != 0 && !zeros_per_thread;
  }
};

// By index, from the null section on.
std::vector<InputSection> ReadSections(const ElfFile& file);
// The same for any ELF file, such as one that holds only debug information.
std::vector<InputSection> ReadSections(Bytes file);

// What follows the last byte that any header accounts for.
Bytes AppendedBytes(const ElfFile& file);

struct StaticSymbols {
  ArrayRef<Sym> symbols;
  Bytes strings;

  std::string_view Name(const Sym& symbol) const;
};

StaticSymbols ReadStaticSymbols(ArrayRef<InputSection> sections);

Error CheckSectionsAreIntact(const ElfFile& file);

// What a merge can do with a section that is not loaded. Every such section is of one of these
// kinds.
enum class UnloadedKind {
  // The output has its own, made from all the members': symbols, DWARF, probes, and the links to
  // debug files.
  kRebuilt,
  // Bytes that need no change, such as a Rust program's list of its crates. The root's are kept.
  kOpaque,
  kToolchainMark,    // the same, but it only says what built the file, as .comment does
  kDebuggersScript,  // the same, but it goes where the DWARF goes
  // These hold addresses or offsets that sold does not move, so none is kept. A debugger can do
  // without an index, and the linker's leavings have served their purpose.
  kIndex,
  kLinkersLeaving,
  kOtherDebugData,  // such as stabs and CTF
  kUnknownTable,    // it refers to other sections by their numbers
};

// Nothing for a section that is loaded or empty.
std::optional<UnloadedKind> KindOfUnloaded(const InputSection& section);

// Where a file's string constants are, for the advice that goes by them.

// .rodata, or without section headers, all that is loaded but the dynamic tables.
std::vector<std::string_view> ConstantsOf(const ElfFile& file);
// The printable C strings among them that have `mark` in them.
std::vector<std::string_view> StringsWith(const ElfFile& file, std::string_view mark);

}  // namespace sold
