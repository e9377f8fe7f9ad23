// Reading a zip archive, through libzip.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "base/bytes.h"
#include "base/workers.h"

struct zip;

namespace sold {

struct ArchiveEntry {
  std::string name;       // relative, without "." and "..", and without a folder's final slash
  std::string full_name;  // as Python's zipfile gives it, and RECORD has to
  uint64_t index = 0;
  uint64_t size = 0;
  uint64_t compressed_size = 0;
  bool is_folder = false;
  bool is_executable = false;
};

struct ArchiveCloser {
  void operator()(zip* archive) const;
};

using Zip = std::unique_ptr<zip, ArchiveCloser>;

Expected<Zip> OpenZip(const std::string& path, int flags);

constexpr unsigned kModeShift = 16;  // within an entry's external attributes

// Errors name the entry, and leave the archive to the caller.
class Archive {
 public:
  // Refuses one that has too many entries, expands too far, names a place outside itself, or names
  // one twice. It has read no entry by then.
  static Expected<Archive> Open(const std::string& path);

  const std::vector<ArchiveEntry>& entries() const { return entries_; }
  // Passes the contents on in pieces, and fails unless they have the stated size and checksum.
  Error Read(const ArchiveEntry& entry, llvm::function_ref<Error(Bytes)> take) const;
  zip* handle() const { return zip_.get(); }

 private:
  Zip zip_;
  std::vector<ArchiveEntry> entries_;
};

// Writing a zip archive that is mostly a copy of another. libzip uses Zip64 where sizes need it.
struct NewEntry {
  std::string name;
  const ArchiveEntry* earlier = nullptr;  // what had that name in the source; it gives the mode
  std::string contents_at;                // a file; empty for a folder
  bool is_unchanged = false;              // so the earlier entry can be taken, if it is smaller
};

// The result depends on nothing but the entries, and the `time` that they all get. `scratch` is a
// folder for the work.
Error WriteArchive(const std::string& path, const Archive& source, ArrayRef<NewEntry> entries,
                   int64_t time, const std::string& scratch, Workers& workers);

}  // namespace sold
