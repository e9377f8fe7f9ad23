// Flags that did not do what they say, and so are probably mistakes; and libraries that the search
// could not settle.
#include "advice/topics.h"
#include "base/path.h"
#include "loader/search.h"

namespace sold {
namespace {

void WarnOfIdleExports(const Findings& findings, Warnings& warnings) {
  const std::string& path = findings.settings.output.export_list_file;
  const Bindings& bindings = findings.bindings;
  const std::vector<std::string>& list = bindings.export_rule.list;
  if (path.empty()) return;
  if (list.empty()) return Warn(warnings, Warning::kIdleFlag, path + " lists no symbol");
  std::vector<bool> matched(list.size());
  for (const Definition& entry : bindings.exports.all) {
    bindings.export_rule.globs.MarkMatches(bindings.index.Name(entry.symbol), matched);
  }
  std::vector<std::string> idle;
  for (size_t i = 0; i < list.size(); ++i) {
    if (!matched[i]) idle.push_back(list[i]);
  }
  if (!idle.empty())
    Warn(warnings, Warning::kIdleFlag,
         Cat(path, ": nothing to export matches ", JoinSome(idle, 8)));
}

void WarnOfIdleRenames(const Findings& findings, Warnings& warnings) {
  const std::string& path = findings.settings.output.rename_file;
  const std::vector<Rename>& renames = findings.closure.renames.all();
  if (!path.empty() && renames.empty())
    Warn(warnings, Warning::kIdleFlag, path + " lists no symbol");
  for (const Rename& rename : renames) {
    if (findings.bindings.index.Find(rename.to)) continue;
    Warn(warnings, Warning::kIdleFlag,
         Cat(rename.where, ": no merged library has the symbol ", rename.from));
  }
}

bool IsIn(const Library& library, const std::string& folder) {
  const std::string real = RealPath(folder);
  return library.file &&
         (IsWithin(RealPath(library.origin), real) || IsWithin(RealPath(library.path), real));
}

// The loader takes whichever file of a name is loaded first. The merge has taken the one that the
// first plugin on the command line needs.
void WarnOfNamesakesOfPlugins(const Closure& closure, Warnings& warnings) {
  for (const Library& member : closure.members()) {
    if (member.loaded_at_start()) continue;
    for (const std::string_view name : member.dynamic().needed) {
      const Library* need = closure.Named(name);
      if (need == nullptr || !need->is_member() || need->loaded_at_start() ||
          need->plugin == member.plugin)
        continue;
      const SearchResult own = closure.search->Find(name, member, /*system_too=*/false);
      if (!own.file || own.file->inode() == need->file->mapping().inode() ||
          own.file->bytes() == need->file->bytes())
        continue;
      Warn(warnings, Warning::kPluginNamesakes,
           Cat(member.path, " will get another ", name, " than its own, even if it is opened first",
               Detail("its own", own.path), Detail("merged", need->path),
               Detail("hint", "keep that library outside with -e ", name,
                      ", or merge only one of the plugins")));
    }
  }
}

void WarnOfIdleFlags(const Settings& settings, const Closure& closure, Warnings& warnings) {
  const auto check = [&](std::string_view flag, const std::vector<std::string>& values,
                         std::string_view among, const auto& matches) {
    for (const std::string& value : values) {
      if (llvm::none_of(closure.libraries,
                        [&](const Library& library) { return matches(library, value); })) {
        Warn(warnings, Warning::kIdleFlag, Cat(flag, " ", value, " matches no ", among));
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
  // --exclude-so may also name a library that a member opens, or one in a folder of plugins, and
  // that is meant to stay outside.
  check("--exclude-so", settings.selection.exclude_so, "needed library",
        [&](const Library& library, const std::string& prefix) {
          return prefix.empty() || (!library.is_root() && NamesLibrary(prefix, library.name)) ||
                 !settings.selection.add_plugin_dirs.empty() || !settings.selection.data.empty() ||
                 (library.is_member() && library.file->Imports("dlopen") &&
                  closure.search->Find(prefix, library, false).file);
        });
  check("--include-so", settings.selection.include_so, "needed library", needed);
  check("--only-so", settings.selection.only_so, "needed library", needed);
  check("--exclude-dir", settings.selection.exclude_dirs, "needed library", inside);
  check("--add-plugin-dir", settings.selection.add_plugin_dirs, "shared object",
        [](const Library& library, const std::string& folder) {
          return library.is_named_by_flag() && IsIn(library, folder);
        });
  check("--exclude-from-init", settings.output.exclude_from_init, "merged library", member);
  check("--exclude-from-fini", settings.output.exclude_from_fini, "merged library", member);
}

void WarnOfKeptLibrary(const Settings& settings, const Library& library, Warnings& warnings) {
  if (AnyNamesLibrary(settings.selection.exclude_so, library.name)) return;
  if (StartsWithAny(library.name, settings.selection.include_so) ||
      StartsWithAny(library.name, settings.selection.only_so)) {
    Warn(warnings, Warning::kIdleFlag,
         Cat(library.name, " is kept although a flag asks to merge it: it is ",
             library.kept->Describe()));
  } else if (!library.file && settings.selection.only_so.empty()) {
    Warn(warnings, Warning::kMissingLibrary,
         Cat(library.name, " was not found; it stays a dependency",
             Detail("needed by", library.loader()->Ancestry()),
             Detail("assumed", "that it shares no symbol and no library with the members"),
             Detail("hint", "add its folder with -L, or accept this with -e ", library.name)));
  }
}

}  // namespace

void WarnOfSelection(const Settings& settings, const Closure& closure, Warnings& warnings) {
  WarnOfIdleFlags(settings, closure, warnings);
  WarnOfNamesakesOfPlugins(closure, warnings);
  for (const std::string& entry : closure.search->unknowable_entries()) {
    Warn(warnings, Warning::kUnsearchedFolder,
         Cat("LD_LIBRARY_PATH has ", entry, ", which was not searched",
             Detail("cause", "$ORIGIN there is the folder of whichever program loads ",
                    closure.root().name),
             Detail("hint", "give the folder with -L, and take the entry out")));
  }
  for (const Library& library : closure.libraries) {
    if (!library.is_member()) WarnOfKeptLibrary(settings, library, warnings);
  }
}

void WarnOfIdleSymbolFlags(const Findings& findings, Warnings& warnings) {
  WarnOfIdleExports(findings, warnings);
  WarnOfIdleRenames(findings, warnings);
}

}  // namespace sold
