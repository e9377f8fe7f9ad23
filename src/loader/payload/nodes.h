// The files, folders and links that --add-file and --add-fallback have a standalone program carry.
//
// A path is carried with all that it takes to reach it. On Debian, --add-file /lib/ssl/cert.pem
// gives:
//
//   /  /usr  /usr/lib  /usr/lib/ssl  /etc  /etc/ssl  /etc/ssl/certs     folders that are passages
//   /lib -> usr/lib                                                     a link that is one
//   /usr/lib/ssl/cert.pem -> /etc/ssl/certs/ca-certificates.crt         what was asked for
//   /etc/ssl/certs/ca-certificates.crt                                  and its target
//
// The host's own passage is taken wherever it has one. runtime/standalone/tree.h has the rest.
#pragma once

#include <sys/stat.h>

#include "base/mapped_file.h"
#include "base/warnings.h"
#include "settings/settings.h"

namespace sold {

constexpr size_t kMostNodes = 200'000;
constexpr uint64_t kMostNodeBytes = uint64_t{2} << 30;

struct CarriedNode {
  std::string path;    // as the program sees it
  std::string source;  // on this machine; empty for a folder that is made up
  unsigned mode = S_IFDIR | 0755;
  bool is_passage = true;
  bool is_fallback = false;  // only the topmost node of a fallback is marked
  std::string target = {};   // of a link
  timespec modified = {};
  Inode inode = {};

  // For a file, once the closure is known. A member is stored as an empty file.
  std::shared_ptr<const MappedFile> contents = {};
  uint32_t member = 0;  // its place among them

  bool is_file() const { return S_ISREG(mode); }
  bool is_folder() const { return S_ISDIR(mode); }
  Bytes bytes() const { return contents ? contents->bytes() : Bytes(); }
};

struct NodeList {
  // By depth, and then by folder and name, so that the root is first and siblings are neighbours.
  std::vector<CarriedNode> nodes;
  std::vector<std::string> outside_targets;  // of links, which are carried as well
  std::vector<std::string> open_links;       // whose targets are not
};

// Whether any user may read it. A private file, such as a key with mode 600, would be readable from
// the output, so it is carried only if a flag names that very file.
inline bool IsOpenToAll(unsigned mode) {
  const unsigned needed = S_ISDIR(mode) ? S_IROTH | S_IXOTH : S_IROTH;
  return (mode & needed) == needed;
}

// It reads no file. Each error names the flag, the path and the cause.
Expected<NodeList> ListNodes(ArrayRef<DataRequest> requests, const std::string& sysroot);

}  // namespace sold
