// A file that appears whole or not at all.
//
// It is written without a name and then renamed into place, so the output may be one of the
// inputs, and a process that has the old file mapped is not disturbed.
#pragma once

#include <memory>
#include <string>

#include "base/mapped_file.h"

namespace sold {

class OutputFile {
 public:
  static Expected<std::unique_ptr<OutputFile>> Create(const std::string& path, unsigned mode);
  OutputFile() = default;
  OutputFile(const OutputFile&) = delete;
  OutputFile& operator=(const OutputFile&) = delete;
  ~OutputFile();

  // These may be called from several threads. What is never written reads as zeros.
  Error Write(uint64_t offset, Bytes bytes) const;
  // `bytes` lie in `source`, whose descriptor is `source_fd`, or -1. The kernel copies them if it
  // can.
  Error Copy(uint64_t offset, Bytes bytes, const MappedFile& source, int source_fd) const;
  Error Resize(uint64_t size) const;
  uint64_t Size() const;

  // Where it can be read until it is committed.
  const std::string& temporary_path() const { return temporary_path_; }
  Error Commit();

 private:
  Error Failure() const;
  Error Stream() const;

  std::string path_;
  std::string temporary_path_;
  int fd_ = -1;
  bool named_ = false;      // whether the temporary file has a name of its own
  bool to_device_ = false;  // a device or a pipe is written to, not replaced
};

Expected<std::unique_ptr<OutputFile>> StageFile(const std::string& path, Bytes contents,
                                                unsigned mode);

}  // namespace sold
