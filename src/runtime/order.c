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

// Stores `fresh` in the empty `*slot`, and returns it. If another thread has filled the slot first,
// frees `fresh` and returns that thread's list.
static struct List* Install(struct List** slot, struct List* fresh) {
  struct List* earlier = NULL;
  if (__atomic_compare_exchange_n(slot, &earlier, fresh, false, __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE))
    return fresh;
  Free(fresh);
  return earlier;
}

// A plugin may use an earlier, global one without needing it. Its destructors may do so too, so
// glibc stops it first. Other threads may be adding as well, and the list is read only at exit.
void AddProvider(uint32_t user, uint32_t provider) {
  struct List* list = LOAD(StateOf(user)->providers);
  if (list == NULL) list = Install(&StateOf(user)->providers, NewList());
  if (!__atomic_exchange_n(&FlagsOf(list)[provider], true, __ATOMIC_ACQ_REL))
    list->at[__atomic_fetch_add(&list->count, 1, __ATOMIC_ACQ_REL)] = provider;
}

// What a sort takes a library to depend on. Each includes the one before.
enum Edges {
  kNeeds,
  kClosures,  // dlopen leaves glibc with a library's whole sorted closure in place of its needs
  kProviders,
};

// A library whose dependencies are being visited. Both lists may be null, and are visited
// backwards.
struct Visit {
  uint32_t library;
  uint32_t done;
  const struct List* closure;    // in place of the needs
  const struct List* providers;  // after them
};

static struct Visit BeginVisit(uint32_t library, enum Edges edges) {
  return (struct Visit){library, 0,
                        edges >= kClosures ? LOAD(StateOf(library)->sorted_closure) : NULL,
                        edges >= kProviders ? StateOf(library)->providers : NULL};
}

static uint32_t NextDependency(struct Visit* visit) {
  const struct List* closure = visit->closure;
  const uint32_t needs = closure ? closure->count : Library(visit->library)->need_count;
  const uint32_t all = needs + (visit->providers ? visit->providers->count : 0);
  if (visit->done >= all) return kSoldNoLibrary;
  const uint32_t i = visit->done++;
  if (i >= needs) return visit->providers->at[all - 1 - i];
  return closure ? closure->at[needs - 1 - i] : NeedsOf(visit->library)[i];
}

// Depth first, from either end of the list.
static struct List* Sort(const struct List* list, bool from_start, enum Edges edges) {
  struct List* order = NewList();
  bool* waiting = FlagsOf(order);
  for (uint32_t i = 0; i < list->count; ++i) waiting[list->at[i]] = true;
  struct Visit* path = Allocate(list->count * sizeof *path);
  uint32_t depth = 0;
  for (uint32_t roots = 0; depth != 0 || roots < list->count;) {
    uint32_t next = 0;
    if (depth == 0) {
      next = list->at[from_start ? roots : list->count - 1 - roots];
      ++roots;
    } else {
      next = NextDependency(&path[depth - 1]);
    }
    if (next == kSoldNoLibrary) {
      order->at[order->count++] = path[--depth].library;
    } else if (waiting[next]) {
      waiting[next] = false;
      path[depth++] = BeginVisit(next, edges);
    }
  }
  Free(path);
  return order;
}

// What is being opened comes last, even in a cycle. glibc follows its needs only if it was loaded
// already, and that decides where a cycle through it is broken.
static struct List* SortAsGlibc(const struct List* closure, bool was_loaded, enum Edges edges) {
  const uint32_t opened = closure->at[0];
  struct List* followed = NewList();
  for (uint32_t i = was_loaded ? 0 : 1; i < closure->count; ++i)
    followed->at[followed->count++] = closure->at[i];
  struct List* order = Sort(followed, /*from_start=*/false, edges);
  order->count = 0;
  for (uint32_t i = 0; i < followed->count; ++i) {
    if (order->at[i] != opened) order->at[order->count++] = order->at[i];
  }
  order->at[order->count++] = opened;
  Free(followed);
  return order;
}

struct List* DependenciesFirst(const struct List* closure) {
  return IsMusl() ? Sort(closure, /*from_start=*/true, kNeeds)
                  : SortAsGlibc(closure, /*was_loaded=*/false, kNeeds);
}

void RememberClosure(uint32_t opened, bool was_loaded) {
  if (IsMusl() || LOAD(StateOf(opened)->sorted_closure) != NULL) return;
  struct List* closure = BreadthFirst(opened);
  Install(&StateOf(opened)->sorted_closure, SortAsGlibc(closure, was_loaded, kClosures));
  Free(closure);
}

struct List* OrderAtExit(const struct List* loaded) {
  if (IsMusl()) return DependenciesFirst(loaded);
  struct List* order = Sort(loaded, /*from_start=*/false, kProviders);
  bool any_providers = false;
  for (uint32_t i = 0; i < LibraryCount(); ++i) any_providers |= StateOf(i)->providers != NULL;
  if (!any_providers) return order;
  // A provider may need its user. The need then counts for more, so the result is sorted again.
  struct List* again = Sort(order, /*from_start=*/true, kClosures);
  Free(order);
  return again;
}
