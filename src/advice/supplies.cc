#include "advice/supplies.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>
#include <sys/stat.h>

#include "advice/data_hints.h"
#include "base/path.h"
#include "formats/elf/sections.h"
#include "loader/known_libraries.h"

namespace sold {
namespace {

std::vector<std::string> FindInterpreters(const Settings& settings, const Tree& tree) {
  constexpr size_t kLongestLine = 256;  // as the kernel has it
  std::vector<std::string> interpreters;
  for (const TreeEntry& entry : tree.entries) {
    if (!entry.is_file() || (entry.mode & S_IXUSR) == 0) continue;
    const std::unique_ptr<MappedFile> file = OrNothing(MappedFile::Open(tree.PathOf(entry.path)));
    llvm::StringRef line = file ? TextOf(file->bytes().take_front(kLongestLine)) : "";
    if (!line.consume_front("#!")) continue;
    const std::string path = llvm::getToken(line.split('\n').first).first.str();
    if (StartsWith(path, "/") && !llvm::is_contained(interpreters, path) && !tree.Within(path) &&
        !IsOnAllTargets(settings, path))
      interpreters.push_back(path);
  }
  return interpreters;
}

// GStreamer asks dladdr where its library is, and looks for its plugins beside that. The answer is
// the library's old path only if a file is there, so that path has to be carried along with the
// data.
std::vector<std::string> HomesThatLeadToData(const Closure& closure, ArrayRef<UsedData> data) {
  std::vector<std::string> homes;
  for (const Library& member : closure.members()) {
    const auto is_its_own = [&](const UsedData& one) { return one.user == member.name; };
    if (StartsWith(member.identity.home, "/") && member.file->Imports("dladdr") &&
        llvm::any_of(data, is_its_own))
      homes.push_back(member.identity.home);
  }
  return homes;
}

// A word for the shell.
std::string Quoted(const std::string& text) {
  const bool is_plain = llvm::all_of(text, [](char letter) {
    return llvm::isAlnum(letter) || Contains("/._+-@,", {&letter, 1});
  });
  return is_plain ? text : Cat("'", Join(Split(text, "'"), "'\\''"), "'");
}

std::vector<std::string> FindSharedWithDrivers(const Closure& closure, const Payload* payload,
                                               const Tree* tree) {
  std::vector<std::string> own;
  for (const Library& member : closure.members()) {
    if (!member.is_root() && (tree == nullptr || !tree->Within(member.path)))
      AppendOnce(own, member.name);
  }
  for (const CarriedFile& file : FilesOf(payload)) {
    if (file.library.has_value() && !file.is_fallback) AppendOnce(own, file.name);
  }
  const auto is_graphics = [](std::string_view name) {
    return IsKnownAs(name, KnownLibrary::kLeadsToGraphics);
  };
  const bool draws = llvm::any_of(closure.libraries, [&](const Library& library) {
    return is_graphics(library.name) ||
           (library.is_member() && library.file->Imports("dlopen") &&
            llvm::any_of(StringsWith(*library.file, ".so"), is_graphics));
  });
  llvm::erase_if(own, [&](const std::string& name) {
    return !draws || !IsKnownAs(name, KnownLibrary::kUsedByGraphicsDrivers);
  });
  return own;
}

}  // namespace

Supplies Supplies::Of(const Settings& settings, const Closure& closure, const Payload* payload,
                      const Tree* tree, const Requirements& requirements) {
  Supplies supplies;
  for (const OutsideNeed& need : requirements.needs) {
    if (!IsPartOfLibc(FileName(need.library))) AppendOnce(supplies.libraries, need.library);
  }
  if (tree != nullptr) supplies.interpreters = FindInterpreters(settings, *tree);
  if (closure.size() == 0) return supplies;
  const auto runs_commands = [](const Library& member) {
    return member.file->Imports("popen") || member.file->Imports("system");
  };
  if (llvm::any_of(closure.members(), runs_commands) && !IsOnAllTargets(settings, "/bin/sh"))
    AppendOnce(supplies.interpreters, "/bin/sh");
  supplies.data = GuessUsedData(settings, closure, tree);
  if (payload != nullptr) {
    const DataHints hints(closure, *payload);
    const std::vector<std::string> homes = HomesThatLeadToData(closure, supplies.data);
    llvm::erase_if(supplies.data, [&](const UsedData& one) {
      const std::optional<std::vector<DataRequest>> flags = hints.For(one.path);
      if (flags) llvm::append_range(supplies.flags, *flags);
      return !flags;
    });
    for (const std::string& home : homes) {
      if (const auto flags = hints.For(home)) llvm::append_range(supplies.flags, *flags);
    }
  }
  supplies.shared_with_drivers = FindSharedWithDrivers(closure, payload, tree);
  return supplies;
}

void Supplies::Note(Notes& notes) const {
  constexpr size_t kMostLines = 10;
  std::string lines;
  if (!libraries.empty()) lines += Detail("libraries", JoinSome(libraries, 16));
  if (!interpreters.empty())
    lines += Detail("programs", JoinSome(interpreters, 6), ", and what their scripts run");

  llvm::MapVector<llvm::StringRef, std::vector<std::string>> by_user;
  std::vector<std::string> plugin_folders;
  for (const UsedData& one : data)
    (one.has_plugins && flags.empty() ? plugin_folders : by_user[one.user]).push_back(one.path);
  if (!plugin_folders.empty()) {
    lines += Detail("plugins", JoinSome(plugin_folders, 8), ", probably; install them with all ",
                    "that they need, or use --add-plugin-dir");
  }
  // The last line is shown even past the limit, since the C library's time zones and users are
  // there.
  size_t position = 0;
  for (const auto& [user, paths] : by_user) {
    if (++position < kMostLines || position == by_user.size())
      lines += Detail("data", JoinSome(paths, 6), ", probably, for ", user);
  }
  if (by_user.size() > kMostLines) lines += Detail("more", "--report lists all the data");
  std::vector<std::string> words;
  for (const DataRequest& flag : flags)
    words.push_back(DataRequest{Quoted(flag.path), "", flag.is_fallback}.Flag());
  if (!words.empty()) lines += Detail("hint", "to carry that data, add ", Join(words, " "));

  if (!shared_with_drivers.empty()) {
    lines += Detail("drivers", "a newer graphics driver may fail with the output's ",
                    "own copy of these; to use the target's, add -e ",
                    Join(shared_with_drivers, " -e "));
  }
  if (!lines.empty()) notes.push_back("the target has to supply these" + lines);
}

}  // namespace sold
