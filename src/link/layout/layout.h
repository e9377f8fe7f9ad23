// Where the front of the output goes: the head, the members and the TLS image.
//
// A member's code refers to its data by distance, and is never patched. So each member keeps its
// internal layout, and moves by one bias.
#pragma once

#include "link/layout/placer.h"
#include "loader/debug_files.h"
#include "runtime/merged/image.h"

namespace sold {

// The chunks whose sizes do not depend on symbols, and what they leave room for.
struct Front {
  Chunks chunks;
  uint64_t head_room = 0;    // for chunks of the tail that have to be in the first segment
  size_t other_headers = 0;  // the most program headers that are not for the members' segments
};

struct Layout : Geometry {
  Front front;
  Placer placer;  // as it stands after the front

  OutputAddress base;  // of the head
  ByLibrary<Bias> biases;
  ByLibrary<bool> has_lines;  // whether the output is to have that member's DWARF
  Bytes runtime;
  Bias runtime_bias;
  OutputAddress tls_image;
  OutputAddress gathered_frames;
  std::array<OutputAddress, kGpuSectionCount> gpu_sections;

  OutputAddress Move(LibraryId member, InputAddress address) const {
    return biases[member].Move(address);
  }
  OutputRange Move(LibraryId member, InputRange range) const { return biases[member].Move(range); }
  OutputRange ExtentOf(const Library& member) const {
    return Move(member.id, AsInput(member.file->extent()));
  }
  OutputAddress Landmark(SoldLandmark landmark) const {
    return runtime_bias.Move(InputAddress(LandmarkOffset(runtime, landmark)));
  }
  OutputRange GpuShareOf(LibraryId member, size_t section) const {
    const GpuShare& share = gpu.members[member].shares[section];
    return OutputRange::Sized(gpu_sections[section] + share.offset, share.size);
  }
  // What moves the addresses within a member's unwind records.
  Bias BiasOfFrames(LibraryId member) const {
    const MemberFrames& own = frames.members[member];
    if (own.fate != MemberFrames::kGathered) return biases[member];
    return {InputAddress(own.records.begin), gathered_frames + own.offset};
  }
  OutputRange TlsImage() const { return OutputRange::Sized(tls_image, tls.image_size); }

  ArrayRef<Segment> member_segments() const {
    return placer.segments().drop_front().take_while(
        [](const Segment& segment) { return segment.region == Region::kMembers; });
  }
  bool has_spans() const { return llvm::any_of(member_segments(), std::mem_fn(&Segment::is_span)); }
};

Expected<Layout> PlanLayout(const Closure& closure, const Model& model,
                            const DebugSources& debug_sources, Geometry geometry, Front front);

// What one of a member's symbols stands for in the output. Relocations, both symbol tables and the
// runtime's table for dlsym all get it from here.
struct SymbolValue {
  enum Kind {
    kNumber,       // an absolute symbol, which does not move
    kAddress,      // in the output
    kResolver,     // the address of an IFUNC resolver, whose choice is the symbol's value
    kThreadLocal,  // an offset in the merged TLS block
  };
  Kind kind;
  uint64_t value;

  OutputAddress address() const { return OutputAddress(value); }
};

// A TLS relocation may name a section, or no symbol at all, and still means an offset in the block.
inline uint64_t TlsOffsetOf(const Layout& layout, LibraryId member, const Sym& symbol) {
  return layout.tls.offsets[member] + symbol.st_value;
}

inline SymbolValue ValueOf(const Layout& layout, LibraryId member, const Sym& symbol) {
  if (symbol.st_shndx == SHN_ABS) return {SymbolValue::kNumber, symbol.st_value};
  if (symbol.getType() == STT_TLS)
    return {SymbolValue::kThreadLocal, TlsOffsetOf(layout, member, symbol)};
  // An undefined symbol with a value is a PLT entry, which is a plain function whatever its type.
  const bool resolver = symbol.getType() == STT_GNU_IFUNC && symbol.st_shndx != SHN_UNDEF;
  return {resolver ? SymbolValue::kResolver : SymbolValue::kAddress,
          layout.Move(member, InputAddress(symbol.st_value)).value()};
}

}  // namespace sold
