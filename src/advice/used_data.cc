#include "advice/used_data.h"

#include <llvm/Support/Regex.h>
#include <sys/stat.h>

#include <map>
#include <set>

#include "base/path.h"
#include "formats/elf/sections.h"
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
  // The first string of a section has no zero before it, and the last bytes of the number that
  // comes before may read as text: libpaper has "R@/etc/papersize".
  constexpr size_t kMostStrayBytes = 3;
  const size_t slash = text.find('/');
  if (slash <= kMostStrayBytes && StartsWithAny(text.substr(slash), {"/usr/", "/etc/"}))
    text.remove_prefix(slash);

  std::vector<std::string> paths;
  if (!StartsWithAny(text, {"/usr/", "/etc/", "/lib", "/opt/", "lib/", "lib64/", "share/"}) &&
      !Contains(text, ">/"))
    return paths;
  for (std::string path : Split(text, ":;<>")) {
    if (const size_t hole = path.find_first_of("%?*$"); hole != std::string::npos)
      path.resize(path.rfind('/', hole) + 1);
    if (StartsWithAny(path, {"lib/", "lib64/", "share/"})) path.insert(0, "/usr/");
    if (!StartsWithAny(path, {"/usr/", "/etc/", "/lib", "/opt/"})) continue;
    path = llvm::StringRef(NormalPath(path)).rtrim('/').str();
    // Whoever reads /etc/fonts/conf.d has its main settings beside it, in /etc/fonts.
    if (FileName(path) == "conf.d") paths.push_back(FolderOf(path));
    paths.push_back(path);
  }
  return paths;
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
      if (StartsWith(text, "%s/")) AddByOwnName(text.substr(3), member);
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

  // Ghostscript names four places in /usr/share/ghostscript, and finds the others from those.
  // So a member that names three or more parts of /usr/share/NAME is taken to use all of it.
  void AddWholePackages() {
    constexpr int kManyParts = 3;
    constexpr std::string_view kShare = "/usr/share/";
    std::map<std::pair<std::string, std::string>, int> parts;  // by folder and user
    for (const UsedData& one : data_) {
      if (StartsWith(one.path, kShare))
        ++parts[{one.path.substr(0, one.path.find('/', kShare.size())), one.user}];
    }
    for (const auto& [whole, count] : parts) {
      if (count >= kManyParts) Add(whole.first, whole.second);
    }
  }

  // Less what lies within a folder that is listed.
  std::vector<UsedData> Take() {
    std::set<std::string> listed;
    for (const UsedData& one : data_) listed.insert(one.path);
    llvm::erase_if(data_, [&](const UsedData& one) {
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

  // libespeak-ng has "%s/espeak-ng-data", and fills in the rest at run time. A name that begins
  // with the library's own is looked for beside the library, and in /usr/share.
  void AddByOwnName(std::string_view name, const Library& library) {
    llvm::StringRef stem = llvm::StringRef(library.name).split(".so").first;
    if (!stem.consume_front("lib") || stem.empty() || !StartsWith(name, stem)) return;
    const std::string folder = search_.TargetPath(RealPath(search_.Resolve(library.origin)));
    for (const std::string& place : {folder, std::string("/usr/share")}) {
      for (const std::string& path : PathsIn(JoinPath(place, name))) Add(path, library.name);
    }
  }

  // A path that has nothing may be a stem: libmagic adds .mgc to its own.
  void AddWithEndings(const std::string& stem, const std::string& user) {
    const std::string local = search_.FileAt(stem);
    if (IsGenericFolder(stem) || StartsWith(FileName(stem), "lib") || !FileNamesIn(local).empty())
      return;
    for (const std::string& name : FileNamesIn(search_.FileAt(FolderOf(stem)))) {
      if (StartsWith(name, FileName(stem) + ".")) Add(JoinPath(FolderOf(stem), name), user);
    }
  }

  // Returns whether it is new, and seems to be data.
  bool Add(const std::string& path, const std::string& user) {
    if (!seen_.insert(path).second || IsGenericFolder(path)) return false;
    const std::string local = search_.FileAt(path);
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
  std::vector<UsedData> data_;
};

}  // namespace

std::vector<UsedData> GuessUsedData(const Settings& settings, const Closure& closure,
                                    const Tree* tree) {
  DataFinder finder(settings, *closure.search, tree);
  for (const Library& member : closure.members()) {
    if (member.file->is_program()) finder.AddByName(member);
    finder.AddFromConstants(member);
  }
  finder.AddWholePackages();
  for (const Library& member : closure.members()) finder.AddOfLibc(member);
  return finder.Take();
}

bool IsOnAllTargets(const Settings& settings, const std::string& path) {
  const auto has_it = [&](const std::string& system) {
    const std::string root = AsSysroot(system);
    return InodeOf(ResolveInSysroot(root + path, root)).has_value();
  };
  return !settings.gates.runs_on.empty() && llvm::all_of(settings.gates.runs_on, has_it);
}

bool IsGenericFolder(std::string_view path) {
  static const llvm::Regex kGeneric(
      "^/?$|^/(etc|opt|etc/(alternatives|default|xdg))$|^(/usr(/local)?)?"
      "(/(s?bin|games|etc|include|libexec|src|lib(32|64)?(/[a-z0-9_]+-linux-[a-z]+|/debug(/.*)?)?"
      "|share(/(doc|info|locale|man|misc))?))?$");
  return kGeneric.match(path);
}

}  // namespace sold
