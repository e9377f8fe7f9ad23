#include "link/layout/geometry.h"

#include "formats/elf/notes.h"
#include "formats/manifest/manifest.h"
#include "link/layout/placer.h"

namespace sold {
namespace {

bool IsReplaced(const Note& note) {
  return note.owner == kNoteOwner || IsPackagingNote(note) ||
         (note.owner == "GNU" &&
          (note.type == NT_GNU_BUILD_ID || note.type == NT_GNU_PROPERTY_TYPE_0));
}

bool LoadsWithPage(const ElfFile& file, uint64_t page) {
  uint64_t end = 0;
  for (const Phdr& load : file.loads()) {
    const bool aligned = load.p_align >= page && (load.p_vaddr - load.p_offset) % page == 0;
    if (!aligned || AlignDown(load.p_vaddr, page) < end) return false;
    end = MemoryRange(load).end;
  }
  return true;
}

uint64_t ChoosePageSize(const Closure& closure) {
  uint64_t page = closure.arch->largest_page;
  for (const Library& member : closure.members()) {
    while (page > kSmallestPage && !LoadsWithPage(*member.file, page)) page /= 2;
  }
  return page;
}

uint64_t AlignmentOf(const ElfFile& file, uint64_t page) {
  uint64_t alignment = page;
  for (const Phdr& load : file.loads()) alignment = std::max(alignment, load.p_align);
  const Phdr* tls = file.Find(PT_TLS);
  return tls != nullptr ? std::max(alignment, tls->p_align) : alignment;
}

// The whole pages of a segment that hold only dead bytes.
std::vector<Range> DeadPages(ArrayRef<Range> dead, const Phdr& load, uint64_t page) {
  std::vector<Range> holes;
  if ((load.p_flags & PF_W) != 0) return holes;
  for (const Range range : dead) {
    const Range hole = range.Within(FileBackedRange(load)).Inward(page);
    if (!hole.empty() && hole.size() >= kSmallestGapWorthASegment) holes.push_back(hole);
  }
  return holes;
}

std::vector<Piece> CutIntoPieces(const Closure& closure, const Model& model,
                                 const Geometry& geometry) {
  std::vector<Piece> pieces;
  for (const Library& member : closure.members()) {
    for (const Phdr& load : member.file->loads()) {
      const std::vector<Range> holes =
          model.may_cut_members() ? DeadPages(geometry.dead[member.id], load, geometry.page)
                                  : std::vector<Range>();
      for (const Range part : Subtract(MemoryRange(load), holes)) {
        const uint64_t file_size = std::min(part.end, FileBackedRange(load).end) - part.begin;
        pieces.push_back({&member, &load, AsInput(part), file_size});
      }
    }
  }
  return pieces;
}

// In the order of the root's headers.
std::vector<NoteRun> FindRootNotes(const ElfFile& root) {
  std::vector<NoteRun> runs;
  for (const NoteSegment& segment : ReadNoteSegments(root)) {
    std::vector<Range> replaced;
    for (const Note& note : segment.notes) {
      if (IsReplaced(note)) replaced.push_back(note.extent);
    }
    for (const Range run : Subtract(segment.addresses, replaced)) {
      if (!AllZero(root.BytesFrom(run.begin).take_front(run.size())))
        runs.push_back({AsInput(run), segment.alignment});
    }
  }
  return runs;
}

}  // namespace

Expected<Geometry> MeasureMembers(const Closure& closure, const Model& model, Workers& workers) {
  Geometry geometry;
  geometry.page = ChoosePageSize(closure);
  geometry.alignments.resize(closure.size());
  for (const Library& member : closure.members()) {
    geometry.alignments[member.id] = AlignmentOf(*member.file, geometry.page);
    geometry.alignment = std::max(geometry.alignment, geometry.alignments[member.id]);
  }
  ASSIGN_OR_RETURN(geometry.gpu, PlanGpuCode(closure, model, workers));
  ASSIGN_OR_RETURN(geometry.frames, PlanFrames(closure, model, workers));
  geometry.dead.resize(closure.size());
  for (const Library& member : closure.members()) {
    std::vector<Range>& dead = geometry.dead[member.id] = member.dynamic().extents;
    llvm::append_range(dead, geometry.gpu.members[member.id].vacated);
    llvm::append_range(dead, geometry.frames.members[member.id].vacated);
    llvm::sort(dead);
  }
  geometry.pieces = CutIntoPieces(closure, model, geometry);
  geometry.root_notes = FindRootNotes(*closure.root().file);
  ASSIGN_OR_RETURN(geometry.tls, PlanTls(closure, model));
  return geometry;
}

}  // namespace sold
