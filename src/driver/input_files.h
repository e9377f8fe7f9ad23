// The files that a command reads. None of them may be replaced by what it writes, and none may
// change while it runs.
#pragma once

#include "loader/closure.h"

namespace sold {

class InputFiles {
 public:
  // Call this before the file is read. It does nothing for an empty path, a pipe or a device.
  void Add(const std::string& path, std::string_view role);
  void Add(const MappedFile& file, std::string_view role);
  // A build system has to run sold again when a file appears there.
  void AddFolder(const std::string& path) { folders_.push_back(path); }
  void AddLibraries(const Closure& closure);
  void AddDebugFile(const std::string& path);
  void AddDebugFilesOf(const InputFiles& other);

  std::vector<std::string> Paths() const;

  // Fails if `path` is an input under any of its names, be that a symbolic or a hard link.
  Error CheckMayWrite(const std::string& path, bool may_be_root = false) const;

  // An input that has been written to, replaced or removed since it was added; null if there is
  // none. It only makes system calls, so a signal handler may use it.
  const std::string* FindChanged() const;

 private:
  struct Input {
    std::string path;
    std::string role;  // "the export list"
    FileStamp stamp;
    bool is_root = false;
  };

  std::vector<Input> inputs_;
  std::vector<std::string> folders_;
  std::string sysroot_;
};

// What follows a changed input's path in an error.
constexpr std::string_view kChangedMessage =
    ": changed while sold was reading it\n  hint:      run sold once whatever writes it has "
    "finished";

}  // namespace sold
