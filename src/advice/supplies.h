// What the system that an output runs on has to supply, besides the C library.
//
// The libraries are known. The data is a guess, from the paths among the members' constants that
// exist on the system that the inputs come from. It is never a warning, and nothing is carried by
// it.
#pragma once

#include "base/tree.h"
#include "loader/payload/payload.h"
#include "loader/requirements.h"
#include "settings/settings.h"

namespace sold {

struct Supplies {
  struct Data {
    std::string path;  // as the target spells it
    std::string user;
    bool has_plugins = false;
  };

  std::vector<std::string> libraries;
  std::vector<std::string> interpreters;  // of a bundle's scripts, and of system() and popen()
  std::vector<Data> data;
  std::vector<DataRequest> flags;  // with which a standalone program could carry that data
  // The output has its own of these, and a graphics driver would have to make do with that.
  std::vector<std::string> shared_with_drivers;

  // `payload` and `tree` may be null. A bundle takes along what is in its tree.
  static Supplies Of(const Settings& settings, const Closure& closure, const Payload* payload,
                     const Tree* tree, const Requirements& requirements);

  // Adds nothing if there is nothing to supply.
  void Note(Notes& notes) const;
};

// The strings among a file's constants that have `mark` in them.
std::vector<std::string_view> StringsWith(const ElfFile& file, std::string_view mark);

// Whether it is a folder such as /usr/lib, which every system has and all packages share.
bool IsGenericFolder(std::string_view path);

}  // namespace sold
