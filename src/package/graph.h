// All the roots of a tree and all that they load, as one graph.
//
// Each root is loaded as it would be for a merge, and the closures are laid over one another, so
// that a file has one entry however many roots reach it. A library cannot always be loaded on its
// own. Say the tree has these, and only the program has a run path:
//
//   bin/app           needs libcore.so; its DT_RPATH is $ORIGIN/../lib
//   lib/libcore.so    needs libutil.so
//   lib/libutil.so
//   lib/mods/tool.so  needs libcore.so, which app has loaded by the time that it opens this
//
// So programs go first, and settle what libcore.so's names mean. Libraries that nothing names go
// next. Where their search finds nothing, a library of that name in the tree is taken. That is a
// guess about their host, and advice/bundle.cc warns wherever it overrules what the search has
// found.
//
// A wheel runs on other systems, so two kinds of need are left out of its graph. One is all that an
// outside library needs: this machine's libglib may need libpcre2, and another's libpcre. A module
// that needs libpcre2 itself has to carry it, whatever the user's libglib does. The other is a
// module's need for libpython, which the interpreter has, and often has in its own program.
#pragma once

#include <set>

#include "loader/binaries.h"
#include "loader/known_libraries.h"
#include "loader/loading.h"
#include "loader/requirements.h"

namespace sold {

// A file that stays a file of its own, under a path that users know.
struct Root {
  std::vector<std::string> paths;  // as a Binary has them
  std::string needed_as;           // the one of those by whose name other files are to ask for it
  std::vector<std::string> added;  // the --add-so names that were found for it
  bool is_top = false;             // no root that was loaded before it needs it
  bool is_plugin = false;          // it comes from outside, by a flag
};

struct Graph {
  const Settings& settings;
  const Tree& tree;
  // It has many roots. A member that is no root is *vendored*: it comes from outside the tree, and
  // goes into the bundle. A library that several schemes reach has an entry for each.
  Closure closure = {};
  ByLibrary<size_t> schemes = {};
  ByLibrary<std::optional<Root>> roots = {};
  std::vector<Binary> left_alone = {};
  std::vector<std::string> debug_files = {};
  std::vector<std::string> foreign = {};
  std::map<std::pair<size_t, Inode>, LibraryId> by_file = {};  // by scheme too
  KnownFiles files = {};
  std::set<std::pair<size_t, Inode>> opaque = {};  // the outside libraries whose needs are left out
  bool drops_python = false;

  auto ids() const { return FirstIds<LibraryId>(closure.size()); }
  bool IsVendored(LibraryId id) const { return closure[id].is_member() && !roots[id]; }
  // The entry for a library of some other closure; none if it has no file, or an unknown one.
  LibraryId Find(size_t scheme, const Library& library) const;
  // Which of a library's needs goes by this name, if one does.
  LibraryId NeedOf(LibraryId id, std::string_view name) const;
  std::vector<std::string> StartingPaths(LibraryId root) const;
  bool Drops(std::string_view name) const {
    return drops_python && IsKnownAs(name, KnownLibrary::kPython);
  }
  // For loading any part of the graph again.
  Precedents PrecedentsIn(size_t scheme, const KnownFiles& known,
                          decltype(Precedents::meaning_of) meaning_of) const;

  // One root's own closure, loaded from `path`, in which each name means what it does here.
  // `overruled` is told of each need for which the search finds another file.
  using Overruled =
      llvm::function_ref<void(LibraryId user, LibraryId need, const SearchResult& found)>;
  Expected<Closure> ClosureOf(LibraryId root, const std::string& path,
                              Overruled overruled = nullptr) const;

  // Those of the members, and of the binaries that are only copied.
  Requirements OutsideNeeds() const;
};

// `keep` decides on the libraries that are outside the tree. `settings` and `tree` have to outlive
// the result.
Expected<Graph> LoadGraph(const Settings& settings, const Tree& tree, const Binaries& binaries,
                          KeepRule keep);

// A wheel may leave outside only what its tag allows, vendors' drivers, and OpenGL.
std::optional<KeptBecause> WhyKeepOutOfWheel(const Selection& selection, const Tree& tree,
                                             const Binaries& binaries, const Library& library);

}  // namespace sold
