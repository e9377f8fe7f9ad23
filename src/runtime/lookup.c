// SPDX-License-Identifier: 0BSD
#include "runtime/lookup.h"

#include "runtime/files.h"

// A symbol in the tables, and whose it is.
struct Hit {
  const struct SoldSymbol* symbol;
  uint32_t library;
};

// The first of `count` entries whose leading word is not below `hash`.
static uint64_t LowerBound(const void* table, uint64_t count, size_t entry_size, uint64_t hash) {
  uint64_t low = 0;
  while (low < count) {
    const uint64_t middle = low + (count - low) / 2;
    if (*(const uint64_t*)((const char*)table + middle * entry_size) < hash) {
      low = middle + 1;
    } else {
      count = middle;
    }
  }
  return low;
}

// resolve/lookup.h has the rules for versions. dlvsym differs from a relocation in that it takes no
// unversioned definition from a library that has versions.
static bool Suits(const struct SoldSymbol* symbol, const struct Query* query) {
  const bool is_relocation = query->import != NULL;
  if (query->version == NULL)
    return symbol->version == 0 || (is_relocation && (symbol->flags & kSoldFirstVersion) != 0);
  if (symbol->version != 0) return Equal(String(symbol->version), query->version);
  return is_relocation ? (symbol->flags & kSoldHiddenVersion) == 0
                       : (symbol->flags & kSoldAnyVersion) != 0;
}

const struct SoldSymbol* FindIn(uint32_t number, const struct Query* query) {
  const struct SoldSymbol* table =
      (const struct SoldSymbol*)At(sold_tables.symbols.address) + Library(number)->first_symbol;
  const uint32_t count = Library(number)->symbol_count;
  const struct SoldSymbol* by_default = NULL;
  int defaults = 0;
  for (uint64_t i = LowerBound(table, count, sizeof *table, query->hash);
       i < count && table[i].hash == query->hash; ++i) {
    if (Suits(&table[i], query)) return &table[i];
    if (query->version == NULL && (table[i].flags & kSoldHiddenVersion) == 0) {
      by_default = &table[i];
      ++defaults;
    }
  }
  return defaults == 1 ? by_default : NULL;
}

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

static void* GlobalScope(void) {
  if (LOAD(State()->global_scope) == NULL)
    STORE(State()->global_scope, REAL_DLOPEN(NULL, kRtldLazy));
  return State()->global_scope;
}

// No call does what the loader does for a relocation that wants a version. dlvsym overlooks an
// unversioned definition, such as a preloaded malloc, and dlsym may find the wrong version. So both
// are asked, and if they differ, the file of dlsym's answer tells which it is.
void* AskLoader(void* handle, const struct Query* query) {
  const char* version = query->version;
  if (query->import != NULL && query->import->hidden_version != 0)
    version = String(query->import->hidden_version);
  if (version == NULL) return REAL_DLSYM(handle, query->name);
  void* exact = REAL_DLVSYM(handle, query->name, version);
  if (query->import == NULL) return exact;

  void* plain = REAL_DLSYM(handle, query->name);
  if (plain == NULL || plain == exact) return exact;
  if (exact == NULL && query->version == NULL) return plain;
  struct LoadedFile file;
  if (!FindFileAt(plain, &file) || !DefinesWithoutVersion(&file, query->name)) return exact;
  // dlsym has passed over any file that has the name only at a hidden version.
  struct LoadedFile other;
  const bool is_global = handle == RTLD_DEFAULT || handle == State()->global_scope;
  return is_global && FindFileAt(exact, &other) && other.position < file.position ? exact : plain;
}

void* AskOutsideLibrary(uint32_t number, const struct Query* query) {
  void* kept = LOAD(StateOf(number)->loaders_handle);
  void* handle = kept != NULL ? kept : OpenOutside(number, kRtldLazy);
  void* found = handle != NULL ? AskLoader(handle, query) : NULL;
  if (handle != kept) REAL_DLCLOSE(handle);
  return found;
}

// RTLD_DEFAULT keeps the defining file loaded for as long as this one is, as a relocation would.
// But in a library it also searches that library's own needs, which need not be global.
static void* AskGlobalScope(const struct Query* query) {
  void* found = AskLoader(RTLD_DEFAULT, query);
  return found == NULL || IsProgram() ? found : AskLoader(GlobalScope(), query);
}

static const struct SoldSymbol** InstanceOf(const struct SoldSymbol* symbol) {
  const struct SoldSymbol** instances = InState(StateLayout().unique_instances);
  return instances + LowerBound(At(sold_tables.unique_names.address),
                                sold_tables.unique_names.count, sizeof(uint64_t), symbol->hash);
}

const struct SoldSymbol* Settle(const struct SoldSymbol* symbol) {
  if ((symbol->flags & kSoldUnique) == 0) return symbol;
  const struct SoldSymbol* earlier = NULL;
  __atomic_compare_exchange_n(InstanceOf(symbol), &earlier, symbol, false, __ATOMIC_ACQ_REL,
                              __ATOMIC_ACQUIRE);
  return earlier != NULL ? earlier : symbol;
}

// A unique symbol has one instance in the process, whatever the scopes. A kept library that defines
// it cannot see a plugin's definition, so that library's instance is the one to share.
static struct Definition FindInstance(const struct SoldSymbol* symbol, const struct Query* query) {
  struct Definition instance = {LOAD(*InstanceOf(symbol)), NULL};
  for (uint32_t i = 0; i < LibraryCount() && !IsDefined(instance); ++i) {
    const struct SoldSymbol* rival = IsInside(i) ? NULL : FindIn(i, query);
    if (rival != NULL && (rival->flags & kSoldUnique) != 0)
      instance.outside = AskOutsideLibrary(i, query);
  }
  return instance;
}

static struct Definition DefinitionOf(struct Hit hit, const struct Query* query) {
  struct Definition definition = {NULL, NULL};
  if (hit.symbol == NULL) return definition;
  if ((hit.symbol->flags & kSoldUnique) != 0) definition = FindInstance(hit.symbol, query);
  if (IsDefined(definition)) return definition;
  if (hit.symbol->kind != kSoldSymbolKept && IsInside(hit.library))
    return (struct Definition){hit.symbol, NULL};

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

// Whether the loader's answer comes before the member's definition in the global scope.
static bool ComesFirst(const void* found, struct Hit hit, bool file_is_global) {
  // The loader's answer in the root may be a program's PLT entry or its copy of a variable, and in
  // no member, a thunk. Those are the symbol's address. In any other member it is one of our
  // exports, and the tables know better which version was meant.
  const uint32_t member = MemberAt(found);
  if (member != kSoldNoLibrary) return member == 0 && (hit.library != 0 || IsProgram());
  struct LoadedFile file;
  if (!FindFileAt(found, &file)) return true;
  if (IsSelf(&file)) return hit.symbol->kind == kSoldSymbolIndirect && !IsLate(hit.library);
  if (IsLate(hit.library) || !file_is_global)
    return file.position < StateOf(hit.library)->files_before;
  struct LoadedFile self;
  return (hit.symbol->flags & kSoldExported) != 0 ||
         (FindFileAt(&sold_tables, &self) && file.position < self.position);
}

static bool IsInsideHit(struct Hit hit) {
  return hit.symbol != NULL && hit.symbol->kind != kSoldSymbolKept && IsInside(hit.library);
}

struct Definition LookUpGlobal(const struct Scope* scope, const struct Query* query) {
  const struct Hit hit = FindGlobal(scope, query);
  void* found = AskGlobalScope(query);
  const bool take_loaders =
      found != NULL && (!IsInsideHit(hit) || ComesFirst(found, hit, scope->file_is_global));
  return take_loaders ? (struct Definition){NULL, found} : DefinitionOf(hit, query);
}

struct Definition LookUp(const struct Scope* scope, const struct Query* query) {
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

// A file without exports gives no way to tell, and is taken to be global.
struct Scope ScopeOf(uint32_t asker, const struct List* local, bool local_first) {
  const char* probe = String(Output()->probe);
  return (struct Scope){asker, local, local_first,
                        *probe == '\0' || REAL_DLSYM(GlobalScope(), probe) != NULL};
}

void* AddressOf(struct Definition definition) {
  if (definition.inside == NULL) return definition.outside;
  const struct SoldSymbol* symbol = Settle(definition.inside);
  switch (symbol->kind) {
    case kSoldSymbolAbsolute:
      return (void*)symbol->value;
    case kSoldSymbolIndirect:
      return CallResolver(At(symbol->value), REAL_GETAUXVAL);
    case kSoldSymbolTls:
      return ThreadLocal(symbol->value);
    default:
      return At(symbol->value);
  }
}
