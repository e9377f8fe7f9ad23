// What the members need of the output, before anything has an address.
#pragma once

#include "base/address.h"
#include "base/workers.h"
#include "formats/elf/elf_file.h"
#include "link/layout/frames.h"
#include "link/layout/gpu_code.h"
#include "link/layout/tls.h"

namespace sold {

// Which of the root's notes the output's program headers lead to.
//
// They stay where they are in the root, and are never written anew: a note may hold a distance to
// the code, or a program's whole script. Those that the output has its own of are passed over, and
// what is left of each of the root's PT_NOTE segments gets a header:
//
//   the root's segments   | property |   | build id | ABI tag | package | Go's build id |
//   the output's headers                            | ABI tag |         | Go's build id |

struct NoteRun {
  InputRange addresses;
  uint64_t alignment;
};

// A part of a member that goes into the output: one of its segments, or what is left of a segment
// on one side of its dead bytes.
struct Piece {
  const Library* member;
  const Phdr* load;
  InputRange source;
  uint64_t file_size;  // the rest is zeros
};

struct Geometry {
  uint64_t page = 0;       // the largest page size that all members load with
  uint64_t alignment = 0;  // the largest that any member asks for
  ByLibrary<uint64_t> alignments;
  GpuCodePlan gpu;
  FramesPlan frames;
  // What nothing reads any more: old dynamic tables, and GPU code and unwind records that have
  // moved. Sorted.
  ByLibrary<std::vector<Range>> dead;
  std::vector<Piece> pieces;
  std::vector<NoteRun> root_notes;
  TlsLayout tls;
};

Expected<Geometry> MeasureMembers(const Closure& closure, const Model& model, Workers& workers);

}  // namespace sold
