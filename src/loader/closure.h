// The root and all that it loads. Members are merged; the others are kept as dependencies.
//
// This phase is the only one that searches for files. What later phases need to know of a library's
// names and whereabouts is worked out here, once.
#pragma once

#include <deque>

#include "base/id.h"
#include "base/warnings.h"
#include "formats/elf/elf_file.h"
#include "formats/manifest/runtime_view.h"
#include "loader/requester.h"
#include "settings/renames.h"

namespace sold {

class LibrarySearch;

using LibraryId = Id<struct LibraryTag>;  // the position in load order
constexpr LibraryId kNoLibrary;

template <typename T>
using ByLibrary = IdVector<LibraryId, T>;

// If the root is app/main, the entry $ORIGIN/private of app/lib/libtop.so is written
// $ORIGIN/lib/private in the output.
struct RunPathEntry {
  LibraryId owner;
  std::string written;
  std::string rebased;
};

// How a library is known, and how the output has to spell that; see identity.h.
struct Identity {
  std::vector<std::string> aliases;  // the file names under which dlopen would give this member
  std::vector<RunPathEntry> run_path;
  std::string home;  // for a member other than the root; see identity.h
  // For a kept library:
  std::string needed_as;                      // its DT_NEEDED name in the output
  std::optional<RunPathEntry> found_through;  // unless no run path led to it
};

// Why a library stays a dependency.
struct KeptBecause {
  enum Reason {
    kLibc,
    kCompilerRuntime,
    kDriver,
    kSharedWithHost,
    kFilter,
    kStartsFirst,
    kKpack,
    kExcludeSo,
    kExcludeDir,
    kOnlySo,
    kNeededByKept,
    kAsStored,
    // These are for bundles.
    kPython,
    kInTag,
    kLeftInTree,
    kInWheelsData,
    kOtherFile,
  };
  Reason reason;
  std::string subject = {};  // the flag's value, or the kept library that needs it

  std::string Describe() const;
};

// The flag that names a library, if one does.
enum class AskedFor { kByLibrary, kAddSo, kAddPlugin, kAddPluginDir, kAddFile };
std::string_view FlagOf(AskedFor asked_for);

struct Library : Requester {
  LibraryId id;
  std::string path;
  std::shared_ptr<const ElfFile> file;  // null for a kept library that is not installed here
  std::vector<std::string> requests;    // the names that it was asked for by, first one first
  AskedFor asked_for = AskedFor::kByLibrary;
  std::vector<LibraryId> needs;
  LibraryId plugin;  // the plugin that loads it, if start-up does not
  Identity identity;

  Place place;                       // where it was found, or else:
  std::vector<Place> tried;          // where it was not,
  std::vector<std::string> skipped;  // and the files that were passed over, each with its reason

  std::optional<KeptBecause> kept;  // nothing for a member

  bool is_root() const { return parent == nullptr; }
  bool is_member() const { return !kept; }
  bool is_kept_as(KeptBecause::Reason reason) const { return kept && kept->reason == reason; }
  bool is_named_by_flag() const { return asked_for != AskedFor::kByLibrary; }
  bool loaded_at_start() const { return !plugin.has_value(); }
  bool is_libc() const {
    return !is_root() && loaded_at_start() && StartsWithAny(name, {"libc.so", "libc.musl"});
  }
  const DynamicTables& dynamic() const { return file->dynamic(); }
  const Library* loader() const { return static_cast<const Library*>(parent); }
  const Library& top() const;  // the root that brought it in
  // "libc.so.6 <- libbase.so <- libtop.so"
  std::string Ancestry() const;
};

struct Closure {
  // Breadth first from the root, then from each plugin. Elements never move.
  std::deque<Library> libraries;
  std::vector<const Library*> member_list;  // in the same order
  std::vector<LibraryId> plugins;
  std::vector<std::string> plugin_names;  // as each was asked for
  std::vector<std::string> added;         // the --add-so names that were found
  llvm::StringMap<LibraryId> by_name;
  const Arch* arch = nullptr;
  Libc libc = Libc::kGlibc;
  std::shared_ptr<const LibrarySearch> search;
  Renames renames;
  EarlierMerge earlier_merge;  // of the root

  const Library& operator[](LibraryId id) const { return libraries[id.index()]; }
  size_t size() const { return libraries.size(); }
  auto members() const { return llvm::make_pointee_range(member_list); }
  const Library& root() const { return libraries.front(); }
  bool is_program() const { return root().file->is_program(); }

  // A member's symbols go by their new names.
  std::string_view SymbolName(const Library& library, uint32_t index) const {
    const std::string_view name = library.file->SymbolName(index);
    const Rename* rename = library.is_member() ? renames.From(name) : nullptr;
    return rename != nullptr ? rename->to : name;
  }
  // The library that answers to a DT_NEEDED or version-need name; null if none does.
  const Library* Named(std::string_view name) const;
  // Its needs, and those of its filtees that are in the closure.
  std::vector<LibraryId> LoadedBy(const Library& library) const;
};

}  // namespace sold
