// SPDX-License-Identifier: 0BSD
// The tables that drive the runtime. The linker writes them and the verifier reads them.
//
// They are the newest stored format. Once that is released, a change here needs a new format
// number, a frozen copy like formats/manifest/format2.h, and a decoder in
// formats/manifest/runtime_view.cc. Addresses are those of the output before it is loaded.
#pragma once

#include <stdint.h>  // NOLINT(modernize-deprecated-headers): this is C as well

// The runtime's image begins with one 32-bit offset for each of these.
enum SoldLandmark {
  kSoldEntry,  // a glibc program's entry point
  kSoldBoot,   // its last relocation
  kSoldStart,  // the one constructor of any other output
  kSoldStop,   // the one destructor
  kSoldDlopen,
  kSoldDlsym,
  kSoldDlvsym,
  kSoldDlclose,
  kSoldDlinfo,
  kSoldDlerror,
  kSoldDladdr,
  kSoldDladdr1,
  kSoldIteratePhdr,
  kSoldBacktraceSymbols,
  kSoldBacktraceSymbolsFd,
  kSoldUnwindIndex,
  kSoldTables,  // the end of the image, where SoldTables follows
  kSoldLandmarkCount,
};

// The words at SoldTables.imports, which the loader fills if they are needed. The first are the
// functions that the runtime wraps, in the order of their marks.
enum SoldImport {
  kSoldRealDlopen,
  kSoldRealDlsym,
  kSoldRealDlvsym,
  kSoldRealDlclose,
  kSoldRealDlinfo,
  kSoldRealDlerror,
  kSoldRealDladdr,
  kSoldRealDladdr1,
  kSoldRealIteratePhdr,
  kSoldRealBacktraceSymbols,
  kSoldRealBacktraceSymbolsFd,
  kSoldRealTlsGetAddr,
  kSoldRealGetauxval,
  kSoldRealLfind,
  kSoldMalloc,  // the process's, whoever defines it
  kSoldAddLeakRoots,
  kSoldEnviron,
  kSoldDebugRecord,
  kSoldMuslDebugRecord,
  kSoldTlsModule,
  kSoldTlsOffset,  // zero, until a further merge moves the block
  kSoldTlsStatic,  // never read; relocating it makes the loader put the block in static TLS
  kSoldImportCount,
};

enum {
  kSoldWrapperCount = kSoldUnwindIndex - kSoldDlopen,
  kSoldLibcFunctionCount = kSoldMalloc,  // of which the runtime finds the C library's own
};

// The symbols that fill those words.
#define SOLD_LIBC_FUNCTION_NAMES                                                        \
  "dlopen", "dlsym", "dlvsym", "dlclose", "dlinfo", "dlerror", "dladdr", "dladdr1",     \
      "dl_iterate_phdr", "backtrace_symbols", "backtrace_symbols_fd", "__tls_get_addr", \
      "getauxval", "lfind"
#define SOLD_OTHER_IMPORT_NAMES \
  "malloc", "__lsan_register_root_region", "environ", "_r_debug", "_dl_debug_addr"

struct SoldArray {
  uint64_t address;
  uint64_t count;
};

// A stretch of another table's entries.
struct SoldSlice {
  uint32_t first;
  uint32_t count;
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

enum {
  kSoldHiddenVersion = 1,
  kSoldAnyVersion = 2,
  kSoldExported = 4,
  kSoldFirstVersion = 8,  // of its library
  kSoldUnique = 16,       // which of its definitions counts is settled at run time
};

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

// Most lookups pass over most libraries, so each has a Bloom filter of its SoldSymbols, with a word
// for every four of them and one to spare. A name sets two bits of one word.
static inline uint64_t SoldFilterStart(uint64_t library, uint64_t first_symbol) {
  return first_symbol / 4 + library;
}
static inline uint64_t SoldFilterSize(uint64_t first_symbol, uint64_t symbol_count) {
  return (first_symbol + symbol_count) / 4 - first_symbol / 4 + 1;
}
static inline uint64_t SoldFilterWord(uint64_t hash, uint64_t filter_size) {
  return (hash >> 32) * filter_size >> 32;
}
static inline uint64_t SoldFilterBits(uint64_t hash) {
  return (uint64_t)1 << (hash & 63) | (uint64_t)1 << (hash >> 6 & 63);
}

// A label is a symbol that dladdr may give for an address. It is stored as an index into the file's
// DT_SYMTAB, or, for a definition that lost to another or is a plugin's, into `unexported`.
enum {
  kSoldLabelIndex = 0x3fffffff,
  kSoldLabelNamedInStrings = 0x40000000,  // its st_name is into `strings`, and not into DT_STRTAB
  kSoldLabelUnexported = 0x80000000,
};

enum { kSoldNoLibrary = 0xffffffff };
enum { kSoldRunPath = 1, kSoldRpath = 2 };  // DT_RUNPATH and DT_RPATH

// Who a library is, for the functions that report or search by name. The strings are offsets in
// `strings`. homes.c explains `home`, and search.c `run_path`.
struct SoldIdentity {
  uint64_t file_size;
  uint64_t digest;      // xxHash64 of the file, if it has no build id
  uint64_t tls_offset;  // of its block in the merged one
  uint64_t tls_size;
  uint32_t build_id;  // in hexadecimal
  uint32_t home;      // for a kept library, the name to open it by
  uint32_t run_path;  // for a kept library, one more folder to try
  uint32_t run_path_kind;
  uint32_t loader;           // the library whose DT_RPATH it inherits
  uint32_t first_label;      // in `labels`; the next library's ends them
  struct SoldSlice headers;  // in `member_headers`
};

// The merged file itself.
struct SoldOutput {
  uint32_t run_path;
  uint32_t run_path_kind;
  uint32_t probe;  // one of its exports, to tell whether it is in the global scope; may be empty
};

// A word that the loader binds to one of a member's exports, or else to the host's copy of it.
struct SoldWitness {
  uint64_t slot;
  uint32_t library;
  uint32_t name;  // the library's
};

enum {
  kSoldNoOpen = 1,    // DF_1_NOOPEN
  kSoldNoDelete = 2,  // DF_1_NODELETE
  kSoldPublic = 4,    // a copy that the loader already has may serve in its place
};

// How to relocate a library when dlopen first loads it; see plugins.c. A kept one's is all zeros.
struct SoldLateLibrary {
  uint64_t got;  // its own DT_PLTGOT, if it has lazy calls
  uint32_t flags;
  uint32_t isa_levels;           // that it needs of the processor
  struct SoldSlice protections;  // in `late_protections`
  struct SoldSlice relative;     // in `late_relative`
  struct SoldSlice imports;      // in `late_imports`
  struct SoldSlice writes;       // in `late_writes`
  struct SoldSlice seals;        // in `late_protections`
};

enum {
  kSoldWeak = 1,
  kSoldStaysInside = 2,  // the flags ask that no outside file overrides a member's definition
  kSoldThreadLocal = 4,
};

struct SoldLateImport {
  uint32_t name;
  uint32_t version;
  // An unversioned reference may take a hidden version, which dlsym would not find unless told.
  uint32_t hidden_version;
  uint32_t flags;
};

enum SoldWriteKind {
  // From an import, plus `amount`.
  kSoldWriteAddress,
  kSoldWriteTlsModule,
  kSoldWriteTlsOffset,
  kSoldWriteTlsStatic,
  kSoldWriteTlsDescriptor,
  kSoldWriteLazyCall,  // here `amount` is the call's index in the library's own DT_JMPREL
  // From the address `amount`.
  kSoldWriteOwnAddress,
  kSoldWriteChoice,  // what the IFUNC resolver there returns
  kSoldWriteSlot,    // the word there, which the loader has filled
};

struct SoldLateWrite {
  uint64_t place;
  uint64_t amount;
  uint32_t import;  // in `late_imports`
  uint32_t kind;
};

// A lazy call that nothing defines at start-up, and that a plugin does.
struct SoldWaitingCall {
  uint64_t place;
  uint32_t name;
  uint32_t version;
};

enum { kSoldIsProgram = 1, kSoldIsMusl = 2 };

// Asks a standalone program's launcher about a path. If that is carried, it fills in the kernel's
// struct stat, and returns the place among the members of the plugin that is there, or else 0.
// NOLINTNEXTLINE(modernize-use-using): this is C too
typedef int32_t (*SoldLookUp)(const char* path, void* status);
enum { kSoldPathIsHosts = -1, kSoldPathIsHidden = -2 };

struct SoldTables {
  uint64_t self;  // this record's address, from which the load bias follows
  uint64_t flags;
  uint64_t image;  // the lowest address
  uint64_t entry;  // the root's entry point
  uint64_t imports;
  uint64_t state;  // see state.h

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

  struct SoldArray loader_names;  // uint32_t strings: the members' names, for the loader to learn
  struct SoldArray witnesses;     // SoldWitness

  // These are empty unless the members' calls are wrapped.
  struct SoldArray identities;      // SoldIdentity, for each library
  struct SoldArray member_headers;  // Elf64_Phdr
  struct SoldArray output;          // one SoldOutput

  // These are empty unless there are plugins, and they bind when they are opened.
  struct SoldArray late_libraries;    // SoldLateLibrary, for each of the last libraries
  struct SoldArray late_protections;  // SoldProtection
  struct SoldArray late_relative;     // words in the format of DT_RELR
  struct SoldArray late_imports;      // SoldLateImport
  struct SoldArray late_writes;       // SoldLateWrite
  struct SoldArray waiting_calls;     // SoldWaitingCall
  struct SoldArray unique_names;      // uint64_t: the hashes of kSoldUnique symbols, sorted

  struct SoldArray filters;     // uint64_t; empty if there is no call that needs `symbols`
  struct SoldArray labels;      // uint32_t, in the order of each member's own symbol table
  struct SoldArray unexported;  // Elf64_Sym

  // The value of DT_DEBUG in the root's old dynamic section, which is where the root's _DYNAMIC
  // leads. It is 0 unless the root is a program that has such an entry.
  uint64_t roots_debug_value;

  // The launcher's SoldLookUp. It is 0 unless the program has --add-file or --add-fallback.
  uint64_t look_up;
};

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
