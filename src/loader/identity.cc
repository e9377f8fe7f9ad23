#include "loader/identity.h"

#include <llvm/ADT/STLExtras.h>

#include <algorithm>
#include <map>

#include "base/path.h"
#include "loader/known_libraries.h"
#include "loader/search.h"

namespace sold {
namespace {

const Library& OwnerOf(const Place& place) { return *static_cast<const Library*>(place.owner); }

// Whether the library is found by its place next to the root, and not by an absolute path.
bool MovesWithRoot(const Closure& closure, const Library& library) {
  if (library.is_root()) return true;
  if (library.place.owner != nullptr && AfterOrigin(library.place.entry)) {
    return MovesWithRoot(closure, OwnerOf(library.place));
  }
  return !StartsWith(library.origin, "/") ||
         IsWithin(RealPath(library.origin), RealPath(closure.root().origin));
}

// `entry` is one of the owner's run path entries or DT_NEEDED names.
RunPathEntry Rebase(const Closure& closure, const Library& owner, const std::string& entry) {
  const std::optional<std::string_view> rest = AfterOrigin(entry);
  if (!rest || owner.is_root()) return {owner.id, entry, entry};
  const LibrarySearch& search = *closure.search;
  const std::string folder = RealPath(search.Resolve(Cat(owner.origin, *rest)));
  if (!MovesWithRoot(closure, owner)) return {owner.id, entry, search.TargetPath(folder)};
  return {owner.id, entry, WayFromOrigin(folder, RealPath(search.Resolve(closure.root().origin)))};
}

std::vector<std::string> AliasesOf(const Closure& closure, const Library& member) {
  if (member.is_root() && closure.is_program()) return {};
  std::vector<std::string> aliases = {member.name};
  for (const std::string& request : member.requests) AppendOnce(aliases, FileName(request));

  // The file itself may have a longer name than the link that led to it. No other link counts, so
  // that what else lies in the folder makes no difference to the output.
  const std::string path = closure.search->Resolve(member.path);
  AppendOnce(aliases, FileName(ReadLink(path) ? RealPath(path) : path));
  llvm::erase_value(aliases, "");
  return aliases;
}

enum class Anchor { kRoot, kSystem, kUnknown };

std::string RealFolderOf(const Closure& closure, const Library& library) {
  return RealPath(closure.search->Resolve(library.origin));
}

// What the way to a library starts from. `anchors` has those of the libraries before it.
Anchor AnchorOf(const Closure& closure, const Library& library, const ByLibrary<Anchor>& anchors) {
  if (library.is_root()) return Anchor::kRoot;
  const Place& place = library.place;
  if (place.owner != nullptr && AfterOrigin(place.entry))
    return anchors[static_cast<const Library*>(place.owner)->id];
  if (place.is_system() || StartsWith(place.entry, "/")) return Anchor::kSystem;
  // A folder from a flag means nothing where the output runs, unless it is part of the root's tree.
  const bool given_by_path = library.is_named_by_flag() && Contains(library.requests.front(), "/");
  const bool in_roots_tree =
      IsWithin(RealFolderOf(closure, library), RealFolderOf(closure, closure.root()));
  return given_by_path && in_roots_tree ? Anchor::kRoot : Anchor::kUnknown;
}

// The parts of a member's path, last first.
std::vector<std::string> PartsBackwards(const Closure& closure, const Library& member) {
  std::vector<std::string> parts =
      Split(JoinPath(RealFolderOf(closure, member), FileName(member.path)), "/");
  std::reverse(parts.begin(), parts.end());
  return parts;
}

// Lengthens each of these file names by as many folders as tell it from its namesakes:
// socket/core.so and mime/core.so. Once they are sorted, the most alike is a neighbour.
void TellApart(const Closure& closure, ArrayRef<LibraryId> namesakes,
               const ByLibrary<Anchor>& anchors, ByLibrary<std::string>& homes) {
  std::vector<std::pair<std::vector<std::string>, LibraryId>> paths;
  for (const LibraryId id : namesakes) paths.emplace_back(PartsBackwards(closure, closure[id]), id);
  llvm::sort(paths);
  const auto shared = [&](size_t a, size_t b) -> size_t {
    if (b >= paths.size()) return 0;
    const std::vector<std::string>& own = paths[a].first;
    return std::mismatch(own.begin(), own.end(), paths[b].first.begin(), paths[b].first.end())
               .first -
           own.begin();
  };
  for (size_t i = 0; i < paths.size(); ++i) {
    const auto& [parts, id] = paths[i];
    const size_t count = std::max(shared(i, i - 1), shared(i, i + 1)) + 1;
    if (anchors[id] != Anchor::kUnknown) continue;
    for (size_t at = 1; at < std::min(count, parts.size() - 1); ++at)
      homes[id] = JoinPath(parts[at], homes[id]);
  }
}

}  // namespace

Identity IdentityOf(const Closure& closure, const Library& library) {
  Identity identity;
  for (const std::string& entry : Split(library.run_path(), ":")) {
    identity.run_path.push_back(Rebase(closure, library, entry));
  }
  if (library.is_member()) {
    identity.aliases = AliasesOf(closure, library);
    return identity;
  }
  // A path from the command line means nothing where the output runs.
  const std::string& request = library.requests.front();
  const bool by_path_in_flag = library.place.source == Place::kFlag && Contains(request, "/");
  identity.needed_as =
      by_path_in_flag ? library.name : Rebase(closure, *library.loader(), request).rebased;
  if (library.place.is_run_path()) {
    identity.found_through = Rebase(closure, OwnerOf(library.place), library.place.entry);
  }
  return identity;
}

std::string WayFromOrigin(const std::string& folder, const std::string& origin) {
  const std::string way = RelativePath(folder, origin);
  return way == "." ? "$ORIGIN" : "$ORIGIN/" + way;
}

std::string WithOnlyOriginLeft(const Closure& closure, const std::string& entry) {
  return closure.search->ExpandTokens(entry, "$ORIGIN");
}

std::optional<std::string> OtherFileFoundBy(const Closure& closure, const Requester& output,
                                            const Library& kept) {
  // -L says nothing about where the output runs, and the loader itself is never searched for.
  const bool may_be_loader = kept.place.source == Place::kDefault && IsPartOfLibc(kept.name);
  if (!kept.file || kept.place.source == Place::kFlag || may_be_loader) return std::nullopt;
  const SearchResult again =
      closure.search->Find(kept.identity.needed_as, output, /*system_too=*/true);
  if (again.file && again.file->inode() == kept.file->mapping().inode()) return std::nullopt;
  return again.path;
}

std::string WayFromRoot(const Closure& closure, const Library& library) {
  return RelativePath(JoinPath(RealFolderOf(closure, library), FileName(library.path)),
                      RealFolderOf(closure, closure.root()));
}

ByLibrary<std::string> FindHomes(const Closure& closure) {
  ByLibrary<Anchor> anchors(closure.size());
  for (const Library& library : closure.libraries)
    anchors[library.id] = library.file ? AnchorOf(closure, library, anchors) : Anchor::kUnknown;

  ByLibrary<std::string> homes(closure.size());
  std::map<std::string, std::vector<LibraryId>> by_file_name;
  for (const Library& member : llvm::drop_begin(closure.members())) {
    by_file_name[FileName(member.path)].push_back(member.id);
    switch (anchors[member.id]) {
      case Anchor::kRoot:
        homes[member.id] = "$ORIGIN/" + WayFromRoot(closure, member);
        break;
      case Anchor::kSystem:
        homes[member.id] = closure.search->TargetPath(member.path);
        break;
      case Anchor::kUnknown:
        homes[member.id] = FileName(member.path);
        break;
    }
  }
  for (const auto& [name, namesakes] : by_file_name) {
    if (namesakes.size() > 1) TellApart(closure, namesakes, anchors, homes);
  }
  return homes;
}

}  // namespace sold
