#include "advice/supplies.h"

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>
#include <sys/stat.h>

#include "advice/data_hints.h"
#include "base/path.h"
#include "formats/elf/sections.h"
#include "loader/known_libraries.h"
#include "loader/search.h"

namespace sold {
namespace {

// What the C library reads for those who call these functions.
constexpr std::pair<std::string_view, std::string_view> kDataOfLibc[] = {
    {"/usr/share/zoneinfo", "localtime localtime_r localtime_rz mktime tzset ctime ctime_r"},
    {"/etc/passwd", "getpwuid getpwuid_r getpwnam getpwnam_r"},
    {"/etc/group", "getgrgid getgrgid_r getgrnam getgrnam_r"},
    {"/etc/nsswitch.conf", "getaddrinfo gethostbyname gethostbyname_r"},
};

// The paths that a string may stand for. It may be a list, a format, relative to the prefix, or
// default settings in XML.
std::vector<std::string> PathsIn(std::string_view text) {
  std::vector<std::string> paths;
  if (!StartsWithAny(text, {"/usr/", "/etc/", "/lib", "/opt/", "lib/", "lib64/", "share/"}) &&
      !Contains(text, ">/"))
    return paths;
  for (std::string path : Split(text, ":;<>")) {
    if (const size_t hole = path.find_first_of("%?*$"); hole != std::string::npos)
      path.resize(path.rfind('/', hole) + 1);
    if (StartsWithAny(path, {"lib/", "lib64/", "share/"})) path.insert(0, "/usr/");
    if (StartsWithAny(path, {"/usr/", "/etc/", "/lib", "/opt/"}))
      paths.push_back(llvm::StringRef(NormalPath(path)).rtrim('/').str());
  }
  return paths;
}

bool IsOnAllTargets(const Settings& settings, const std::string& path) {
  const auto has_it = [&](const std::string& system) {
    const std::string root = AsSysroot(system);
    return InodeOf(ResolveInSysroot(root + path, root)).has_value();
  };
  return !settings.gates.runs_on.empty() && llvm::all_of(settings.gates.runs_on, has_it);
}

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

class DataFinder {
 public:
  DataFinder(const Settings& settings, const LibrarySearch& search, const Tree* tree)
      : settings_(settings), search_(search), tree_(tree) {}

  void AddByName(const Library& program) {
    // python3 is a link to python3.11, and /usr/lib has a folder for each.
    const std::string real_name = FileName(RealPath(search_.Resolve(program.path)));
    for (const char* folder : {"/usr/lib/", "/usr/share/", "/etc/"}) {
      if (!Add(folder + real_name, program.name)) Add(folder + program.name, program.name);
    }
  }

  void AddFromConstants(const Library& member) {
    for (const std::string_view text : StringsWith(*member.file, "/")) {
      for (const std::string& path : PathsIn(text)) {
        if (seen_.count(path) == 0 && !Add(path, member.name)) AddWithEndings(path, member.name);
      }
    }
  }

  void AddOfLibc(const Library& member) {
    for (const auto& [path, functions] : kDataOfLibc) {
      if (seen_.count(path) == 0 && llvm::any_of(Split(functions, " "), [&](const auto& name) {
            return member.file->Imports(name);
          }))
        Add(std::string(path), "the C library");
    }
  }

  // Less what lies within a folder that is listed.
  std::vector<Supplies::Data> Take() {
    std::set<std::string> listed;
    for (const Supplies::Data& one : data_) listed.insert(one.path);
    llvm::erase_if(data_, [&](const Supplies::Data& one) {
      std::string folder = FolderOf(one.path);
      while (folder != "/" && listed.count(folder) == 0) folder = FolderOf(folder);
      return folder != "/";
    });
    return std::move(data_);
  }

 private:
  bool IsAddedByFlag(const std::string& local) const {
    return llvm::any_of(settings_.selection.add_plugin_dirs, [&](const std::string& folder) {
      return RealPath(folder) == RealPath(local);
    });
  }

  static bool HasPlugins(const std::string& folder) {
    return Contains(folder, "/lib") &&
           llvm::any_of(OrNothing(PathsUnder(folder)),
                        [](const std::string& path) { return EndsWith(path, ".so"); });
  }

  static bool IsCode(const std::string& path) {
    const std::unique_ptr<MappedFile> file = OrNothing(MappedFile::Open(path));
    return !file || StartsWithAny(TextOf(file->bytes()), {ElfMagic, "#!"});
  }

  // A path that has nothing may be a stem: libmagic adds .mgc to its own.
  void AddWithEndings(const std::string& stem, const std::string& user) {
    const std::string local = search_.Resolve(search_.LocalPath(stem));
    if (IsGenericFolder(stem) || StartsWith(FileName(stem), "lib") || !FileNamesIn(local).empty())
      return;
    std::vector<std::string> names =
        FileNamesIn(search_.Resolve(search_.LocalPath(FolderOf(stem))));
    llvm::sort(names);
    for (const std::string& name : names) {
      if (StartsWith(name, FileName(stem) + ".")) Add(JoinPath(FolderOf(stem), name), user);
    }
  }

  // Returns whether it is new, and seems to be data.
  bool Add(const std::string& path, const std::string& user) {
    if (!seen_.insert(path).second || IsGenericFolder(path)) return false;
    const std::string local = search_.Resolve(search_.LocalPath(path));
    struct stat status {};
    if (stat(local.c_str(), &status) != 0 || (status.st_mode & S_IROTH) == 0) return false;
    const bool is_folder = S_ISDIR(status.st_mode);
    if ((is_folder ? FileNamesIn(local).empty() : IsCode(local)) ||
        (tree_ != nullptr && tree_->Within(local)) || IsOnAllTargets(settings_, path))
      return false;
    data_.push_back({path, user, is_folder && !IsAddedByFlag(local) && HasPlugins(local)});
    return true;
  }

  const Settings& settings_;
  const LibrarySearch& search_;
  const Tree* tree_;
  std::set<std::string, std::less<>> seen_;
  std::vector<Supplies::Data> data_;
};

std::vector<Supplies::Data> FindData(const Settings& settings, const Closure& closure,
                                     const Tree* tree) {
  DataFinder finder(settings, *closure.search, tree);
  for (const Library& member : closure.members()) {
    if (member.file->is_program()) finder.AddByName(member);
    finder.AddFromConstants(member);
  }
  for (const Library& member : closure.members()) finder.AddOfLibc(member);
  return finder.Take();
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

std::vector<std::string_view> StringsWith(const ElfFile& file, std::string_view mark) {
  constexpr size_t kLongest = 1024;
  std::vector<std::string_view> strings;
  for (const std::string_view text : ConstantsOf(file)) {
    size_t end = 0;
    for (size_t at = text.find(mark); at != std::string_view::npos; at = text.find(mark, end)) {
      size_t begin = at;
      while (begin > 0 && llvm::isPrint(text[begin - 1])) --begin;
      for (end = at + mark.size(); end < text.size() && llvm::isPrint(text[end]);) ++end;
      if (end < text.size() && text[end] == '\0' && end - begin > 2 && end - begin <= kLongest)
        strings.push_back(text.substr(begin, end - begin));
    }
  }
  return strings;
}

bool IsGenericFolder(std::string_view path) {
  static const llvm::Regex kGeneric(
      "^/?$|^/(etc|opt|etc/(alternatives|default|xdg))$|^(/usr(/local)?)?"
      "(/(s?bin|games|etc|include|libexec|src|lib(32|64)?(/[a-z0-9_]+-linux-[a-z]+|/debug(/.*)?)?"
      "|share(/(doc|info|locale|man|misc))?))?$");
  return kGeneric.match(path);
}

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
  supplies.data = FindData(settings, closure, tree);
  if (payload != nullptr) {
    const DataHints hints(closure, *payload);
    llvm::erase_if(supplies.data, [&](const Data& one) {
      const std::optional<std::vector<DataRequest>> flags = hints.For(one.path);
      if (flags) llvm::append_range(supplies.flags, *flags);
      return !flags;
    });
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
  for (const Data& one : data)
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
