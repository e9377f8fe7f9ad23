// All that sold knows of libraries by their names.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <optional>
#include <string_view>

namespace sold {

struct KnownLibrary {
  enum Trait : unsigned {
    // These four families stay outside a merge, unless a flag asks for them.
    kLibc = 1 << 0,
    kCompilerRuntime = 1 << 1,
    kDriver = 1 << 2,
    kSharedWithHost = 1 << 3,
    kKeptByDefault = kLibc | kCompilerRuntime | kDriver | kSharedWithHost,

    kInEveryProcess = 1 << 4,  // any host has loaded it already
    kMusl = 1 << 5,            // one of the names of musl's one file
    kInMusl = 1 << 6,          // musl answers for it too
    // A standalone program always carries these, since libc or a driver may ask for them later.
    kAlwaysCarried = 1 << 7,
    kFitsOnlyItsLibc = 1 << 8,  // and never takes these from the system
    // Tools such as threadpoolctl go through the loaded files, and know these by their names.
    kSoughtByName = 1 << 9,
    kCollector = 1 << 10,  // it scans the writable segments that dl_iterate_phdr shows
    kPython = 1 << 11,
    // The tags allow it outside a wheel, but it is carried if the wheel needs more than the tag
    // has.
    kCarriedIfTooNew = 1 << 12,
    kNeverOpened = 1 << 13,  // though its name is among those that another library opens
    // A process that has one of the first may load a graphics driver, which needs the second.
    kLeadsToGraphics = 1 << 14,
    kUsedByGraphicsDrivers = 1 << 15,
    // It only leads to a driver or a daemon, and shares no state with the system's other libraries.
    kVendorNeutral = 1 << 16,
    // It is a part of glvnd, which is neutral too, but whose parts have to be of one build.
    kDispatchesOpenGl = 1 << 17,
  };

  std::string_view prefixes;  // separated by spaces
  unsigned traits = 0;
  std::string_view soname = {};
  unsigned first_manylinux = 0;  // the N of the first manylinux_2_N that has that soname
  // It cannot work without parts whose names it puts together at run time. They begin so.
  std::string_view opens = {};
  // It looks for data beside its own file, unless this variable is set.
  std::string_view data_variable = {};

  bool Matches(std::string_view name) const;
};

llvm::ArrayRef<KnownLibrary> KnownLibraries();

// Whether the library has any of these traits.
bool IsKnownAs(std::string_view name, unsigned traits);
inline bool IsPartOfLibc(std::string_view name) { return IsKnownAs(name, KnownLibrary::kLibc); }
inline bool IsKeptByDefault(std::string_view name) {
  return IsKnownAs(name, KnownLibrary::kKeptByDefault);
}

}  // namespace sold
