#include "layout/layout.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

namespace sold {
namespace {

constexpr size_t kOtherHeaders = 15;  // the head, the tail's three, and all that are not PT_LOAD
constexpr size_t kMostHeadersInLibrary = 65000;
constexpr uint64_t kUsualFixedBase = 0x400000;
constexpr uint64_t kLowestMappable = 0x10000;           // vm.mmap_min_addr
constexpr uint64_t kLargestImage = uint64_t{32} << 30;  // the runtime counts words in 32 bits

bool LoadsWithPage(const ElfFile& file, uint64_t page) {
  uint64_t end = 0;
  for (const Phdr& load : file.loads()) {
    const bool aligned = load.p_align >= page && (load.p_vaddr - load.p_offset) % page == 0;
    if ((page > kSmallestPage && !aligned) || AlignDown(load.p_vaddr, page) < end) return false;
    end = MemoryRange(load).end;
  }
  return true;
}

class LayoutPlanner {
 public:
  explicit LayoutPlanner(const Closure& closure) : closure_(closure) {
    layout_.bias.resize(closure.size());
    layout_.unwind.resize(closure.size());
  }

  Expected<Layout> Plan(const Options& options, uint64_t string_room, Workers& workers) {
    if (options.fixed_address && !closure_.is_program()) {
      return Fail(closure_[kRoot].path, ": is a library, and --fixed-address is for programs");
    }
    layout_.fixed = closure_.root().is_fixed() || options.fixed_address;
    layout_.packed = closure_.is_program() && closure_.libc == Libc::kGlibc;
    RETURN_IF_ERROR(ChoosePageSize());
    RETURN_IF_ERROR(workers.ForEach(closure_.members.size(), [&](size_t i) {
      return ReadUnwind(closure_[closure_.members[i]]);
    }));
    for (const LibraryId id : closure_.members) {
      // Without spans, a program has no headers to spare for cuts.
      pieces_.push_back(
          PiecesOf(closure_[id], layout_.page, layout_.packed || !closure_.is_program()));
    }
    RETURN_IF_ERROR(PlaceHead(string_room));
    RETURN_IF_ERROR(PlaceMembers());
    RETURN_IF_ERROR(MakeSegments());
    return std::move(layout_);
  }

 private:
  Error ChoosePageSize() {
    layout_.page = closure_.target->largest_page;
    for (const LibraryId id : closure_.members) {
      while (!LoadsWithPage(*closure_[id].file, layout_.page)) {
        if (layout_.page == kSmallestPage) {
          return Fail(closure_[id].path, ": two of its segments overlap in one page");
        }
        layout_.page /= 2;
      }
    }
    for (const LibraryId id : closure_.members) {
      layout_.alignment = std::max(layout_.alignment, Alignment(id));
    }
    return Ok();
  }

  uint64_t Alignment(LibraryId id) const {
    uint64_t alignment = layout_.page;
    for (const Phdr& header : closure_[id].file->program_headers()) {
      const bool counts = header.p_type == PT_LOAD || &header == closure_[id].file->Find(PT_TLS);
      if (counts && header.p_memsz != 0) alignment = std::max(alignment, header.p_align);
    }
    return alignment;
  }

  Error ReadUnwind(const Library& member) {
    auto index = ReadUnwindIndex(*member.file);
    if (!index) return About(member.path, index.takeError());
    layout_.unwind[member.id] = std::move(*index);
    return Ok();
  }

  Error PlaceHead(uint64_t string_room) {
    size_t headers = kOtherHeaders + 1;
    for (const std::vector<Piece>& own : pieces_) headers += own.size();
    if (closure_.is_program()) headers = std::min(headers, kMostHeadersInProgram);
    layout_.head = PlanHead(closure_, headers, string_room);

    const uint64_t size = AlignUp(layout_.head.strings.end, layout_.page);
    if (closure_.root().is_fixed()) {
      const uint64_t root = AlignDown(closure_.root().extent().begin, layout_.page);
      if (root < kLowestMappable + size) {
        return Fail(closure_[kRoot].path, ": its address leaves no room below it for the headers");
      }
      layout_.base = root - size;
    } else if (layout_.fixed) {
      layout_.base = kUsualFixedBase;
    }
    const auto in_head = [&](uint64_t address) { return layout_.HeadFrom(address); };
    layout_.runtime_unwind =
        llvm::cantFail(ReadUnwindIndex(in_head, layout_.Mark(kSoldUnwindIndex)));
    return Ok();
  }

  // Places everything with the unwind index after the first `before` members. Returns the end.
  uint64_t PlaceWithIndexAfter(size_t before, uint64_t index_size) {
    uint64_t address = AlignUp(layout_.base + layout_.head.strings.end, layout_.page);
    for (size_t i = 0; i < closure_.members.size(); ++i) {
      const LibraryId id = closure_.members[i];
      const Range extent = closure_[id].file->extent().Outward(layout_.page);
      if (!closure_[id].file->is_fixed()) {
        layout_.bias[id] = AlignLike(address, extent.begin, Alignment(id)) - extent.begin;
      }
      address = extent.end + layout_.bias[id];
      if (i + 1 != before) continue;
      layout_.unwind_index = {kNoLibrary, nullptr, Range::Sized(address, index_size), index_size,
                              PF_R};
      address = AlignUp(address + index_size, layout_.page);
    }
    return address;
  }

  // libgcc searches only an index of 32-bit offsets, which reach 2 GiB each way.
  Error PlaceMembers() {
    size_t rows = layout_.runtime_unwind.rows.size();
    for (const UnwindIndex& index : layout_.unwind) rows += index.rows.size();
    const uint64_t index_size = kUnwindIndexHeaderSize + 8 * rows;
    const auto reaches_back = [&](uint64_t from) { return from - layout_.base <= INT32_MAX; };

    members_before_index_ = closure_.members.size();
    uint64_t end = PlaceWithIndexAfter(members_before_index_, index_size);
    if (!reaches_back(layout_.unwind_index.memory.begin)) {
      const auto beyond = llvm::partition_point(closure_.members, [&](LibraryId id) {
        return reaches_back(
            AlignUp(closure_[id].file->extent().end + layout_.bias[id], layout_.page));
      });
      members_before_index_ = std::max<size_t>(1, beyond - closure_.members.begin());
      end = PlaceWithIndexAfter(members_before_index_, index_size);
    }
    const uint64_t index = layout_.unwind_index.memory.begin;
    const auto in_reach = [&](LibraryId id) {
      return llvm::all_of(layout_.unwind[id].rows, [&](const UnwindRow& row) {
        return std::max(row.function, row.fde) + layout_.bias[id] < index + INT32_MAX;
      });
    };
    if (end - layout_.base > kLargestImage || !reaches_back(index) ||
        !llvm::all_of(llvm::drop_begin(closure_.members, members_before_index_), in_reach)) {
      return Fail(closure_[kRoot].path, ": its members span ", HumanSize(end - layout_.base),
                  " of addresses, but one unwind index reaches only 2 GiB each way",
                  Detail("hint", "keep the largest outside with -e, or merge them separately"));
    }
    ASSIGN_OR_RETURN(layout_.tls, PlanTls(closure_, end));
    return Ok();
  }

  Error MakeSegments() {
    std::vector<Piece> pieces;
    for (size_t i = 0; i < pieces_.size(); ++i) {
      for (Piece piece : pieces_[i]) {
        piece.memory = piece.memory.Shifted(layout_.bias[piece.member]);
        pieces.push_back(piece);
      }
      if (i + 1 == members_before_index_) pieces.push_back(layout_.unwind_index);
    }
    const size_t limit = closure_.is_program() ? kMostHeadersInProgram : kMostHeadersInLibrary;
    layout_.segments = Pack(pieces, layout_.packed ? limit - kOtherHeaders : pieces.size());
    if (layout_.segments.size() + kOtherHeaders > limit) {
      return Fail(closure_[kRoot].path, ": the output would need ",
                  layout_.segments.size() + kOtherHeaders, " program headers; the limit is ", limit,
                  closure_.libc == Libc::kMusl ? ", and with musl they cannot be packed" : "",
                  Detail("hint", "keep some libraries outside with -e"));
    }
    if (closure_.libc == Libc::kMusl) FillWritablePages(layout_.segments, layout_.page);
    layout_.file_end = AssignOffsets(layout_.segments, layout_.head.strings.end, layout_.page);
    for (const Segment& segment : layout_.segments) {
      for (const Piece& piece : segment.pieces) {
        if (piece.member == kNoLibrary) layout_.unwind_index = piece;
      }
    }
    return Ok();
  }

  const Closure& closure_;
  Layout layout_;
  std::vector<std::vector<Piece>> pieces_;  // by position among the members
  size_t members_before_index_ = 0;
};

}  // namespace

Expected<Layout> PlanLayout(const Closure& closure, const Options& options, uint64_t string_room,
                            Workers& workers) {
  return LayoutPlanner(closure).Plan(options, string_room, workers);
}

}  // namespace sold
