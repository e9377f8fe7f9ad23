#include "closure/plugin_folders.h"

#include <llvm/ADT/STLExtras.h>

#include <set>

#include "base/path.h"
#include "closure/kept.h"
#include "closure/search.h"
#include "elf/identify.h"
#include "elf/notes.h"
#include "manifest/manifest.h"

namespace sold {
namespace {

bool IsExcluded(const Options& options, const std::string& path, const std::string& name) {
  const auto holds_it = [&](const std::string& folder) {
    return IsWithin(RealPath(path), RealPath(folder));
  };
  if (StartsWithAny(name, options.exclude_so) || llvm::any_of(options.exclude_dirs, holds_it))
    return true;
  return FamilyOf(name) != nullptr && !StartsWithAny(name, options.include_so);
}

// Such folders also hold data, scripts, programs, debug files and code for other machines. A
// library that is damaged is an error, and is not passed over with those.
Expected<bool> IsPlugin(const Options& options, const std::string& path, uint16_t machine) {
  auto mapping = MappedFile::Open(ResolveInSysroot(path, SysrootOf(options)));
  if (!mapping) return About(path, mapping.takeError());
  const Bytes bytes = (*mapping)->bytes();
  if (bytes.size() < sizeof(Ehdr) || !StartsWith(TextOf(bytes), ElfMagic) ||
      !ForeignArchitecture(bytes, machine).empty() || Load<Ehdr>(bytes.data()).e_type != ET_DYN ||
      EndsWith(path, ".debug")) {
    return false;
  }
  ASSIGN_OR_RETURN(const std::unique_ptr<ElfFile> file, ElfFile::Read(std::move(*mapping), path));
  const std::string_view soname = file->dynamic().soname;
  return !file->is_program() && !FindNote(*file, kNoteOwner, kStubNoteType) &&
         !IsExcluded(options, path, FileName(soname.empty() ? path : soname));
}

}  // namespace

Expected<std::vector<std::string>> ListPluginFolders(const Options& options) {
  std::vector<std::string> plugins;
  if (options.add_plugin_dirs.empty()) return plugins;
  const std::string sysroot = SysrootOf(options);
  ASSIGN_OR_RETURN(const std::unique_ptr<ElfFile> root,
                   ElfFile::Open(ResolveInSysroot(options.input_file, sysroot)));
  const std::set<std::optional<Inode>> ours = {root->mapping().inode(),
                                               InodeOf(options.output_file)};
  for (const std::string& folder : options.add_plugin_dirs) {
    Expected<std::vector<std::string>> paths = PathsUnder(folder);
    if (!paths) return About("--add-plugin-dir " + folder, paths.takeError());
    for (const std::string& path : *paths) {
      const std::optional<FileStamp> stamp = StampOf(ResolveInSysroot(path, sysroot));
      if (!stamp || ours.count(stamp->inode) != 0) continue;
      ASSIGN_OR_RETURN(const bool is_plugin, IsPlugin(options, path, root->header().e_machine));
      if (is_plugin) plugins.push_back(path);
    }
  }
  return plugins;
}

}  // namespace sold
