// The first segment: the ELF and program headers, the notes, and the runtime.
#pragma once

#include "closure/closure.h"

namespace sold {

constexpr uint64_t kBuildIdSize = 20;

struct Head {
  Buffer bytes;  // complete but for the headers, the build id and the runtime's record
  // Offsets within those:
  Range interpreter;
  Range property_note;
  Range wide_notes;  // 8-aligned; they begin with the property note
  Range build_id_note;
  Range notes;  // they begin with the build id
  Range runtime;
  Range runtime_tables;
  Range strings;  // room for a library's DT_STRTAB, after `bytes`
};

Head PlanHead(const Closure& closure, size_t program_headers, uint64_t string_room);

// The features that hold for the members together; empty if there are none.
Buffer MergedPropertyNote(const Closure& closure);

}  // namespace sold
