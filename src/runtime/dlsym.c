// SPDX-License-Identifier: 0BSD
// Answers members' dlsym and dlvsym. lookup.h says how a scope is searched; this file picks it.
#include "runtime/files.h"
#include "runtime/lookup.h"

// Where each mark is, from the start of this table.
extern const uint32_t sold_marks[] __attribute__((visibility("hidden")));

static void* Conclude(struct Definition definition, uint32_t number, const struct Query* query) {
  if (!IsDefined(definition)) {
    SetUndefinedError(number, query->name, query->version);
    return NULL;
  }
  ClearError();
  return AddressOf(definition);
}

static void* SearchHandle(uint32_t number, const struct Query* query) {
  // Nearly always the library has the symbol itself, and its closure need not be listed.
  const struct SoldSymbol* own = FindIn(number, query);
  if (own != NULL && own->kind != kSoldSymbolKept && (own->flags & kSoldUnique) == 0) {
    return Conclude((struct Definition){own, NULL}, number, query);
  }
  struct List* closure = BreadthFirst(number);
  const struct Definition definition = LookUpInList(closure, 0, query);
  Free(closure);
  return Conclude(definition, number, query);
}

// The plugin that loaded a library, or the root.
static uint32_t OpenerOf(uint32_t number) {
  return IsLate(number) ? StateOf(number)->opener - 1 : 0;
}

// Whether the loader knows all that a lookup from this library could find.
static bool LoaderKnows(uint32_t asker, const struct Query* query) {
  if (IsLate(asker) || LOAD(State()->made_global) != 0 ||
      (Library(asker)->flags & kSoldSymbolic) != 0)
    return false;
  const struct SoldSymbol* symbol = FindAtStart(query);
  return symbol == NULL || symbol->kind == kSoldSymbolKept || (symbol->flags & kSoldExported) != 0;
}

static void* SearchDefault(uint32_t asker, const struct Query* query) {
  if (LoaderKnows(asker, query)) return AskLoader(RTLD_DEFAULT, query);
  if (IsLate(asker) && !IsMusl()) return Conclude(LookUpInEveryScope(asker, query), asker, query);
  // glibc goes on to the closure that the caller was loaded with. musl does not.
  struct List* local = IsMusl() ? NULL : BreadthFirst(0);
  const struct Scope scope = ScopeOf(asker, local, false);
  const struct Definition definition = LookUp(&scope, query);
  Free(local);
  // The host may have loaded this file as part of a larger closure.
  if (!IsDefined(definition) && !IsLate(asker)) return AskLoader(RTLD_DEFAULT, query);
  return Conclude(definition, asker, query);
}

// The handle from dlopen(NULL).
static void* SearchGlobalScope(void* handle, const struct Query* query) {
  const struct Scope scope = ScopeOf(0, NULL, false);
  const struct Definition definition = LookUpGlobal(&scope, query);
  return IsDefined(definition) ? Conclude(definition, 0, query) : AskLoader(handle, query);
}

// Whether an address lies in one of the kept libraries that are among the first `count` of a list.
static bool IsInKeptLibrary(const void* address, const struct List* list, uint32_t count) {
  struct LoadedFile file;
  if (!FindFileAt(address, &file)) return false;
  for (uint32_t i = 0; i < count; ++i) {
    if (!IsMember(list->at[i]) && AnswersTo(&file, NameOf(list->at[i]))) return true;
  }
  return false;
}

// To the loader, all kept libraries come after this file, and so do preloaded ones. For a member
// that came later, some of those were already behind it.
static bool IsAhead(const void* address, const struct List* scope, uint32_t next) {
  struct LoadedFile file;
  struct LoadedFile libc;
  if (IsInKeptLibrary(address, scope, next)) return false;
  return IsInKeptLibrary(address, scope, scope->count) || !FindFileAt(address, &file) ||
         !FindFileAt(Imports()[kSoldRealLfind], &libc) || file.position > libc.position;
}

static struct Definition FindNext(uint32_t asker, const struct List* scope,
                                  const struct Query* query) {
  uint32_t next = 0;
  while (scope->at[next++] != asker) continue;
  struct Definition found = LookUpInList(scope, next, query);
  if (found.inside != NULL) return found;
  if (asker == 0) {
    void* loaders = AskLoader(RTLD_NEXT, query);
    if (loaders != NULL) return (struct Definition){NULL, loaders};
  }
  // A kept library's handle also searches what that library needs.
  if (found.outside != NULL && !IsInKeptLibrary(found.outside, scope, next)) return found;
  found.outside = IsLate(asker) ? NULL : AskLoader(RTLD_NEXT, query);
  if (found.outside != NULL && !IsAhead(found.outside, scope, next)) found.outside = NULL;
  // A program's scope goes on with the plugins that have become global.
  for (uint32_t i = 0;
       i < LOAD(State()->made_global) && IsProgram() && !IsLate(asker) && !IsDefined(found); ++i) {
    const uint32_t number = StateOf(i)->global_log;
    if (IsLate(number) && IsInside(number)) found.inside = FindIn(number, query);
  }
  return found;
}

static void* SearchNext(uint32_t asker, const struct Query* query) {
  struct List* scope = BreadthFirst(OpenerOf(asker));
  const struct Definition definition = FindNext(asker, scope, query);
  Free(scope);
  return Conclude(definition, asker, query);
}

// A member that looks up dlopen gets what it would have by calling it.
static void* Wrapped(void* function) {
  for (int i = 0; i <= kSoldRealIteratePhdr && function != NULL; ++i) {
    if (function == Imports()[i]) return (char*)sold_marks + sold_marks[kSoldDlopen + i];
  }
  return function;
}

// False if the question is the loader's alone.
static bool Answer(void* handle, const char* name, const char* version, void* code, void** answer) {
  const uint32_t asker = MemberAt(code);
  if (asker == kSoldNoLibrary && !IsHandle(handle)) return false;
  const struct Query query = NewQuery(name, version);
  if (IsHandle(handle)) {
    *answer = SearchHandle(NumberOf(handle), &query);
  } else if (handle == RTLD_DEFAULT) {
    *answer = SearchDefault(asker, &query);
  } else if (handle == RTLD_NEXT) {
    *answer = SearchNext(asker, &query);
  } else if (handle == LOAD(State()->global_scope)) {
    *answer = SearchGlobalScope(handle, &query);
  } else {
    *answer = AskLoader(handle, &query);
  }
  *answer = Wrapped(*answer);
  return true;
}

void* sold_dlsym(void* handle, const char* name) {
  void* answer = NULL;
  if (Answer(handle, name, NULL, __builtin_return_address(0), &answer)) return answer;
  TAIL_CALL REAL_DLSYM(handle, name);
}

void* sold_dlvsym(void* handle, const char* name, const char* version) {
  void* answer = NULL;
  if (Answer(handle, name, version, __builtin_return_address(0), &answer)) return answer;
  TAIL_CALL REAL_DLVSYM(handle, name, version);
}
