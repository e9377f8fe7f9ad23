// The chunks that lie among the members.
#include "link/chunks/chunks.h"
#include "link/chunks/tables.h"

namespace sold {
namespace {

// The members' own bytes, and their TLS images. They are copied as they are, less their dead
// bytes, and then get the words that are known at merge time.

// The parts of `source` that are not dead, with their offsets from its start.
std::vector<InputBytes> LiveBytes(const Library& member, Range source, ArrayRef<Range> dead) {
  std::vector<InputBytes> parts;
  for (const Range live : Subtract(source, dead)) {
    parts.push_back({live.begin - source.begin,
                     member.file->BytesFrom(live.begin).take_front(live.size()),
                     &member.file->mapping()});
  }
  return parts;
}

// Those of `sorted` whose places are in `range`.
template <typename T>
ArrayRef<T> PlacedIn(OutputRange range, const std::vector<T>& sorted) {
  const auto first_from = [&](OutputAddress address) {
    return sorted.data() +
           (llvm::partition_point(sorted, [&](const T& one) { return one.place < address; }) -
            sorted.begin());
  };
  return {first_from(range.begin), first_from(range.end)};
}

// `out` holds the bytes of `member` from `address` on.
void WriteKnownWords(const Image& image, const Library& member, OutputAddress address,
                     MutableBytes out) {
  const Plan& plan = image.plan();
  const OutputRange range = OutputRange::Sized(address, out.size());
  for (const Constant& constant : PlacedIn(range, plan.fixups[member.id].constants)) {
    std::memcpy(&out[constant.place - address], &constant.value, constant.size);
  }
  for (const StubPointer& pointer : PlacedIn(range, plan.linkage.stub_pointers)) {
    Store(&out[pointer.place - address], image.TargetOf(pointer));
  }
  const auto write_pointers = [&](const std::vector<Pointer>& pointers) {
    for (const Pointer& pointer : PlacedIn(range, pointers))
      Store(&out[pointer.place - address], pointer.target);
  };
  write_pointers(plan.fixups[member.id].deferred_pointers);
  if (!plan.linkage.members_pointers_are_relocations) {
    write_pointers(plan.fixups[member.id].pointers);
  } else if (plan.model.is_for_archive) {
    // The loader ignores what such a word holds, and the member's old address would compress badly.
    for (const Pointer& pointer : PlacedIn(range, plan.fixups[member.id].pointers))
      Store<uint64_t>(&out[pointer.place - address], 0);
  }
}

class MemberChunk final : public Chunk {
 public:
  MemberChunk(const Piece& piece, ArrayRef<Range> dead)
      : Chunk({}, {Region::kMembers, piece.source.size()}), dead_(dead) {
    shape.piece = piece;
  }

  bool is_copied() const override { return true; }

  std::vector<InputBytes> FromInputs() const override {
    const Piece& piece = *shape.piece;
    return LiveBytes(*piece.member, Range::Sized(piece.source.begin.value(), piece.file_size),
                     dead_);
  }

  void Write(const Image& image, MutableBytes out) const override {
    WriteKnownWords(image, *shape.piece->member, memory.begin, out);
  }

 private:
  ArrayRef<Range> dead_;
};

class TlsImage final : public Chunk {
 public:
  explicit TlsImage(const TlsLayout& tls)
      : Chunk({section::kTlsImage}, {Region::kRelro, tls.image_size, tls.alignment, tls.skew}) {
    shape.keep_if_empty = tls.size != 0;  // a block of zeros needs an address too
  }

  void Write(const Image& image, MutableBytes out) const override {
    for (const Library& member : image.plan().closure.members()) {
      const Phdr* block = member.file->Find(PT_TLS);
      if (block == nullptr || block->p_filesz == 0) continue;
      const uint64_t start = image.plan().layout.tls.offsets[member.id];
      const MutableBytes own = out.slice(start, block->p_filesz);
      for (const InputBytes& part :
           LiveBytes(member, FileBackedRange(*block), member.dynamic().extents))
        llvm::copy(part.bytes, &own[part.offset]);
      WriteKnownWords(image, member, memory.begin + start, own);
    }
  }
};

// The sections into which --gpu-arch gathers the members' GPU code; see link/layout/gpu_code.h.
class GatheredGpuCode final : public Chunk {
 public:
  GatheredGpuCode(const GpuSectionKind& kind, uint64_t size, std::vector<InputBytes> parts)
      : Chunk({kind.name}, {Region::kMembers, size, kind.alignment}), parts_(std::move(parts)) {}

  bool is_copied() const override { return true; }
  std::vector<InputBytes> FromInputs() const override { return parts_; }
  void Write(const Image& /*image*/, MutableBytes /*out*/) const override {}

 private:
  std::vector<InputBytes> parts_;
};

}  // namespace

void AddMembers(const FrontPlan& plan, Chunks& chunks) {
  for (const Piece& piece : plan.geometry.pieces)
    AddChunk<MemberChunk>(chunks, piece, plan.geometry.dead[piece.member->id]);
}

void AddTlsImage(const FrontPlan& plan, Chunks& chunks) {
  AddChunk<TlsImage>(chunks, plan.geometry.tls);
}

void AddGpuCode(const FrontPlan& plan, Chunks& chunks) {
  const GpuCodePlan& gpu = plan.geometry.gpu;
  for (size_t i = 0; i < kGpuSectionCount; ++i) {
    std::vector<InputBytes> parts;
    for (const MemberGpuCode& member : gpu.members) {
      for (const InputBytes& part : member.shares[i].parts)
        parts.push_back({member.shares[i].offset + part.offset, part.bytes, part.file});
    }
    if (!parts.empty())
      AddChunk<GatheredGpuCode>(chunks, kGpuSectionKinds[i], gpu.sizes[i], std::move(parts));
  }
}

}  // namespace sold
