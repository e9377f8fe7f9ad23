// The plugins of --add-plugin-dir, and those among carried data.
#include <llvm/ADT/STLExtras.h>

#include <functional>
#include <set>

#include "base/path.h"
#include "formats/elf/identify.h"
#include "formats/elf/notes.h"
#include "formats/manifest/manifest.h"
#include "loader/known_libraries.h"
#include "loader/loading.h"
#include "loader/payload/nodes.h"
#include "loader/search.h"

namespace sold {
namespace {

bool IsExcluded(const Selection& selection, const std::string& path, const std::string& name) {
  return AnyNamesLibrary(selection.exclude_so, name) ||
         selection.ExcludedFolderOf(path) != nullptr ||
         (IsKeptByDefault(name) && !StartsWithAny(name, selection.include_so));
}

struct Plugin {
  std::string path;
  std::string soname;
  std::vector<std::string> needed;
  bool listed = false;
};

// Such folders also hold data, scripts, programs, debug files and code for other machines. A
// library that is damaged is an error, and is not passed over with those.
Expected<std::optional<Plugin>> AsPlugin(const Settings& settings, const std::string& path,
                                         uint16_t machine) {
  auto mapping = MappedFile::Open(ResolveInSysroot(path, settings.search.sysroot));
  if (!mapping) return About(path, mapping.takeError());
  const Bytes bytes = (*mapping)->bytes();
  if (bytes.size() < sizeof(Ehdr) || !StartsWith(TextOf(bytes), ElfMagic) ||
      !ForeignArchitecture(bytes, machine).empty() || Load<Ehdr>(bytes.data()).e_type != ET_DYN ||
      EndsWith(path, ".debug")) {
    return std::nullopt;
  }
  ASSIGN_OR_RETURN(const std::unique_ptr<ElfFile> file, ElfFile::Read(std::move(*mapping), path));
  const DynamicTables& dynamic = file->dynamic();
  if (file->is_program() || FindNote(*file, kNoteOwner, kStubNoteType) ||
      IsExcluded(settings.selection, path,
                 FileName(dynamic.soname.empty() ? path : dynamic.soname))) {
    return std::nullopt;
  }
  return Plugin{path, std::string(dynamic.soname), {dynamic.needed.begin(), dynamic.needed.end()}};
}

// A plugin may need another that no search would find, because its host always opens that one
// first: lib/libjava.so needs lib/server/libjvm.so. So each comes after those that it needs.
std::vector<std::string> NeededOnesFirst(std::vector<Plugin> plugins) {
  llvm::StringMap<Plugin*> by_soname;
  for (Plugin& plugin : plugins) {
    // Which of several namesakes a plugin needs is for the search to say.
    const auto [entry, is_new] = by_soname.try_emplace(plugin.soname, &plugin);
    if (!is_new && InodeOf(plugin.path) != InodeOf(entry->second ? entry->second->path : ""))
      entry->second = nullptr;
  }
  std::vector<std::string> paths;
  const std::function<void(Plugin*)> list = [&](Plugin* plugin) {
    if (plugin == nullptr || std::exchange(plugin->listed, true)) return;
    for (const std::string& name : plugin->needed) list(by_soname.lookup(name));
    paths.push_back(plugin->path);
  };
  for (Plugin& plugin : plugins) list(&plugin);
  return paths;
}

Expected<std::vector<std::string>> PluginsAmong(const Settings& settings,
                                                const std::string& root_path,
                                                ArrayRef<std::string> paths) {
  if (paths.empty()) return std::vector<std::string>();
  const std::string& sysroot = settings.search.sysroot;
  ASSIGN_OR_RETURN(const std::unique_ptr<ElfFile> root,
                   ElfFile::Open(ResolveInSysroot(root_path, sysroot)));
  const std::set<std::optional<Inode>> ours = {root->mapping().inode(),
                                               InodeOf(settings.output.path)};
  std::vector<Plugin> plugins;
  for (const std::string& path : paths) {
    const std::optional<FileStamp> stamp = StampOf(ResolveInSysroot(path, sysroot));
    if (!stamp || ours.count(stamp->inode) != 0) continue;
    ASSIGN_OR_RETURN(std::optional<Plugin> plugin,
                     AsPlugin(settings, path, root->header().e_machine));
    if (plugin) plugins.push_back(std::move(*plugin));
  }
  return NeededOnesFirst(std::move(plugins));
}

}  // namespace

Expected<std::vector<std::string>> ListPlugins(const Settings& settings,
                                               const std::string& root_path,
                                               ArrayRef<std::string> folders) {
  std::vector<std::string> all;
  for (const std::string& folder : folders) {
    Expected<std::vector<std::string>> paths = PathsUnder(folder);
    if (!paths) return About("--add-plugin-dir " + folder, paths.takeError());
    llvm::append_range(all, *paths);
  }
  return PluginsAmong(settings, root_path, all);
}

Expected<Additions> Additions::From(const Settings& settings) {
  const Selection& flags = settings.selection;
  Additions additions = {flags.add_so, flags.add_so_if_exists, flags.add_plugins};
  ASSIGN_OR_RETURN(additions.plugins_in_folders,
                   ListPlugins(settings, settings.input, flags.add_plugin_dirs));
  ASSIGN_OR_RETURN(const NodeList data, ListNodes(flags.data, settings.search.sysroot));
  std::vector<std::string> files;
  for (const CarriedNode& node : data.nodes) {
    if (node.is_file()) files.push_back(node.source);
  }
  ASSIGN_OR_RETURN(additions.plugins_in_data, PluginsAmong(settings, settings.input, files));
  return additions;
}

}  // namespace sold
