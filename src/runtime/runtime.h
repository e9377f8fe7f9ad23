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
//   sold_entry    tells the loader that libA and libB are this file (names.c). It runs libB's
//                 constructors, then libA's, and jumps to main's own _start (start.c).
//   libA          calls dlopen("libB.so"). Its GOT leads to sold_dlopen, which finds that name in
//                 the tables and returns a handle of its own (dlopen.c, dlsym.c). A plugin is
//                 relocated only now (plugins.c).
//   the loader    calls the file's one destructor at exit, which is sold_stop
//   sold_stop     runs the destructors of main, libA and libB
//
// In a library the loader does the relocating, and the one constructor, sold_start, does the rest.
//
// The runtime is one read-only, position-independent image. It has no relocations, no variables of
// its own and no C library, since some of it runs before the file is relocated. So a table of
// pointers, or a `static int`, will not link. All addresses in the tables are those of the file
// before it is loaded, and At() adds the load bias. Threads may have small stacks, so whatever
// grows with the number of libraries, or holds a path, comes from Allocate().
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "runtime/tables.h"
#include SOLD_TARGET_HEADER
#include "runtime/state.h"
#include "runtime/text.h"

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
static inline void** Imports(void) { return At(sold_tables.imports); }
static inline bool IsProgram(void) { return (sold_tables.flags & kSoldIsProgram) != 0; }
static inline bool IsMusl(void) { return (sold_tables.flags & kSoldIsMusl) != 0; }
static inline bool IsMember(uint32_t number) { return (Library(number)->flags & kSoldMember) != 0; }
static inline bool IsLate(uint32_t number) {
  return (Library(number)->flags & kSoldLoadedLater) != 0;
}
static inline const char* NameOf(uint32_t number) { return String(Library(number)->names); }
static inline const uint32_t* NeedsOf(uint32_t number) {
  return (const uint32_t*)At(sold_tables.needs.address) + Library(number)->first_need;
}
static inline bool WrapsCalls(void) { return sold_tables.identities.count != 0; }
static inline const struct SoldIdentity* IdentityOf(uint32_t number) {
  return (const struct SoldIdentity*)At(sold_tables.identities.address) + number;
}
static inline const struct SoldOutput* Output(void) { return At(sold_tables.output.address); }

#define LOAD(variable) __atomic_load_n(&(variable), __ATOMIC_ACQUIRE)
#define STORE(variable, value) __atomic_store_n(&(variable), value, __ATOMIC_RELEASE)

static inline struct SoldStateLayout StateLayout(void) {
  return SoldLayOutState(LibraryCount(), sold_tables.loader_names.count, WrapsCalls(),
                         sold_tables.unique_names.count);
}
static inline void* InState(uint64_t offset) { return At(sold_tables.state + offset); }
static inline struct SoldState* State(void) { return InState(0); }
static inline uint8_t* Phases(void) { return InState(sizeof(struct SoldState)); }
static inline struct SoldLibraryState* StateOf(uint32_t number) {
  return (struct SoldLibraryState*)InState(StateLayout().libraries) + number;
}
static inline bool IsHandle(const void* handle) {
  return (uint64_t)handle - (uint64_t)StateOf(0) < LibraryCount() * sizeof(struct SoldLibraryState);
}
static inline uint32_t NumberOf(const void* handle) {
  return (uint32_t)((const struct SoldLibraryState*)handle - StateOf(0));
}
static inline bool IsLoaded(uint32_t number) {
  return !IsLate(number) || LOAD(StateOf(number)->opener) != 0;
}
// Whether the library's code runs from this file, and not from one that the loader has loaded.
static inline bool IsInside(uint32_t number) {
  return IsMember(number) && LOAD(Phases()[number]) != kSoldElsewhere;
}

#define REAL_TLS_GET_ADDR ((void* (*)(const uint64_t*))Imports()[kSoldRealTlsGetAddr])

// The calling thread's copy of the byte at `offset` in the file's TLS block.
static inline void* ThreadLocal(uint64_t offset) {
  const uint64_t index[] = {(uint64_t)Imports()[kSoldTlsModule],
                            (uint64_t)Imports()[kSoldTlsOffset] + offset};
  return REAL_TLS_GET_ADDR(index);
}

#define REAL_DLOPEN ((void* (*)(const char*, int))Imports()[kSoldRealDlopen])
#define REAL_DLSYM ((void* (*)(void*, const char*))Imports()[kSoldRealDlsym])
#define REAL_DLVSYM ((void* (*)(void*, const char*, const char*))Imports()[kSoldRealDlvsym])
#define REAL_DLCLOSE ((int (*)(void*))Imports()[kSoldRealDlclose])
#define REAL_DLINFO ((int (*)(void*, int, void*))Imports()[kSoldRealDlinfo])
#define REAL_DLERROR ((char* (*)(void))Imports()[kSoldRealDlerror])
#define REAL_GETAUXVAL ((uint64_t(*)(uint64_t))Imports()[kSoldRealGetauxval])

// The loader finds the caller of these functions by their return address.
#define TAIL_CALL __attribute__((musttail)) return

// A function whose body is in the target's header.
#define ASSEMBLY_FUNCTION(name, body)                                                      \
  __asm__(".text\n.globl " #name "\n.hidden " #name "\n.type " #name ", %function\n" #name \
          ":\n  .cfi_startproc\n" body "  .cfi_endproc\n")

#define RTLD_DEFAULT ((void*)0)
#define RTLD_NEXT ((void*)-1)
enum {
  kRtldLazy = 1,
  kRtldNow = 2,
  kRtldNoLoad = 4,
  kRtldDeepBind = 8,
  kRtldGlobal = 0x100,
  kRtldNoDelete = 0x1000,
};

// prepare.c
void PrepareMemory(uint64_t resolver_first, uint64_t resolver_second);
uint64_t PageSize(void);
void Protect(const struct SoldProtection* ranges, uint64_t count, uint64_t page);
void AddBias(const uint64_t* entries, uint64_t count);

// start.c
void StartLibrary(uint32_t number, char** environment);
char** Environment(void);

// names.c
void PublishNames(void);
void WithdrawNames(void);

// host_copies.c
void YieldToHostsCopies(void);

// system.c
__attribute__((noreturn)) void Die(const char* message);
void* Allocate(size_t size);  // zeros
void Free(void* memory);
void Lock(void);
void Unlock(void);

// order.c. A list holds libraries' numbers, and has room for them all. Free() frees it.
struct List {
  uint32_t count;
  uint32_t at[];
};
static inline bool Lists(const struct List* list, uint32_t number) {
  for (uint32_t i = 0; list != NULL && i < list->count; ++i) {
    if (list->at[i] == number) return true;
  }
  return false;
}
struct List* NewList(void);
struct List* BreadthFirst(uint32_t from);
struct List* DependenciesFirst(const struct List* closure);
// The first dlopen of a library sorts its closure, and the order at exit depends on the result.
void RememberClosure(uint32_t opened, bool was_loaded);
// The reverse of the order in which libraries stop, once any has been opened.
struct List* OrderAtExit(const struct List* loaded);
void AddProvider(uint32_t user, uint32_t provider);
// The member that an address of the process lies in, or kSoldNoLibrary.
uint32_t MemberAt(const void* address);

// homes.c
void RememberWorkingFolder(void);
const char* HomeOf(uint32_t number);
void SetHome(uint32_t number, const char* name);
void AppendOrigin(struct Path* path, uint32_t number);
// Appends `size` bytes of a path in which $ORIGIN is `owner`'s folder. False if that is not
// allowed.
bool AppendExpanded(struct Path* path, const char* text, size_t size, uint32_t owner);

// search.c. `asker` may be kSoldNoLibrary.
bool SearchAs(uint32_t asker, const char* name, bool (*accept)(const char* path),
              struct Path* found);
void* OpenFileAs(uint32_t asker, const char* name, int mode);
// Tries the folder in which the merge found a kept library.
bool SearchWhereFound(uint32_t number, const char* name, struct Path* found);

// which.c. These give kSoldNoLibrary for what belongs to the loader.
uint32_t MemberAtPath(const char* path);
uint32_t MemberNamed(uint32_t asker, const char* name);

// errors.c
void ClearError(void);
void SetError(uint32_t number, const char* problem);
void SetUndefinedError(uint32_t number, const char* name, const char* version);
__attribute__((noreturn)) void DieOfUndefinedSymbol(uint32_t number, const char* name,
                                                    const char* version);

// dlopen.c
void* OpenSelf(int mode);
void* OpenOutside(uint32_t number, int mode);
void KeepHandle(uint32_t number, void* handle);
struct SoldLibraryState* HandleOf(uint32_t number);

// plugins.c
bool MayBeShared(uint32_t number);
bool LoadPlugin(uint32_t plugin, const struct List* closure, int mode);
void MakeGlobal(const struct List* closure, uint32_t files_before);

#pragma GCC visibility pop
