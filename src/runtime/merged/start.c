// SPDX-License-Identifier: 0BSD
// Starts and stops the merged file.
#include "runtime/merged/members.h"

static void RefreshThreadLocals(void) {
  const struct SoldThreadWord* word = At(sold_tables.thread_words.address);
  for (uint64_t i = 0; i < sold_tables.thread_words.count; ++i, ++word) {
    UnalignedWord* own = ThreadLocal(word->offset);
    if (*own == word->unrelocated) *own = *(const UnalignedWord*)At(word->source);
  }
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

// LeakSanitizer looks for pointers in the writable segments that the loader lists, and a span does
// not look writable. If it is a member, it gets the true segments in any case.
static void ShowDataToLeakChecker(void) {
  void (*add_roots)(const void*, size_t) = Imports()[kSoldAddLeakRoots];
  const struct ProgramHeader* segment = At(sold_tables.segments.address);
  for (uint64_t i = 0; add_roots != NULL && i < sold_tables.segments.count; ++i, ++segment) {
    if (segment->type == kPtLoad && (segment->flags & kPfWrite) != 0)
      add_roots(At(segment->address), segment->memory_size);
  }
}

// All that the wrappers would otherwise need the kernel or memory for.
static void PrepareWrappers(void) {
  RememberLoadersSettings();
  FindOwnHome();
  for (uint32_t i = 1; i < LibraryCount() && !IsLate(i); ++i) {
    if (IsMember(i)) HomeOf(i);
  }
  ClosureOf(0);
}

static void StartAll(int argc, char** argv, char** environment) {
  KnowLibc();
  RefreshThreadLocals();
  State()->argc = argc;
  State()->argv = argv;
  if (WrapsCalls()) PrepareWrappers();
  ShowDataToLeakChecker();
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

static void StopAfterDlopen(void) {
  const struct List* order = OrderAtExit(RoomForExit());
  const bool root_first = IsProgram() && !IsMusl();
  if (root_first) StopLibrary(0);
  for (uint32_t i = order->count; i > 0; --i) {
    if (!root_first || order->at[i - 1] != 0) StopLibrary(order->at[i - 1]);
  }
}

// A library may be about to be unmapped. The loader must then know nothing that lies in it, and
// what it alone kept loaded has to go too.
static void LetGo(void) {
  WithdrawNames();
  for (uint32_t i = 0; i < LibraryCount() && WrapsCalls(); ++i) {
    void* handle = __atomic_exchange_n(&StateOf(i)->loaders_handle, NULL, __ATOMIC_ACQ_REL);
    if (handle == NULL) continue;
    STORE(StateOf(i)->file_kind, kSoldFileUnknown);
    LIBC(Dlclose)(handle);
  }
}

void sold_stop(void) {
  if (WrapsCalls() && LOAD(State()->any_asked_for)) {
    StopAfterDlopen();
  } else {
    const uint32_t* order = At(sold_tables.start_order.address);
    for (uint64_t i = sold_tables.start_order.count; i > 0; --i) StopLibrary(order[i - 1]);
  }
  if (!IsProgram()) LetGo();
}
