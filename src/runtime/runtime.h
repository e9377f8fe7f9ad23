// SPDX-License-Identifier: 0BSD
// What the parts of the runtime share.
//
// The runtime is one read-only, position-independent image. It has no relocations, no variables of
// its own and no C library, since some of it runs before the file is relocated.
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
