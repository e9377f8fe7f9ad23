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
// The runtime has one rule: the program cannot tell its answer from the loader's. Where glibc's
// function would not, ours does not allocate, make a system call, or call a function that a member
// may have wrapped; and nothing that it does at exit can fail. A memory tracker shows why. Its
// malloc calls dlsym(RTLD_NEXT, "malloc"), so a dlsym that called malloc, or called dlopen, which
// does, would never return. Hence:
//
//   - Memory is set aside in the state (memory.c), and what needs the kernel is done at the start,
//     or while a plugin is loaded, as the loader does it.
//   - The runtime's own questions go to the C library's own functions, past any wrapper (libc.c).
//   - A failing dlsym allocates its message, so the loader is not asked for what it may not have.
//     The runtime reads the loaded files' symbol tables instead (dynamic.c).
//
// The runtime is one read-only, position-independent image. It has no relocations, no variables of
// its own and no C library, since some of it runs before the file is relocated. So a table of
// pointers, or a `static int`, will not link. All addresses in the tables are those of the file
// before it is loaded, and At() adds the load bias. Threads may have small stacks, so whatever
// grows with the number of libraries, or holds a path, comes from Borrow().
//
// Each header is a layer, and its files call only the layers before it:
//
//   runtime.h    memory, the lock, constructors, and the orders of libraries
//   loader.h     the C library's own functions, and the files that the loader has loaded
//   members.h    the members' homes and names, errors, and opening outside files
//   lookup.h     searching a scope
//   plugins.h    loading a plugin
//
// On top are the wrappers, such as dlopen.c, and start.c. Most of the code serves the wrappers, so
// a library in which nothing could call one gets a second, small image that is linked without them.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "runtime/merged/tables.h"
#include SOLD_MACHINE_HEADER
#include "runtime/merged/state.h"
#include "runtime/merged/text.h"

#pragma GCC visibility push(hidden)

#ifdef SOLD_SMALL_RUNTIME
enum { kHasWrappers = false };
#else
enum { kHasWrappers = true };
#endif

extern const struct SoldTables sold_tables;
extern const uint32_t sold_landmarks[];  // where each landmark is, from the start of this table

static inline void* Landmark(int landmark) {
  return (char*)sold_landmarks + sold_landmarks[landmark];
}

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
static inline bool WrapsCalls(void) { return kHasWrappers && sold_tables.identities.count != 0; }
static inline const struct SoldIdentity* IdentityOf(uint32_t number) {
  return (const struct SoldIdentity*)At(sold_tables.identities.address) + number;
}
static inline const struct SoldOutput* Output(void) { return At(sold_tables.output.address); }

#define LOAD(variable) __atomic_load_n(&(variable), __ATOMIC_ACQUIRE)
#define STORE(variable, value) __atomic_store_n(&(variable), value, __ATOMIC_RELEASE)

// Stores `value` in the variable if that is null, and says whether it was.
#define STORE_IF_NULL(variable, value)                                                  \
  __atomic_compare_exchange_n(&(variable), &(__typeof__(variable)){NULL}, value, false, \
                              __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)
// Puts `node` at the front of a linked list that other threads may be reading or adding to.
#define PUSH(first, node)                                                                \
  for ((node)->next = LOAD(first); !__atomic_compare_exchange_n(                         \
           &(first), &(node)->next, node, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE);) { \
  }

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

// The loader finds the caller of these functions by their return address.
#define TAIL_CALL __attribute__((musttail)) return

// A function whose body is in the machine's header.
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

// system.c
__attribute__((noreturn)) void Die(const char* message);
void Lock(void);
void Unlock(void);

// memory.c
void* Borrow(void);  // a room, with whatever its last user left there
void GiveBack(void* room);
void* RoomForExit(void);
struct Path* BorrowPaths(void);  // two empty ones
void* Keep(size_t size);         // zeros, for good
const char* KeepText(const char* text);
void* MapZeros(size_t size);  // null if the kernel has none
void Unmap(const void* memory, size_t size);

// constructors.c
void StartLibrary(uint32_t number, char** environment);
void StopLibrary(uint32_t number);
char** Environment(void);

// order.c. A list holds libraries' numbers.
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
const struct List* ClosureOf(uint32_t number);  // breadth first, from that library on
struct List* DependenciesFirst(const struct List* closure, void* room);
// The first dlopen of a library sorts its closure, and the order at exit depends on the result.
void RememberClosure(uint32_t opened, bool was_loaded);
// The reverse of the order in which libraries stop, once any has been opened.
const struct List* OrderAtExit(void* room);
void AddProvider(uint32_t user, uint32_t provider);
// The member that an address of the process lies in, or kSoldNoLibrary.
uint32_t MemberAt(const void* address);

#pragma GCC visibility pop
