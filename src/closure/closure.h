// The root and all that it loads. Members are merged; the others are kept as dependencies.
#pragma once

#include <deque>
#include <functional>

#include "closure/renames.h"
#include "closure/search.h"
#include "elf/elf_file.h"
#include "manifest/earlier_merge.h"

namespace sold {

using LibraryId = uint32_t;  // the position in load order
constexpr LibraryId kRoot = 0;
constexpr LibraryId kNoLibrary = UINT32_MAX;

using Warnings = std::vector<std::string>;

struct Library : Requester {
  LibraryId id = kRoot;
  std::string path;
  std::unique_ptr<ElfFile> file;      // null for a kept library that is not installed here
  std::vector<std::string> requests;  // the names that it was asked for by, first one first
  std::vector<LibraryId> needs;
  Place place;                    // where it was found
  LibraryId plugin = kNoLibrary;  // the plugin that loads it, if start-up does not
  std::string kept_because;       // empty for a member
  bool kept_for_another = false;  // only because a kept library needs it

  bool is_member() const { return kept_because.empty(); }
  bool loaded_at_start() const { return plugin == kNoLibrary; }
  bool is_libc() const {
    return id != kRoot && loaded_at_start() && StartsWithAny(name, {"libc.so", "libc.musl"});
  }
  const Library* loader() const { return static_cast<const Library*>(parent); }
  // "libc.so.6 <- libbase.so <- libtop.so"
  std::string Ancestry() const;
};

struct Closure {
  // Breadth first from the root, then from each plugin. Elements never move.
  std::deque<Library> libraries;
  std::vector<LibraryId> members;
  std::vector<LibraryId> plugins;
  std::vector<std::string> added;  // the --add-so names that were found
  const Target* target = nullptr;
  Libc libc = Libc::kGlibc;
  std::unique_ptr<LibrarySearch> search;
  Renames renames;
  EarlierMerge earlier_merge;  // of the root

  const Library& operator[](LibraryId id) const { return libraries[id]; }
  size_t size() const { return libraries.size(); }
  const ElfFile& root() const { return *libraries[kRoot].file; }
  bool is_program() const { return root().is_program(); }

  std::string_view SymbolName(const Library& library, uint32_t index) const {
    const std::string_view name = library.file->SymbolName(index);
    const Rename* rename = library.is_member() ? renames.From(name) : nullptr;
    return rename != nullptr ? rename->to : name;
  }
  // The library that answers to a DT_NEEDED or version-need name; null if none does.
  const Library* Named(std::string_view name) const;
  // Its needs, and those of its filtees that are in the closure.
  std::vector<LibraryId> LoadedBy(const Library& library) const;
  std::vector<LibraryId> BreadthFirst(LibraryId from) const;

  llvm::StringMap<LibraryId> by_name;
};

// Why a library is kept; empty to merge it. Its file is null if it was not found.
using KeepRule = std::function<std::string(const Library&)>;

// Whatever a kept library needs is kept too, or its state would exist twice. A library that is not
// found is an error, unless it is kept and is no part of the C library.
Expected<Closure> LoadClosure(const Options& options, Renames renames, const KeepRule& keep);

}  // namespace sold
