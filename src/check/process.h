// A plain model of the loader's symbol binding, run once on the originals and once on the merged
// file with its kept libraries. Every lookup goes through the file's real hash table.
#pragma once

#include <llvm/ADT/StringMap.h>

#include <array>

#include "base/workers.h"
#include "check/subject.h"

namespace sold::check {

// In the merged process, kRoot is the merged file.
struct Found {
  LibraryId library = kNoLibrary;
  uint32_t index = 0;
  bool by_lookup = false;  // as opposed to bound to its own file, whatever else is loaded

  explicit operator bool() const { return library != kNoLibrary; }
  bool SameAs(Found other) const { return library == other.library && index == other.index; }
};

enum class Lookup : uint8_t { kAddress, kCall, kCopy, kDlsym };

struct Request {
  Request(std::string_view name, std::string_view version, Lookup lookup);

  std::string_view name;
  std::string_view version;
  Lookup lookup;
  uint32_t hash;
};

Lookup LookupFor(RelocKind kind);
// Whether a lookup can end at this symbol.
bool IsDefinition(const Sym& symbol);

class Process {
 public:
  static Expected<std::unique_ptr<Process>> Unmerged(const Subject& subject, Workers& workers);
  static Expected<std::unique_ptr<Process>> Merged(const Subject& subject, Workers& workers);
  explicit Process(const Subject& subject) : subject_(subject) {}

  const ElfFile* File(LibraryId id) const { return files_[id]; }
  const Sym& Symbol(Found found) const {
    return files_[found.library]->dynamic().symbols[found.index];
  }
  std::string_view Name(LibraryId id, uint32_t index) const;
  std::string_view Version(LibraryId id, uint32_t index) const {
    return subject_.is_glibc() ? files_[id]->VersionName(index) : "";
  }
  // Every library after those that it needs.
  ArrayRef<LibraryId> start_order() const { return start_order_; }
  ArrayRef<LibraryId> global_scope() const { return global_; }

  Found Search(const Request& request) const { return Search(request, global_rank_); }
  // The libraries, loaded at start or later, whose hash tables have an entry like the request's.
  llvm::SmallVector<LibraryId, 4> Candidates(const Request& request) const;
  bool Defines(LibraryId id, const Request& request) const;
  // What a relocation of library `id` binds to.
  Found Binding(LibraryId id, const Rela& rela, RelocKind kind) const {
    return bindings_[id][rela.getSymbol()][static_cast<size_t>(LookupFor(kind))];
  }
  Found UniqueInstance(std::string_view name) const { return unique_.lookup(name); }

 private:
  using Ranks = std::vector<uint32_t>;  // by library: its place in a scope
  struct HashEntry {
    uint32_t hash;
    LibraryId library;
  };

  Error Load(std::vector<std::vector<LibraryId>> needs, ArrayRef<LibraryId> plugins,
             Workers& workers);
  void IndexHashes();
  Found Search(const Request& request, const Ranks& ranks) const;
  Found SearchFile(LibraryId id, const Request& request) const;
  template <typename Visit>
  void ForEachNamed(LibraryId id, const Request& request, Visit visit) const;
  Found Bind(LibraryId id, uint32_t index, Lookup lookup) const;
  std::vector<Found*> BindAll(LibraryId id);

  const Subject& subject_;
  bool renamed_ = false;
  std::vector<const ElfFile*> files_;
  std::vector<LibraryId> global_;
  Ranks global_rank_;
  std::vector<Ranks> plugin_ranks_;
  std::vector<size_t> plugin_of_;  // by library; an index of the above
  std::vector<LibraryId> start_order_;
  std::vector<uint32_t> first_entry_;
  std::vector<HashEntry> entries_;
  std::vector<std::vector<std::array<Found, 3>>> bindings_;
  llvm::StringMap<Found> unique_;
};

// The kept library that one of the merged file's DT_NEEDED or version-need names stands for.
const Library* KeptLibraryNamed(const Subject& subject, std::string_view name);

}  // namespace sold::check
