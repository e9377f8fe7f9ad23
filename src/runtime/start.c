// SPDX-License-Identifier: 0BSD
// Runs the members' constructors and destructors.
#include "runtime/runtime.h"

typedef void (*Constructor)(int argc, char** argv, char** environment);
typedef void (*Destructor)(void);

void StartLibrary(uint32_t number, char** environment) {
  if (__atomic_exchange_n(&StateOf(number)->started, 1, __ATOMIC_ACQ_REL)) return;
  const struct SoldLibrary* library = Library(number);
  const struct SoldState* state = State();
  if (library->init != 0) ((Constructor)At(library->init))(state->argc, state->argv, environment);
  const Constructor* array = At(library->init_array.address);
  for (uint64_t i = 0; i < library->init_array.count; ++i) {
    array[i](state->argc, state->argv, environment);
  }
}

static void StopLibrary(uint32_t number) {
  if (!__atomic_load_n(&StateOf(number)->started, __ATOMIC_ACQUIRE)) return;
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

static void StartAll(int argc, char** argv, char** environment) {
  RefreshThreadLocals();
  State()->argc = argc;
  State()->argv = argv;
  const uint32_t* order = At(sold_tables.start_order.address);
  for (uint64_t i = 0; i < sold_tables.start_order.count; ++i) StartLibrary(order[i], environment);
  __atomic_store_n(&State()->all_started, 1, __ATOMIC_RELEASE);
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

__asm__(
    ".globl sold_entry\n.hidden sold_entry\n.type sold_entry, %function\nsold_entry:\n"
    "  .cfi_startproc\n" SOLD_ENTRY_CODE "  .cfi_endproc\n");

// After a dlopen, the loader would sort all that it has loaded afresh.
static void StopAfterDlopen(void) {
  const uint32_t loaded_later = __atomic_load_n(&State()->loaded_later, __ATOMIC_ACQUIRE);
  uint32_t list[LibraryCount()];
  uint32_t order[LibraryCount()];
  uint32_t count = 0;
  for (uint32_t i = 0; i < LibraryCount(); ++i) {
    if ((Library(i)->flags & kSoldLoadedLater) == 0) list[count++] = i;
  }
  for (uint32_t i = 0; i < loaded_later; ++i) list[count++] = StateOf(i)->load_log;
  DependenciesFirst(list, count, order, true);
  const bool root_first = sold_tables.flags == kSoldIsProgram;
  if (root_first) StopLibrary(0);
  for (; count > 0; --count) {
    if (!root_first || order[count - 1] != 0) StopLibrary(order[count - 1]);
  }
}

void sold_stop(void) {
  if (__atomic_load_n(&State()->any_asked_for, __ATOMIC_RELAXED)) {
    StopAfterDlopen();
    return;
  }
  const uint32_t* order = At(sold_tables.start_order.address);
  for (uint64_t i = sold_tables.start_order.count; i > 0; --i) StopLibrary(order[i - 1]);
}
