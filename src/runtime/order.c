// SPDX-License-Identifier: 0BSD
// The orders in which the loader would search and start libraries that are opened at run time.
#include "runtime/runtime.h"

static const uint32_t* Needs(uint32_t number) {
  return (const uint32_t*)At(sold_tables.needs.address) + Library(number)->first_need;
}

uint32_t BreadthFirst(uint32_t from, uint32_t* list) {
  bool seen[LibraryCount()];
  for (uint32_t i = 0; i < LibraryCount(); ++i) seen[i] = i == from;
  uint32_t count = 0;
  list[count++] = from;
  for (uint32_t at = 0; at < count; ++at) {
    for (uint32_t i = 0; i < Library(list[at])->need_count; ++i) {
      const uint32_t need = Needs(list[at])[i];
      if (!seen[need]) list[count++] = need;
      seen[need] = true;
    }
  }
  return count;
}

static uint32_t* Visit(uint32_t number, bool* waiting, uint32_t* order, bool at_exit) {
  if (!waiting[number]) return order;
  waiting[number] = false;
  if (at_exit && StateOf(number)->asked_for && (sold_tables.flags & kSoldIsMusl) == 0) {
    // dlopen leaves glibc with a library's whole sorted closure in place of its needs.
    uint32_t list[LibraryCount()];
    uint32_t sorted[LibraryCount()];
    const uint32_t count = BreadthFirst(number, list);
    DependenciesFirst(list, count, sorted, false);
    for (uint32_t i = count; i > 0; --i) order = Visit(sorted[i - 1], waiting, order, at_exit);
  }
  for (uint32_t i = 0; i < Library(number)->need_count; ++i) {
    order = Visit(Needs(number)[i], waiting, order, at_exit);
  }
  *order = number;
  return order + 1;
}

// glibc goes depth first from the end of the list, and musl from its start.
void DependenciesFirst(const uint32_t* list, uint32_t count, uint32_t* order, bool at_exit) {
  bool waiting[LibraryCount()];
  for (uint32_t i = 0; i < LibraryCount(); ++i) waiting[i] = false;
  for (uint32_t i = 0; i < count; ++i) waiting[list[i]] = true;
  for (uint32_t i = 0; i < count; ++i) {
    order =
        Visit(list[sold_tables.flags & kSoldIsMusl ? i : count - 1 - i], waiting, order, at_exit);
  }
}
