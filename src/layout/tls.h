// The output's one block of thread-local storage.
//
// Each member's block, data and then zeros, stays in one piece at an offset within it. A program's
// code has its own offsets from the thread pointer built in, so its block must stay at the same
// distance from that pointer.
#pragma once

#include "closure/closure.h"

namespace sold {

struct TlsLayout {
  uint64_t address = 0;  // of the image
  uint64_t image_size = 0;
  uint64_t size = 0;
  uint64_t alignment = 1;
  std::vector<uint64_t> offsets;  // by library
};

// Places the image at or after `address`.
Expected<TlsLayout> PlanTls(const Closure& closure, uint64_t address);

}  // namespace sold
