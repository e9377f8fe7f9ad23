// The chunks for unwinding. link/layout/frames.h says who reads which.
#include <llvm/ADT/DenseMap.h>
#include <llvm/BinaryFormat/Dwarf.h>

#include "link/chunks/chunks.h"
#include "link/chunks/tables.h"

namespace sold {
namespace {

// The one index, in which exceptions find each function's record; see formats/elf/unwind.h. The
// members are in the order of their addresses, so their rows, one member after another, are sorted.
class UnwindIndexChunk final : public Chunk {
 public:
  explicit UnwindIndexChunk(size_t rows)
      : Chunk({section::kUnwindIndex},
              {Region::kMembers, kUnwindIndexHeaderSize + rows * sizeof(UnwindRow), 4}),
        rows_(rows) {}

  void Write(const Image& image, MutableBytes out) const override {
    const Layout& layout = image.plan().layout;
    const UnwindIndex& of_runtime = layout.frames.runtime;
    Cursor cursor(out);
    cursor.PutBytes(BytesOf(kSearchableIndex));
    // Unwinders that fall back on walking the records find the runtime's, which end properly.
    const OutputAddress frames = layout.runtime_bias.Move(InputAddress(of_runtime.frames));
    cursor.Put<uint32_t>(frames - (memory.begin + kSearchableIndex.size()));
    cursor.Put<uint32_t>(rows_);
    PutRows(of_runtime, layout.runtime_bias, layout.runtime_bias, cursor);
    for (const Library& member : image.plan().closure.members()) {
      PutRows(layout.frames.members[member.id].index, layout.biases[member.id],
              layout.BiasOfFrames(member.id), cursor);
    }
  }

 private:
  // Rows count from their index, so all of one member's change by the same two distances.
  void PutRows(const UnwindIndex& index, Bias of_code, Bias of_records, Cursor& cursor) const {
    const uint64_t to_code = of_code.Move(InputAddress(index.address)) - memory.begin;
    const uint64_t to_records = of_records.Move(InputAddress(index.address)) - memory.begin;
    for (const UnwindRow row : index.rows) {
      cursor.Put(UnwindRow{static_cast<int32_t>(row.function + to_code),
                           static_cast<int32_t>(row.fde + to_records)});
    }
  }

  size_t rows_;
};

// Each member's records move as one block, so an FDE's distance to its CIE stays right.
class GatheredFrames final : public Chunk {
 public:
  explicit GatheredFrames(uint64_t size) : Chunk({section::kFrames}, {Region::kMembers, size, 4}) {}

  void Write(const Image& image, MutableBytes out) const override {
    const Layout& layout = image.plan().layout;
    for (const Library& member : image.plan().closure.members()) {
      const MemberFrames& frames = layout.frames.members[member.id];
      if (frames.fate != MemberFrames::kGathered) continue;
      llvm::copy(member.file->BytesFrom(frames.records.begin).take_front(frames.records.size()),
                 &out[frames.offset]);
      for (const FrameDistance& field : frames.distances) {
        const OutputAddress place = layout.BiasOfFrames(member.id).Move(InputAddress(field.place));
        const uint64_t distance = layout.Move(member.id, InputAddress(field.target)) - place;
        std::memcpy(&out[place - memory.begin], &distance, field.size);
      }
    }
  }
};

// .debug_frame. Its format is .eh_frame's, but with plain 64-bit addresses, without what only
// exceptions need, and with an FDE naming its CIE by an offset from the section's start.
struct DebugFde {
  uint32_t length;  // of what follows this field
  uint32_t cie;
  uint64_t start;
  uint64_t size;
};

Buffer DebugCie(const Cie& cie) {
  Buffer record(sizeof(uint32_t));
  Append<uint32_t>(record, llvm::dwarf::DW_CIE_ID);
  Append(record, cie.version);
  AppendBytes(record, BytesOf(Cat(cie.signal_frame ? "S" : "", '\0')));
  AppendBytes(record, cie.factors);
  AppendBytes(record, cie.instructions);
  Store<uint32_t>(record.data(), record.size() - sizeof(uint32_t));
  return record;
}

// The records of one member, or of the runtime.
class DebugFrames final : public Chunk {
 public:
  // The records in `passed_over` are in .eh_frame.
  DebugFrames(std::string_view owner, std::function<Bytes(uint64_t)> memory,
              const UnwindIndex& index, Range passed_over, Bias bias)
      : Chunk(SharedSection(dwarf::kSectionNames[dwarf::kFrame]), {Region::kUnloaded, 0, 1}),
        owner_(owner),
        memory_(std::move(memory)),
        index_(index),
        bias_(bias) {
    if (!passed_over.empty()) {
      std::vector<UnwindRow> rows;
      llvm::copy_if(index.rows, std::back_inserter(rows),
                    [&](UnwindRow row) { return !passed_over.Contains(index.FdeOf(row)); });
      index_.ReplaceRows(std::move(rows));
    }
    problem_ = ForEachFunction([&](const Cie& cie, const Fde& fde) {
      if (cie_offsets_.try_emplace(fde.cie_address, shape.size).second)
        shape.size += DebugCie(cie).size();
      shape.size += sizeof(DebugFde) + fde.instructions.size();
    });
  }

  void AddWarnings(Warnings& warnings) const override {
    if (problem_.empty()) return;
    Warn(warnings, Warning::kLostDwarf,
         Cat("debuggers cannot unwind through all of ", owner_, Detail("cause", problem_),
             Detail("effect", "backtraces may stop there; the program unwinds as before")));
  }

  void StartAt(uint64_t offset_in_section) { in_section_ = offset_in_section; }

  void Write(const Image& /*image*/, MutableBytes out) const override {
    Cursor cursor(out);
    ForEachFunction([&](const Cie& cie, const Fde& fde) {
      const uint64_t cie_offset = cie_offsets_.lookup(fde.cie_address);
      if (cie_offset == out.size() - cursor.remaining()) cursor.PutBytes(DebugCie(cie));
      cursor.Put(DebugFde{
          static_cast<uint32_t>(sizeof(DebugFde) - sizeof(uint32_t) + fde.instructions.size()),
          static_cast<uint32_t>(in_section_ + cie_offset),
          bias_.Move(InputAddress(fde.function.begin)).value(), fde.function.size()});
      cursor.PutBytes(fde.instructions);
    });
  }

 private:
  // Returns why it has stopped early, if it has.
  template <typename Visit>
  std::string ForEachFunction(Visit visit) const {
    return llvm::toString(WalkRows(memory_, index_, [&](const Cie& cie, const Fde& fde) {
      if (!fde.function.empty()) visit(cie, fde);
    }));
  }

  std::string_view owner_;
  std::function<Bytes(uint64_t)> memory_;
  UnwindIndex index_;
  Bias bias_;
  std::string problem_;
  uint64_t in_section_ = 0;
  // In this chunk, by the CIE's address in the input.
  llvm::DenseMap<uint64_t, uint64_t> cie_offsets_;
};

}  // namespace

void AddUnwindTables(const FrontPlan& plan, Chunks& chunks) {
  const FramesPlan& frames = plan.geometry.frames;
  size_t rows = frames.runtime.rows.size();
  for (const MemberFrames& member : frames.members) rows += member.index.rows.size();
  AddChunk<UnwindIndexChunk>(chunks, rows);
  if (frames.gathered_size != 0) AddChunk<GatheredFrames>(chunks, frames.gathered_size);
}

Error AddDebugFrames(const Plan& plan, Workers& workers, Chunks& chunks) {
  const Layout& layout = plan.layout;
  std::vector<std::unique_ptr<DebugFrames>> parts(plan.closure.member_list.size());
  RETURN_IF_ERROR(workers.ForEach(parts.size(), [&](size_t i) {
    const Library& member = *plan.closure.member_list[i];
    const MemberFrames& frames = layout.frames.members[member.id];
    parts[i] = std::make_unique<DebugFrames>(
        member.name, [&member](uint64_t address) { return member.file->BytesFrom(address); },
        frames.index, frames.fate == MemberFrames::kRepeated ? Range() : frames.records,
        layout.biases[member.id]);
    return Ok();
  }));
  parts.push_back(std::make_unique<DebugFrames>(
      "the runtime", [&layout](uint64_t address) { return layout.runtime.drop_front(address); },
      layout.frames.runtime, Range(), layout.runtime_bias));

  // Code that has no unwind tables may have had such records already. Those come first.
  uint64_t size = plan.dwarf[dwarf::kFrame].bytes.size();
  for (std::unique_ptr<DebugFrames>& part : parts) {
    part->StartAt(std::exchange(size, size + part->shape.size));
    chunks.push_back(std::move(part));
  }
  if (size < llvm::dwarf::DW_LENGTH_lo_reserved) return Ok();
  return Fail(plan.closure.root().path, ": the frames for debuggers exceed 4 GiB",
              Detail("hint", "use --strip"));
}

}  // namespace sold
