// SPDX-License-Identifier: 0BSD
// The tables that drive the runtime. The linker writes them and the verifier reads them.
//
// They are the newest stored format. Once that is released, a change here needs a new format
// number, a frozen copy like manifest/format1.h, and a decoder in manifest/runtime_view.cc.
// Addresses are those of the output before it is loaded.
#pragma once

#include <stdint.h>  // NOLINT(modernize-deprecated-headers): this is C as well

// The runtime's image begins with one 32-bit offset for each of these.
enum SoldMark {
  kSoldEntry,  // a glibc program's entry point
  kSoldBoot,   // its last relocation
  kSoldStart,  // the one constructor of any other output
  kSoldStop,   // the one destructor
  kSoldDlopen,
  kSoldDlsym,
  kSoldDlvsym,
  kSoldDlclose,
  kSoldDlinfo,
  kSoldIteratePhdr,
  kSoldUnwindIndex,
  kSoldTables,  // the end of the image, where SoldTables follows
  kSoldMarkCount,
};

// The words at SoldTables.imports, which the loader fills if they are needed.
enum SoldImport {
  kSoldRealDlopen,
  kSoldRealDlsym,
  kSoldRealDlvsym,
  kSoldRealDlclose,
  kSoldRealDlinfo,
  kSoldRealIteratePhdr,
  kSoldRealDlerror,
  kSoldRealDladdr,
  kSoldRealTlsGetAddr,
  kSoldRealGetauxval,
  kSoldEnviron,
  kSoldTlsModule,
  kSoldTlsOffset,  // zero, until a further merge moves the block
  kSoldImportCount,
};

struct SoldArray {
  uint64_t address;
  uint64_t count;
};

// Page sizes vary, so a range says which way its ends are rounded.
enum { kSoldBeginUp = 1, kSoldEndUp = 2 };

struct SoldProtection {
  uint64_t begin;
  uint64_t end;
  uint32_t protection;  // PROT_*
  uint32_t rounding;
};

// Copies a word that the loader filled. Both are counted in words from SoldTables.image.
struct SoldImportCopy {
  uint32_t place;
  uint32_t slot;
};

enum SoldStepKind {
  kSoldStepCopy,      // `amount` bytes from `source`
  kSoldStepResolve,   // what the IFUNC resolver at `source` returns, plus `amount`
  kSoldStepDistance,  // 32 bits: the word at `source`, minus `place`
};

struct SoldStep {
  uint64_t kind;
  uint64_t place;
  uint64_t source;
  uint64_t amount;
};

// A word of the TLS image that holds an IFUNC resolver's choice. glibc 2.44 gives the first thread
// its copy of the image before it runs the file's own resolvers, so the runtime brings that copy up
// to date, unless it no longer holds what the file does.
struct SoldThreadWord {
  uint64_t offset;  // in the TLS block
  uint64_t source;  // the word's address in the image
  uint64_t unrelocated;
};

enum {
  kSoldMember = 1,
  kSoldLoadedLater = 2,
  kSoldSymbolic = 4,
  kSoldHostsLibc = 8,  // comes right after a library root in the global scope
};

// Every library of the closure, in load order. Kept ones have only names, needs and symbols.
struct SoldLibrary {
  uint64_t begin;
  uint64_t end;
  uint64_t bias;
  uint64_t init;
  uint64_t fini;
  struct SoldArray init_array;
  struct SoldArray fini_array;
  uint32_t flags;
  uint32_t names;       // in `strings`: those that dlopen takes, then an empty one
  uint32_t first_need;  // in `needs`
  uint32_t need_count;
  uint32_t first_symbol;  // in `symbols`
  uint32_t symbol_count;
};

enum SoldSymbolKind {
  kSoldSymbolAddress,
  kSoldSymbolAbsolute,
  kSoldSymbolIndirect,
  kSoldSymbolTls,
  kSoldSymbolKept,  // ask the loader; `value` is the library
};

enum { kSoldHiddenVersion = 1, kSoldAnyVersion = 2, kSoldExported = 4 };

// What dlsym finds in one library, sorted by hash. A kept library lists only the names that
// another library defines too. Names are not stored: an absent one passes for a symbol with odds of
// 2^-64.
struct SoldSymbol {
  uint64_t hash;
  uint64_t value;
  uint32_t version;  // in `strings`; 0 for none
  uint16_t kind;
  uint16_t flags;
};

enum { kSoldIsProgram = 1, kSoldIsMusl = 2 };

struct SoldTables {
  uint64_t self;  // this record's address, from which the load bias follows
  uint64_t flags;
  uint64_t image;  // the lowest address
  uint64_t entry;  // the root's entry point
  uint64_t imports;
  uint64_t state;  // SoldState, zero in the file

  // Preparing memory, in this order.
  struct SoldArray protections;    // SoldProtection
  struct SoldArray written_pages;  // SoldArray of bytes, to fault in at once
  struct SoldArray relative;       // words in the format of DT_RELR
  struct SoldArray import_copies;  // SoldImportCopy
  struct SoldArray steps;          // SoldStep
  struct SoldArray seals;          // SoldProtection

  struct SoldArray thread_words;  // SoldThreadWord

  struct SoldArray libraries;    // SoldLibrary
  struct SoldArray start_order;  // uint32_t library numbers; stopping goes backwards
  struct SoldArray needs;        // uint32_t library numbers
  struct SoldArray symbols;      // SoldSymbol
  struct SoldArray strings;      // char
  struct SoldArray segments;     // Elf64_Phdr: what dl_iterate_phdr shows to members
};

// What a member's dlopen returns. It begins as the public part of struct link_map does.
struct SoldHandle {
  uint64_t bias;
  const char* name;
  uint64_t unused[3];
};

struct SoldLibraryState {
  uint8_t started;
  uint8_t asked_for;  // by dlopen
  uint8_t opened;     // and all its constructors have returned
  uint8_t global;
  uint32_t opener;    // 1 + the library whose dlopen loaded this one
  uint32_t load_log;  // entry i of the list of libraries loaded later
};

// Followed by a SoldLibraryState for each library, then, 8-aligned, a SoldHandle for each.
struct SoldState {
  char** argv;
  uint64_t lock_owner;
  int32_t argc;
  uint32_t lock;
  uint32_t lock_depth;
  uint32_t loaded_later;
  uint32_t all_started;
  uint32_t any_asked_for;
};

static inline uint64_t SoldHandlesOffset(uint64_t libraries) {
  return (sizeof(struct SoldState) + libraries * sizeof(struct SoldLibraryState) + 7) & ~7UL;
}

static inline uint64_t SoldStateSize(uint64_t libraries, uint64_t handles) {
  return SoldHandlesOffset(libraries) + handles * sizeof(struct SoldHandle);
}

static inline uint64_t SoldHashName(const char* name, uint64_t size) {
  uint64_t hash = 0x243f6a8885a308d3 + size;
  for (uint64_t at = 0; at < size; at += 8) {
    uint64_t word = 0;
    if (size - at >= 8) {
      __builtin_memcpy(&word, name + at, 8);
    } else {
      for (uint64_t i = at; i < size; ++i) word = word << 8 | (uint8_t)name[i];
    }
    const __uint128_t product = (__uint128_t)(hash ^ word) * 0x9e3779b97f4a7c15;
    hash = (uint64_t)product ^ (uint64_t)(product >> 64);
  }
  return hash;
}
