// What a merged file says about itself. docs/formats.md describes the stored form.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/bytes.h"
#include "formats/elf/elf_file.h"

namespace sold {

constexpr std::string_view kNoteOwner = "sold";
constexpr uint32_t kManifestNoteType = 0x444c4f53;  // "SOLD"
constexpr uint32_t kStubNoteType = 0x42555453;      // "STUB"
constexpr uint64_t kNewestFormat = 3;

// Where some of a member's GPU code is after --gpu-arch.
struct ManifestGpuCode {
  std::string section;  // that it had in the member
  Range addresses;      // in the output

  bool operator==(const ManifestGpuCode& other) const {
    return section == other.section && addresses == other.addresses;
  }
};

// A member of an input that is itself merged.
struct InnerMember {
  std::string name;
  std::string build_id;
  uint64_t size = 0;

  bool operator==(const InnerMember& other) const {
    return name == other.name && build_id == other.build_id && size == other.size;
  }
};

struct ManifestMember {
  std::string name;
  std::string build_id;
  std::string digest;  // of the contents, where there is no build id
  uint64_t size = 0;
  uint64_t bias = 0;
  Range addresses;  // in the output
  uint64_t tls_offset = 0;
  std::vector<std::string> aliases;  // the names that dlopen knows it by
  bool plugin = false;               // loaded only by dlopen
  bool starts = true;
  bool stops = true;
  // From format 2 on.
  std::vector<std::string> loader_names;  // that the loader is told mean the merged file
  std::string home;                       // see runtime/merged/homes.c
  std::string run_path;                   // that its dlopen searches
  std::vector<ManifestGpuCode> gpu_code;
  std::vector<InnerMember> holds;
  // From format 3 on.
  Range frames;  // where its unwind records are in the output, if they have left it
};

struct ManifestOptions {
  std::string exports = "all";  // or "root", or "list"
  std::vector<std::string> export_list;
  std::vector<std::string> rename_from;
  std::vector<std::string> rename_to;
  std::vector<std::string> add_so;
  std::vector<std::string> add_plugins;
  std::vector<std::string> exclude_so;
  std::vector<std::string> include_so;
  std::vector<std::string> only_so;
  std::string soname;  // if it is not the root's
  bool runpath_edited = false;
  bool bind_functions = false;
  bool fixed_address = false;
  // From format 2 on.
  bool no_member_names = false;
  bool no_execstack = false;
  bool standalone = false;
  std::vector<std::string> gpu_archs;  // as GpuDevices spells them
};

struct Manifest {
  uint64_t format = kNewestFormat;      // of the whole file: these fields, and the runtime's tables
  std::vector<ManifestMember> members;  // in load order, the root first
  std::vector<std::string> kept;
  ManifestOptions options;
  uint64_t runtime_address = 0;
  uint64_t runtime_size = 0;
  std::string runtime_digest;
  std::string run_path_digest;
  // From format 2 on.
  bool defers_plugins = false;            // whether they are bound when they are opened
  std::vector<std::string> kept_folders;  // for each kept library, one more place to search
};

std::string SerializeManifest(const Manifest& manifest);
Expected<Manifest> ParseManifest(std::string_view text);

bool IsMerged(const ElfFile& file);
Expected<Manifest> ReadManifest(const ElfFile& file);
// All the members' loader_names; empty for a file that is not merged.
std::vector<std::string> InnerLoaderNames(const ElfFile& file);

// Its members, the root included, and theirs in turn; empty for a file that is not merged.
std::vector<InnerMember> InnerMembers(const ElfFile& file);

// xxHash64, in hexadecimal.
std::string Digest(Bytes bytes);
std::string DigestOf(const ElfFile& file);

}  // namespace sold
