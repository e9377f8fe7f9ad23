// SPDX-License-Identifier: 0BSD
// Answers members' dl_iterate_phdr.
//
// Unwinders, symbolisers and garbage collectors search by address. They find the real file, in its
// usual place, with its true segments in place of any spans. Others search by name, to learn
// whether a library is loaded. For them, one entry for each member follows all the real files.
#include "runtime/files.h"

struct Visit {
  ObjectCallback callback;
  void* data;
  struct ObjectInfo last;  // the entry that the callback got last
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
  struct Visit* visit = data;
  struct ObjectInfo* shown = &visit->last;
  if (size > sizeof *shown) size = sizeof *shown;
  Copy(shown, info, size);
  // Callers keep what they have learnt for as long as this count stays the same.
  shown->files_added += LOAD(State()->loaded_later);
  const struct ProgramHeader* truth = At(sold_tables.segments.address);
  if (sold_tables.segments.count != 0 &&
      UnwindIndex(info->bias, info->headers, info->header_count) ==
          UnwindIndex(Bias(), truth, sold_tables.segments.count)) {
    shown->headers = truth;
    shown->header_count = (uint16_t)sold_tables.segments.count;
  }
  return visit->callback(shown, size, visit->data);
}

static int ShowMember(uint32_t number, const struct Visit* visit) {
  struct ObjectInfo info = {
      .bias = Bias() + Library(number)->bias,
      .name = HomeOf(number),
      .headers = HeadersOf(number),
      .header_count = (uint16_t)IdentityOf(number)->headers.count,
      .files_added = visit->last.files_added,
      .files_removed = visit->last.files_removed,
  };
  return visit->callback(&info, sizeof info, visit->data);
}

int sold_dl_iterate_phdr(ObjectCallback callback, void* data) {
  struct Visit visit = {.callback = callback, .data = data};
  int result = REAL_DL_ITERATE_PHDR(Forward, &visit);
  for (uint32_t i = 1; i < sold_tables.identities.count && result == 0; ++i) {
    if (IsInside(i) && IsLoaded(i)) result = ShowMember(i, &visit);
  }
  return result;
}
