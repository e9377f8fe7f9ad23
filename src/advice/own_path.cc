// A program that finds its data from its own path breaks when the output goes to another folder.
//
// Many programs ask for their path only to run themselves again, or to print a backtrace. So the
// note takes two things: a member that looks, and something there for it to find.
#include "advice/topics.h"
#include "advice/used_data.h"
#include "base/path.h"
#include "formats/elf/sections.h"
#include "loader/search.h"

namespace sold {
namespace {

bool LooksUpRoot(const Library& member, bool is_program) {
  const ElfFile& file = *member.file;
  // A member that asks dladdr about itself is told of its home, wherever the output is.
  if (member.is_root() && file.Imports("dladdr")) return true;
  if (!is_program) return false;
  if (!StringsWith(file, "/proc/self/exe").empty()) return true;
  // The portable way is to search PATH for argv[0], and then to follow its links. The linker may
  // have stored that name as the end of another string.
  return member.is_root() && (file.Imports("readlink") || file.Imports("realpath")) &&
         llvm::any_of(StringsWith(file, "PATH"), [](auto text) { return EndsWith(text, "PATH"); });
}

// Whether the root's folder, or the prefix above it, holds more than what is merged.
bool HasNeighbours(const Closure& closure, const std::string& folder, const std::string& output) {
  std::set<std::optional<Inode>> known = {InodeOf(output), InodeOf(FolderOf(output)),
                                          InodeOf(folder)};
  for (const Library& library : closure.libraries) known.insert(InodeOf(library.path));
  const auto has_others = [&](const std::string& place) {
    return llvm::any_of(FileNamesIn(place), [&](const std::string& name) {
      return known.count(InodeOf(JoinPath(place, name))) == 0;
    });
  };
  const bool is_in_prefix =
      llvm::is_contained(Split("bin sbin lib lib64 libexec", " "), FileName(folder));
  return has_others(folder) || (is_in_prefix && has_others(FolderOf(folder)));
}

// Whether it has a string such as "../lib/tool" or "/share/tool" that leads somewhere from there.
bool NamesWayFrom(const Library& member, const std::string& folder, const LibrarySearch& search) {
  for (llvm::StringRef way : StringsWith(*member.file, "/")) {
    way.consume_front("%s");
    const std::string start = way.startswith("/share/") ? FolderOf(folder) : folder;
    if (!StartsWithAny(way, {"/share/", "/../", "../"})) continue;
    const std::string place = llvm::StringRef(NormalPath(Cat(start, "/", way))).rtrim('/').str();
    if (IsFolder(place) && !IsGenericFolder(search.TargetPath(place))) return true;
  }
  return false;
}

}  // namespace

void NoteRootThatLooksBesideItself(const Findings& findings, Notes& notes) {
  const Closure& closure = findings.closure;
  const std::string folder = RealPath(closure.root().origin);
  const std::string& output = findings.settings.output.path;
  if (output.empty() || RealPath(FolderOf(output)) == folder) return;
  // In a folder such as /usr/bin, the neighbours are other packages'.
  const bool is_shared = IsGenericFolder(closure.search->TargetPath(folder));
  for (const Library& member : closure.members()) {
    // A library of the system serves any program, and knows nothing of this one's data.
    if ((!member.is_root() && member.place.is_system()) ||
        !LooksUpRoot(member, findings.model.is_program()))
      continue;
    if (is_shared && !NamesWayFrom(member, folder, *closure.search)) continue;
    if (!is_shared && !HasNeighbours(closure, folder, output)) return;
    notes.push_back(Cat(closure.root().name,
                        " seems to look up its own path, and the output is in another folder",
                        member.is_root() ? "" : Detail("through", member.name),
                        Detail("hint", "if it finds its data from there, install the output in ",
                               folder, ", or move that data along")));
    return;
  }
}

}  // namespace sold
