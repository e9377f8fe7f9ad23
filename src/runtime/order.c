// SPDX-License-Identifier: 0BSD
// The orders in which the loader would search and start libraries that are opened at run time.
#include "runtime/runtime.h"

// After its entries, a list has a flag for each library, for the function that fills it.
struct List* NewList(void) {
  return Allocate(sizeof(struct List) + LibraryCount() * (sizeof(uint32_t) + sizeof(bool)));
}
static bool* FlagsOf(struct List* list) { return (bool*)(list->at + LibraryCount()); }

uint32_t MemberAt(const void* address) {
  const uint64_t in_file = (uint64_t)address - Bias();
  for (uint32_t i = 0; i < LibraryCount(); ++i) {
    if (Library(i)->begin <= in_file && in_file < Library(i)->end) return i;
  }
  return kSoldNoLibrary;
}

struct List* BreadthFirst(uint32_t from) {
  struct List* list = NewList();
  bool* seen = FlagsOf(list);
  seen[from] = true;
  list->at[list->count++] = from;
  for (uint32_t at = 0; at < list->count; ++at) {
    for (uint32_t i = 0; i < Library(list->at[at])->need_count; ++i) {
      const uint32_t need = NeedsOf(list->at[at])[i];
      if (!seen[need]) list->at[list->count++] = need;
      seen[need] = true;
    }
  }
  return list;
}

// A library whose needs are being visited.
struct Visit {
  uint32_t library;
  uint32_t done;
  struct List* closure;  // if set, it is visited backwards in place of the needs
};

// dlopen leaves glibc with a library's whole sorted closure in place of its needs, and that shows
// when it sorts again at exit.
static struct Visit BeginVisit(uint32_t library, bool at_exit) {
  struct Visit visit = {library, 0, NULL};
  if (at_exit && StateOf(library)->asked_for && !IsMusl()) {
    struct List* list = BreadthFirst(library);
    visit.closure = DependenciesFirst(list, false);
    Free(list);
  }
  return visit;
}

static uint32_t NextNeed(struct Visit* visit) {
  const struct List* closure = visit->closure;
  const uint32_t count = closure ? closure->count : Library(visit->library)->need_count;
  if (visit->done == count) return kSoldNoLibrary;
  const uint32_t i = visit->done++;
  return closure ? closure->at[count - 1 - i] : NeedsOf(visit->library)[i];
}

// glibc goes depth first from the end of the list, and musl from its start.
struct List* DependenciesFirst(const struct List* list, bool at_exit) {
  struct List* order = NewList();
  bool* waiting = FlagsOf(order);
  for (uint32_t i = 0; i < list->count; ++i) waiting[list->at[i]] = true;
  struct Visit* path = Allocate(list->count * sizeof *path);
  uint32_t depth = 0;
  for (uint32_t roots = 0; depth != 0 || roots < list->count;) {
    uint32_t next = 0;
    if (depth == 0) {
      next = list->at[IsMusl() ? roots : list->count - 1 - roots];
      ++roots;
    } else {
      next = NextNeed(&path[depth - 1]);
    }
    if (next == kSoldNoLibrary) {
      order->at[order->count++] = path[--depth].library;
      Free(path[depth].closure);
    } else if (waiting[next]) {
      waiting[next] = false;
      path[depth++] = BeginVisit(next, at_exit);
    }
  }
  Free(path);
  return order;
}
