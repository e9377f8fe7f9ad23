#include "output/unwind_tables.h"

#include <glog/logging.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/Support/MathExtras.h>

namespace sold {
namespace {

using namespace llvm::dwarf;

// Here an FDE names its CIE by an offset from the start of this part.
Buffer ConvertFrames(MemoryReader memory, const UnwindIndex& index, uint64_t bias) {
  Buffer out;
  if (index.rows.empty()) return out;
  uint64_t last = 0;
  for (const UnwindRow& row : index.rows) last = std::max(last, row.fde);
  const Bytes last_record = memory(last);
  if (last_record.size() < 4 || last < index.frames) return out;
  const uint64_t end = last + 4 + Load<uint32_t>(last_record.data());
  out.reserve(std::min<uint64_t>(end - index.frames, memory(index.frames).size()) +
              8 * index.rows.size());

  llvm::DenseMap<uint64_t, uint32_t> cie_offsets;
  // What cannot be read is left out: the program unwinds by the index, and does not miss it.
  llvm::consumeError(WalkFrames(memory, index.frames, end, [&](const Cie& cie, const Fde& fde) {
    if (fde.function.empty()) return;
    const auto [cie_offset, is_new] = cie_offsets.try_emplace(fde.cie_address, out.size());
    if (is_new) {
      const std::string_view augmentation = cie.signal_frame ? "S" : "";
      Append<uint32_t>(out, 6 + augmentation.size() + cie.factors.size() + cie.instructions.size());
      Append<uint32_t>(out, DW_CIE_ID);
      Append(out, cie.version);
      AppendBytes(out, BytesOf(augmentation));
      out.push_back(0);
      AppendBytes(out, cie.factors);
      AppendBytes(out, cie.instructions);
    }
    const struct {
      uint32_t length, cie;
      uint64_t start, size;
    } header = {static_cast<uint32_t>(20 + fde.instructions.size()), cie_offset->second,
                fde.function.begin + bias, fde.function.size()};
    Append(out, header);
    AppendBytes(out, fde.instructions);
  }));
  return out;
}

void MoveCieOffsets(Buffer& part, uint32_t by) {
  for (size_t at = 0; at < part.size(); at += 4 + Load<uint32_t>(&part[at])) {
    const auto cie = Load<uint32_t>(&part[at + 4]);
    if (cie != DW_CIE_ID) Store(&part[at + 4], cie + by);
  }
}

}  // namespace

Buffer BuildUnwindIndex(const Closure& closure, const Layout& layout) {
  const Range place = layout.unwind_index.memory;
  Buffer table = {1, DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
                  DW_EH_PE_datarel | DW_EH_PE_sdata4};
  table.reserve(place.size());
  // Unwinders that fall back on walking the records find the runtime's, which end properly.
  Append<uint32_t>(table, layout.runtime_unwind.frames - (place.begin + 4));
  Append<uint32_t>(table, (place.size() - kUnwindIndexHeaderSize) / 8);
  const auto add = [&](const UnwindIndex& index, uint64_t bias) {
    size_t at = table.size();
    table.resize(at + 8 * index.rows.size());
    for (const UnwindRow& row : index.rows) {
      Store<uint32_t>(&table[at], row.function + bias - place.begin);
      Store<uint32_t>(&table[at + 4], row.fde + bias - place.begin);
      at += 8;
    }
  };
  add(layout.runtime_unwind, 0);
  for (const LibraryId id : closure.members) add(layout.unwind[id], layout.bias[id]);
  CHECK_EQ(table.size(), place.size());
  return table;
}

Expected<std::vector<Buffer>> BuildDebugFrames(const Closure& closure, const Layout& layout,
                                               Workers& workers) {
  std::vector<Buffer> parts(closure.members.size());
  RETURN_IF_ERROR(workers.ForEach(parts.size(), [&](size_t i) {
    const LibraryId id = closure.members[i];
    parts[i] = ConvertFrames([&](uint64_t address) { return closure[id].file->BytesFrom(address); },
                             layout.unwind[id], layout.bias[id]);
    return Ok();
  }));
  parts.push_back(ConvertFrames([&](uint64_t address) { return layout.HeadFrom(address); },
                                layout.runtime_unwind, 0));
  uint64_t offset = 0;
  for (Buffer& part : parts) {
    MoveCieOffsets(part, offset);
    offset += part.size();
  }
  if (offset >= DW_LENGTH_lo_reserved) {
    return Fail(closure[kRoot].path, ": the frames for debuggers exceed 4 GiB",
                Detail("hint", "use --strip"));
  }
  return parts;
}

}  // namespace sold
