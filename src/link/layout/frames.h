// Where the members' unwind records go.
//
// Exceptions find a record through the output's index, wherever it lies. Debuggers ignore the
// index, and read just two sections: .eh_frame and .debug_frame. So a member's records meet one of
// three fates:
//
//   named      They stay where they are, and are the section .eh_frame. That costs nothing, but
//              only one member can have it: the one with the most records.
//   repeated   They stay, and a copy goes into .debug_frame.
//   gathered   They move into an .eh_frame that the output makes of many members' records, and
//              leave zeros behind, as does the member's own index.
//
// Gathering is for wheels, where zeros take no room. In a plain file most of those zeros would
// stay, so it would grow as much as by repeating, and --strip could not undo that.
#pragma once

#include "base/workers.h"
#include "formats/elf/unwind.h"
#include "link/model/model.h"

namespace sold {

struct MemberFrames {
  enum Fate { kRepeated, kNamed, kGathered };
  UnwindIndex index;
  Range records;  // those that are to be named or gathered; any others are repeated
  Fate fate = kRepeated;

  // For those that are gathered.
  uint64_t offset = 0;  // in the new section
  std::vector<FrameDistance> distances;
  std::vector<Range> vacated;
};

struct FramesPlan {
  ByLibrary<MemberFrames> members;
  UnwindIndex runtime;         // with its image at address 0
  uint64_t gathered_size = 0;  // with the end mark; 0 if none are gathered
};

Expected<FramesPlan> PlanFrames(const Closure& closure, const Model& model, Workers& workers);

}  // namespace sold
