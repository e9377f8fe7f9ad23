// SPDX-License-Identifier: 0BSD
// Answers members' dlsym and dlvsym. A member's handle, RTLD_NEXT and private symbols all need
// what the output's one symbol table cannot tell: which library defines what.
#include "runtime/runtime.h"

#define RTLD_DEFAULT ((void*)0)
#define RTLD_NEXT ((void*)-1)

struct Query {
  const char* name;
  const char* version;  // null for dlsym
  uint64_t hash;
};

static void* AskLoader(void* handle, const struct Query* query) {
  return query->version != NULL ? REAL_DLVSYM(handle, query->name, query->version)
                                : REAL_DLSYM(handle, query->name);
}

static void* AskKeptLibrary(uint32_t number, const struct Query* query) {
  void* handle = REAL_DLOPEN(String(Library(number)->names), kRtldLazy | kRtldNoLoad);
  if (handle == NULL) return NULL;
  void* found = AskLoader(handle, query);
  REAL_DLCLOSE(handle);
  return found;
}

static const struct SoldSymbol* FindIn(uint32_t number, const struct Query* query) {
  const struct SoldSymbol* at = At(sold_tables.symbols.address);
  at += Library(number)->first_symbol;
  const struct SoldSymbol* end = at + Library(number)->symbol_count;
  for (const struct SoldSymbol* high = end; at < high;) {
    const struct SoldSymbol* middle = at + (high - at) / 2;
    if (middle->hash < query->hash) {
      at = middle + 1;
    } else {
      high = middle;
    }
  }
  const struct SoldSymbol* by_default = NULL;
  int defaults = 0;
  for (; at < end && at->hash == query->hash; ++at) {
    if (query->version != NULL) {
      if ((at->flags & kSoldAnyVersion) || Equal(String(at->version), query->version)) return at;
    } else if (at->version == 0) {
      return at;
    } else if ((at->flags & kSoldHiddenVersion) == 0) {
      by_default = at;
      ++defaults;
    }
  }
  return defaults == 1 ? by_default : NULL;
}

static const struct SoldSymbol* FindInList(const uint32_t* list, uint32_t count,
                                           const struct Query* query) {
  const struct SoldSymbol* symbol = NULL;
  for (uint32_t i = 0; i < count && symbol == NULL; ++i) symbol = FindIn(list[i], query);
  return symbol;
}

static void* AddressOf(const struct SoldSymbol* symbol, const struct Query* query) {
  ClearError();
  switch (symbol->kind) {
    case kSoldSymbolAddress:
      return At(symbol->value);
    case kSoldSymbolAbsolute:
      return (void*)symbol->value;
    case kSoldSymbolIndirect:
      return CallResolver(At(symbol->value), Imports()[kSoldRealGetauxval]);
    case kSoldSymbolTls:
      return ThreadLocal(symbol->value);
    default:
      return AskKeptLibrary((uint32_t)symbol->value, query);
  }
}

// Has the loader fail too, so that its own dlerror reports it, on the right thread.
static void* NotFound(const struct Query* query, uint32_t number) {
  if (AskLoader(RTLD_DEFAULT, query) == NULL) return NULL;
  const char* parts[] = {query->name, " in ", String(Library(number)->names)};
  char text[256];
  size_t size = 0;
  for (size_t i = 0; i < 3; ++i) {
    const size_t length = Length(parts[i]) < 120 ? Length(parts[i]) : 120;
    Copy(text + size, parts[i], length);
    size += length;
  }
  text[size] = '\0';
  return REAL_DLSYM(RTLD_DEFAULT, text);
}

static void* SearchHandle(uint32_t number, const struct Query* query) {
  uint32_t list[LibraryCount()];
  const uint32_t count = BreadthFirst(number, list);
  const struct SoldSymbol* symbol = FindInList(list, count, query);
  if (symbol != NULL) return AddressOf(symbol, query);
  for (uint32_t i = 0; i < count; ++i) {
    void* found = Library(list[i])->flags & kSoldMember ? NULL : AskKeptLibrary(list[i], query);
    if (found != NULL) return found;
  }
  return NotFound(query, number);
}

static bool FindCaller(const void* code, uint32_t* caller) {
  const uint64_t address = (uint64_t)code - Bias();
  for (*caller = 0; *caller < LibraryCount(); ++*caller) {
    if (Library(*caller)->begin <= address && address < Library(*caller)->end) return true;
  }
  return false;
}

// The first definition in a member's scope, or in the part of it after that member.
static const struct SoldSymbol* SearchScope(uint32_t caller, bool after,
                                            const struct Query* query) {
  // glibc searches a plugin's own closure after the global scope. musl's RTLD_DEFAULT does not.
  const bool global_only = !after && (sold_tables.flags & kSoldIsMusl) != 0;
  const uint32_t opener = global_only ? 0 : StateOf(caller)->opener;
  uint32_t list[2 * LibraryCount() + 2];
  uint32_t count = 0;
  for (uint32_t i = 0; i < LibraryCount() && !after && count == 0; ++i) {
    if ((Library(i)->flags & kSoldHostsLibc) == 0) continue;
    list[count++] = 0;
    list[count++] = i;
  }
  for (uint32_t i = 0; i < LibraryCount() && !(after && opener != 0); ++i) {
    const bool global = __atomic_load_n(&StateOf(i)->global, __ATOMIC_RELAXED);
    if (global || (Library(i)->flags & kSoldLoadedLater) == 0) list[count++] = i;
  }
  if (opener != 0) count += BreadthFirst(opener - 1, list + count);
  uint32_t first = 0;
  while (after && first < count && list[first++] != caller) continue;
  return FindInList(list + first, count - first, query);
}

// What the loader finds in the global scope, unless that is a kept library's definition, which a
// member's private one used to come before.
static void* AskHost(const struct Query* query) {
  void* found = AskLoader(RTLD_DEFAULT, query);
  for (uint32_t i = 0; i < LibraryCount() && found != NULL; ++i) {
    const bool rival = (Library(i)->flags & kSoldMember) == 0 && FindIn(i, query) != NULL;
    if (rival && AskKeptLibrary(i, query) == found) return NULL;
  }
  if (found != NULL) ClearError();
  return found;
}

// False if the question is the loader's alone.
static bool Answer(void* handle, const char* name, const char* version, void* code, void** answer) {
  if (!IsHandle(handle) && handle != RTLD_DEFAULT && handle != RTLD_NEXT) return false;
  const struct Query query = {name, version, SoldHashName(name, Length(name))};
  if (IsHandle(handle)) {
    *answer = SearchHandle((uint32_t)((struct SoldHandle*)handle - Handle(0)), &query);
    return true;
  }
  uint32_t caller = 0;
  if (!FindCaller(code, &caller)) return false;
  const bool self_first = handle == RTLD_DEFAULT && (Library(caller)->flags & kSoldSymbolic) != 0;
  const struct SoldSymbol* own = self_first ? FindIn(caller, &query) : NULL;
  const struct SoldSymbol* symbol = own ? own : SearchScope(caller, handle == RTLD_NEXT, &query);
  if (symbol == NULL || symbol->kind == kSoldSymbolKept) return false;
  if (handle == RTLD_DEFAULT && own == NULL && (symbol->flags & kSoldExported) != 0) return false;
  *answer = handle == RTLD_DEFAULT && own == NULL ? AskHost(&query) : NULL;
  if (*answer == NULL) *answer = AddressOf(symbol, &query);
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
