#include "loader/selection.h"

#include "formats/gpu/kpack.h"
#include "loader/binaries.h"
#include "loader/identity.h"

namespace sold {
namespace {

std::optional<KeptBecause> WhyExcluded(const Selection& selection, const Library& library) {
  for (const std::string& prefix : selection.exclude_so) {
    if (NamesLibrary(prefix, library.name)) return {{KeptBecause::kExcludeSo, prefix}};
  }
  if (!library.file) return std::nullopt;
  for (const std::string* path : {&library.origin, &library.path}) {
    if (const std::string* folder = selection.ExcludedFolderOf(*path))
      return {{KeptBecause::kExcludeDir, *folder}};
  }
  return std::nullopt;
}

// What a folder holds may be kept for another's sake. A plugin that is named may not.
Error CheckPlugins(const Closure& closure) {
  for (const LibraryId id : closure.plugins) {
    if (closure[id].is_member() || closure[id].asked_for != AskedFor::kAddPlugin) continue;
    return Fail("--add-plugin ", closure[id].name, " cannot be merged: it is ",
                closure[id].kept->Describe(),
                Detail("hint", "drop the flag, and it is opened from disk as before"));
  }
  return Ok();
}

}  // namespace

bool IsLeftToSystem(const Selection& selection, const Library& library) {
  return IsKnownAs(library.name, KnownLibrary::kDriver) || WhyExcluded(selection, library) ||
         (library.file && UsesKpack(*library.file));
}

bool MayBeFallback(const Selection& selection, const Library& library) {
  return IsKnownAs(library.name, KnownLibrary::kVendorNeutral | KnownLibrary::kDispatchesOpenGl) &&
         !WhyExcluded(selection, library);
}

std::optional<KeptBecause> WhyKeep(const Selection& selection, Libc libc, const Library& library) {
  if (IsPartOfLibc(library.name)) return {{KeptBecause::kLibc}};
  if (auto excluded = WhyExcluded(selection, library)) return excluded;
  // Merged, a filter's own definitions would answer in place of its filtee's.
  if (library.file && library.file->is_filter()) return {{KeptBecause::kFilter}};
  if (StartsWithAny(library.name, selection.only_so) ||
      StartsWithAny(library.name, selection.include_so))
    return std::nullopt;
  // musl's loader can be given no carried library, so there the compilers' runtimes are merged.
  if (selection.is_for_standalone && libc == Libc::kMusl && IsKeptByDefault(library.name) &&
      !IsLeftToSystem(selection, library))
    return std::nullopt;
  if (!selection.only_so.empty()) return {{KeptBecause::kOnlySo}};
  // Carried folders may have plugins, which only a member can open.
  if (!selection.data.empty() && StartsWith(library.name, "libltdl.so")) return std::nullopt;
  for (const auto& [family, reason] : kKeptFamilies) {
    if (IsKnownAs(library.name, family)) return {{reason}};
  }
  if (!library.file) return std::nullopt;
  if (UsesKpack(*library.file)) return {{KeptBecause::kKpack}};
  return WhyNoRoot(*library.file);
}

Error CompleteClosure(Closure& closure, Warnings& warnings) {
  RETURN_IF_ERROR(CheckPlugins(closure));
  const ByLibrary<std::string> homes = FindHomes(closure);
  for (Library& library : closure.libraries) {
    library.identity = IdentityOf(closure, library);
    library.identity.home = homes[library.id];
  }
  if (const std::optional<KeptBecause> unfit = WhyNoRoot(*closure.root().file))
    return Fail(closure.root().path, ": cannot be merged: it is ", unfit->Describe());
  return CheckNeededVersions(closure, warnings);
}

Expected<Closure> SelectClosure(const Settings& settings, Warnings& warnings) {
  ASSIGN_OR_RETURN(const Additions additions, Additions::From(settings));
  ASSIGN_OR_RETURN(Closure closure, LoadLibraries(settings.input, settings.search, additions));
  closure.renames = settings.output.renames;
  RETURN_IF_ERROR(Partition(closure, [&](const Library& library) {
    return WhyKeep(settings.selection, closure.libc, library);
  }));
  RETURN_IF_ERROR(CompleteClosure(closure, warnings));
  return closure;
}

}  // namespace sold
