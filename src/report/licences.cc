#include "report/licences.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringExtras.h>

#include "base/path.h"
#include "report/package_managers.h"

namespace sold {
namespace {

// One file has all the well-known licences. GPL-2, LGPL-2 and LGPL-2.1 are much alike, so in order
// of their versions they take a third less room in an archive.
std::string JoinCommonLicences(const std::set<std::string>& paths) {
  std::vector<std::string> ordered(paths.begin(), paths.end());
  llvm::stable_sort(ordered, [](llvm::StringRef a, llvm::StringRef b) {
    return a.rsplit('-').second < b.rsplit('-').second;
  });
  std::string text;
  for (const std::string& path : ordered)
    text += Cat("======== /usr/share/common-licenses/", FileName(path), "\n\n",
                ContentsOrNothing(path), "\n");
  return text;
}

}  // namespace

Licences FindLicences(const Inventory& inventory,
                      llvm::function_ref<bool(const PackagedFile&)> is_carried, Notes& notes) {
  Licences licences;
  std::set<std::string> common;
  llvm::SetVector<llvm::StringRef> without;
  for (const PackagedFile& file : inventory.files) {
    if (!is_carried(file)) continue;
    const SystemPackage& package = file.package;
    common.insert(package.common_licences.begin(), package.common_licences.end());
    // The packages of one source have one folder, and mostly the same texts.
    for (const auto& [name, source] : package.licence_texts) {
      if (!licences.sources.insert(source).second && licences.texts.count(name) != 0) continue;
      const std::string text = ContentsOrNothing(source);
      if (licences.texts.emplace(name, text).first->second != text)
        licences.texts.emplace(Cat(name, ".", FileName(Unicode(package.name))), text);
    }
    if (package.licence_texts.empty() && file.elf != nullptr) without.insert(file.name);
  }
  if (!common.empty()) licences.texts["common-licenses.txt"] = JoinCommonLicences(common);
  licences.sources.merge(common);
  if (without.empty()) return licences;
  AppendOnce(notes,
             Cat("no licence text was found for ", Count(without.size(), "file", "files"),
                 Detail("files", llvm::join(without, ", ")),
                 Detail("hint", "no package manager has one for them, so add those yourself")));
  return licences;
}

}  // namespace sold
