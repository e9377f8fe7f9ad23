// SPDX-License-Identifier: 0BSD
// Answers members' dlopen, dlclose and dlinfo for the libraries inside this file.
#include "runtime/runtime.h"

enum { kFutexWaitPrivate = 128, kFutexWakePrivate = 129 };

// Constructors run under this lock, and may take it again. It holds the process's id, so that a
// child of fork does not wait for a thread that it does not have.
static void Lock(void) {
  struct SoldState* state = State();
  if (__atomic_load_n(&state->lock_owner, __ATOMIC_RELAXED) == ThreadPointer()) {
    ++state->lock_depth;
    return;
  }
  const uint32_t process = (uint32_t)SystemCall(kSysGetpid, 0, 0, 0, 0);
  while (__atomic_exchange_n(&state->lock, process, __ATOMIC_ACQUIRE) == process) {
    SystemCall(kSysFutex, (uint64_t)&state->lock, kFutexWaitPrivate, process, 0);
  }
  __atomic_store_n(&state->lock_owner, ThreadPointer(), __ATOMIC_RELAXED);
  state->lock_depth = 1;
}

static void Unlock(void) {
  struct SoldState* state = State();
  if (--state->lock_depth != 0) return;
  __atomic_store_n(&state->lock_owner, 0, __ATOMIC_RELAXED);
  __atomic_store_n(&state->lock, 0, __ATOMIC_RELEASE);
  SystemCall(kSysFutex, (uint64_t)&state->lock, kFutexWakePrivate, 1, 0);
}

bool IsHandle(const void* handle) {
  return (uint64_t)handle - (uint64_t)Handle(0) < LibraryCount() * sizeof(struct SoldHandle);
}

// A call that succeeds leaves no earlier error for dlerror.
void ClearError(void) { ((char* (*)(void))Imports()[kSoldRealDlerror])(); }

static bool FindMember(const char* path, uint32_t* found) {
  const char* wanted = path;
  for (const char* at = path; *at != '\0'; ++at) {
    if (*at == '/') wanted = at + 1;
  }
  for (*found = 0; *found < LibraryCount(); ++*found) {
    if ((Library(*found)->flags & kSoldMember) == 0) continue;
    for (const char* name = String(Library(*found)->names); *name; name += Length(name) + 1) {
      if (Equal(name, wanted)) return true;
    }
  }
  return false;
}

// The loader's handle for this file, to be closed by the caller.
static void* OpenSelf(int mode) {
  struct {
    const char* file;
    void* rest[3];
  } info;
  info.file = NULL;
  if ((sold_tables.flags & kSoldIsProgram) == 0) {
    ((int (*)(const void*, void*))Imports()[kSoldRealDladdr])(&sold_tables, &info);
  }
  return REAL_DLOPEN(info.file, kRtldLazy | kRtldNoLoad | mode);
}

static bool IsLoaded(uint32_t number) {
  return (Library(number)->flags & kSoldLoadedLater) == 0 || StateOf(number)->opener != 0;
}

static void LoadAndStart(uint32_t opened, bool global) {
  uint32_t list[LibraryCount()];
  uint32_t order[LibraryCount()];
  const uint32_t count = BreadthFirst(opened, list);
  for (uint32_t i = 0; i < count; ++i) {
    if (global) __atomic_store_n(&StateOf(list[i])->global, 1, __ATOMIC_RELAXED);
    if (IsLoaded(list[i])) continue;
    StateOf(list[i])->opener = opened + 1;
    StateOf(State()->loaded_later)->load_log = list[i];
    __atomic_add_fetch(&State()->loaded_later, 1, __ATOMIC_RELEASE);
  }
  DependenciesFirst(list, count, order, false);
  char** environment = Imports()[kSoldEnviron] ? *(char***)Imports()[kSoldEnviron] : NULL;
  for (uint32_t i = 0; i < count; ++i) {
    // What is opened starts last, even in a cycle. A program starts only through its entry point.
    const bool program = order[i] == 0 && (sold_tables.flags & kSoldIsProgram) != 0;
    if (order[i] != opened && !program) StartLibrary(order[i], environment);
  }
  StartLibrary(opened, environment);
}

static void* OpenMember(uint32_t number, int mode) {
  const struct SoldLibrary* library = Library(number);
  const bool later = (library->flags & kSoldLoadedLater) != 0;
  const bool global = (mode & kRtldGlobal) != 0;
  struct SoldHandle* handle = Handle(number);
  __atomic_store_n(&handle->bias, Bias() + library->bias, __ATOMIC_RELAXED);
  __atomic_store_n(&handle->name, String(library->names), __ATOMIC_RELAXED);

  const bool ready = later ? !global && __atomic_load_n(&StateOf(number)->opened, __ATOMIC_ACQUIRE)
                           : __atomic_load_n(&State()->all_started, __ATOMIC_ACQUIRE);
  __atomic_store_n(&State()->any_asked_for, 1, __ATOMIC_RELAXED);
  __atomic_store_n(&StateOf(number)->asked_for, 1, __ATOMIC_RELAXED);
  if (!ready) {
    Lock();
    if ((mode & kRtldNoLoad) != 0 && !IsLoaded(number)) {
      handle = NULL;
    } else {
      LoadAndStart(number, global);
      // In a nested call, some of the constructors may still be running.
      if (State()->lock_depth == 1) __atomic_store_n(&StateOf(number)->opened, 1, __ATOMIC_RELEASE);
    }
    Unlock();
  }
  const int lasting = mode & (later ? kRtldNoDelete : kRtldNoDelete | kRtldGlobal);
  void* self = handle != NULL && lasting != 0 ? OpenSelf(lasting) : NULL;
  if (self != NULL) REAL_DLCLOSE(self);
  ClearError();
  return handle;
}

void* sold_dlopen(const char* path, int mode) {
  uint32_t number = 0;
  if (path != NULL && FindMember(path, &number)) return OpenMember(number, mode);
  TAIL_CALL REAL_DLOPEN(path, mode);
}

int sold_dlclose(void* handle) {
  if (IsHandle(handle)) {
    ClearError();
    return 0;
  }
  TAIL_CALL REAL_DLCLOSE(handle);
}

int sold_dlinfo(void* handle, int request, void* answer) {
  int (*real)(void*, int, void*) = Imports()[kSoldRealDlinfo];
  if (IsHandle(handle)) {
    void* self = OpenSelf(0);
    if (self == NULL) return -1;
    REAL_DLCLOSE(self);  // it stays loaded: this code is part of it
    return real(self, request, answer);
  }
  TAIL_CALL real(handle, request, answer);
}
