// The packages that an output's files come from, as far as anything on this machine says.
#pragma once

#include "loader/payload/payload.h"

namespace sold {

// What is not known is empty.
struct SystemPackage {
  std::string name;
  std::string version;
  std::string licence;
  std::string source = {};  // the name of the source package, if that is another
  std::string url = {};     // a package URL: pkg:deb/debian/libzstd1@1.5.4%2Bdfsg2-5?arch=amd64
  // Each is a path to give the text, as in libzstd/copyright, and the file that has it.
  std::map<std::string, std::string> licence_texts = {};
  std::vector<std::string> common_licences = {};  // the files that those refer to, on Debian
};

struct PackagedFile {
  std::string name;
  std::string path;
  const MappedFile* mapping = nullptr;
  const ElfFile* elf = nullptr;  // unless it is data
  SystemPackage package = {};
};

// All that an output holds: the members, and then the files of a standalone program's payload.
struct Inventory {
  const Closure& closure;
  std::vector<PackagedFile> files;

  // The package managers know which files they installed, and are asked first. A .note.package
  // names only the source package, and fills in what they leave open. `payload` may be null.
  static Inventory Of(const Closure& closure, const Payload* payload, const std::string& sysroot,
                      Notes& notes);
};

}  // namespace sold
