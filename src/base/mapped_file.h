// A regular file, mapped read-only.
#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "base/bytes.h"

namespace sold {

using Inode = std::pair<uint64_t, uint64_t>;  // device and number

std::optional<Inode> InodeOf(const std::string& path);

// Enough of a regular file's status to tell that it has been written to or replaced.
struct FileStamp {
  Inode inode;
  uint64_t size = 0;
  std::pair<int64_t, int64_t> modified;  // seconds and nanoseconds

  bool operator!=(const FileStamp& other) const {
    return inode != other.inode || size != other.size || modified != other.modified;
  }
};

// Nothing, unless `path` leads to a regular file.
std::optional<FileStamp> StampOf(const std::string& path);

class MappedFile {
 public:
  // Errors give the cause alone; the caller knows how to name the file.
  static Expected<std::unique_ptr<MappedFile>> Open(const std::string& path);
  // The same, but a small file is read into memory. A process may have only some 65,000 mappings.
  static Expected<std::unique_ptr<MappedFile>> OpenOneOfMany(const std::string& path);
  // Stands in for a file; `bytes` must outlive it.
  explicit MappedFile(Bytes bytes) : bytes_(bytes) {}
  MappedFile(const MappedFile&) = delete;
  MappedFile& operator=(const MappedFile&) = delete;
  ~MappedFile();

  Bytes bytes() const { return bytes_; }
  const std::string& path() const { return path_; }
  const FileStamp& stamp() const { return stamp_; }
  Inode inode() const { return stamp_.inode; }
  unsigned mode() const { return mode_; }  // with the set-id bits

  // xxHash64 of the bytes. It is worked out once.
  uint64_t Digest() const;

  // All but the holes of a sparse file, which read as zeros.
  std::vector<Range> StoredParts() const;

  // Changes what bytes() shows, and not the file.
  Error Overlay(uint64_t offset, Bytes bytes);

  // A new descriptor, or -1 if the path no longer leads to these bytes. Holding one for each file
  // would exhaust the process's limit on a large closure.
  int Reopen() const;

 private:
  std::string path_;
  Bytes bytes_;
  Buffer copy_;  // of a file that is not mapped
  FileStamp stamp_;
  unsigned mode_ = 0644;
  bool mapped_ = false;
  bool overlaid_ = false;
  mutable std::once_flag digested_;
  mutable uint64_t digest_ = 0;
};

}  // namespace sold
