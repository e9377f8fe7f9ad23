// SPDX-License-Identifier: 0BSD
// Looks a symbol up as the loader would have, for dlsym and for a plugin's relocations.
//
// The output's one symbol table cannot tell which library defines what, and has nothing of plugins
// or of private members. The runtime's tables can, but know nothing of the host or of outside
// files. So a lookup in the global scope asks both, and takes the answer whose file came first:
//
//   the global scope   host, libc | the members, kept ones | libG, outside | P, a merged plugin |
//   ... who knows it       the loader | both                   | the loader    | the tables
//
// A plugin's own closure comes next, or first with RTLD_DEEPBIND. There the tables are enough to
// find the library, and the loader is asked only for the address if that library is a kept one.
#pragma once

#include "runtime/runtime.h"

#pragma GCC visibility push(hidden)

struct Query {
  const char* name;
  const char* version;  // null for none
  uint64_t hash;
  // A relocation's lookup. It treats versions otherwise than dlsym and dlvsym do.
  const struct SoldLateImport* import;
};

static inline struct Query NewQuery(const char* name, const char* version) {
  return (struct Query){name, version, SoldHashName(name, Length(name)), NULL};
}

// Where a lookup ended. At most one of these is set.
struct Definition {
  const struct SoldSymbol* inside;
  void* outside;
};

static inline bool IsDefined(struct Definition definition) {
  return definition.inside != NULL || definition.outside != NULL;
}

// What a library's lookups search.
struct Scope {
  uint32_t asker;
  const struct List* local;  // may be null
  bool local_first;
  bool file_is_global;  // false for a library that was opened with RTLD_LOCAL
};

struct Scope ScopeOf(uint32_t asker, const struct List* local, bool local_first);
struct Definition LookUp(const struct Scope* scope, const struct Query* query);
// For a library that a plugin has loaded. Each plugin that needs it adds its closure to its scope.
struct Definition LookUpInEveryScope(uint32_t asker, const struct Query* query);
struct Definition LookUpGlobal(const struct Scope* scope, const struct Query* query);
// In `list`, from the entry `first` on.
struct Definition LookUpInList(const struct List* list, uint32_t first, const struct Query* query);

// The first among the libraries that are loaded at start. This asks only the tables.
const struct SoldSymbol* FindAtStart(const struct Query* query);

// symbols.c
const struct SoldSymbol* FindIn(uint32_t number, const struct Query* query);
// kSoldNoLibrary for a unique symbol whose instance is not that of the library that lists it.
uint32_t OwnerOf(const struct SoldSymbol* symbol);
// The one instance of a unique symbol, which is this one if it is the first to be used. Any other
// symbol is returned as it is.
const struct SoldSymbol* Settle(const struct SoldSymbol* symbol);
const struct SoldSymbol* SettledInstance(const struct SoldSymbol* symbol);  // null until then
// This may run an IFUNC resolver.
void* AddressOf(struct Definition definition);

// ask_loader.c
void* GlobalScope(void);  // the handle from dlopen(NULL)
void* AskLoader(void* handle, const struct Query* query);
void* AskGlobalScope(const struct Query* query);
void* AskOutsideLibrary(uint32_t number, const struct Query* query);

#pragma GCC visibility pop
