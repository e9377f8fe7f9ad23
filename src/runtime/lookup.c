// SPDX-License-Identifier: 0BSD
#include "runtime/lookup.h"

#include "runtime/files.h"

// A symbol in the tables, and whose it is.
struct Hit {
  const struct SoldSymbol* symbol;
  uint32_t library;
};

static bool Try(uint32_t number, const struct Query* query, struct Hit* hit) {
  *hit = (struct Hit){FindIn(number, query), number};
  return hit->symbol != NULL;
}

static struct Hit FindInList(const struct List* list, uint32_t first, const struct Query* query) {
  struct Hit hit = {NULL, 0};
  for (uint32_t i = first; list != NULL && i < list->count && !Try(list->at[i], query, &hit); ++i) {
  }
  return hit;
}

// A library's host has the C library already, ahead of all that the root needs.
static struct Hit FindStarted(bool file_is_global, const struct Query* query) {
  struct Hit hit = {NULL, 0};
  if (file_is_global && Try(0, query, &hit)) return hit;
  for (uint32_t i = 1; i < LibraryCount() && !IsProgram(); ++i) {
    if ((Library(i)->flags & kSoldHostsLibc) != 0 && Try(i, query, &hit)) return hit;
  }
  for (uint32_t i = 1; i < LibraryCount() && file_is_global && !IsLate(i); ++i) {
    if (Try(i, query, &hit)) return hit;
  }
  return hit;
}

const struct SoldSymbol* FindAtStart(const struct Query* query) {
  return FindStarted(true, query).symbol;
}

static struct Hit FindGlobal(const struct Scope* scope, const struct Query* query) {
  struct Hit hit = FindStarted(scope->file_is_global, query);
  const uint32_t made_global = LOAD(State()->made_global);
  for (uint32_t i = 0; i < made_global && hit.symbol == NULL; ++i)
    Try(StateOf(i)->global_log, query, &hit);
  return hit;
}

// A unique symbol has one instance in the process, whatever the scopes. A kept library that defines
// it cannot see a plugin's definition, so that library's instance is the one to share.
static struct Definition FindInstance(const struct SoldSymbol* symbol, const struct Query* query) {
  struct Definition instance = {SettledInstance(symbol), NULL};
  for (uint32_t i = 0; i < LibraryCount() && !IsDefined(instance); ++i) {
    const struct SoldSymbol* rival = IsInside(i) ? NULL : FindIn(i, query);
    if (rival != NULL && (rival->flags & kSoldUnique) != 0)
      instance.outside = AskOutsideLibrary(i, query);
  }
  return instance;
}

// A kept library's entry for a unique symbol leads to the one instance, which may be a member's.
static bool IsInsideHit(struct Hit hit) {
  return hit.symbol != NULL && hit.symbol->kind != kSoldSymbolKept &&
         LOAD(Phases()[hit.library]) != kSoldElsewhere;
}

static struct Definition DefinitionOf(struct Hit hit, const struct Query* query) {
  struct Definition definition = {NULL, NULL};
  if (hit.symbol == NULL) return definition;
  if ((hit.symbol->flags & kSoldUnique) != 0) definition = FindInstance(hit.symbol, query);
  if (IsDefined(definition)) return definition;
  if (IsInsideHit(hit)) return (struct Definition){hit.symbol, NULL};

  // The tables have chosen the version, so the loader is asked for just that.
  const uint32_t owner =
      hit.symbol->kind == kSoldSymbolKept ? (uint32_t)hit.symbol->value : hit.library;
  const bool same_symbol = owner == hit.library && hit.symbol->version != 0;
  const struct Query exact = {query->name, same_symbol ? String(hit.symbol->version) : NULL,
                              query->hash, NULL};
  return (struct Definition){NULL, AskOutsideLibrary(owner, &exact)};
}

struct Definition LookUpInList(const struct List* list, uint32_t first, const struct Query* query) {
  struct Definition definition = DefinitionOf(FindInList(list, first, query), query);
  // The tables do not list what only one kept library defines.
  for (uint32_t i = first; list != NULL && i < list->count && !IsDefined(definition); ++i) {
    if (!IsMember(list->at[i])) definition.outside = AskOutsideLibrary(list->at[i], query);
  }
  return definition;
}

// The tables know where a kept library is in the global scope, unless the host had loaded it.
static bool IsOwnKeptLibrary(const struct LoadedFile* file) {
  struct LoadedFile self;
  FindFileAt(&sold_tables, &self);
  for (uint32_t i = 0; i < LibraryCount() && file->position > self.position; ++i) {
    if (!IsMember(i) && AnswersTo(file, NameOf(i))) return true;
  }
  return false;
}

// Whether the loader's answer comes before the member's definition in the global scope.
static bool ComesFirst(const void* found, struct Hit hit, const struct Query* query,
                       bool file_is_global) {
  // The loader's answer in a program's root may be its PLT entry, and in no member, a thunk. Those
  // are the symbol's address. Otherwise it is one of our exports, and the tables know better which
  // version was meant.
  const uint32_t member = MemberAt(found);
  if (member != kSoldNoLibrary) {
    const struct Query any_version = {query->name, NULL, query->hash, query->import};
    return member == 0 && IsProgram() && (hit.library == 0 || FindIn(0, &any_version) == NULL);
  }
  struct LoadedFile file;
  if (!FindFileAt(found, &file)) return true;
  if (IsSelf(&file)) return hit.symbol->kind == kSoldSymbolIndirect && !IsLate(hit.library);
  if (IsLate(hit.library) || !file_is_global)
    return file.position < StateOf(hit.library)->files_before && !IsOwnKeptLibrary(&file);
  struct LoadedFile self;
  return (hit.symbol->flags & kSoldExported) != 0 ||
         (FindFileAt(&sold_tables, &self) && file.position < self.position);
}

// Among kept libraries the loader knows the order, but AskForVersion can pass over a definition
// without a version.
static bool MayHaveBeenPassedOver(struct Hit hit, const void* found, const struct Query* query) {
  struct LoadedFile file;
  return hit.symbol != NULL && hit.symbol->version == 0 && query->import != NULL &&
         query->version != NULL && FindFileAt(found, &file) && IsOwnKeptLibrary(&file);
}

struct Definition LookUpGlobal(const struct Scope* scope, const struct Query* query) {
  const struct Hit hit = FindGlobal(scope, query);
  void* found = AskGlobalScope(query);
  const bool take_loaders =
      found != NULL && (IsInsideHit(hit) ? ComesFirst(found, hit, query, scope->file_is_global)
                                         : !MayHaveBeenPassedOver(hit, found, query));
  return take_loaders ? (struct Definition){NULL, found} : DefinitionOf(hit, query);
}

static struct Definition SearchScope(const struct Scope* scope, const struct Query* query) {
  struct Hit hit = {NULL, 0};
  if ((Library(scope->asker)->flags & kSoldSymbolic) != 0 && Try(scope->asker, query, &hit))
    return DefinitionOf(hit, query);
  if (query->import != NULL && (query->import->flags & kSoldStaysInside) != 0 &&
      !scope->local_first) {
    hit = FindGlobal(scope, query);
    if (hit.symbol == NULL) hit = FindInList(scope->local, 0, query);
    // What is exported all the same may be a program's PLT entry.
    if (IsInsideHit(hit) && !(IsProgram() && !IsLate(hit.library))) return DefinitionOf(hit, query);
  }
  const struct Definition first =
      scope->local_first ? LookUpInList(scope->local, 0, query) : LookUpGlobal(scope, query);
  if (IsDefined(first)) return first;
  return scope->local_first ? LookUpGlobal(scope, query) : LookUpInList(scope->local, 0, query);
}

static bool NeedsAlready(const struct Scope* scope, uint32_t number) {
  if (scope->local != NULL && scope->local->at[0] == scope->asker)
    return Lists(scope->local, number);
  for (uint32_t i = 0; i < Library(scope->asker)->need_count; ++i) {
    if (NeedsOf(scope->asker)[i] == number) return true;
  }
  return number == scope->asker;
}

struct Definition LookUp(const struct Scope* scope, const struct Query* query) {
  const struct Definition definition = SearchScope(scope, query);
  if (definition.inside == NULL || !IsLate(scope->asker)) return definition;
  const uint32_t owner = OwnerOf(definition.inside);
  if (owner != kSoldNoLibrary && IsLate(owner) && !NeedsAlready(scope, owner))
    AddProvider(scope->asker, owner);
  return definition;
}

struct Definition LookUpInEveryScope(uint32_t asker, const struct Query* query) {
  struct Definition definition = {NULL, NULL};
  const uint32_t loaded_later = LOAD(State()->loaded_later);
  for (uint32_t i = 0; i < loaded_later && !IsDefined(definition); ++i) {
    const uint32_t plugin = StateOf(i)->load_log;
    if (StateOf(plugin)->opener != plugin + 1) continue;
    struct List* closure = BreadthFirst(plugin);
    if (Lists(closure, asker)) {
      const struct Scope scope = ScopeOf(asker, closure, StateOf(asker)->binds_deep);
      definition = LookUp(&scope, query);
    }
    Free(closure);
  }
  return definition;
}

// A file without exports gives no way to tell, and is taken to be global.
struct Scope ScopeOf(uint32_t asker, const struct List* local, bool local_first) {
  const char* probe = String(Output()->probe);
  return (struct Scope){asker, local, local_first,
                        *probe == '\0' || REAL_DLSYM(GlobalScope(), probe) != NULL};
}
