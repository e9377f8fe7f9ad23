#include "link/layout/frames.h"

#include "formats/elf/sections.h"
#include "formats/manifest/manifest.h"
#include "runtime/merged/image.h"

namespace sold {
namespace {

// Most distances in a record have 32 bits.
constexpr uint64_t kLargestSpanForGathering = uint64_t{1} << 30;

// A merged file's index leads to records in many places, and only its section tells of one block.
Range RecordsOf(const ElfFile& file, const UnwindIndex& index) {
  if (!IsMerged(file)) return FindFrames(file, index);
  for (const InputSection& section : ReadSections(file)) {
    if (section.name == ".eh_frame" &&
        file.BytesFrom(section.range().begin).size() >= section.range().size())
      return section.range();
  }
  return {};
}

// Some start files, as on Alpine, hand the records' address to the unwinder themselves.
void TryToGather(const ElfFile& file, MemberFrames& frames) {
  const auto is_read_only = [&](Range range) {
    const Phdr* load = file.LoadAt(range.begin, range.size());
    return load != nullptr && (load->p_flags & PF_W) == 0;
  };
  const Range index = file.RangeOf(PT_GNU_EH_FRAME);
  if (frames.records.empty() || frames.records.size() % sizeof(uint32_t) != 0 || IsMerged(file) ||
      !is_read_only(frames.records) || !is_read_only(index) ||
      file.Imports("__register_frame_info"))
    return;
  auto distances = FindFrameDistances(file, frames.index, frames.records);
  if (!distances) return;
  frames.fate = MemberFrames::kGathered;
  frames.distances = std::move(*distances);
  frames.vacated = {index, frames.records};
}

bool GatheringPays(const Closure& closure, const Model& model) {
  uint64_t span = 0;
  for (const Library& member : closure.members()) {
    span += member.file->extent().size();
    for (const Phdr& load : member.file->loads()) span += load.p_align;
  }
  return model.is_for_archive && model.may_cut_members() && closure.member_list.size() > 1 &&
         span <= kLargestSpanForGathering;
}

}  // namespace

Expected<FramesPlan> PlanFrames(const Closure& closure, const Model& model, Workers& workers) {
  FramesPlan plan;
  const auto runtime = [&](uint64_t address) { return model.runtime.drop_front(address); };
  plan.runtime =
      llvm::cantFail(ReadUnwindIndex(runtime, LandmarkOffset(model.runtime, kSoldUnwindIndex)));

  const bool gathers = GatheringPays(closure, model);
  plan.members.resize(closure.size());
  RETURN_IF_ERROR(workers.ForEach(closure.member_list.size(), [&](size_t i) -> Error {
    const Library& member = *closure.member_list[i];
    MemberFrames& frames = plan.members[member.id];
    RETURN_IF_ERROR(About(member.path, ReadUnwindIndex(*member.file).moveInto(frames.index)));
    frames.records = RecordsOf(*member.file, frames.index);
    if (gathers) TryToGather(*member.file, frames);
    return Ok();
  }));

  MemberFrames* largest = &plan.members[closure.root().id];
  for (MemberFrames& frames : plan.members) {
    if (frames.records.size() > largest->records.size()) largest = &frames;
    if (frames.fate == MemberFrames::kGathered)
      frames.offset = std::exchange(plan.gathered_size, plan.gathered_size + frames.records.size());
  }
  if (plan.gathered_size != 0) {
    plan.gathered_size += sizeof(uint32_t);
  } else {
    largest->fate = MemberFrames::kNamed;
  }
  return plan;
}

}  // namespace sold
