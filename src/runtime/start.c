// SPDX-License-Identifier: 0BSD
// Runs the members' constructors and destructors.
#include "runtime/runtime.h"

typedef void (*Constructor)(int argc, char** argv, char** environment);
typedef void (*Destructor)(void);

void StartLibrary(uint32_t number, char** environment) {
  uint8_t waiting = kSoldWaiting;
  if (!__atomic_compare_exchange_n(&Phases()[number], &waiting, kSoldStarted, false,
                                   __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
    return;
  const struct SoldLibrary* library = Library(number);
  const struct SoldState* state = State();
  if (library->init != 0) ((Constructor)At(library->init))(state->argc, state->argv, environment);
  const Constructor* array = At(library->init_array.address);
  for (uint64_t i = 0; i < library->init_array.count; ++i) {
    array[i](state->argc, state->argv, environment);
  }
}

static void StopLibrary(uint32_t number) {
  if (LOAD(Phases()[number]) != kSoldStarted) return;
  const struct SoldLibrary* library = Library(number);
  const Destructor* array = At(library->fini_array.address);
  for (uint64_t i = library->fini_array.count; i > 0; --i) array[i - 1]();
  if (library->fini != 0) ((Destructor)At(library->fini))();
}

static void RefreshThreadLocals(void) {
  const struct SoldThreadWord* word = At(sold_tables.thread_words.address);
  for (uint64_t i = 0; i < sold_tables.thread_words.count; ++i, ++word) {
    UnalignedWord* own = ThreadLocal(word->offset);
    if (*own == word->unrelocated) *own = *(const UnalignedWord*)At(word->source);
  }
}

char** Environment(void) {
  return Imports()[kSoldEnviron] ? *(char***)Imports()[kSoldEnviron] : NULL;
}

// The loader reads its variables once, and takes no notice of what the program sets later.
static void RememberLoadersSettings(void) {
  for (char** entry = Environment(); entry != NULL && *entry != NULL; ++entry) {
    const char* folders = After(*entry, "LD_LIBRARY_PATH=");
    const char* bind_now = After(*entry, "LD_BIND_NOW=");
    if (folders != NULL) State()->library_path = folders;
    if (bind_now != NULL) State()->bind_now = *bind_now != '\0' && !IsMusl();
  }
}

static void StartAll(int argc, char** argv, char** environment) {
  RefreshThreadLocals();
  State()->argc = argc;
  State()->argv = argv;
  if (WrapsCalls()) {
    RememberLoadersSettings();
    RememberWorkingFolder();
  }
  PublishNames();
  YieldToHostsCopies();
  const uint32_t* order = At(sold_tables.start_order.address);
  for (uint64_t i = 0; i < sold_tables.start_order.count; ++i) StartLibrary(order[i], environment);
  STORE(State()->all_started, true);
}

void sold_start(int argc, char** argv, char** environment) {
  PrepareMemory(0, 0);
  StartAll(argc, argv, environment);
}

// In a glibc program the members start before the old entry point. From the program's own init
// array they would start after the loader's exit handler is registered, and their static objects
// would be destroyed too early.
void* sold_enter(uint64_t* stack) {
  const int argc = (int)stack[0];
  char** argv = (char**)(stack + 1);
  StartAll(argc, argv, argv + argc + 1);
  return At(sold_tables.entry);
}

ASSEMBLY_FUNCTION(sold_entry, SOLD_ENTRY_CODE);

// After a dlopen, the loader would sort all that it has loaded afresh.
static void StopAfterDlopen(void) {
  struct List* loaded = NewList();
  for (uint32_t i = 0; i < LibraryCount() && !IsLate(i); ++i) loaded->at[loaded->count++] = i;
  const uint32_t loaded_later = LOAD(State()->loaded_later);
  for (uint32_t i = 0; i < loaded_later; ++i) loaded->at[loaded->count++] = StateOf(i)->load_log;
  struct List* order = OrderAtExit(loaded);
  const bool root_first = IsProgram() && !IsMusl();
  if (root_first) StopLibrary(0);
  for (uint32_t i = order->count; i > 0; --i) {
    if (!root_first || order->at[i - 1] != 0) StopLibrary(order->at[i - 1]);
  }
  Free(order);
  Free(loaded);
}

// A library may be about to be unmapped. The loader must then know nothing that lies in it, and
// what it alone kept loaded has to go too.
static void LetGo(void) {
  WithdrawNames();
  for (uint32_t i = 0; i < LibraryCount() && WrapsCalls(); ++i) {
    void* handle = __atomic_exchange_n(&StateOf(i)->loaders_handle, NULL, __ATOMIC_ACQ_REL);
    if (handle != NULL) REAL_DLCLOSE(handle);
    Free(__atomic_exchange_n(&StateOf(i)->providers, NULL, __ATOMIC_ACQ_REL));
    Free(__atomic_exchange_n(&StateOf(i)->sorted_closure, NULL, __ATOMIC_ACQ_REL));
  }
}

void sold_stop(void) {
  if (LOAD(State()->any_asked_for)) {
    StopAfterDlopen();
  } else {
    const uint32_t* order = At(sold_tables.start_order.address);
    for (uint64_t i = sold_tables.start_order.count; i > 0; --i) StopLibrary(order[i - 1]);
  }
  if (!IsProgram()) LetGo();
}
