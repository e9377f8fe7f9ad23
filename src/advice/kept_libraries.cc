// Kept libraries that are found elsewhere, are loaded sooner, or see something else than before.
#include "advice/topics.h"
#include "closure/identity.h"
#include "closure/kept.h"

namespace sold {
namespace {

// A run path that the user edited is the user's affair.
void WarnOfOtherFiles(const Findings& findings, Warnings& warnings) {
  if (findings.options.override_runpath || !findings.options.exclude_runpath_contains.empty())
    return;
  const Closure& closure = findings.closure;
  const RunPath& run_path = findings.bindings.run_path;
  const Requester output =
      closure.root().WithRunPath(run_path.path, run_path.inherited, run_path.no_default_folders);
  for (const LibraryId id : findings.bindings.needed) {
    const std::optional<std::string> other = OtherFileFoundBy(closure, output, closure[id]);
    if (!other) continue;
    warnings.push_back(Cat("the output's run path does not lead to the same ", closure[id].name,
                           Detail("before", closure[id].path),
                           Detail("after", other->empty() ? "not found" : *other),
                           Detail("hint", "give the run path with --runpath")));
  }
}

void WarnOfPluginsNeeds(const Findings& findings, Warnings& warnings) {
  for (const LibraryId id : findings.bindings.needed) {
    const Library& library = findings.closure[id];
    if (library.loaded_at_start() || IsPartOfLibc(library.name)) continue;
    warnings.push_back(
        Cat(library.name, " was needed only by a plugin, and is now needed at start-up",
            Detail("needed by", library.loader()->Ancestry()),
            Detail("hint", "accept that with --add-so ", library.name, ", or drop --add-plugin ",
                   findings.closure[library.plugin].name)));
  }
}

// Unwinders call dl_iterate_phdr too, but only for the unwind index; drivers, for their own notes.
bool MayScanMemory(const Library& library) {
  const bool known = Contains(library.name, "san.") || Contains(library.name, "san-") ||
                     StartsWith(library.name, "libgc.");
  const bool kept_by_user = FamilyOf(library.name) == nullptr && !library.kept_for_another;
  return (known || kept_by_user) && !StartsWith(library.name, "libunwind") &&
         library.file->Imports("dl_iterate_phdr");
}

void WarnOfMisledCollectors(const Findings& findings, Warnings& warnings) {
  if (!findings.layout.has_spans()) return;
  const std::vector<std::string> names = NamesOf(findings.closure, [](const Library& library) {
    return !library.is_member() && MayScanMemory(library);
  });
  if (names.empty()) return;
  warnings.push_back(Cat(
      JoinSome(names, 5),
      " is kept, and dl_iterate_phdr will not show it the members' data as writable",
      Detail("effect",
             "a garbage collector would free live objects, and a leak checker report them"),
      Detail(
          "hint",
          "merge it too, or keep more libraries outside with -e so that no segments are packed")));
}

}  // namespace

void WarnOfKeptLibraries(const Findings& findings, Warnings& warnings) {
  WarnOfOtherFiles(findings, warnings);
  WarnOfPluginsNeeds(findings, warnings);
  WarnOfMisledCollectors(findings, warnings);
}

}  // namespace sold
