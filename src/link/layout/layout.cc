#include "link/layout/layout.h"

#include <glog/logging.h>
#include <llvm/ADT/STLExtras.h>

namespace sold {
namespace {

constexpr OutputAddress kUsualFixedBase(0x400000);
constexpr uint64_t kLowestMappable = 0x10000;           // vm.mmap_min_addr
constexpr uint64_t kLargestImage = uint64_t{32} << 30;  // the runtime counts words in 32 bits

class FrontPlanner {
 public:
  FrontPlanner(const Closure& closure, const Model& model, Layout& layout)
      : closure_(closure),
        model_(model),
        layout_(layout),
        placer_(layout.placer),
        chunks_of_(closure.size()) {
    for (const std::unique_ptr<Chunk>& chunk : layout.front.chunks) {
      if (chunk->shape.piece) chunks_of_[chunk->shape.piece->member->id].push_back(chunk.get());
    }
  }

  Error Place() {
    ASSIGN_OR_RETURN(layout_.base, ChooseBase());
    placer_ = PlaceHead(layout_.base);
    layout_.runtime = model_.runtime;
    layout_.runtime_bias = Bias(InputAddress(0), Named(section::kRuntime).memory.begin);

    PlaceMembers();
    PlaceGpuCode();
    RETURN_IF_ERROR(CheckReach());
    placer_.EndMembers(model_,
                       model_.most_program_headers -
                           std::min(layout_.front.other_headers, model_.most_program_headers - 1),
                       EndOfCodeWithLines());
    RETURN_IF_ERROR(CheckHeaderCount());

    PlaceRegion(Region::kRelro, placer_);
    layout_.tls_image = Named(section::kTlsImage).memory.begin;
    return Ok();
  }

 private:
  Chunk& Named(std::string_view name) const {
    const Chunks& chunks = layout_.front.chunks;
    const auto found =
        llvm::find_if(chunks, [&](const auto& chunk) { return chunk->section.name == name; });
    CHECK(found != chunks.end()) << name;
    return **found;
  }

  void PlaceRegion(Region region, Placer& placer) const {
    for (const std::unique_ptr<Chunk>& chunk : layout_.front.chunks) {
      if (chunk->shape.region == region) placer.Place(*chunk);
    }
  }

  Placer PlaceHead(OutputAddress base) const {
    Placer placer(base, layout_.page);
    PlaceRegion(Region::kHead, placer);
    placer.BeginMembers(layout_.front.head_room);
    return placer;
  }

  // A fixed-address root cannot move, so the head has to end where that root begins.
  Expected<OutputAddress> ChooseBase() const {
    const ElfFile& root = *closure_.root().file;
    if (!root.is_fixed()) return model_.fixed_address ? kUsualFixedBase : OutputAddress(0);
    const uint64_t head_size = PlaceHead(OutputAddress(0)).next_member().value();
    const uint64_t root_begin = AlignDown(root.extent().begin, layout_.page);
    if (root_begin < kLowestMappable + head_size) {
      return Fail(closure_.root().path, ": its address leaves no room below it for the headers");
    }
    return OutputAddress(root_begin - head_size);
  }

  // The least bias that puts a member after all that is placed, and keeps its alignment.
  Bias NextBiasFor(const Library& member) const {
    if (member.file->is_fixed()) return {};
    const InputAddress begin = AsInput(member.file->extent()).Outward(layout_.page).begin;
    return {begin, AlignLike(placer_.next_member(), begin.value(), layout_.alignments[member.id])};
  }

  bool IndexReachesHeadFrom(OutputAddress index) const { return index - layout_.base <= INT32_MAX; }

  // libgcc searches only an unwind index of 32-bit offsets, which reach 2 GiB each way. The index
  // goes after the members if it can, and else as far in as still lets it reach the head.
  void PlaceMembers() {
    Chunk* index = &Named(section::kUnwindIndex);
    const auto place_index = [&] {
      if (layout_.frames.gathered_size != 0) {
        layout_.gathered_frames = placer_.next_member();
        placer_.PlaceAmongMembers(Named(section::kFrames), layout_.gathered_frames);
      }
      placer_.PlaceAmongMembers(*std::exchange(index, nullptr), placer_.next_member());
    };
    layout_.biases.resize(closure_.size());
    for (const Library& member : closure_.members()) {
      const OutputAddress end = NextBiasFor(member).Move(AsInput(member.file->extent())).end;
      if (index != nullptr && !member.is_root() &&
          !IndexReachesHeadFrom(AlignUp(end, layout_.page)))
        place_index();

      const Bias bias = layout_.biases[member.id] = NextBiasFor(member);
      VLOG(1) << Printable(member.name) << " moves by " << Hex(bias.value());
      for (Chunk* chunk : chunks_of_[member.id]) {
        placer_.PlaceAmongMembers(*chunk, bias.Move(chunk->shape.piece->source.begin));
      }
      placer_.SkipTo(layout_.ExtentOf(member).end);
    }
    if (index != nullptr) place_index();
  }

  // Nothing refers to it by distance, so it goes last, where it takes none of the index's reach.
  void PlaceGpuCode() {
    for (size_t i = 0; i < kGpuSectionCount; ++i) {
      if (layout_.gpu.sizes[i] == 0) continue;
      layout_.gpu_sections[i] = placer_.next_member();
      placer_.PlaceAmongMembers(Named(kGpuSectionKinds[i].name), layout_.gpu_sections[i]);
    }
  }

  OutputAddress EndOfCodeWithLines() const {
    OutputAddress end;
    for (const Library& member : closure_.members()) {
      for (const Chunk* chunk : chunks_of_[member.id]) {
        if (layout_.has_lines[member.id] && (chunk->permissions() & PF_X) != 0)
          end = std::max(end, chunk->memory.end);
      }
    }
    return end;
  }

  Error CheckReach() const {
    const OutputAddress index = Named(section::kUnwindIndex).memory.begin;
    const auto is_reached = [&](const Library& member) {
      const OutputAddress limit = index + INT32_MAX;
      const UnwindIndex& own = layout_.frames.members[member.id].index;
      return layout_.ExtentOf(member).end < limit || llvm::all_of(own.rows, [&](UnwindRow row) {
               return layout_.Move(member.id, InputAddress(std::max(own.FunctionOf(row),
                                                                    own.FdeOf(row)))) < limit;
             });
    };
    const uint64_t size = placer_.next_member() - layout_.base;
    if (size <= kLargestImage && IndexReachesHeadFrom(index) &&
        llvm::all_of(closure_.members(), is_reached))
      return Ok();
    return Fail(closure_.root().path, ": its members span ", HumanSize(size),
                " of addresses, but one unwind index reaches only 2 GiB each way",
                Detail("hint", "keep the largest outside with -e, or merge them separately"));
  }

  Error CheckHeaderCount() const {
    const size_t headers = layout_.member_segments().size() + layout_.front.other_headers;
    VLOG(1) << layout_.pieces.size() << " pieces of members make "
            << layout_.member_segments().size() << " segments";
    if (headers <= model_.most_program_headers) return Ok();
    return Fail(closure_.root().path, ": the output would need ", headers,
                " program headers; the limit is ", model_.most_program_headers,
                model_.rules.has_ifunc ? "" : ", and with musl they cannot be packed",
                Detail("hint", "keep some libraries outside with -e"));
  }

  const Closure& closure_;
  const Model& model_;
  Layout& layout_;
  Placer& placer_;
  ByLibrary<std::vector<Chunk*>> chunks_of_;
};

}  // namespace

Expected<Layout> PlanLayout(const Closure& closure, const Model& model,
                            const DebugSources& debug_sources, Geometry geometry, Front front) {
  Layout layout;
  static_cast<Geometry&>(layout) = std::move(geometry);
  layout.front = std::move(front);
  layout.has_lines.resize(closure.size());
  for (const Library& member : closure.members())
    layout.has_lines[member.id] = debug_sources.of[member.id].file != nullptr;
  RETURN_IF_ERROR(FrontPlanner(closure, model, layout).Place());
  return layout;
}

}  // namespace sold
