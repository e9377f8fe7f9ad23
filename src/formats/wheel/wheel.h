// A wheel, unpacked into a tree that can be bundled like any folder.
//
//   in the archive                         in the tree              installed in
//   pkg/mod.so                             the same                 site-packages
//   pkg-1.0.data/platlib/other.so          other.so                 site-packages
//   pkg-1.0.data/data/lib/libfoo.so        the same, in a scheme    the environment's top
//   pkg-1.0.data/scripts/tool              …/data/bin/tool          its bin
//   pkg-1.0.dist-info/RECORD, WHEEL        not there                site-packages
//
// The tree has nothing that bundling rewrites as text, so that it can be compared with its bundle.
//
// site-packages is lib/python3.11/site-packages from the top, or with pip's --target, the top
// itself. So a module can be given a way to the data. Scripts cannot be given one back, since a
// wheel may be for any release of Python, and the libraries that they share are data too.
#pragma once

#include <map>

#include "arch/arch.h"
#include "base/error.h"
#include "base/tree.h"
#include "formats/wheel/archive.h"

namespace sold {

// A wheel's file name, as in h5py-3.7.0-cp311-cp311-linux_x86_64.whl.
struct WheelName {
  std::string distribution;
  std::string version;  // with the build number, if there is one
  // Each of these may be several, joined by dots.
  std::string python;
  std::string abi;
  std::string platform;

  static Expected<WheelName> Parse(const std::string& file_name);

  WheelName ForPlatform(const std::string& tag) const;
  std::string Text() const;
  // All combinations, as in cp311-cp311-linux_x86_64.
  std::vector<std::string> Tags() const;
};

// manylinux_2_28_x86_64, and the like.
struct PlatformTag {
  enum Family { kLinux, kManylinux, kMusllinux };  // the first promises nothing
  std::string text;
  Family family = kLinux;
  unsigned minor = 0;  // of the C library's release
  const Arch* arch = nullptr;

  // Also takes the older names, such as manylinux2014_x86_64.
  static Expected<PlatformTag> Parse(const std::string& text);
  // Both of its names, if it has two. pip knew only the older one before 20.3.
  std::string WithAlias() const;
};

// Null for "any".
Expected<const Arch*> ArchOfPlatform(const std::string& platform);

// These are within the .dist-info folder.
constexpr const char* kRecordFile = "RECORD";
constexpr const char* kWheelFile = "WHEEL";
constexpr const char* kSbomFile = "sboms/sold.cdx.json";
constexpr const char* kLicencesFolder = "licenses/bundled";

struct Wheel {
  static constexpr size_t kDataScheme = 1;

  WheelName name;
  Archive archive;
  std::string dist_info;
  Tree tree;
  std::map<std::string, std::string> paths;      // in the tree, by the entries' names
  std::map<std::string, std::string> set_aside;  // the contents of the other entries, by name

  // `folder` must not exist yet. `go_on` is asked before each entry. Errors do not name the wheel.
  static Expected<Wheel> Unpack(const std::string& path, const std::string& file_name,
                                const std::string& folder, llvm::function_ref<Error()> go_on);

  // Where one of the archive's folders is in the tree, if it has that folder.
  std::optional<std::string> FolderNamed(const std::string& folder) const;
  std::string InDistInfo(std::string_view file) const { return Cat(dist_info, "/", file); }
};

// A line of RECORD, less its end: the name, the digest and the size.
std::string RecordLine(const std::string& name, Bytes contents);

// WHEEL is a block of mail headers. Each of these is one field, with the lines that continue it.
// Installers stop at the first line that is neither, and this passes over such lines.
struct WheelField {
  std::string key;  // in lower case
  std::string text;
};
std::vector<WheelField> ReadWheelFields(llvm::StringRef text);

}  // namespace sold
