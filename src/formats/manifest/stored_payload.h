// Reads back what a standalone program carries, and finds the merged program within it.
#pragma once

#include "formats/elf/elf_file.h"
#include "runtime/standalone/tables.h"

namespace sold {

constexpr uint32_t kPayloadNoteType = 0x4f475243;  // "CRGO"

// Every offset and number in these tables has been checked to be within bounds.
struct StoredPayload {
  const ElfFile* program = nullptr;
  uint64_t format = 0;
  PayloadHeader header{};
  Range note;
  ArrayRef<PayloadFile> files;
  ArrayRef<PayloadKey> keys;
  ArrayRef<PayloadPatch> patches;
  ArrayRef<uint32_t> hidden_paths;
  ArrayRef<uint32_t> hidden_names;
  ArrayRef<uint32_t> outside;
  ArrayRef<uint32_t> fallbacks;
  ArrayRef<PayloadNode> nodes;  // they make a tree, whose names are plain and sorted
  ArrayRef<uint32_t> passages;
  ArrayRef<PayloadRequest> requests;
  Bytes strings;
  ArrayRef<Phdr> loaders_headers;

  // Errors give the cause alone.
  static Expected<StoredPayload> Read(const ElfFile& program);

  std::string String(uint64_t offset) const;
  std::vector<std::string> Strings(ArrayRef<uint32_t> offsets) const;
  Bytes Contents(const PayloadFile& file) const;
  Bytes Contents(const PayloadNode& node) const;  // empty unless it is a file
  std::vector<std::string> PathsOfNodes() const;
  bool IsFallback(const PayloadFile& file) const {
    return llvm::is_contained(fallbacks, &file - files.data());
  }
  std::string BuildIdOf(const PayloadFile& file) const;
  Buffer WithoutPatches(const PayloadFile& file) const;
};

bool IsStandalone(const ElfFile& file);

// With one of these in its table, the kernel would load the host's loader, or would guard the
// carried libraries' code as if it were the program's. Only the loader's table has them.
inline bool IsForLoaderAlone(const Phdr& header) {
  return header.p_type == PT_PHDR || header.p_type == PT_INTERP || header.p_type == PT_GNU_PROPERTY;
}

// A standalone program as it was before it got its payload. Any other file is returned as it is.
Expected<std::shared_ptr<const ElfFile>> InnerProgramOf(std::shared_ptr<const ElfFile> file);

}  // namespace sold
