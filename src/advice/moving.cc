// What ties a bundle to the place where its tree is, or to the machine that made it.
#include <llvm/ADT/StringExtras.h>

#include "advice/bundle.h"
#include "base/path.h"
#include "formats/elf/notes.h"
#include "formats/elf/sections.h"
#include "loader/search.h"

namespace sold {
namespace {

void WarnOfLinks(const Tree& tree, Warnings& warnings) {
  std::vector<std::string> links;
  for (const TreeEntry& entry : tree.entries) {
    if (entry.leads_out) links.push_back(Cat(entry.path, " -> ", entry.link_target));
  }
  if (links.empty()) return;
  Warn(warnings, Warning::kOutsideLink,
       Cat(Count(links.size(), "link leads", "links lead"),
           " out of the tree, and so may lead nowhere once it has moved",
           Detail("links", JoinSome(links, 5)),
           Detail("hint", "replace them by their contents with --copy-links")));
}

// /opt/app is not named by /opt/app2, nor by /srv/opt/app.
bool NamesFolder(std::string_view text, std::string_view folder) {
  const auto is_in_name = [](char letter) {
    return llvm::isAlnum(letter) || letter == '_' || letter == '-' || letter == '.';
  };
  for (size_t at = 0; at < text.size();) {
    const void* hit = memmem(text.data() + at, text.size() - at, folder.data(), folder.size());
    if (hit == nullptr) return false;
    const size_t begin = static_cast<const char*>(hit) - text.data();
    at = begin + folder.size();
    const bool follows_flag = begin >= 2 && text[begin - 2] == '-';  // as in -L/opt/app
    if ((begin == 0 || follows_flag || !is_in_name(text[begin - 1])) &&
        (at == text.size() || !is_in_name(text[at])))
      return true;
  }
  return false;
}

enum class Mention { kNone, kInContents, kAsInterpreter };

class MentionFinder {
 public:
  explicit MentionFinder(const Graph& graph) : graph_(graph), spellings_{graph.tree.folder} {
    const std::string as_given = NormalPath(AbsolutePath(graph.settings.input));
    AppendOnce(spellings_, llvm::StringRef(as_given).rtrim('/').str());
    // A tree in a sysroot knows itself by the path that it has there.
    AppendOnce(spellings_, graph.closure.search
                               ? graph.closure.search->TargetPath(graph.tree.folder)
                               : graph.tree.folder);
    llvm::erase_if(spellings_, [](const std::string& one) { return one.size() < 2; });
  }

  Expected<Mention> In(const TreeEntry& entry) const {
    // Python goes by where it finds its caches, and not by the path in them.
    if (!entry.is_file() || EndsWith(entry.path, ".pyc")) return Mention::kNone;
    if (const auto known = graph_.files.find(entry.inode); known != graph_.files.end())
      return InBinary(*known->second);
    const std::string path = graph_.tree.PathOf(entry.path);
    Expected<std::unique_ptr<MappedFile>> file = MappedFile::Open(path);
    if (!file) return About(path, file.takeError());
    const std::string_view text = TextOf((*file)->bytes());
    if (StartsWith(text, "#!") && Names(text.substr(0, text.find('\n'))))
      return Mention::kAsInterpreter;
    for (const Range part : (*file)->StoredParts()) {
      if (Names(text.substr(part.begin, part.size()))) return Mention::kInContents;
    }
    return Mention::kNone;
  }

 private:
  bool Names(std::string_view text) const {
    return llvm::any_of(spellings_, [&](const auto& folder) { return NamesFolder(text, folder); });
  }

  // Its run path is written anew, and only debuggers read the paths of its sources.
  Mention InBinary(const ElfFile& file) const {
    if (Names(file.interpreter())) return Mention::kAsInterpreter;
    for (const Phdr& load : file.loads()) {
      for (const Range live : Subtract(FileBackedRange(load), file.dynamic().extents)) {
        if (Names(TextOf(file.BytesFrom(live.begin).take_front(live.size()))))
          return Mention::kInContents;
      }
    }
    return Mention::kNone;
  }

  const Graph& graph_;
  std::vector<std::string> spellings_;
};

Error WarnOfOldFolder(const Graph& graph, Workers& workers, Warnings& warnings, Notes& notes) {
  const std::vector<TreeEntry>& entries = graph.tree.entries;
  const MentionFinder finder(graph);
  std::vector<Mention> mentions(entries.size());
  RETURN_IF_ERROR(workers.ForEach(
      entries.size(), [&](size_t i) { return finder.In(entries[i]).moveInto(mentions[i]); }));
  std::vector<std::string> started;
  std::vector<std::string> others;
  for (size_t i = 0; i < entries.size(); ++i) {
    if (mentions[i] == Mention::kAsInterpreter) started.push_back(entries[i].path);
    if (mentions[i] == Mention::kInContents) others.push_back(entries[i].path);
  }
  const std::string install = "install the bundle as " + graph.tree.folder;
  if (!started.empty()) {
    Warn(warnings, Warning::kOldFolder,
         Cat(Count(started.size(), "file has", "files have"),
             " an interpreter in the input folder, and will not start without that",
             Detail("files", JoinSome(started, 8)),
             Detail("hint", install, ", or change those lines, as to #!/usr/bin/env NAME")));
  }
  // Programs are what users will run first.
  std::stable_partition(others.begin(), others.end(),
                        [](const std::string& path) { return EndsWith(FolderOf(path), "bin"); });
  if (!others.empty()) {
    notes.push_back(Cat(Count(others.size(), "file names", "files name"),
                        " the input folder, and may look for data there",
                        Detail("files", JoinSome(others, 12)),
                        Detail("hint", "if they do, ", install, ", or make that a link to it")));
  }
  return Ok();
}

// No flag has asked for these to stay outside, and no system has them.
void WarnOfLibrariesLeftBehind(const Graph& graph, Warnings& warnings) {
  for (const Library& library : graph.closure.libraries) {
    if ((!library.is_kept_as(KeptBecause::kFilter) &&
         !library.is_kept_as(KeptBecause::kStartsFirst)) ||
        library.place.is_system() || graph.tree.Within(library.path))
      continue;
    Warn(warnings, Warning::kLeftBehind,
         Cat("the bundle needs ", library.path, ", and cannot hold it",
             Detail("cause", "it is ", library.kept->Describe()),
             Detail("hint", "copy it into the tree with all that it loads, or accept this with -e ",
                    library.name)));
  }
}

// A debugger finds such a file by the build id or by its name, and a merged file has another id.
Error WarnOfStaleDebugFiles(const Graph& graph, const Placement& placement, Warnings& warnings) {
  std::set<std::string> ids;
  std::set<std::string> names;
  for (const BundleFile& file : placement.files) {
    if (!file.is_merged()) continue;
    for (const LibraryId id : file.members) {
      const ElfFile& member = *graph.closure[id].file;
      ids.insert(BuildId(member));
      for (const InputSection& section : ReadSections(member)) {
        if (section.name == ".gnu_debuglink")
          names.insert(Split(TextOf(section.contents), {"\0", 1}).front());
      }
    }
  }
  ids.erase("");
  std::vector<std::string> stale;
  for (const std::string& path : graph.debug_files) {
    Expected<std::unique_ptr<MappedFile>> file = MappedFile::Open(graph.tree.PathOf(path));
    if (!file) return About(graph.tree.PathOf(path), file.takeError());
    const std::string id = BuildId(ReadSections((*file)->bytes()));
    if (id.empty() ? names.count(FileName(path)) != 0 : ids.count(id) != 0) stale.push_back(path);
  }
  if (stale.empty() || !graph.settings.output.debug_file.empty()) return Ok();
  Warn(warnings, Warning::kStaleDebugFile,
       Cat("debug files in the tree no longer fit what has been merged",
           Detail("files", JoinSome(stale, 5)),
           Detail("hint",
                  "write new ones with --debug-file DIR, and --debug-dir for their folder")));
  return Ok();
}

}  // namespace

Error AdviseOnMoving(const Graph& graph, const Placement& placement, bool is_wheel,
                     Workers& workers, Warnings& warnings, Notes& notes) {
  WarnOfLinks(graph.tree, warnings);
  WarnOfLibrariesLeftBehind(graph, warnings);
  RETURN_IF_ERROR(WarnOfStaleDebugFiles(graph, placement, warnings));
  // A wheel's files were never in the folder that it is unpacked to.
  return is_wheel ? AdviseOnWheel(graph, workers, notes)
                  : WarnOfOldFolder(graph, workers, warnings, notes);
}

}  // namespace sold
