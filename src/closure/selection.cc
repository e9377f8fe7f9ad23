#include "closure/selection.h"

#include <llvm/ADT/STLExtras.h>

#include "base/path.h"
#include "closure/identity.h"
#include "closure/kept.h"
#include "closure/loading.h"
#include "closure/partition.h"
#include "closure/search.h"
#include "closure/version_needs.h"

namespace sold {
namespace {

bool IsIn(const Library& library, const std::string& folder) {
  const std::string real = RealPath(folder);
  return library.file &&
         (IsWithin(RealPath(library.origin), real) || IsWithin(RealPath(library.path), real));
}

constexpr std::string_view kFilter = "a filter for another library";

// What the merged file could not do in the library's place.
std::string_view SpecialNeed(const ElfFile& file) {
  if ((file.dynamic().flags_1 & DF_1_INITFIRST) != 0)
    return "marked to start first (DF_1_INITFIRST)";
  return IsFilter(file) ? kFilter : "";
}

std::string WhyKeep(const Options& options, const Library& library) {
  const KeptFamily* family = FamilyOf(library.name);
  if (IsPartOfLibc(library.name)) return std::string(family->reason);
  for (const std::string& prefix : options.exclude_so) {
    if (StartsWith(library.name, prefix)) return "excluded by --exclude-so " + prefix;
  }
  for (const std::string& folder : options.exclude_dirs) {
    if (IsIn(library, folder)) return "excluded by --exclude-dir " + folder;
  }
  // Merged, a filter's own definitions would answer in place of its filtee's.
  if (library.file && IsFilter(*library.file)) return std::string(kFilter);
  if (StartsWithAny(library.name, options.only_so)) return "";
  if (StartsWithAny(library.name, options.include_so)) return "";
  if (!options.only_so.empty()) return "not named by --only-so";
  if (family != nullptr) return std::string(family->reason);
  return std::string(library.file ? SpecialNeed(*library.file) : "");
}

Error CheckRoot(const Library& root) {
  const std::string_view need = SpecialNeed(*root.file);
  if (!IsPartOfLibc(root.dynamic().soname) && need.empty()) return Ok();
  return Fail(root.path, ": cannot be merged: it is ",
              need.empty() ? FamilyOf(root.dynamic().soname)->reason : need);
}

void WarnOfIdleFlags(const Options& options, const Closure& closure, Warnings& warnings) {
  const auto check = [&](std::string_view flag, const std::vector<std::string>& values,
                         std::string_view among, const auto& matches) {
    for (const std::string& value : values) {
      if (llvm::none_of(closure.libraries,
                        [&](const Library& library) { return matches(library, value); })) {
        warnings.push_back(Cat(flag, " ", value, " matches no ", among));
      }
    }
  };
  const auto needed = [](const Library& library, const std::string& prefix) {
    return !library.is_root() && StartsWith(library.name, prefix);
  };
  const auto member = [](const Library& library, const std::string& prefix) {
    return library.is_member() && StartsWith(library.name, prefix);
  };
  const auto inside = [](const Library& library, const std::string& folder) {
    return !library.is_root() && IsIn(library, folder);
  };
  // --exclude-so may also name a library that a member opens, and that is meant to stay outside.
  check("--exclude-so", options.exclude_so, "needed library",
        [&](const Library& library, const std::string& prefix) {
          return prefix.empty() || needed(library, prefix) ||
                 (library.is_member() && library.file->Imports("dlopen") &&
                  closure.search->Find(prefix, library, false).file);
        });
  check("--include-so", options.include_so, "needed library", needed);
  check("--only-so", options.only_so, "needed library", needed);
  check("--exclude-dir", options.exclude_dirs, "needed library", inside);
  check("--exclude-from-init", options.exclude_from_init, "merged library", member);
  check("--exclude-from-fini", options.exclude_from_fini, "merged library", member);
}

void WarnOfKeptLibrary(const Options& options, const Library& library, Warnings& warnings) {
  if (StartsWithAny(library.name, options.exclude_so)) return;
  if (StartsWithAny(library.name, options.include_so) ||
      StartsWithAny(library.name, options.only_so)) {
    warnings.push_back(Cat(library.name, " is kept although a flag asks to merge it: it is ",
                           library.kept_because));
  } else if (!library.file && options.only_so.empty()) {
    warnings.push_back(
        Cat(library.name, " was not found; it stays a dependency",
            Detail("needed by", library.loader()->Ancestry()),
            Detail("assumed", "that it shares no symbol and no library with the members"),
            Detail("hint", "add its folder with -L, or accept this with -e ", library.name)));
  }
}

}  // namespace

Expected<Closure> SelectClosure(const Options& options, Renames renames, Warnings& warnings) {
  ASSIGN_OR_RETURN(Closure closure, LoadLibraries(options, std::move(renames)));
  RETURN_IF_ERROR(
      Partition(closure, [&](const Library& library) { return WhyKeep(options, library); }));
  for (Library& library : closure.libraries) library.identity = IdentityOf(closure, library);
  RETURN_IF_ERROR(CheckRoot(closure.root()));
  RETURN_IF_ERROR(CheckNeededVersions(closure, warnings));
  WarnOfIdleFlags(options, closure, warnings);
  for (const std::string& entry : closure.search->unknowable_entries()) {
    warnings.push_back(
        Cat("LD_LIBRARY_PATH has ", entry, ", which was not searched",
            Detail("cause", "$ORIGIN there is the folder of whichever program loads ",
                   closure.root().name),
            Detail("hint", "give the folder with -L, and take the entry out")));
  }
  for (const Library& library : closure.libraries) {
    if (!library.is_member()) WarnOfKeptLibrary(options, library, warnings);
  }
  return closure;
}

}  // namespace sold
