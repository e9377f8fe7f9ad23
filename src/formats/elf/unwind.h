// Unwind information.
//
// .eh_frame is a list of records. A CIE holds what many functions share, and each FDE describes
// one function and names its CIE. PT_GNU_EH_FRAME points to an index, .eh_frame_hdr, whose rows
// (function, FDE) are sorted for binary search. Pointers in both come in DW_EH_PE encodings.
#pragma once

#include <llvm/ADT/STLFunctionalExtras.h>

#include "formats/elf/elf_file.h"

namespace sold {

// A row as every linker stores it: two distances from the start of the index.
struct UnwindRow {
  int32_t function;
  int32_t fde;

  bool operator<(const UnwindRow& other) const {
    return function != other.function ? function < other.function : fde < other.fde;
  }
};

// An index of such rows starts with these bytes: the version, then the encodings of the pointer to
// .eh_frame, of the count and of the rows. It is the only form that libgcc can search.
constexpr std::string_view kSearchableIndex = "\x01\x1b\x03\x3b";
constexpr uint64_t kUnwindIndexHeaderSize = 12;

// The bytes from an address to the end of what is mapped there.
using MemoryReader = llvm::function_ref<Bytes(uint64_t address)>;

struct UnwindIndex {
  uint64_t address = 0;
  uint64_t frames = 0;  // the address of .eh_frame; 0 if there is no index
  ArrayRef<UnwindRow> rows;
  std::shared_ptr<const std::vector<UnwindRow>> storage;  // unless the rows are read in place

  uint64_t FunctionOf(UnwindRow row) const { return address + row.function; }
  uint64_t FdeOf(UnwindRow row) const { return address + row.fde; }
  void ReplaceRows(std::vector<UnwindRow> others) {
    storage = std::make_shared<std::vector<UnwindRow>>(std::move(others));
    rows = *storage;
  }
};

// Where an index has no table, the unwinder walks the records, and so does this.
Expected<UnwindIndex> ReadUnwindIndex(MemoryReader memory, uint64_t address);
// Its rows are sorted, and point into the file.
Expected<UnwindIndex> ReadUnwindIndex(const ElfFile& file);

struct EncodedPointer {
  uint64_t place;
  uint8_t encoding;
};

struct Cie {
  uint8_t version = 0;
  bool has_augmentation_data = false;
  bool signal_frame = false;
  bool has_unknown_letter = false;  // in its augmentation string
  uint8_t pointer_encoding = 0;
  std::optional<uint8_t> table_encoding;  // of each FDE's pointer to its exception table
  std::optional<EncodedPointer> personality;
  Bytes factors;  // code and data alignment, and the return address's column
  Bytes instructions;
};

struct Fde {
  uint64_t address;
  uint64_t cie_address;
  Range function;
  Bytes instructions;
};

using VisitFrame = llvm::function_ref<void(const Cie&, const Fde&)>;
// Visits the records from `address` up to the end mark, or `end` if there is none.
Error WalkFrames(MemoryReader memory, uint64_t address, uint64_t end, VisitFrame visit);
// Visits those that the index leads to.
Error WalkRows(MemoryReader memory, const UnwindIndex& index, VisitFrame visit);

// Where a file's .eh_frame is, less its end mark. Empty if the index does not tell.
Range FindFrames(const ElfFile& file, const UnwindIndex& index);

// A field of a record that holds the distance from itself to code or data.
struct FrameDistance {
  uint64_t place;
  uint64_t size;  // 4 or 8
  uint64_t target;
};

// All that has to change if the records in `frames` are moved away from the rest of the file, in
// order. Nothing if that cannot be told for sure, or if the index has a row for any other record.
std::optional<std::vector<FrameDistance>> FindFrameDistances(const ElfFile& file,
                                                             const UnwindIndex& index,
                                                             Range frames);

}  // namespace sold
