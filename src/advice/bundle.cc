#include "advice/bundle.h"

#include <set>

#include "advice/plugin_hints.h"
#include "advice/topics.h"
#include "base/path.h"
#include "loader/known_libraries.h"
#include "loader/search.h"

namespace sold {
namespace {

// A library may count on the root that loads it, so each is judged under the roots at the top.
Error CheckNoUndefinedUnderTops(const Graph& graph) {
  if (!graph.settings.gates.no_undefined) return Ok();
  for (const LibraryId id : graph.ids()) {
    if (!graph.roots[id] || !graph.roots[id]->is_top) continue;
    ASSIGN_OR_RETURN(const Closure closure, graph.ClosureOf(id, graph.closure[id].path));
    ASSIGN_OR_RETURN(const Model model, DecideModel(closure, {}));
    ASSIGN_OR_RETURN(const Bindings bindings, Resolve(closure, model, {}));
    RETURN_IF_ERROR(CheckNoUndefined(graph.settings.gates, closure, bindings));
  }
  return Ok();
}

void WarnOfOtherLibrary(const std::vector<std::string>& roots, const std::string& name,
                        const std::string& before, const std::string& after,
                        const std::string& explanation, Warnings& warnings) {
  Warn(warnings, Warning::kOtherLibrary,
       Cat(JoinSome(roots, 3), " will get another ", name,
           " than the loader finds without the bundle", Detail("before", before),
           Detail("after", after), explanation));
}

// The graph has one meaning for each need. Where a root's own search gives another, sold has
// guessed what that root's host will have loaded.
Error WarnOfGuesses(const Graph& graph, Workers& workers, Warnings& warnings) {
  using Guess = std::pair<LibraryId, std::string>;  // what is taken, and the path of what is found
  ByLibrary<std::set<Guess>> by_root(graph.closure.size());
  RETURN_IF_ERROR(workers.ForEach(graph.closure.size(), [&](size_t i) -> Error {
    const LibraryId root(i);
    if (!graph.roots[root]) return Ok();
    const auto note = [&](LibraryId user, LibraryId need, const SearchResult& found) {
      const Library& taken = graph.closure[need];
      if (graph.closure[user].is_member() && !IsPartOfLibc(taken.name) &&
          found.file->bytes() != taken.file->bytes())
        by_root[root].emplace(need, found.path);
    };
    for (const std::string& path : graph.StartingPaths(root)) {
      const std::string from =
          graph.roots[root]->is_plugin ? graph.closure[root].path : graph.tree.PathOf(path);
      RETURN_IF_ERROR(graph.ClosureOf(root, from, note).takeError());
    }
    return Ok();
  }));
  std::map<Guess, std::vector<std::string>> roots;
  for (const LibraryId root : graph.ids()) {
    for (const Guess& guess : by_root[root])
      roots[guess].push_back(graph.roots[root]->paths.front());
  }
  for (const auto& [guess, paths] : roots) {
    const Library& taken = graph.closure[guess.first];
    WarnOfOtherLibrary(
        paths, taken.name, guess.second, taken.path,
        Detail("assumed",
               "that it is loaded into a program of the tree, which has that one already") +
            Detail("hint", "if so, say it with -L ", FolderOf(taken.path),
                   "; if not, bundle it apart"),
        warnings);
  }
  return Ok();
}

// A run path that now leads to a folder for one library also leads to all else that is there.
void WarnOfShadowedLibraries(const Graph& graph, const BundlePlan& plan, Warnings& warnings) {
  const Closure& closure = graph.closure;
  for (const FileId id : plan.placement.files.ids()) {
    const BundleFile& file = plan.placement.files[id];
    const Library& lead = closure[file.lead()];
    const std::string origin = graph.tree.PathOf(FolderInTree(file.path));
    const Scope scope = Scope::BreadthFirst(closure, lead.id);
    for (const std::string& entry : Split(*plan.merges[id].output.runpath, ":")) {
      const std::optional<std::string> folder =
          graph.tree.Within(closure.search->ExpandTokens(entry, origin));
      for (const LibraryId need : folder ? scope.libraries() : ArrayRef<LibraryId>()) {
        const Library& kept = closure[need];
        if (kept.is_member() || !kept.file ||
            (!lead.file->is_program() && IsKnownAs(kept.name, KnownLibrary::kInEveryProcess)))
          continue;
        const std::string path =
            JoinPath(graph.tree.PathOf(*folder), FileName(kept.requests.front()));
        const auto namesake = graph.files.find(InodeOf(path).value_or(Inode()));
        if (namesake == graph.files.end() || namesake->first == kept.file->mapping().inode() ||
            namesake->second->bytes() == kept.file->bytes())
          continue;
        WarnOfOtherLibrary({file.path}, kept.name, kept.path, path,
                           Detail("cause", "its run path has to lead to that folder") +
                               Detail("hint", "move that file out of the folder"),
                           warnings);
      }
    }
  }
}

// The loader would have given all roots of a process whichever of the two came first.
void WarnOfNamesakes(const Graph& graph, Warnings& warnings) {
  std::map<std::pair<size_t, std::string>, const Library*> by_name;
  for (const Library& member : graph.closure.members()) {
    if (member.file->is_program()) continue;
    const Library* other =
        by_name.try_emplace({graph.schemes[member.id], member.name}, &member).first->second;
    if (other == &member || (graph.roots[member.id] && graph.roots[other->id])) continue;
    const Library& better = graph.roots[member.id] ? member : *other;
    Warn(warnings, Warning::kNamesakes,
         Cat("the bundle has two different libraries named ", member.name,
             Detail("one", other->path), Detail("the other", member.path),
             Detail("effect", "a process that loads both has two, where it had only the first"),
             Detail("hint", "if one is meant for all, give its folder, as in -L ",
                    FolderOf(better.path))));
  }
}

// The loader knows a library by its names, and by its inode if another name leads to it.
const Library* LoadedLibraryNamed(const Graph& graph, const Library& opener,
                                  const std::string& name) {
  if (const Library* named = graph.closure.Named(name)) return named;
  const SearchResult found = graph.closure.search->Find(name, opener, /*system_too=*/false);
  if (!found.file) return nullptr;
  const auto known = graph.by_file.find({graph.schemes[opener.id], found.file->inode()});
  return known != graph.by_file.end() ? &graph.closure[known->second] : nullptr;
}

// Within one file the runtime knows the members' names. The loader knows them only in a program's.
void WarnOfOpeningByOldName(const Graph& graph, const Placement& placement, Warnings& warnings) {
  for (const Library& opener : graph.closure.members()) {
    if (!opener.file->Imports("dlopen")) continue;
    std::vector<std::string> lost;
    for (const std::string& name : LibraryNamesIn(opener)) {
      const Library* meant = LoadedLibraryNamed(graph, opener, name);
      if (meant == nullptr || !graph.IsVendored(meant->id) ||
          graph.schemes[meant->id] != graph.schemes[opener.id])
        continue;
      const FileId holder = placement.file_of[meant->id];
      if (holder != placement.file_of[opener.id] && meant->id != opener.id) lost.push_back(name);
    }
    if (lost.empty()) continue;
    Warn(warnings, Warning::kUnreachablePlugin,
         Cat(opener.name, " seems to open ", JoinSome(lost, 5),
             " by name, which the bundle has under another",
             Detail("effect", "it may get the system's copy, or none"),
             Detail("hint", "let it keep its name with --add-plugin ", lost.front())));
  }
}

// A fixed-address program's PLT entry is a function's address for all who ask the loader. A library
// that is merged no longer asks about its own protected functions.
void WarnOfProtectedFunctions(const Graph& graph, const Placement& placement, Warnings& warnings) {
  llvm::StringMap<const Library*> plt_entries;  // with a program that has each
  for (const Library& program : graph.closure.members()) {
    if (!program.file->is_fixed()) continue;
    const ArrayRef<Sym> symbols = program.dynamic().symbols;
    for (uint32_t i = 0; i < symbols.size(); ++i) {
      if (symbols[i].st_shndx == SHN_UNDEF && symbols[i].st_value != 0)
        plt_entries.try_emplace(program.file->SymbolName(i), &program);
    }
  }
  if (plt_entries.empty()) return;
  for (const Library& library : graph.closure.members()) {
    const FileId file = placement.file_of[library.id];
    if (!placement.files[file].is_merged()) continue;
    std::set<uint32_t> told;
    for (const Rela& rela : library.dynamic().rela) {
      const uint32_t index = rela.getSymbol();
      if (Visibility(library.dynamic().symbols[index]) != STV_PROTECTED) continue;
      const Library* program = plt_entries.lookup(library.file->SymbolName(index));
      if (program == nullptr || placement.file_of[program->id] == file ||
          !told.insert(index).second)
        continue;
      Warn(warnings, Warning::kChangedBinding,
           Cat(library.name, " will bind ", Demangle(library.file->SymbolName(index)),
               " differently",
               Detail("cause", "it is protected, and the fixed-address ", program->name,
                      " takes its address"),
               Detail("effect", "the two get different addresses for it"),
               Detail("hint", "if they compare those, build ", program->name, " with -fPIE")));
    }
  }
}

// The archives come along only if they are in the tree.
void WarnOfArchivesLeftBehind(const Graph& graph, const Placement& placement, Warnings& warnings) {
  for (const Library& member : graph.closure.members()) {
    const std::string& path = placement.files[placement.file_of[member.id]].path;
    const auto stays_in_reach = [&](const std::string& archive) {
      const std::string before = RealPath(JoinPath(FolderOf(RealPath(member.path)), archive));
      return graph.tree.Within(before) &&
             before == RealPath(JoinPath(FolderOf(graph.tree.PathOf(path)), archive));
    };
    WarnOfKpackArchives(member, path, stays_in_reach, warnings);
  }
}

void NotePluginFolders(const Graph& graph, Notes& notes) {
  for (const std::string& folder : graph.settings.selection.add_plugin_dirs) {
    if (graph.tree.Within(folder)) continue;
    notes.push_back(Cat(
        "the plugins of ", folder, " are now in ",
        JoinPath(graph.tree.schemes.front().libraries, FileName(RealPath(folder))),
        Detail("hint", "software that lists that folder, or opens them by path, must be told")));
  }
}

}  // namespace

Error AdviseOnBundle(const Graph& graph, const BundlePlan& plan, Workers& workers,
                     Warnings& warnings, Notes& notes) {
  if (graph.closure.size() == 0) {
    notes.emplace_back("there is no dynamically linked program or library to bundle");
    return Ok();
  }
  RETURN_IF_ERROR(CheckNoUndefinedUnderTops(graph));
  // A folder of the tree is excluded so that its files are only copied, needed or not.
  Settings flags = graph.settings;
  llvm::erase_if(flags.selection.exclude_dirs, [&](const std::string& folder) {
    return IsFolder(folder) && graph.tree.Within(folder);
  });
  WarnOfSelection(flags, graph.closure, warnings);
  RETURN_IF_ERROR(WarnOfGuesses(graph, workers, warnings));
  WarnOfShadowedLibraries(graph, plan, warnings);
  WarnOfNamesakes(graph, warnings);
  WarnOfOpeningByOldName(graph, plan.placement, warnings);
  WarnOfProtectedFunctions(graph, plan.placement, warnings);
  WarnOfArchivesLeftBehind(graph, plan.placement, warnings);
  NoteKeptKpackLibraries(graph.closure, notes);
  NotePluginFolders(graph, notes);
  SuggestPlugins(graph.settings.selection, graph.closure, warnings, notes);
  return Ok();
}

}  // namespace sold
