// The runtime of a merged file, whichever format stores it.
//
// Only the writer and the runtime itself use the stored layout. Everything that reads a merged file
// goes through this view, so a new format costs one more decoder and no change to its readers.
#pragma once

#include <llvm/Support/Allocator.h>

#include <array>

#include "arch/arch.h"
#include "formats/elf/elf_file.h"
#include "formats/manifest/manifest.h"
#include "runtime/merged/tables.h"

namespace sold {

// The fields are those of SoldTables. A table that a format lacks is empty.
struct RuntimeView {
  Bytes code;
  std::array<uint64_t, kSoldLandmarkCount>
      landmarks{};  // each SoldLandmark's address; 0 if the format lacks it

  uint64_t self = 0;
  uint64_t flags = 0;
  uint64_t image = 0;
  uint64_t entry = 0;
  Range imports;
  std::array<uint64_t, kSoldImportCount> import_places{};  // 0 for one that the format lacks
  Range state;

  ArrayRef<SoldProtection> protections;
  ArrayRef<SoldArray> written_pages;
  ArrayRef<uint64_t> relative;
  ArrayRef<SoldImportCopy> import_copies;
  ArrayRef<SoldStep> steps;
  ArrayRef<SoldProtection> seals;
  ArrayRef<SoldThreadWord> thread_words;
  ArrayRef<SoldLibrary> libraries;
  ArrayRef<uint32_t> start_order;
  ArrayRef<uint32_t> needs;
  ArrayRef<SoldSymbol> symbols;
  Bytes strings;
  ArrayRef<Phdr> segments;
  ArrayRef<uint32_t> loader_names;
  ArrayRef<SoldWitness> witnesses;
  ArrayRef<SoldIdentity> identities;
  ArrayRef<Phdr> member_headers;
  ArrayRef<SoldOutput> output;
  ArrayRef<SoldLateLibrary> late_libraries;
  ArrayRef<SoldProtection> late_protections;
  ArrayRef<uint64_t> late_relative;
  ArrayRef<SoldLateImport> late_imports;
  ArrayRef<SoldLateWrite> late_writes;
  ArrayRef<SoldWaitingCall> waiting_calls;
  ArrayRef<uint64_t> unique_names;
  ArrayRef<uint64_t> filters;
  ArrayRef<uint32_t> labels;
  ArrayRef<Sym> unexported;
  uint64_t roots_debug_value = 0;
  uint64_t look_up = 0;

  std::vector<Range> extents;        // where the code, its record and its tables lie
  llvm::BumpPtrAllocator converted;  // holds the tables that are not read in place
};

Expected<RuntimeView> ReadRuntime(const ElfFile& file, const Manifest& manifest);

// What the ELF tables of a merged program do not tell, and a further merge has to know.
struct EarlierMerge {
  // The program's segments once it has started, if its headers say otherwise.
  std::vector<Phdr> true_segments;
  // What its runtime writes into its TLS image, as ordinary relocations. A further merge makes a
  // new image, of which that runtime knows nothing, and has to repeat them there.
  std::vector<Rela> tls_relocations;
};

// Empty, unless `file` is a program that sold wrote.
Expected<EarlierMerge> ReadEarlierMerge(const ElfFile& file, const Arch& arch);

}  // namespace sold
