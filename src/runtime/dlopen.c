// SPDX-License-Identifier: 0BSD
// Answers members' dlopen and dlclose. which.c tells a member from an outside file.
#include "runtime/files.h"

// The loader's handle for this file, to be closed by the caller. Null while it is being unloaded.
void* OpenSelf(int mode) {
  struct LoadedFile self;
  if (!IsProgram() && !FindFileAt(&sold_tables, &self)) return NULL;
  return REAL_DLOPEN(IsProgram() ? NULL : self.name, kRtldLazy | kRtldNoLoad | mode);
}

// The same for a kept library, or a member that is elsewhere. Null if it is not loaded.
void* OpenOutside(uint32_t number, int mode) {
  const struct SoldLinkMap* known = LOAD(StateOf(number)->loaders_handle);
  return REAL_DLOPEN(known != NULL ? known->name : NameOf(number), kRtldNoLoad | mode);
}

// Takes over a handle of the loader's for such a library.
void KeepHandle(uint32_t number, void* handle) {
  void* none = NULL;
  if (!WrapsCalls() || !__atomic_compare_exchange_n(&StateOf(number)->loaders_handle, &none, handle,
                                                    false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) {
    REAL_DLCLOSE(handle);
  }
}

struct SoldLibraryState* HandleOf(uint32_t number) {
  struct SoldLibraryState* handle = StateOf(number);
  STORE(handle->map.bias, Bias() + Library(number)->bias);
  STORE(handle->map.dynamic, State()->empty_dynamic);
  HomeOf(number);  // which is its name
  return handle;
}

static void Start(uint32_t opened, const struct List* closure) {
  struct List* order = DependenciesFirst(closure);
  Lock();
  for (uint32_t i = 0; i < order->count; ++i) {
    // A program starts only through its entry point.
    if (order->at[i] != 0 || !IsProgram()) StartLibrary(order->at[i], Environment());
  }
  // In a nested call, some of the constructors may still be running.
  if (State()->lock_depth == 1) STORE(StateOf(opened)->opened, true);
  Unlock();
  Free(order);
}

static bool LoadAndStart(uint32_t number, int mode) {
  const bool to_global =
      IsLate(number) && (mode & kRtldGlobal) != 0 && !LOAD(StateOf(number)->global);
  const bool started = IsLate(number) ? LOAD(StateOf(number)->opened) : LOAD(State()->all_started);
  if (started && !to_global) return true;
  struct List* closure = BreadthFirst(number);
  const uint32_t files_before = CountFiles();
  const bool loaded = IsLoaded(number) || LoadPlugin(number, closure, mode);
  if (loaded && to_global) MakeGlobal(closure, files_before);
  if (loaded) Start(number, closure);
  Free(closure);
  return loaded;
}

// A library stays loaded for as long as any of its members is open.
static void Hold(uint32_t number, int mode) {
  __atomic_add_fetch(&StateOf(number)->opens, 1, __ATOMIC_RELAXED);
  if (IsProgram()) return;
  void* self = OpenSelf(mode & (IsLate(number) ? kRtldNoDelete : kRtldNoDelete | kRtldGlobal));
  if (self == NULL) return;
  STORE(State()->self, self);
  __atomic_add_fetch(&State()->holds, 1, __ATOMIC_ACQ_REL);
}

static void* OpenMember(uint32_t number, const char* asked_for, int mode) {
  if (!IsInside(number)) return OpenOutside(number, mode);
  const bool was_loaded = IsLoaded(number);
  if (!was_loaded) {
    void* loaders_copy = MayBeShared(number) ? REAL_DLOPEN(asked_for, mode | kRtldNoLoad) : NULL;
    if (loaders_copy != NULL || (mode & kRtldNoLoad) != 0) {
      ClearError();
      return loaders_copy;
    }
    if (HasSlash(asked_for)) SetHome(number, asked_for);
  }
  if (!LoadAndStart(number, mode)) return NULL;
  RememberClosure(number, was_loaded);
  STORE(State()->any_asked_for, true);
  Hold(number, mode);
  ClearError();
  return HandleOf(number);
}

// These two return false if the loader can be left to it.

static bool OpenByPath(uint32_t caller, const char* given, int mode, void** handle) {
  struct Path* path = Allocate(sizeof *path);
  // musl expands nothing here.
  const bool expands =
      caller != kSoldNoLibrary && !IsMusl() && AppendExpanded(path, given, Length(given), caller);
  const char* name = expands ? path->text : given;
  const uint32_t number = MemberAtPath(name);
  const bool is_ours = number != kSoldNoLibrary || !Equal(name, given);
  if (is_ours)
    *handle = number != kSoldNoLibrary ? OpenMember(number, name, mode) : REAL_DLOPEN(name, mode);
  Free(path);
  return is_ours;
}

static bool OpenByName(uint32_t caller, const char* name, int mode, void** handle) {
  // musl searches the program's run path, whoever calls it.
  const uint32_t asker = !IsMusl() ? caller : IsProgram() ? 0 : kSoldNoLibrary;
  const uint32_t number = MemberNamed(asker, name);
  if (number == kSoldNoLibrary && (IsMusl() || caller == kSoldNoLibrary)) return false;
  *handle =
      number != kSoldNoLibrary ? OpenMember(number, name, mode) : OpenFileAs(caller, name, mode);
  return true;
}

void* sold_dlopen(const char* name, int mode) {
  void* handle = NULL;
  if (name == NULL) {
    handle = REAL_DLOPEN(NULL, mode);
    if (handle != NULL) STORE(State()->global_scope, handle);
    return handle;
  }
  const uint32_t caller = MemberAt(__builtin_return_address(0));
  const bool is_valid = *name != '\0' && (IsMusl() || (mode & (kRtldLazy | kRtldNow)) != 0);
  if (is_valid && (HasSlash(name) ? OpenByPath : OpenByName)(caller, name, mode, &handle))
    return handle;
  TAIL_CALL REAL_DLOPEN(name, mode);
}

// Lowers a counter, unless it is zero.
static bool TakeOne(uint32_t* counter) {
  uint32_t count = LOAD(*counter);
  while (count != 0 && !__atomic_compare_exchange_n(counter, &count, count - 1, false,
                                                    __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) {
  }
  return count != 0;
}

int sold_dlclose(void* handle) {
  if (IsHandle(handle)) {
    if (!TakeOne(&StateOf(NumberOf(handle))->opens) && !IsMusl()) {
      SetError(NumberOf(handle), "shared object not open");
      return -1;
    }
    if (!TakeOne(&State()->holds)) {
      ClearError();
      return 0;
    }
    handle = LOAD(State()->self);
  }
  // This may unmap the runtime, so it must not return here.
  TAIL_CALL REAL_DLCLOSE(handle);
}
