#include "closure/plugin_hints.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <cstring>
#include <set>

#include "base/path.h"
#include "closure/kept.h"
#include "closure/search.h"
#include "elf/sections.h"
#include "manifest/manifest.h"

namespace sold {
namespace {

// Libraries that put their parts' names together at run time, and how those names begin.
constexpr std::pair<std::string_view, std::string_view> kCompanions[] = {
    {"libcudnn.so", "libcudnn_"},
    {"libnvrtc.so", "libnvrtc-builtins.so."},
    {"libnvrtc.alt.so", "libnvrtc-builtins.alt.so."},
};

// The strings like "libfoo.so.1" or "/opt/libfoo.so.%d", up to their last digit.
void FindLibraryNames(std::string_view text, std::set<std::string>& names) {
  constexpr size_t kLongest = 128;
  const auto in_name = [](char letter) {
    return llvm::isAlnum(letter) || Contains("_+-.", {&letter, 1});
  };
  for (size_t from = 0;
       const void* hit = memmem(text.data() + from, text.size() - from, ".so", 3);) {
    const size_t dot = static_cast<const char*>(hit) - text.data();
    size_t begin = dot;
    while (begin > 0 && dot - begin < kLongest && in_name(text[begin - 1])) --begin;
    from = std::min(text.find_first_not_of(".0123456789", dot + 3), text.size());
    const bool whole = (begin == 0 || text[begin - 1] != ' ') && from < text.size() &&
                       (text[from] == '\0' || text[from] == '%');
    const llvm::StringRef name = llvm::StringRef(text.substr(begin, from - begin)).rtrim('.');
    if (whole && StartsWith(name, "lib")) names.insert(name.str());
  }
}

std::set<std::string> NamesIn(const Library& member) {
  std::set<std::string> names;
  const ElfFile& file = *member.file;
  const std::vector<InputSection> sections = ReadSections(file);
  const auto constants = llvm::find_if(
      sections, [](const InputSection& section) { return section.name == ".rodata"; });
  if (constants != sections.end()) {
    FindLibraryNames(TextOf(constants->contents), names);
  } else {
    for (const Phdr& load : file.loads()) {
      for (const Range live : Subtract(FileBackedRange(load), file.dynamic().extents)) {
        FindLibraryNames(TextOf(file.BytesFrom(live.begin).take_front(live.size())), names);
      }
    }
  }
  // A member that is itself merged has the names of those that it holds.
  if (Expected<Manifest> manifest = ReadManifest(file)) {
    for (const ManifestMember& inner : manifest->members) {
      names.erase(inner.name);
      for (const std::string& alias : inner.aliases) names.erase(alias);
    }
  } else {
    llvm::consumeError(manifest.takeError());
  }
  for (const auto& [owner, prefix] : kCompanions) {
    if (!StartsWith(member.name, owner)) continue;
    for (const std::string& name : FileNamesIn(member.origin)) {
      if (StartsWith(name, prefix)) names.insert(name);
    }
  }
  return names;
}

// The name to give --add-plugin for a string, if that is an installed library outside the closure.
std::string PluginFor(const Closure& closure, const Library& member, const std::string& name) {
  const std::string own_version =
      member.name.substr(std::min(member.name.find(".so") + 3, member.name.size()));
  for (const std::string& candidate : {name, name + own_version}) {
    if (closure.Named(candidate) != nullptr) return "";
    SearchResult found = closure.search->Find(candidate, member, /*system_too=*/false);
    if (!found.file) continue;
    auto file = ElfFile::Read(std::move(found.file), candidate);
    if (!file) {
      llvm::consumeError(file.takeError());
      continue;
    }
    const std::string soname((*file)->dynamic().soname);
    if (closure.Named(soname) != nullptr) return "";
    return !soname.empty() && closure.search->Find(soname, member, false).file ? soname : candidate;
  }
  return "";
}

}  // namespace

void SuggestPlugins(const Options& options, const Closure& closure, Warnings& warnings) {
  if (!options.only_so.empty()) return;
  std::vector<std::string> openers;
  std::vector<std::string> flags;
  for (const Library& member : closure.members()) {
    if (!member.file->Imports("dlopen")) continue;
    std::vector<std::string> plugins;
    for (const std::string& name : NamesIn(member)) {
      const std::string plugin = FamilyOf(name) == nullptr ? PluginFor(closure, member, name) : "";
      if (plugin.empty() || StartsWithAny(plugin, options.exclude_so)) continue;
      AppendOnce(plugins, plugin);
      AppendOnce(flags, "--add-plugin " + plugin);
    }
    if (!plugins.empty())
      openers.push_back(Detail("opens", member.name, " -> ", Join(plugins, ", ")));
  }
  if (flags.empty()) return;
  warnings.push_back(
      Cat("libraries that members seem to open with dlopen stay outside", Join(openers, ""),
          Detail("hint", "merge them with ", Join(flags, " "), ", or accept each with -e")));
}

}  // namespace sold
