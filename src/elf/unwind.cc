#include "elf/unwind.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/BinaryFormat/Dwarf.h>

#include <llvm/Support/LEB128.h>

namespace sold {
namespace {

using namespace llvm::dwarf;

// Reads forward. A read that does not fit yields zero and marks the cursor as failed.
class Cursor {
 public:
  Cursor(Bytes bytes, uint64_t address) : rest_(bytes), address_(address) {}

  bool failed() const { return failed_; }
  uint64_t address() const { return address_; }
  Bytes rest() const { return rest_; }

  Bytes Take(uint64_t size) {
    if (size > rest_.size()) {
      failed_ = true;
      return {};
    }
    const Bytes taken = rest_.take_front(size);
    rest_ = rest_.drop_front(size);
    address_ += size;
    return taken;
  }

  void Skip(uint64_t size) { std::ignore = Take(size); }

  template <typename T>
  T Read() {
    const Bytes taken = Take(sizeof(T));
    return taken.empty() ? 0 : Load<T>(taken.data());
  }

  uint64_t Leb(bool is_signed) {
    unsigned size = 0;
    const char* error = nullptr;
    // Nine bytes hold any real value, and LLVM 14 shifts out of range on more.
    const uint8_t* end = rest_.take_front(9).end();
    const uint64_t value = is_signed ? llvm::decodeSLEB128(rest_.data(), &size, end, &error)
                                     : llvm::decodeULEB128(rest_.data(), &size, end, &error);
    failed_ |= error != nullptr;
    Skip(size);
    return value;
  }

  std::string_view String() {
    const std::string_view text = TextOf(rest_).substr(0, TextOf(rest_).find('\0'));
    Skip(text.size() + 1);
    return text;
  }

  uint64_t Number(uint8_t encoding) {
    switch (encoding & 0x0f) {
      case DW_EH_PE_absptr:
      case DW_EH_PE_udata8:
      case DW_EH_PE_sdata8:
        return Read<uint64_t>();
      case DW_EH_PE_udata4:
        return Read<uint32_t>();
      case DW_EH_PE_sdata4:
        return Read<int32_t>();
      case DW_EH_PE_udata2:
        return Read<uint16_t>();
      case DW_EH_PE_sdata2:
        return Read<int16_t>();
      case DW_EH_PE_uleb128:
        return Leb(false);
      case DW_EH_PE_sleb128:
        return Leb(true);
      default:
        failed_ = true;
        return 0;
    }
  }

  uint64_t Pointer(uint8_t encoding, uint64_t data_base = 0) {
    if (encoding == DW_EH_PE_aligned) Skip(AlignUp(address_, kWord) - address_);
    const uint64_t place = address_;
    const uint64_t number = Number(encoding);
    if ((encoding & 0x70) == DW_EH_PE_pcrel) return place + number;
    if ((encoding & 0x70) == DW_EH_PE_datarel) return data_base + number;
    return number;
  }

 private:
  Bytes rest_;
  uint64_t address_;
  bool failed_ = false;
};

std::optional<Cie> ReadCie(Cursor record) {
  Cie cie;
  cie.version = record.Read<uint8_t>();
  const std::string_view augmentation = record.String();
  const Bytes factors = record.rest();
  record.Leb(false);
  record.Leb(true);
  if (cie.version == 1) {
    record.Skip(1);
  } else {
    record.Leb(false);
  }
  cie.factors = factors.drop_back(record.rest().size());
  cie.has_augmentation_data = StartsWith(augmentation, "z");
  if (cie.has_augmentation_data) {
    const uint64_t size = record.Leb(false);
    const uint64_t address = record.address();
    Cursor data(record.Take(size), address);
    for (const char letter : augmentation) {
      if (letter == 'R') cie.pointer_encoding = data.Read<uint8_t>();
      if (letter == 'L') data.Skip(1);
      if (letter == 'P') data.Pointer(data.Read<uint8_t>());
      if (letter == 'S') cie.signal_frame = true;
    }
    if (data.failed()) return std::nullopt;
  }
  cie.instructions = record.rest();
  if (record.failed() || (cie.version != 1 && cie.version != 3)) return std::nullopt;
  return cie;
}

}  // namespace

Error WalkFrames(MemoryReader memory, uint64_t address, uint64_t end,
                 llvm::function_ref<void(const Cie&, const Fde&)> visit) {
  Cursor frames(memory(address).take_front(end - address), address);
  llvm::DenseMap<uint64_t, Cie> cies;
  while (frames.rest().size() >= sizeof(uint32_t)) {
    const uint64_t start = frames.address();
    const auto corrupt = [&] { return Fail("the unwind record at ", Hex(start), " is corrupt"); };
    uint64_t size = frames.Read<uint32_t>();
    if (size == 0) break;
    if (size == DW_LENGTH_DWARF64) size = frames.Read<uint64_t>();
    const uint64_t body = frames.address();
    Cursor record(frames.Take(size), body);
    const auto cie_distance = record.Read<uint32_t>();
    if (record.failed() || cie_distance > body - address) return corrupt();
    if (cie_distance == 0) {
      const std::optional<Cie> cie = ReadCie(record);
      if (!cie) return corrupt();
      cies[start] = *cie;
      continue;
    }
    const auto cie = cies.find(body - cie_distance);
    if (cie == cies.end()) return corrupt();
    const uint64_t function = record.Pointer(cie->second.pointer_encoding);
    const uint64_t length = record.Number(cie->second.pointer_encoding);
    if (cie->second.has_augmentation_data) record.Skip(record.Leb(false));
    if (record.failed()) return corrupt();
    visit(cie->second, {start, cie->first, Range::Sized(function, length), record.rest()});
  }
  return Ok();
}

Expected<UnwindIndex> ReadUnwindIndex(MemoryReader memory, uint64_t address) {
  const auto corrupt = [] { return Fail("the unwind index (PT_GNU_EH_FRAME) is corrupt"); };
  Cursor cursor(memory(address), address);
  const auto version = cursor.Read<uint8_t>();
  const auto frames_encoding = cursor.Read<uint8_t>();
  const auto count_encoding = cursor.Read<uint8_t>();
  const auto row_encoding = cursor.Read<uint8_t>();
  UnwindIndex index;
  index.frames = cursor.Pointer(frames_encoding, address);
  if (cursor.failed() || version != 1) return corrupt();

  if (count_encoding == DW_EH_PE_omit || row_encoding == DW_EH_PE_omit) {
    RETURN_IF_ERROR(
        WalkFrames(memory, index.frames, kAddressLimit, [&](const Cie&, const Fde& fde) {
          if (!fde.function.empty()) index.rows.push_back({fde.function.begin, fde.address});
        }));
    return index;
  }
  const uint64_t count = cursor.Number(count_encoding);
  if (count > cursor.rest().size() / 2) return corrupt();
  index.rows.resize(count);
  for (UnwindRow& row : index.rows) {
    row.function = cursor.Pointer(row_encoding, address);
    row.fde = cursor.Pointer(row_encoding, address);
  }
  if (cursor.failed()) return corrupt();
  return index;
}

Expected<UnwindIndex> ReadUnwindIndex(const ElfFile& file) {
  const Phdr* segment = file.Find(PT_GNU_EH_FRAME);
  if (segment == nullptr) return UnwindIndex();
  ASSIGN_OR_RETURN(
      UnwindIndex index,
      ReadUnwindIndex([&](uint64_t address) { return file.BytesFrom(address); }, segment->p_vaddr));
  // A row for code that the linker discarded points nowhere, and must not land in a neighbour.
  const Range extent = file.extent();
  llvm::erase_if(index.rows, [&](const UnwindRow& row) { return !extent.Contains(row.function); });
  for (const UnwindRow& row : index.rows) {
    if (!extent.Contains(row.fde)) return Fail("the unwind index points outside the file");
  }
  if (!llvm::is_sorted(index.rows)) llvm::sort(index.rows);
  return index;
}

}  // namespace sold
