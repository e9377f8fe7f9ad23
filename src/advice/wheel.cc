// Second copies of what a wheel carries. Whether one does harm is for its maintainer to judge, so
// these are notes.
#include <llvm/ADT/StringExtras.h>

#include "advice/bundle.h"
#include "base/path.h"

namespace sold {
namespace {

// The texts by which Python code asks for libzstd.so.1: that name, libzstd.so, or "zstd" as the
// argument of ctypes.util.find_library.
bool NamesLibraryInPython(std::string_view code, llvm::StringRef name) {
  llvm::StringRef stem = name.substr(0, name.find(".so"));
  if (Contains(code, Cat(stem, ".so"))) return true;
  stem.consume_front("lib");
  return Contains(code, "find_library") &&
         (Contains(code, Cat('"', stem, '"')) || Contains(code, Cat('\'', stem, '\'')));
}

Error NoteNamesInPython(const Graph& graph, ArrayRef<std::string> carried, Workers& workers,
                        Notes& notes) {
  const std::vector<TreeEntry>& entries = graph.tree.entries;
  std::vector<std::vector<std::string>> named(entries.size());
  RETURN_IF_ERROR(workers.ForEach(entries.size(), [&](size_t i) -> Error {
    if (!entries[i].is_file() || !EndsWith(entries[i].path, ".py")) return Ok();
    ASSIGN_OR_RETURN(const auto file, MappedFile::Open(graph.tree.PathOf(entries[i].path)));
    const std::string_view code = TextOf(file->bytes());
    if (!Contains(code, ".so") && !Contains(code, "find_library")) return Ok();
    llvm::copy_if(carried, std::back_inserter(named[i]),
                  [&](const std::string& name) { return NamesLibraryInPython(code, name); });
    return Ok();
  }));
  std::map<std::string, std::vector<std::string>> files;  // by library
  for (size_t i = 0; i < entries.size(); ++i) {
    for (const std::string& name : named[i]) files[name].push_back(entries[i].path);
  }
  for (const auto& [name, paths] : files) {
    notes.push_back(
        Cat("Python code names ", name, ", which the wheel carries under another name",
            Detail("in", JoinSome(paths, 3)),
            Detail("effect", "if it opens that with ctypes or cffi, it gets the system's, or none"),
            Detail("hint", "--add-plugin ", name, " keeps it a file of that name in ",
                   graph.tree.schemes.front().libraries)));
  }
  return Ok();
}

// The tag's libraries may be built in any way on another system, so only the user's own are named.
void NoteNeedsOfOutsideLibraries(const Graph& graph, ArrayRef<std::string> carried, Notes& notes) {
  std::map<std::string, std::vector<std::string>> users;
  for (const Library& library : graph.closure.libraries) {
    if (library.is_member() || !library.file || library.is_kept_as(KeptBecause::kInTag)) continue;
    for (const std::string_view name : library.dynamic().needed) {
      if (llvm::is_contained(carried, name)) AppendOnce(users[Cat(name)], library.name);
    }
  }
  for (const auto& [name, names] : users) {
    notes.push_back(
        Cat("the wheel carries ", name, ", and ", JoinSome(names, 3), " will load a copy too",
            Detail("hint", "if they have to share one, leave it outside with -e ", name)));
  }
}

void NoteDroppedPython(const Graph& graph, Notes& notes) {
  std::vector<std::string> users;
  for (const Library& member : graph.closure.members()) {
    if (llvm::any_of(member.dynamic().needed,
                     [&](std::string_view name) { return graph.Drops(name); }))
      AppendOnce(users, member.name);
  }
  if (!users.empty())
    notes.push_back(Cat("the need for libpython is dropped, as the interpreter has its symbols",
                        Detail("from", JoinSome(users, 5))));
}

}  // namespace

Error AdviseOnWheel(const Graph& graph, Workers& workers, Notes& notes) {
  std::vector<std::string> carried;
  for (const LibraryId id : graph.ids()) {
    if (graph.IsVendored(id) && graph.schemes[id] == 0) AppendOnce(carried, graph.closure[id].name);
  }
  NoteDroppedPython(graph, notes);
  NoteNeedsOfOutsideLibraries(graph, carried, notes);
  return NoteNamesInPython(graph, carried, workers, notes);
}

}  // namespace sold
