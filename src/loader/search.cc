#include "loader/search.h"

#include <llvm/ADT/StringExtras.h>
#include <unistd.h>

#include <cstdlib>

#include "formats/elf/identify.h"
#include "loader/known_libraries.h"

namespace sold {
namespace {

// ld.so.cache, which ldconfig writes: a map from sonames to paths.

constexpr std::string_view kMagic = "glibc-ld.so.cache1.1";
constexpr std::string_view kOldMagic = "ld.so-1.7.0";

struct Header {
  char magic[kMagic.size()];
  uint32_t count;
  uint32_t unused[6];
};

struct Entry {
  int32_t flags;
  uint32_t name;
  uint32_t path;
  uint32_t kernel_version;
  uint64_t capabilities;
};

Error ReadEntries(Bytes cache, int32_t flags, llvm::StringMap<std::string>& paths) {
  constexpr std::string_view kWhat = "ld.so.cache";
  // Before glibc 2.32, a table in an older format came first.
  if (StartsWith(TextOf(cache), kOldMagic)) {
    ASSIGN_OR_RETURN(const uint64_t old_count, ValueIn<uint32_t>(cache, 12, kWhat));
    cache = cache.drop_front(std::min<uint64_t>(AlignUp(16 + 12 * old_count, 8), cache.size()));
  }
  if (!StartsWith(TextOf(cache), kMagic)) return Ok();
  ASSIGN_OR_RETURN(const auto header, ValueIn<Header>(cache, 0, kWhat));
  ASSIGN_OR_RETURN(const auto entries, TableIn<Entry>(cache, sizeof header, header.count, kWhat));
  for (const Entry& entry : entries) {
    if (entry.flags != flags || entry.capabilities != 0) continue;
    ASSIGN_OR_RETURN(const std::string_view name, StringIn(cache, entry.name, kWhat));
    ASSIGN_OR_RETURN(const std::string_view path, StringIn(cache, entry.path, kWhat));
    paths.try_emplace(name, path);
  }
  return Ok();
}

// The length of $NAME or ${NAME} at the start of `text`; 0 if it is not there.
size_t TokenLength(std::string_view text, std::string_view name) {
  if (StartsWith(text, Cat("${", name, "}"))) return name.size() + 3;
  const size_t length = name.size() + 1;
  const bool goes_on = text.size() > length && (llvm::isAlnum(text[length]) || text[length] == '_');
  return StartsWith(text, Cat("$", name)) && !goes_on ? length : 0;
}

std::string Substitute(std::string_view text, std::string_view name, std::string_view value) {
  std::string result;
  while (!text.empty()) {
    const size_t length = text[0] == '$' ? TokenLength(text, name) : 0;
    result += length != 0 ? value : text.substr(0, 1);
    text.remove_prefix(std::max<size_t>(length, 1));
  }
  return result;
}

bool HasToken(std::string_view text, std::string_view name) {
  return Substitute(text, name, "") != text;
}

// musl skips empty entries, where glibc takes them for the working folder.
std::vector<std::string> SplitForMusl(std::string_view list) {
  std::vector<std::string> folders = Split(list, ":\n");
  llvm::erase_value(folders, "");
  return folders;
}

// The entries with these flags. Builds for particular processors (glibc-hwcaps) are left out,
// since the output travels. A cache that cannot be understood is empty, as it is to the loader.
llvm::StringMap<std::string> ParseLdCache(Bytes cache, int32_t flags) {
  llvm::StringMap<std::string> paths;
  llvm::consumeError(ReadEntries(cache, flags, paths));
  return paths;
}

}  // namespace

std::string UsualLoader(const Arch& arch, Libc libc) {
  return libc == Libc::kGlibc ? Cat(arch.glibc_loader) : Cat("/lib/ld-musl-", arch.name, ".so.1");
}

std::optional<std::string_view> AfterOrigin(std::string_view entry) {
  const size_t length = TokenLength(entry, "ORIGIN");
  return length != 0 ? std::optional(entry.substr(length)) : std::nullopt;
}

Requester Requester::WithRunPath(std::string_view path, bool inherited, bool no_defaults) const {
  const std::optional<std::string> some(path);
  const std::optional<std::string> none;
  return {name, origin, inherited ? some : none, inherited ? none : some, no_defaults, parent};
}

std::string Place::Describe() const {
  switch (source) {
    case kRpath:
      return Cat(folder, " (DT_RPATH of ", owner->name, ")");
    case kRunpath:
      return Cat(folder, " (DT_RUNPATH of ", owner->name, ")");
    case kFlag:
      return Cat(folder, " (-L)");
    case kEnvironment:
      return Cat(folder, " (LD_LIBRARY_PATH)");
    case kCustom:
      return Cat(folder, " (--custom-library-path)");
    case kCache:
      return "ld.so.cache";
    default:
      return folder;
  }
}

LibrarySearch::LibrarySearch(const SearchSettings& settings, const Arch& arch, Libc libc,
                             const ElfFile& root, const std::string& root_path)
    : arch_(arch),
      libc_(libc),
      sysroot_(settings.sysroot),
      root_is_program_(root.is_program()),
      flag_folders_(settings.folders),
      custom_folders_(settings.custom_folders),
      sees_(settings.sees) {
  // The kernel tells the loader a program's real path. A library is known by the path it had.
  root_origin_ = FolderOf(root_is_program_ ? RealPath(Resolve(root_path)) : root_path);
  if (libc == Libc::kMusl) {
    ReadMuslSettings(root.interpreter());
  } else {
    ReadGlibcSettings(root.interpreter());
    if (!settings.default_folders.empty()) default_folders_ = settings.default_folders;
  }
  if (settings.reads_environment) ReadEnvironment(settings.stand_in_folder);
}

std::unique_ptr<MappedFile> LibrarySearch::OpenOnTarget(std::string_view path) const {
  auto file = MappedFile::Open(FileAt(path));
  if (file) return std::move(*file);
  llvm::consumeError(file.takeError());
  return nullptr;
}

void LibrarySearch::ReadGlibcSettings(std::string_view interpreter) {
  if (const auto cache = OpenOnTarget("/etc/ld.so.cache")) {
    cache_ = ParseLdCache(cache->bytes(), arch_.ld_cache_flags);
  }
  const std::string multiarch = Cat("lib/", arch_.name, "-linux-gnu");
  default_folders_ = {"/" + multiarch, "/usr/" + multiarch, "/lib64", "/usr/lib64",
                      "/lib",          "/usr/lib"};

  // $LIB is fixed when glibc is built. It is the end of the first default folder, and the loader
  // has those as strings. Without the loader, the folder that holds the C library has to tell.
  const auto loader = OpenOnTarget(interpreter.empty() ? arch_.glibc_loader : interpreter);
  const auto is_first_folder = [&](const std::string& name) {
    return loader ? Contains(TextOf(loader->bytes()), Cat("/", name, "/", '\0'))
                  : OpenOnTarget(Cat("/", name, "/libc.so.6")) != nullptr;
  };
  lib_token_ = is_first_folder(multiarch) ? multiarch : is_first_folder("lib64") ? "lib64" : "lib";
}

// The loader /opt/x/lib/ld-musl-x86_64.so.1 reads /opt/x/etc/ld-musl-x86_64.path. If that exists,
// even empty, it replaces the default folders.
void LibrarySearch::ReadMuslSettings(std::string_view interpreter) {
  const std::string prefix = StartsWith(interpreter, "/") ? FolderOf(FolderOf(interpreter)) : "/";
  const auto list = OpenOnTarget(JoinPath(prefix, Cat("etc/ld-musl-", arch_.name, ".path")));
  default_folders_ = SplitForMusl(list ? TextOf(list->bytes()) : "/lib:/usr/local/lib:/usr/lib");
}

void LibrarySearch::ReadEnvironment(const std::string& stand_in_folder) {
  const char* list = std::getenv("LD_LIBRARY_PATH");
  if (list == nullptr) return;
  const bool glibc = libc_ == Libc::kGlibc;
  for (const std::string& entry : glibc ? Split(list, ":;") : SplitForMusl(list)) {
    // glibc expands tokens here too, and $ORIGIN is the program's folder.
    if (glibc && !root_is_program_ && HasToken(entry, "ORIGIN")) {
      unknowable_entries_.push_back(entry);
      continue;
    }
    std::string folder = glibc ? ExpandTokens(entry, root_origin_) : entry;
    // The stand-ins of an earlier merge are not its inputs.
    if (!stand_in_folder.empty() && RealPath(folder) == RealPath(stand_in_folder)) continue;
    environment_folders_.push_back(std::move(folder));
  }
}

std::string LibrarySearch::LocalPath(std::string_view path) const {
  return Cat(StartsWith(path, "/") ? sysroot_ : "", path);
}

std::string LibrarySearch::TargetPath(const std::string& path) const {
  return !sysroot_.empty() && IsWithin(path, sysroot_) ? path.substr(sysroot_.size()) : path;
}

std::string LibrarySearch::ExpandTokens(std::string_view text, std::string_view origin) const {
  if (text.empty()) return ".";
  const std::string known = Substitute(Substitute(text, "LIB", lib_token_), "PLATFORM", arch_.name);
  return Substitute(known, "ORIGIN", origin);
}

void LibrarySearch::AddRunPath(Place::Source source, const Requester& owner,
                               std::vector<Place>& places) const {
  const std::string list = (source == Place::kRpath ? owner.rpath : owner.runpath).value_or("");
  const bool glibc = libc_ == Libc::kGlibc;
  // musl knows only $ORIGIN, and ignores a whole run path that has any other token.
  if (!glibc && Contains(Substitute(list, "ORIGIN", ""), "$")) return;
  for (const std::string& entry : glibc ? Split(list, ":") : SplitForMusl(list)) {
    places.push_back({source, ExpandTokens(LocalPath(entry), owner.origin), entry, &owner});
  }
}

std::vector<Place> LibrarySearch::Places(const Requester& requester, bool system_too) const {
  std::vector<Place> places;
  const auto add = [&](Place::Source source, const std::vector<std::string>& folders) {
    for (const std::string& folder : folders) {
      places.push_back({source, folder.empty() ? "." : folder, "", nullptr});
    }
  };
  const bool custom = !custom_folders_.empty();
  if (libc_ == Libc::kGlibc && !requester.runpath && !custom) {
    for (const Requester* at = &requester; at != nullptr; at = at->parent) {
      AddRunPath(Place::kRpath, *at, places);
    }
  }
  add(Place::kFlag, flag_folders_);
  add(Place::kEnvironment, environment_folders_);
  if (libc_ == Libc::kGlibc) AddRunPath(Place::kRunpath, requester, places);
  // musl inherits both kinds of run path, and puts both after LD_LIBRARY_PATH.
  for (const Requester* at = &requester; libc_ == Libc::kMusl && at != nullptr; at = at->parent) {
    if (!custom) AddRunPath(Place::kRpath, *at, places);
    AddRunPath(Place::kRunpath, *at, places);
  }
  add(Place::kCustom, custom_folders_);
  if (custom && !system_too) return places;

  if (libc_ == Libc::kGlibc) places.push_back({Place::kCache, "", "", nullptr});
  for (const std::string& folder : default_folders_) {
    places.push_back({Place::kDefault, LocalPath(folder), "", nullptr});
  }
  return places;
}

bool LibrarySearch::Try(const std::string& path, SearchResult& result) const {
  const std::string resolved = Resolve(path);
  if (access(resolved.c_str(), F_OK) != 0 || (sees_ && !sees_(path, resolved))) return false;
  auto file = MappedFile::Open(resolved);
  const bool opened = static_cast<bool>(file);
  const std::string problem = opened ? ForeignArchitecture((*file)->bytes(), arch_.machine)
                                     : llvm::toString(file.takeError());
  if (!problem.empty()) {
    result.skipped.push_back(Cat(path, " (", opened ? "wrong architecture: " : "", problem, ")"));
    return false;
  }
  result.file = std::move(*file);
  result.path = path;
  return true;
}

SearchResult LibrarySearch::Find(std::string_view name, const Requester& requester,
                                 bool system_too) const {
  SearchResult result;
  if (Contains(name, "/")) {
    const std::string path = ExpandTokens(LocalPath(name), requester.origin);
    result.place = {Place::kPath, FolderOf(path), std::string(name), &requester};
    if (!Try(path, result)) result.tried.push_back(result.place);
    return result;
  }
  // DF_1_NODEFLIB cannot keep a library from the C library that its host has loaded.
  const bool no_defaults = requester.no_default_folders &&
                           (root_is_program_ || !IsKnownAs(name, KnownLibrary::kInEveryProcess));
  for (Place& place : Places(requester, system_too)) {
    if (place.source == Place::kDefault && no_defaults) continue;
    std::string path = JoinPath(place.folder, name);
    if (place.source == Place::kCache) {
      const std::string cached = cache_.lookup(name);
      const bool barred = no_defaults && llvm::is_contained(default_folders_, FolderOf(cached));
      path = barred ? "" : LocalPath(cached);
    }
    if (Try(path, result)) {
      result.place = std::move(place);
      break;
    }
    result.tried.push_back(std::move(place));
    // musl takes the first file that it can open, even one for another machine.
    if (sees_ && libc_ == Libc::kMusl && !result.skipped.empty()) break;
  }
  return result;
}

}  // namespace sold
