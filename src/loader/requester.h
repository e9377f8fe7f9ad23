// Who asks for a library, and where it may be.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace sold {

enum class Libc { kGlibc, kMusl };

// A file that asks for a library.
struct Requester {
  std::string name;
  std::string origin;  // what $ORIGIN stands for
  std::optional<std::string> rpath;
  std::optional<std::string> runpath;
  bool no_default_folders = false;  // DF_1_NODEFLIB
  const Requester* parent = nullptr;

  // A DT_RUNPATH hides a DT_RPATH.
  std::string run_path() const { return runpath.value_or(rpath.value_or("")); }
  // The same file, with `path` as its DT_RPATH or its DT_RUNPATH.
  Requester WithRunPath(std::string_view path, bool inherited, bool no_defaults) const;
};

// Somewhere that a library may be.
struct Place {
  enum Source { kPath, kRpath, kFlag, kEnvironment, kRunpath, kCustom, kCache, kDefault };
  Source source = kPath;
  std::string folder;
  std::string entry;                 // the run path's own spelling of the folder
  const Requester* owner = nullptr;  // whose run path that is

  bool is_run_path() const { return source == kRpath || source == kRunpath; }
  bool is_system() const { return source == kCache || source == kDefault; }
  std::string Describe() const;
};

// If `entry` begins with $ORIGIN, what follows that.
std::optional<std::string_view> AfterOrigin(std::string_view entry);

}  // namespace sold
