// Puts a command's files in their places: all of them, or none.
//
// Each first gets a hidden name beside its place, and is then renamed over what was there. So the
// output may be the input, and a process that has the old file mapped is not disturbed. Until the
// last rename has succeeded, each replaced file keeps a hidden name too, and can be put back.
#pragma once

#include <csignal>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/output_file.h"

namespace sold {

// --stub-dir: files under the members' sonames that lead outside libraries to the merged copy.
//
// For a library, a symbolic link does it, since the loader knows a file by its inode. A program
// cannot be loaded again that way, so each stand-in is a tiny library with the member's soname and
// versions. Under glibc it needs the program, so that dlsym on its handle searches there.
//
// A plugin's stand-in is for members that list a folder to find their plugins. It lies where the
// plugin did, and is an empty library that the runtime recognises by a note.
struct StandIn {
  std::string path;
  std::string link_target;  // or else:
  Buffer contents;
};

// Of something that is ready under another name, on the same file system.
struct Move {
  std::string from;
  std::string to;
};

struct Installation {
  std::vector<std::string> folders;  // are created, even if nothing goes into them
  std::vector<StandIn> stand_ins;
  std::map<std::string, std::string> texts;        // by path; their folders are created too
  std::vector<std::unique_ptr<OutputFile>> files;  // in the order in which they should appear
  std::vector<Move> moves;                         // of further files
  Move folder;  // comes last, and replaces nothing but an empty folder

  Error AddText(const std::string& path,
                const std::string& text);  // does nothing for an empty path
};

// A folder is renamed into its place, which only works over nothing or an empty folder.
Error CheckFolderCanAppear(const std::string& name);

// What is written to a device cannot be taken back, so devices come first.
Error Install(const Installation& installation);

// A hidden folder in which many files are prepared before any of them takes its place.
//
// Unlike a file, a folder cannot be without a name, so it has to be removed when sold is told to
// stop. While one exists, such signals are held back. The work asks now and then whether one has
// come, and fails; the folder goes, and the signal then has its usual effect. Threads inherit this,
// so make the folder before the Workers.
class StagingFolder {
 public:
  // `parent` is created if need be, and removed again if it is still empty in the end.
  static Expected<std::unique_ptr<StagingFolder>> CreateIn(const std::string& parent);
  StagingFolder();
  StagingFolder(const StagingFolder&) = delete;
  StagingFolder& operator=(const StagingFolder&) = delete;
  ~StagingFolder();

  // For a process that is about to end without its destructors.
  static void RemoveAll();

  const std::string& path() const { return path_; }  // a real path
  Error CheckNotInterrupted() const;

 private:
  std::string path_;
  std::vector<std::string> new_parents_;
  sigset_t signals_before_{};
};

}  // namespace sold
