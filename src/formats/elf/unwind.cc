#include "formats/elf/unwind.h"

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/DenseSet.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/Support/DataExtractor.h>
#include <llvm/Support/MathExtras.h>

namespace sold {
namespace {

using namespace llvm::dwarf;

// Adds the DW_EH_PE encodings to LLVM's DataExtractor. Once a read has not fitted, all later ones
// give zero, and failed() says so.
class FrameReader {
 public:
  FrameReader(Bytes bytes, uint64_t address)
      : bytes_(bytes), data_(bytes, /*IsLittleEndian=*/true, kWord), address_(address) {}
  FrameReader(const FrameReader&) = delete;
  FrameReader& operator=(const FrameReader&) = delete;
  ~FrameReader() { llvm::consumeError(cursor_.takeError()); }

  bool failed() { return !cursor_ || unknown_encoding_; }
  uint64_t address() const { return address_ + cursor_.tell(); }
  Bytes rest() const { return bytes_.drop_front(cursor_.tell()); }

  uint8_t Byte() { return data_.getU8(cursor_); }
  std::string_view String() { return data_.getCStrRef(cursor_); }
  void Skip(uint64_t size) { data_.skip(cursor_, size); }
  uint64_t Leb128() { return data_.getULEB128(cursor_); }

  uint64_t Number(uint8_t encoding) {
    switch (encoding & 0x0f) {
      case DW_EH_PE_absptr:
      case DW_EH_PE_udata8:
      case DW_EH_PE_sdata8:
        return data_.getU64(cursor_);
      case DW_EH_PE_udata4:
        return data_.getU32(cursor_);
      case DW_EH_PE_sdata4:
        return llvm::SignExtend64<32>(data_.getU32(cursor_));
      case DW_EH_PE_udata2:
        return data_.getU16(cursor_);
      case DW_EH_PE_sdata2:
        return llvm::SignExtend64<16>(data_.getU16(cursor_));
      case DW_EH_PE_uleb128:
        return data_.getULEB128(cursor_);
      case DW_EH_PE_sleb128:
        return data_.getSLEB128(cursor_);
      default:
        unknown_encoding_ = true;
        return 0;
    }
  }

  uint64_t Pointer(uint8_t encoding, uint64_t data_base = 0) {
    if (encoding == DW_EH_PE_aligned) Skip(AlignUp(address(), kWord) - address());
    const uint64_t place = address();
    const uint64_t number = Number(encoding);
    if ((encoding & 0x70) == DW_EH_PE_pcrel) return place + number;
    if ((encoding & 0x70) == DW_EH_PE_datarel) return data_base + number;
    return number;
  }

 private:
  Bytes bytes_;
  llvm::DataExtractor data_;
  llvm::DataExtractor::Cursor cursor_{0};
  uint64_t address_;
  bool unknown_encoding_ = false;
};

// Each letter of the augmentation string announces one field of the augmentation data.
bool ReadAugmentation(std::string_view letters, FrameReader& record, Cie& cie) {
  const uint64_t size = record.Number(DW_EH_PE_uleb128);
  FrameReader data(record.rest().take_front(size), record.address());
  record.Skip(size);
  for (const char letter : letters) {
    if (letter == 'R') cie.pointer_encoding = data.Byte();
    if (letter == 'L') cie.table_encoding = data.Byte();
    if (letter == 'P') {
      const uint8_t encoding = data.Byte();
      cie.personality = {data.address(), encoding};
      data.Pointer(encoding);
    }
    if (letter == 'S') cie.signal_frame = true;
    // B and G tell of AArch64's pointer keys and tagged stacks, and have no data.
    cie.has_unknown_letter |= !Contains("zRLPSBG", {&letter, 1});
  }
  return !data.failed();
}

// `body` is what follows a record's length and its CIE pointer.
std::optional<Cie> ReadCie(Bytes body, uint64_t address) {
  FrameReader record(body, address);
  Cie cie;
  cie.version = record.Byte();
  const std::string_view augmentation = record.String();
  const Bytes factors = record.rest();
  record.Number(DW_EH_PE_uleb128);
  record.Number(DW_EH_PE_sleb128);
  if (cie.version == 1) {
    record.Skip(1);
  } else {
    record.Number(DW_EH_PE_uleb128);
  }
  cie.factors = factors.drop_back(record.rest().size());
  cie.has_augmentation_data = StartsWith(augmentation, "z");
  if (cie.has_augmentation_data && !ReadAugmentation(augmentation, record, cie))
    return std::nullopt;
  cie.has_unknown_letter |= !cie.has_augmentation_data && !augmentation.empty();
  cie.instructions = record.rest();
  if (record.failed() || (cie.version != 1 && cie.version != 3)) return std::nullopt;
  return cie;
}

bool ReadFde(const Cie& cie, Bytes body, uint64_t address, Fde& fde) {
  // A closure has a million of these, and compilers give nearly all of them one form: two 32-bit
  // numbers, and the size of the augmentation data in one byte.
  constexpr size_t kUsualSize = 9;
  if (cie.pointer_encoding == (DW_EH_PE_pcrel | DW_EH_PE_sdata4) && cie.has_augmentation_data &&
      body.size() >= kUsualSize && body[8] < 0x80 && body[8] <= body.size() - kUsualSize) {
    fde.function = Range::Sized(address + Load<int32_t>(&body[0]), Load<int32_t>(&body[4]));
    fde.instructions = body.drop_front(kUsualSize + body[8]);
    return true;
  }
  FrameReader record(body, address);
  const uint64_t start = record.Pointer(cie.pointer_encoding);
  fde.function = Range::Sized(start, record.Number(cie.pointer_encoding));
  if (cie.has_augmentation_data) record.Skip(record.Number(DW_EH_PE_uleb128));
  fde.instructions = record.rest();
  return !record.failed();
}

// A CIE or an FDE. An FDE starts with the distance back to its CIE, and a CIE with zero.
struct Record {
  uint64_t address;
  bool is_end_mark = false;
  uint32_t cie_distance = 0;
  uint64_t body_address = 0;
  Bytes body = {};

  bool is_cie() const { return cie_distance == 0; }
  uint64_t cie_address() const { return body_address - sizeof cie_distance - cie_distance; }
};

std::optional<Record> RecordAt(Bytes bytes, uint64_t address) {
  if (bytes.size() < sizeof(uint32_t) || Load<uint32_t>(bytes.data()) == 0)
    return Record{address, true};
  uint64_t size = Load<uint32_t>(bytes.data());
  uint64_t at = sizeof(uint32_t);
  if (size == DW_LENGTH_DWARF64 && bytes.size() >= at + kWord) {
    size = Load<uint64_t>(&bytes[at]);
    at += kWord;
  }
  if (size < sizeof(uint32_t) || size > bytes.size() - at) return std::nullopt;
  return Record{address, false, Load<uint32_t>(&bytes[at]), address + at + sizeof(uint32_t),
                bytes.slice(at, size).drop_front(sizeof(uint32_t))};
}

Error CorruptRecord(uint64_t address) {
  return Fail("the unwind record at ", Hex(address), " is corrupt");
}

// Reads each CIE once.
class RecordReader {
 public:
  explicit RecordReader(MemoryReader memory) : memory_(memory) {}

  Error Visit(const Record& record, VisitFrame visit) {
    Fde fde = {record.address, record.cie_address(), {}, {}};
    const Cie* cie = fde.cie_address < record.address ? CieAt(fde.cie_address) : nullptr;
    if (cie == nullptr || !ReadFde(*cie, record.body, record.body_address, fde))
      return CorruptRecord(record.address);
    visit(*cie, fde);
    return Ok();
  }

 private:
  const Cie* CieAt(uint64_t address) {
    if (const auto known = cies_.find(address); known != cies_.end()) return &known->second;
    const std::optional<Record> record = RecordAt(memory_(address), address);
    if (!record || record->is_end_mark || !record->is_cie()) return nullptr;
    const std::optional<Cie> cie = ReadCie(record->body, record->body_address);
    return cie ? &(cies_[address] = *cie) : nullptr;
  }

  MemoryReader memory_;
  llvm::DenseMap<uint64_t, Cie> cies_;
};

Error CorruptIndex() { return Fail("the unwind index (PT_GNU_EH_FRAME) is corrupt"); }

// For an index that is not in the usual form, or that has no table.
Error ConvertRows(MemoryReader memory, FrameReader& table, uint8_t count_encoding,
                  uint8_t row_encoding, UnwindIndex& index) {
  std::vector<UnwindRow> rows;
  bool fits = true;
  const auto add = [&](uint64_t function, uint64_t fde) {
    const UnwindRow row = {static_cast<int32_t>(function - index.address),
                           static_cast<int32_t>(fde - index.address)};
    fits &= index.FunctionOf(row) == function && index.FdeOf(row) == fde;
    rows.push_back(row);
  };
  if (count_encoding == DW_EH_PE_omit || row_encoding == DW_EH_PE_omit) {
    RETURN_IF_ERROR(
        WalkFrames(memory, index.frames, kAddressLimit, [&](const Cie&, const Fde& fde) {
          if (!fde.function.empty()) add(fde.function.begin, fde.address);
        }));
  } else {
    for (uint64_t left = table.Number(count_encoding); left > 0 && !table.failed(); --left) {
      const uint64_t function = table.Pointer(row_encoding, index.address);
      add(function, table.Pointer(row_encoding, index.address));
    }
  }
  index.ReplaceRows(std::move(rows));
  return fits && !table.failed() ? Ok() : CorruptIndex();
}

// Whether a record's instructions mean the same wherever they lie. DW_CFA_set_loc does not, and
// compilers have no use for it.
bool AreFreeOfAddresses(Bytes instructions) {
  // The operands of the opcodes up to DW_CFA_val_expression: a fixed size, a number, an
  // expression, or an address.
  constexpr std::string_view kOperands[] = {"",   "a",  "1",  "2", "4",  "nn", "n", "n",
                                            "n",  "nn", "",   "",  "nn", "n",  "n", "e",
                                            "ne", "nn", "nn", "n", "nn", "nn", "ne"};
  constexpr uint8_t kEncodedAddress = 0xf1;  // DW_OP_GNU_encoded_addr
  FrameReader reader(instructions, 0);
  while (!reader.rest().empty() && !reader.failed()) {
    const uint8_t opcode = reader.Byte();
    std::string_view operands = opcode < std::size(kOperands) ? kOperands[opcode] : "a";
    if (opcode >= DW_CFA_advance_loc || opcode == DW_CFA_AARCH64_negate_ra_state) operands = "";
    if ((opcode & 0xc0) == DW_CFA_offset || opcode == DW_CFA_GNU_args_size) operands = "n";
    for (const char operand : operands) {
      if (operand == 'a') return false;
      const uint64_t number = llvm::isDigit(operand) ? operand - '0' : reader.Leb128();
      if (operand == 'e' && llvm::is_contained(reader.rest().take_front(number), kEncodedAddress))
        return false;
      if (operand != 'n') reader.Skip(number);
    }
  }
  return !reader.failed();
}

class DistanceFinder {
 public:
  explicit DistanceFinder(const ElfFile& file) : file_(file) {}

  void Add(const Cie& cie, const Fde& fde) {
    if (cies_.insert(fde.cie_address).second) {
      is_sure_ &= !cie.has_unknown_letter && AreFreeOfAddresses(cie.instructions);
      if (cie.personality) Add(*cie.personality);
    }
    FrameReader record(file_.BytesFrom(fde.address), fde.address);
    is_sure_ &=
        record.Number(DW_EH_PE_udata4) != DW_LENGTH_DWARF64 && AreFreeOfAddresses(fde.instructions);
    record.Skip(sizeof(uint32_t));
    Add({record.address(), cie.pointer_encoding});
    record.Number(cie.pointer_encoding);
    record.Number(cie.pointer_encoding);
    if (cie.table_encoding && record.Leb128() != 0) Add({record.address(), *cie.table_encoding});
  }

  std::optional<std::vector<FrameDistance>> Finish() {
    llvm::sort(distances_, [](const auto& a, const auto& b) { return a.place < b.place; });
    return is_sure_ ? std::optional(std::move(distances_)) : std::nullopt;
  }

 private:
  // A fixed-address program may have plain addresses. In any encoding, zero is the null pointer.
  void Add(EncodedPointer pointer) {
    const uint8_t base = pointer.encoding & 0x70;
    if (pointer.encoding == DW_EH_PE_omit || base == DW_EH_PE_absptr) return;
    FrameReader reader(file_.BytesFrom(pointer.place), pointer.place);
    const uint64_t distance = reader.Number(pointer.encoding);
    const uint8_t form = pointer.encoding & 0x0f;
    is_sure_ &= base == DW_EH_PE_pcrel && (form == DW_EH_PE_sdata4 || form == DW_EH_PE_sdata8);
    if (distance != 0)
      distances_.push_back(
          {pointer.place, reader.address() - pointer.place, pointer.place + distance});
  }

  const ElfFile& file_;
  llvm::DenseSet<uint64_t> cies_;
  std::vector<FrameDistance> distances_;
  bool is_sure_ = true;
};

}  // namespace

Error WalkFrames(MemoryReader memory, uint64_t address, uint64_t end, VisitFrame visit) {
  RecordReader reader(memory);
  while (address < end) {
    const std::optional<Record> record =
        RecordAt(memory(address).take_front(end - address), address);
    if (!record) return CorruptRecord(address);
    if (record->is_end_mark) break;
    if (!record->is_cie()) RETURN_IF_ERROR(reader.Visit(*record, visit));
    address = record->body_address + record->body.size();
  }
  return Ok();
}

Error WalkRows(MemoryReader memory, const UnwindIndex& index, VisitFrame visit) {
  RecordReader reader(memory);
  for (const UnwindRow row : index.rows) {
    const std::optional<Record> record = RecordAt(memory(index.FdeOf(row)), index.FdeOf(row));
    if (!record || record->is_cie()) return CorruptRecord(index.FdeOf(row));
    RETURN_IF_ERROR(reader.Visit(*record, visit));
  }
  return Ok();
}

Expected<UnwindIndex> ReadUnwindIndex(MemoryReader memory, uint64_t address) {
  const Bytes bytes = memory(address);
  FrameReader header(bytes, address);
  const uint8_t version = header.Byte();
  const uint8_t frames_encoding = header.Byte();
  const uint8_t count_encoding = header.Byte();
  const uint8_t row_encoding = header.Byte();
  UnwindIndex index;
  index.address = address;
  index.frames = header.Pointer(frames_encoding, address);
  if (header.failed() || version != 1) return CorruptIndex();

  if (StartsWith(TextOf(bytes), kSearchableIndex) && address % alignof(UnwindRow) == 0) {
    const uint64_t count = header.Number(count_encoding);
    ASSIGN_OR_RETURN(index.rows,
                     TableIn<UnwindRow>(bytes, kUnwindIndexHeaderSize, count, "the unwind index"));
    if (header.failed()) return CorruptIndex();
  } else {
    RETURN_IF_ERROR(ConvertRows(memory, header, count_encoding, row_encoding, index));
  }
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
  const auto is_discarded = [&](UnwindRow row) { return !extent.Contains(index.FunctionOf(row)); };
  bool usable = llvm::is_sorted(index.rows);
  for (const UnwindRow row : index.rows) {
    if (is_discarded(row)) {
      usable = false;
    } else if (!extent.Contains(index.FdeOf(row))) {
      return Fail("the unwind index points outside the file");
    }
  }
  if (usable) return index;
  std::vector<UnwindRow> rows = index.rows;
  llvm::erase_if(rows, is_discarded);
  llvm::sort(rows);
  index.ReplaceRows(std::move(rows));
  return index;
}

// .eh_frame need not have an end mark, so it is taken to end with the last record in the index.
Range FindFrames(const ElfFile& file, const UnwindIndex& index) {
  if (index.rows.empty()) return {};
  const uint64_t last =
      index.FdeOf(*std::max_element(index.rows.begin(), index.rows.end(),
                                    [](UnwindRow a, UnwindRow b) { return a.fde < b.fde; }));
  const std::optional<Record> record = RecordAt(file.BytesFrom(last), last);
  if (!record || record->is_end_mark) return {};
  const Range frames = {index.frames, record->body_address + record->body.size()};
  return last >= frames.begin && file.BytesFrom(frames.begin).size() >= frames.size() ? frames
                                                                                      : Range();
}

std::optional<std::vector<FrameDistance>> FindFrameDistances(const ElfFile& file,
                                                             const UnwindIndex& index,
                                                             Range frames) {
  DistanceFinder finder(file);
  std::vector<uint64_t> records;
  bool has_own_cies = true;
  Error walked = WalkFrames([&](uint64_t address) { return file.BytesFrom(address); }, frames.begin,
                            frames.end,
                            [&](const Cie& cie, const Fde& fde) {
                              records.push_back(fde.address);
                              has_own_cies &= fde.cie_address >= frames.begin;
                              finder.Add(cie, fde);
                            });
  const auto was_seen = [&](UnwindRow row) {
    return std::binary_search(records.begin(), records.end(), index.FdeOf(row));
  };
  if (llvm::errorToBool(std::move(walked)) || !has_own_cies || !llvm::all_of(index.rows, was_seen))
    return std::nullopt;
  return finder.Finish();
}

}  // namespace sold
