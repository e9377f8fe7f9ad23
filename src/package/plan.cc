#include "package/plan.h"

#include <set>

#include "base/path.h"
#include "formats/elf/sections.h"
#include "formats/manifest/manifest.h"
#include "package/grouping.h"
#include "runtime/merged/image.h"

namespace sold {
namespace {

constexpr size_t kDigitsInName = 8;

// A group has no name of its own yet, but its folder is known.
Placement PlaceGroups(const Graph& graph, const Forecast& forecast) {
  Placement placement;
  placement.file_of.resize(graph.closure.size());
  for (const Group& group : forecast.groups()) {
    BundleFile file;
    file.members = forecast.MembersInLoadOrder(group.lead);
    const std::optional<Root>& root = graph.roots[group.lead];
    file.path = root ? root->paths.front()
                     : JoinPath(graph.tree.schemes[graph.schemes[group.lead]].libraries,
                                graph.closure[group.lead].name);
    file.needed_as = root ? root->needed_as : file.path;
    placement.Add(std::move(file));
  }
  return placement;
}

// Those that may be loaded into a process of someone else's.
ByLibrary<bool> FindGuests(const Graph& graph, const Forecast& forecast) {
  ByLibrary<bool> is_guest(graph.closure.size());
  for (const LibraryId id : graph.ids()) {
    if (!graph.roots[id] || graph.closure[id].file->is_program()) continue;
    const Scope scope = forecast.ScopeOf(id);
    for (const LibraryId file : scope.libraries()) is_guest[file] = true;
  }
  return is_guest;
}

// A file has the bundle's settings. But its members have been chosen already, and its list of needs
// is the one that the forecast has judged.
Settings SettingsOfFile(const Graph& graph, const Group& group, bool is_guest) {
  const Library& lead = graph.closure[group.lead];
  Settings settings = graph.settings;
  settings.input = lead.path;
  settings.selection = {};
  if (graph.roots[lead.id]) settings.selection.add_so = graph.roots[lead.id]->added;
  for (const LibraryId id : group.added)
    settings.selection.add_so.push_back(FileName(graph.closure[id].requests.front()));

  OutputSettings& output = settings.output;
  output.takes_place_of_root = graph.roots[lead.id].has_value();
  output.may_name_indirect_needs = false;
  // A DT_RUNPATH where there was none would stop the file from inheriting its program's DT_RPATH.
  output.runpath_is_inherited = !lead.runpath;
  output.fixed_address &= lead.file->is_program();
  // Another package in the process that asks for libz.so.1 must not be given this one's.
  output.no_member_names |= is_guest;
  return settings;
}

bool HasDataForDebuggers(const ElfFile& file) {
  return llvm::any_of(ReadSections(file), [](const InputSection& section) {
    return section.header.sh_type == SHT_SYMTAB ||
           StartsWithAny(section.name, {".debug_", ".zdebug_"});
  });
}

// A root is rewritten for any flag that shapes files, unless that is known to make no difference to
// it.
bool FlagsChange(const Library& root, const OutputSettings& output) {
  return llvm::any_of(llvm::make_first_range(output.shaping_flags), [&](const std::string& flag) {
    if (flag == "strip" || flag == "compress-debug-sections")
      return HasDataForDebuggers(*root.file);
    if (flag == "fixed-address") return output.fixed_address;
    if (flag == "exclude-from-init") return StartsWithAny(root.name, output.exclude_from_init);
    if (flag == "exclude-from-fini") return StartsWithAny(root.name, output.exclude_from_fini);
    return flag != "no-member-names" && flag != "debug-dir";
  });
}

// A name with a folder in it may have to be spelled anew for a kept library too, as a merge does.
BundleFile::Making ChooseMaking(const Graph& graph, const Placement& placement,
                                const BundleFile& file, const Settings& settings) {
  const Library& lead = graph.closure[file.lead()];
  if (!graph.roots[lead.id] || file.members.size() > 1 || !settings.selection.add_so.empty() ||
      FlagsChange(lead, settings.output))
    return BundleFile::kMerged;
  const Repointing repointing = RepointingOf(graph, placement, file, settings.output);
  if (repointing.needs.empty() && repointing.run_path == lead.run_path())
    return BundleFile::kCopied;
  const auto is_kept_by_path = [&](std::string_view name) {
    return Contains(name, "/") && repointing.needs.count(name) == 0;
  };
  return llvm::none_of(lead.dynamic().needed, is_kept_by_path) && CanRepoint(*lead.file, repointing)
             ? BundleFile::kRepointed
             : BundleFile::kMerged;
}

// All that goes into a file, but for the names of the other files that it needs.
std::string DigestOfContents(const Graph& graph, const BundleFile& file, const Settings& settings) {
  std::string text = Cat(*settings.output.runpath, "|", settings.output.no_member_names,
                         settings.output.is_for_wheel);
  for (const auto& [flag, value] : settings.output.shaping_flags)
    text += Cat("|", flag, "=", value);
  for (const LibraryId id : file.members) text += "|" + DigestOf(*graph.closure[id].file);
  return Digest(BytesOf(text));
}

// libhdf5.so.103 becomes libhdf5-1a2b3c4d.so. The loader takes two files of one name for the same,
// so the digest covers the files that this one needs as well.
void NameGroups(const Graph& graph, const Forecast& forecast, BundlePlan& plan) {
  IdVector<FileId, BundleFile>& files = plan.placement.files;
  ByLibrary<std::string> digests;
  for (const Library& library : graph.closure.libraries) digests.Add(library.name);
  for (const FileId id : files.ids())
    digests[files[id].lead()] = DigestOfContents(graph, files[id], plan.merges[id]);

  std::set<std::string> taken;
  for (const FileId id : files.ids()) {
    BundleFile& file = files[id];
    if (graph.roots[file.lead()]) continue;
    std::string text = Digest(RuntimeImage(graph.closure.arch->name));
    const Scope scope = forecast.ScopeOf(file.lead());
    for (const LibraryId other : scope.libraries()) text += "|" + digests[other];
    const std::string& own = graph.closure[file.lead()].name;
    std::string name;
    // Two libraries may be alike to the last byte, and still have a state each.
    do {
      text = Digest(BytesOf(text));
      name = Cat(own.substr(0, own.find(".so")), "-",
                 llvm::StringRef(text).take_back(kDigitsInName), ".so");
      file.path = file.needed_as = JoinPath(FolderInTree(file.path), name);
    } while (!taken.insert(file.path).second);
    plan.merges[id].output.soname = name;
  }
}

Error CheckNewPaths(const Graph& graph, const Placement& placement) {
  std::set<std::string> taken;
  for (const BundleFile& file : placement.files) {
    const std::optional<Root>& root = graph.roots[file.lead()];
    if (root && !root->is_plugin) continue;
    bool is_free = graph.tree.Find(file.path) == nullptr && taken.insert(file.path).second;
    for (std::string at = FolderInTree(file.path); !at.empty(); at = FolderInTree(at))
      is_free &= graph.tree.Find(at) == nullptr || graph.tree.Find(at)->is_folder();
    if (!is_free) {
      return Fail(graph.closure[file.lead()].path, " would go to ", file.path,
                  ", and another file is in the way");
    }
  }
  return Ok();
}

}  // namespace

Repointing RepointingOf(const Graph& graph, const Placement& placement, const BundleFile& file,
                        const OutputSettings& output) {
  Repointing repointing = {{}, *output.runpath, *output.runpath_is_inherited};
  for (const std::string_view name : graph.closure[file.lead()].dynamic().needed) {
    const LibraryId need = graph.NeedOf(file.lead(), name);
    const FileId holder = need.has_value() ? placement.file_of[need] : FileId();
    if (graph.Drops(name)) {
      repointing.needs.emplace(name, std::nullopt);
    } else if (holder.has_value() && FileName(placement.files[holder].needed_as) != name) {
      repointing.needs.emplace(name, FileName(placement.files[holder].needed_as));
    }
  }
  return repointing;
}

Expected<BundlePlan> PlanBundle(const Graph& graph, bool may_leave_tree, Workers& workers) {
  BundlePlan plan;
  const Closure& closure = graph.closure;
  if (closure.size() == 0) return plan;
  Workers::Task digesting = workers.Start(closure.member_list.size(), [&](size_t i) {
    closure.member_list[i]->file->mapping().Digest();
    return Ok();
  });
  const LoaderRules rules = LoaderRules::Of(closure.libc);
  ASSIGN_OR_RETURN(const Forecast forecast, GroupLibraries(graph, rules));
  plan.placement = PlaceGroups(graph, forecast);

  const ByLibrary<bool> is_guest = FindGuests(graph, forecast);
  for (const Group& group : forecast.groups()) {
    BundleFile& file = plan.placement.files[plan.placement.file_of[group.lead]];
    Settings settings = SettingsOfFile(graph, group, is_guest[group.lead]);
    ASSIGN_OR_RETURN(settings.output.runpath,
                     PlanRunPathInBundle(graph, plan.placement, file, may_leave_tree));
    plan.merges.Add(std::move(settings));
  }
  RETURN_IF_ERROR(digesting.Wait());
  NameGroups(graph, forecast, plan);
  for (const FileId id : plan.placement.files.ids()) {
    BundleFile& file = plan.placement.files[id];
    file.making = ChooseMaking(graph, plan.placement, file, plan.merges[id]);
  }
  RETURN_IF_ERROR(CheckNewPaths(graph, plan.placement));
  return plan;
}

}  // namespace sold
