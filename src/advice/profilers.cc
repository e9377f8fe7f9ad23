#include "advice/topics.h"

namespace sold {

// Placer::EndMembers has the reason.
void NoteCodeThatPerfMisplaces(const Findings& findings, Notes& notes) {
  const Layout& layout = findings.layout;
  const Segment& head = layout.placer.segments().front();
  std::vector<std::string> misplaced;
  for (const std::unique_ptr<Chunk>& chunk : layout.front.chunks) {
    if (!chunk->shape.piece || (chunk->permissions() & PF_X) == 0) continue;
    const Library& member = *chunk->shape.piece->member;
    if (layout.has_lines[member.id] && chunk->offset != head.OffsetOf(chunk->memory.begin) &&
        (misplaced.empty() || misplaced.back() != member.name))
      misplaced.push_back(member.name);
  }
  if (misplaced.empty()) return;
  notes.push_back(Cat("perf will show wrong lines, or none, in ", JoinSome(misplaced, 3),
                      Detail("cause", "it would take too much padding to give it true ones"),
                      Detail("effect", "its names of functions, and all debuggers, are right")));
}

}  // namespace sold
