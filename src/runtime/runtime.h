// SPDX-License-Identifier: 0BSD
// The runtime: the code that sold puts into every output, and what its parts share.
//
// The loader does some things once for each file: it runs one list of constructors, protects one
// RELRO range, and knows one name. A merged file needs them once for each member, so the runtime
// does them, from the tables in tables.h. Say the program main needs libA, which needs libB:
//
//   the loader    maps the file, and fills the GOT. Its last relocation calls sold_boot.
//   sold_boot     gives the members' pages their permissions, and relocates them (prepare.c)
//   the loader    starts the kept libraries, and jumps to the entry point, which is sold_entry
//   sold_entry    runs libB's constructors, then libA's, and jumps to main's own _start (start.c)
//   libA          calls dlopen("libB.so"). Its GOT leads to sold_dlopen, which finds that name in
//                 the tables and returns a handle of its own (dlopen.c, dlsym.c).
//   the loader    calls the file's one destructor at exit, which is sold_stop
//   sold_stop     runs the destructors of main, libA and libB
//
// In a library the loader does the relocating, and the one constructor, sold_start, does the rest.
//
// The runtime is one read-only, position-independent image. It has no relocations, no variables of
// its own and no C library, since some of it runs before the file is relocated. So a table of
// pointers, or a `static int`, will not link. All addresses in the tables are those of the file
// before it is loaded, and At() adds the load bias.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "runtime/tables.h"
#include SOLD_TARGET_HEADER

#pragma GCC visibility push(hidden)

extern const struct SoldTables sold_tables;

typedef uint64_t UnalignedWord __attribute__((aligned(1)));

static inline uint64_t Bias(void) { return (uint64_t)&sold_tables - sold_tables.self; }
static inline void* At(uint64_t address) { return (void*)(Bias() + address); }

static inline uint32_t LibraryCount(void) { return (uint32_t)sold_tables.libraries.count; }
static inline const struct SoldLibrary* Library(uint32_t number) {
  return (const struct SoldLibrary*)At(sold_tables.libraries.address) + number;
}
static inline const char* String(uint32_t offset) {
  return (const char*)At(sold_tables.strings.address) + offset;
}
static inline struct SoldState* State(void) { return At(sold_tables.state); }
static inline struct SoldLibraryState* StateOf(uint32_t number) {
  return (struct SoldLibraryState*)(State() + 1) + number;
}
static inline struct SoldHandle* Handle(uint32_t number) {
  return (struct SoldHandle*)At(sold_tables.state + SoldHandlesOffset(LibraryCount())) + number;
}
static inline void** Imports(void) { return At(sold_tables.imports); }

// The calling thread's copy of the byte at `offset` in the file's TLS block.
static inline void* ThreadLocal(uint64_t offset) {
  const uint64_t index[] = {(uint64_t)Imports()[kSoldTlsModule],
                            (uint64_t)Imports()[kSoldTlsOffset] + offset};
  return ((void* (*)(const uint64_t*))Imports()[kSoldRealTlsGetAddr])(index);
}

#define REAL_DLOPEN ((void* (*)(const char*, int))Imports()[kSoldRealDlopen])
#define REAL_DLSYM ((void* (*)(void*, const char*))Imports()[kSoldRealDlsym])
#define REAL_DLVSYM ((void* (*)(void*, const char*, const char*))Imports()[kSoldRealDlvsym])
#define REAL_DLCLOSE ((int (*)(void*))Imports()[kSoldRealDlclose])

// The loader finds the caller of these functions by their return address.
#define TAIL_CALL __attribute__((musttail)) return

enum { kRtldLazy = 1, kRtldNoLoad = 4, kRtldGlobal = 0x100, kRtldNoDelete = 0x1000 };

// prepare.c
void PrepareMemory(uint64_t resolver_first, uint64_t resolver_second);

// order.c. Lists have room for every library.
uint32_t BreadthFirst(uint32_t from, uint32_t* list);
void DependenciesFirst(const uint32_t* list, uint32_t count, uint32_t* order, bool at_exit);

// start.c
void StartLibrary(uint32_t number, char** environment);

// dlopen.c
bool IsHandle(const void* handle);
void ClearError(void);

static inline bool Equal(const char* a, const char* b) {
  while (*a != '\0' && *a == *b) ++a, ++b;
  return *a == *b;
}

static inline size_t Length(const char* text) {
  size_t length = 0;
  while (text[length] != '\0') ++length;
  return length;
}

static inline void Copy(void* to, const void* from, size_t size) {
  for (size_t i = 0; i < size; ++i) ((char*)to)[i] = ((const char*)from)[i];
}
