#include <llvm/ADT/STLExtras.h>

#include "base/path.h"
#include "formats/elf/sections.h"
#include "formats/gpu/architecture.h"
#include "formats/gpu/kpack.h"
#include "loader/known_libraries.h"
#include "loader/search.h"
#include "verify/merge/checks.h"

namespace sold::check {
namespace {

Error Ignored(std::string_view flag) { return Fail("it does not do what ", flag, " asks"); }

Error CheckSelection(const Closure& closure, const Selection& selection) {
  ByLibrary<bool> kept(closure.size());
  std::vector<LibraryId> pending;
  for (const Library& library : closure.libraries) {
    if (IsKeptOutright(selection, closure.libc, library)) pending.push_back(library.id);
  }
  while (!pending.empty()) {
    const Library& library = closure[pending.back()];
    pending.pop_back();
    if (library.is_root() || kept[library.id]) continue;
    kept[library.id] = true;
    llvm::append_range(pending, closure.LoadedBy(library));
  }
  for (const Library& library : closure.libraries) {
    if (kept[library.id] != library.is_member()) continue;
    return Fail(library.name, kept[library.id] ? " is merged, and should be kept"
                                               : " is kept, and should be merged");
  }
  return Ok();
}

Error CheckManifestOptions(const Subject& subject, const OutputSettings& output) {
  const ManifestOptions& stored = subject.manifest.options;
  const char* exports = output.exports == Exports::kRoot  ? "root"
                        : output.export_list_file.empty() ? "all"
                                                          : "list";
  if (stored.export_list != output.export_list) return Ignored("--export-list");
  if (stored.exports != exports) return Ignored("--export");
  const std::vector<Rename>& renames = output.renames.all();
  if (renames.size() != stored.rename_from.size()) return Ignored("--rename-mapping-file");
  for (size_t i = 0; i < renames.size(); ++i) {
    if (renames[i].from != stored.rename_from[i] || renames[i].to != stored.rename_to[i])
      return Ignored("--rename-mapping-file");
  }
  if (stored.bind_functions != output.bind_functions) return Ignored("--bind-functions");
  if (stored.fixed_address != output.fixed_address) return Ignored("--fixed-address");
  if (stored.no_member_names != output.no_member_names) return Ignored("--no-member-names");
  if (stored.no_execstack != output.no_execstack) return Ignored("--no-execstack");
  if (stored.standalone != output.standalone) return Ignored("--standalone");
  if (stored.gpu_archs != output.gpus.value_or(GpuDevices()).Spellings())
    return Ignored("--gpu-arch");
  for (const ManifestMember& member : subject.manifest.members) {
    if (member.starts == StartsWithAny(member.name, output.exclude_from_init))
      return Ignored("--exclude-from-init");
    if (member.stops == StartsWithAny(member.name, output.exclude_from_fini))
      return Ignored("--exclude-from-fini");
  }
  return Ok();
}

Error CheckSoname(const Subject& subject, const OutputSettings& output) {
  std::string_view expected = output.soname;
  if (expected.empty()) expected = subject.closure.root().dynamic().soname;
  // Stand-ins need something to name a program by.
  if (expected.empty() && subject.closure.is_program() && !output.stub_dir.empty())
    expected = subject.closure.root().name;
  const std::string_view found = subject.merged->dynamic().soname;
  return found == expected ? Ok() : Differs("the soname is wrong", expected, found);
}

Error CheckRunPathFlags(const Subject& subject, const OutputSettings& output) {
  const DynamicTables& dynamic = subject.merged->dynamic();
  std::vector<std::string> entries = Split(dynamic.run_path(), ":");
  std::vector<std::string> expected;
  // The way to the stand-ins comes first, and is inherited by the files that name them.
  if (!output.stub_dir.empty()) {
    const auto way = entries.empty() ? std::nullopt : AfterOrigin(entries[0]);
    if (!way || !dynamic.rpath ||
        RealPath(Cat(FolderOf(output.path), *way)) != RealPath(output.stub_dir)) {
      return Fail("its run path does not lead to the stand-ins");
    }
    expected.push_back(entries[0]);
  }
  if (output.runpath) {
    for (const std::string& entry : Split(*output.runpath, ":")) AppendOnce(expected, entry);
    if (Join(entries, ":") != Join(expected, ":")) return Ignored("--runpath");
  } else {
    for (const std::string& entry : llvm::drop_begin(entries, expected.size())) {
      const auto is_in_entry = [&](const std::string& text) { return Contains(entry, text); };
      if (llvm::any_of(output.exclude_runpath_contains, is_in_entry))
        return Ignored("--exclude-runpath-contains");
    }
  }
  return subject.manifest.options.runpath_edited == output.edits_runpath()
             ? Ok()
             : Fail("the manifest is wrong about the run path");
}

Error CheckStrip(const Subject& subject, const OutputSettings& output) {
  const bool has_tables =
      llvm::any_of(ReadSections(*subject.merged), [](const InputSection& section) {
        return section.name == ".symtab" ||
               (StartsWith(section.name, ".debug_") && (section.header.sh_flags & SHF_ALLOC) == 0);
      });
  const bool stripped = output.strip || !output.debug_file.empty();
  if (has_tables != stripped) return Ok();
  return stripped ? Ignored(output.strip ? "--strip" : "--debug-file")
                  : Fail("it lacks the tables for debuggers");
}

}  // namespace

// Exclusion comes first.
bool IsKeptOutright(const Selection& selection, Libc libc, const Library& library) {
  const auto lies_in = [&](const std::string& folder) {
    return library.file && (IsWithin(RealPath(library.origin), RealPath(folder)) ||
                            IsWithin(RealPath(library.path), RealPath(folder)));
  };
  if (IsPartOfLibc(library.name) || (library.file && library.file->is_filter()) ||
      AnyNamesLibrary(selection.exclude_so, library.name) ||
      llvm::any_of(selection.exclude_dirs, lies_in))
    return true;
  const bool cannot_be_carried =
      selection.is_for_standalone && libc == Libc::kMusl &&
      IsKnownAs(library.name, KnownLibrary::kCompilerRuntime | KnownLibrary::kSharedWithHost);
  const bool opens_carried_plugins = !selection.data.empty() && selection.only_so.empty() &&
                                     StartsWith(library.name, "libltdl.so");
  if (StartsWithAny(library.name, selection.only_so) ||
      StartsWithAny(library.name, selection.include_so) || cannot_be_carried ||
      opens_carried_plugins)
    return false;
  return !selection.only_so.empty() || IsKeptByDefault(library.name) ||
         (library.file &&
          ((library.dynamic().flags_1 & DF_1_INITFIRST) != 0 || UsesKpack(*library.file)));
}

Error CheckSettings(const Subject& subject, const Settings& settings) {
  if (subject.manifest.format != kNewestFormat)
    return Fail("the manifest's format is not the newest");
  // What a bundle keeps is judged as a whole, in verify/package.
  if (!subject.is_in_bundle) RETURN_IF_ERROR(CheckSelection(subject.closure, settings.selection));
  RETURN_IF_ERROR(CheckManifestOptions(subject, settings.output));
  RETURN_IF_ERROR(CheckSoname(subject, settings.output));
  RETURN_IF_ERROR(CheckRunPathFlags(subject, settings.output));
  return CheckStrip(subject, settings.output);
}

}  // namespace sold::check
