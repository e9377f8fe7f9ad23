// The files that a standalone program carries whole, and the host's files that it must not see.
//
// It carries the kept libraries that its members need, other than vendors' drivers. Under glibc it
// also carries what libc opens for itself, and the parts of glibc that a host's driver may ask for,
// since the host's own would not work with another libc.
#pragma once

#include "arch/arch.h"
#include "loader/closure.h"
#include "loader/payload/nodes.h"
#include "runtime/standalone/tables.h"

namespace sold {

struct CarriedFile {
  PayloadKind kind = kPayloadLibrary;
  std::string name;               // "libm.so.6", "gconv/EUC-JP.so"
  std::vector<std::string> keys;  // see PayloadKey
  std::string path;
  std::string reason;
  LibraryId library;                       // if it is in the closure
  std::shared_ptr<const ElfFile> elf;      // unless it is data
  std::shared_ptr<const MappedFile> data;  // if it is
  bool is_fallback = false;                // the host's own library is taken, if it has one

  const MappedFile& mapping() const { return elf ? elf->mapping() : *data; }
  Bytes bytes() const { return mapping().bytes(); }
};

// What has to change in the carried loader and libc.
struct Patch {
  uint32_t file = 0;
  uint64_t offset = 0;
  Bytes original;
  // Without a site, it is a segment's p_align, and becomes kSmallestPage.
  std::optional<Site> site;
  LauncherLandmark server = kLauncherServeLoader;
};

struct Payload {
  std::vector<CarriedFile> files;  // the loader is the first, and glibc's libc the second
  std::optional<unsigned> glibc;   // its release; nothing for musl
  std::vector<std::string> hidden_paths;
  std::vector<std::string> hidden_names;
  std::vector<std::string> outside;            // the libraries that are left to the host
  std::vector<std::string> outside_as_needed;  // the file names of those, and of what they need
  std::string gconv;
  std::string locales;  // see PayloadHeader for these two
  std::string last_folder;
  std::vector<DataRequest> requests;
  std::vector<CarriedNode> nodes;
  std::vector<Patch> patches;
};

// None for null.
inline ArrayRef<CarriedFile> FilesOf(const Payload* payload) {
  return payload != nullptr ? ArrayRef(payload->files) : ArrayRef<CarriedFile>();
}

inline ArrayRef<CarriedNode> NodesOf(const Payload* payload) {
  return payload != nullptr ? ArrayRef(payload->nodes) : ArrayRef<CarriedNode>();
}

constexpr uint32_t kLoaderFile = 0;
constexpr uint32_t kLibcFile = 1;

struct PayloadRules {
  std::function<bool(const Library&)> stays_outside;
  // Of those that would stay outside, the ones to carry in case the host has none.
  std::function<bool(const Library&)> may_be_fallback;
  std::string gconv;  // the value of that flag
  std::vector<DataRequest> data;
  uint64_t format;  // to gather as that one did. A change to what is gathered needs a new one
};

Expected<Payload> GatherPayload(const Closure& closure, const PayloadRules& rules,
                                Warnings& warnings, Notes& notes);

// Lists the nodes of `payload.requests`, and reads those that are no members.
Error AddNodes(const Closure& closure, Payload& payload, Warnings& warnings, Notes& notes);

// Fails for a loader or libc that the launcher could not load, or stand in for the disk of.
Expected<std::vector<Patch>> FindPatches(const Payload& payload);

// A file with redirected calls is loaded at a fixed distance from the trampolines, and so is the
// loader of musl in any case. Before 2.34, glibc's libpthread has an open of its own.
inline bool NeedsReservedRange(const Payload& payload, uint32_t file) {
  constexpr unsigned kFirstGlibcInOneFile = 34;
  if (!payload.glibc || file <= kLibcFile) return file == kLoaderFile || payload.glibc;
  return !payload.nodes.empty() && *payload.glibc < kFirstGlibcInOneFile &&
         payload.files[file].name == "libpthread.so.0";
}

// Whether the carried files work with one another and with the members. In a plain merge, a kept
// library may be newer where the output runs. A carried one never is.

Error CheckFit(const Closure& closure, const Payload& payload);

}  // namespace sold
