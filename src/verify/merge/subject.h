// What the verifier looks at: the merged file as it lies on disk, and the originals.
//
// The verifier shares the ELF reader and the library search with the linker, and nothing else. The
// manifest is a claim: it says where each member should be, and the checks see whether it is.
#pragma once

#include <map>
#include <mutex>

#include "base/globs.h"
#include "formats/manifest/runtime_view.h"
#include "loader/closure.h"
#include "loader/loading.h"
#include "runtime/merged/image.h"
#include "verify/merge/verify.h"

namespace sold::check {

// Each plugin's own parts of the runtime's tables.
struct PluginTables {
  const SoldLateLibrary* record = nullptr;  // null for a library that is not bound late
  ArrayRef<SoldProtection> protections;
  ArrayRef<SoldProtection> seals;
  ArrayRef<uint64_t> relative;
  ArrayRef<SoldLateImport> imports;
  ArrayRef<SoldLateWrite> writes;
};

// What --gpu-arch has done to one member. Only `gathered` and the map's values are the output's
// addresses.
struct MovedGpuCode {
  std::map<uint64_t, uint64_t> containers;  // those that have left the member
  std::vector<uint64_t> wrappers;           // where the pointers to them are
  std::vector<Range> vacated;
  std::vector<Range> gathered;
};

struct Subject {
  std::shared_ptr<const ElfFile> stored;
  std::shared_ptr<const ElfFile> merged;  // the same, or the program within a standalone one
  bool is_in_bundle = false;
  Manifest manifest;
  Closure closure;
  Globs export_list;
  ByLibrary<const ManifestMember*> claims;  // null for a kept one
  RuntimeView runtime;
  std::vector<LibraryId> members_by_number;  // as the runtime counts libraries; none for a kept one
  ByLibrary<PluginTables> plugin_tables;
  ByLibrary<MovedGpuCode> gpu;
  // The parts of each member that may be gone: its old dynamic tables, and GPU code and unwind
  // records that have moved.
  ByLibrary<std::vector<Range>> dead;

  // Formats were released with faults that show only under some loaders or tools. Their files must
  // still check, so there such a fault becomes a warning; in any later format it is an error.
  Error FaultOfFormat1(std::string_view effect, Error fault) const {
    return FaultOfFormatsUpTo(1, effect, std::move(fault));
  }
  Error FaultOfFormatsUpTo(uint64_t format, std::string_view effect, Error fault) const;
  mutable std::mutex warnings_mutex;
  mutable std::map<std::string, std::string> warnings;  // by effect, one fault that has it

  const ElfFile& File(LibraryId id) const { return *closure[id].file; }
  uint64_t Bias(LibraryId id) const { return claims[id]->bias; }
  // Where a member's pointer to one of its own addresses has to lead now.
  uint64_t Moved(LibraryId id, uint64_t address) const {
    const auto container = gpu[id].containers.find(address);
    return container != gpu[id].containers.end() ? container->second : address + Bias(id);
  }
  uint64_t Landmark(SoldLandmark landmark) const { return runtime.landmarks[landmark]; }
  bool is_glibc() const { return closure.libc == Libc::kGlibc; }
  // Whether the runtime is entered during relocation, and not only as a constructor.
  bool boots() const { return closure.is_program() && is_glibc(); }
  const ManifestMember& root_claim() const { return manifest.members.front(); }
  uint64_t EndOfMembers() const { return manifest.members.back().addresses.end; }
  // Whether the library is relocated, or loaded, only when a plugin is opened.
  bool Defers(const Library& library) const {
    return manifest.defers_plugins && !library.loaded_at_start();
  }
  // Whether what it asks of the stack and the processor is asked at start-up.
  bool CountsAtStart(const Library& member) const {
    return member.loaded_at_start() || manifest.format == 1;
  }
  LibraryId MemberNumbered(uint32_t number) const {
    return number < members_by_number.size() ? members_by_number[number] : kNoLibrary;
  }
  // One of the runtime's strings, with a zero after it. A bad offset gives one that matches no
  // name.
  std::string_view String(uint32_t offset) const;
  bool FlagsMakePublic(LibraryId id, const char* name) const;
  bool ShouldExport(LibraryId id, const char* name) const {
    return closure[id].loaded_at_start() && FlagsMakePublic(id, name);
  }
  // The member that an address of the output lies in.
  LibraryId MemberAt(uint64_t address) const;
  // "0x5000 (libbase.so+0x1000)"
  std::string Describe(uint64_t address) const;
};

Expected<std::unique_ptr<Subject>> LoadSubject(const Settings& settings, const Intent* intent,
                                               const Precedents& precedents, Notes& notes);

void WarnOfOldFormat(std::string_view file, std::string_view effect, std::string_view cause,
                     Warnings& warnings);

template <typename Wanted, typename Got>
Error Differs(const std::string& what, const Wanted& expected, const Got& found) {
  return Fail(what, Detail("expected", expected), Detail("found", found));
}

inline Error Compare(std::string_view what, uint64_t expected, uint64_t found) {
  return expected == found ? Ok() : Differs(Cat(what, " is wrong"), Hex(expected), Hex(found));
}

// Fails with the first difference.
inline Error CompareLists(const std::string& what, const std::vector<std::string>& expected,
                          const std::vector<std::string>& found) {
  if (expected == found) return Ok();
  const auto [one, other] =
      std::mismatch(expected.begin(), expected.end(), found.begin(), found.end());
  return Differs(what, one != expected.end() ? *one : "no more",
                 other != found.end() ? *other : "no more");
}

// The addresses whose bytes some check has accounted for. All others must be zero.
class Accounted {
 public:
  // Several checks may add at once.
  void Add(ArrayRef<Range> ranges) {
    const std::lock_guard<std::mutex> lock(mutex_);
    llvm::append_range(ranges_, ranges);
  }
  ArrayRef<Range> ranges() const { return ranges_; }

 private:
  std::mutex mutex_;
  std::vector<Range> ranges_;
};

}  // namespace sold::check
