// SPDX-License-Identifier: 0BSD
// Shows members a packed program's true segments. Garbage collectors find their roots this way.
#include "runtime/runtime.h"

enum { kPtGnuEhFrame = 0x6474e550 };

struct ProgramHeader {
  uint32_t type;
  uint32_t flags;
  uint64_t offset, address, physical_address, file_size, memory_size, alignment;
};

// struct dl_phdr_info, with room for what C libraries add to it.
struct ObjectInfo {
  uint64_t bias;
  const char* name;
  const struct ProgramHeader* headers;
  uint16_t count;
  uint64_t rest[12];
};

typedef int (*Callback)(struct ObjectInfo* info, size_t size, void* data);

struct Visit {
  Callback callback;
  void* data;
};

static uint64_t UnwindIndex(uint64_t bias, const struct ProgramHeader* headers, uint64_t count) {
  for (uint64_t i = 0; i < count; ++i) {
    if (headers[i].type == kPtGnuEhFrame) return bias + headers[i].address;
  }
  return 0;
}

// The unwind index identifies this file: patchelf moves the headers but not the index, and a
// further merge, which brings its own wrapper, makes a new one.
static int Forward(struct ObjectInfo* info, size_t size, void* data) {
  const struct Visit* visit = data;
  const struct ProgramHeader* headers = At(sold_tables.segments.address);
  if (UnwindIndex(info->bias, info->headers, info->count) !=
      UnwindIndex(Bias(), headers, sold_tables.segments.count)) {
    return visit->callback(info, size, visit->data);
  }
  struct ObjectInfo truth;
  if (size > sizeof truth) size = sizeof truth;
  Copy(&truth, info, size);
  truth.headers = headers;
  truth.count = (uint16_t)sold_tables.segments.count;
  return visit->callback(&truth, size, visit->data);
}

int sold_dl_iterate_phdr(Callback callback, void* data) {
  int (*real)(Callback, void*) = Imports()[kSoldRealIteratePhdr];
  struct Visit visit = {callback, data};
  return sold_tables.segments.count != 0 ? real(Forward, &visit) : real(callback, data);
}
