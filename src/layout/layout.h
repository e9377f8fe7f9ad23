// Where everything goes. Each member keeps its internal layout and moves by one bias.
//
//   head | members, with the unwind index among them | TLS image | the tail
//
// The tail holds what depends on symbols: slots, stubs and tables. Since it comes last, members
// can be copied while symbols are still being resolved.
#pragma once

#include "base/workers.h"
#include "elf/unwind.h"
#include "layout/head.h"
#include "layout/segments.h"
#include "layout/tls.h"
#include "runtime/image.h"

namespace sold {

constexpr size_t kMostHeadersInProgram = 70;
constexpr uint64_t kUnwindIndexHeaderSize = 12;

struct Layout {
  bool fixed = false;   // ET_EXEC
  bool packed = false;  // the runtime, not the loader, relocates the members
  uint64_t page = 0;    // the largest page size that it loads with
  uint64_t alignment = 0;

  uint64_t base = 0;  // the head's address
  Head head;
  std::vector<uint64_t> bias;  // by library
  std::vector<Segment> segments;
  TlsLayout tls;
  uint64_t file_end = 0;  // of the segments

  std::vector<UnwindIndex> unwind;  // by library, at the members' own addresses
  UnwindIndex runtime_unwind;       // at the output's
  Piece unwind_index;

  Bytes HeadFrom(uint64_t address) const { return Bytes(head.bytes).drop_front(address - base); }
  uint64_t Mark(SoldMark mark) const {
    const uint64_t runtime = base + head.runtime.begin;
    return runtime + MarkOffset(HeadFrom(runtime), mark);
  }
};

// `string_room` is left free at the end of the head.
Expected<Layout> PlanLayout(const Closure& closure, const Options& options, uint64_t string_room,
                            Workers& workers);

}  // namespace sold
