// Hints that let cache misses overlap. Most of the time spent on symbols is spent waiting for
// memory.
#pragma once

#include <cstddef>

namespace sold {

// Symbols are sorted by hash, so their names lie all over the string table, and reading each is a
// cache miss or two. A loop over many names starts to fetch each this many rounds ahead.
constexpr size_t kPrefetchDistance = 16;

// gcc sees no effect in a function that only prefetches, and drops the calls to it. The empty asm
// counts as one.
inline void FetchAhead(const void* address) {
  __builtin_prefetch(address);
  asm volatile("");
}

// C++ names are mostly longer than a cache line.
inline void PrefetchName(const void* name) {
  constexpr size_t kCacheLine = 64;
  FetchAhead(name);
  FetchAhead(static_cast<const char*>(name) + kCacheLine);
}

}  // namespace sold
