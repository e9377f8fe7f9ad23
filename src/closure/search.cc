#include "closure/search.h"

#include <glog/logging.h>
#include <llvm/ADT/StringExtras.h>
#include <unistd.h>

#include <cstdlib>

#include "base/path.h"
#include "closure/ld_cache.h"
#include "elf/identify.h"

namespace sold {
namespace {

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

std::unique_ptr<MappedFile> OpenIfPresent(const std::string& path) {
  auto file = MappedFile::Open(path);
  if (file) return std::move(*file);
  llvm::consumeError(file.takeError());
  return nullptr;
}

}  // namespace

std::optional<std::string_view> AfterOrigin(std::string_view entry) {
  const size_t length = TokenLength(entry, "ORIGIN");
  return length != 0 ? std::optional(entry.substr(length)) : std::nullopt;
}

Requester Requester::WithRunPath(std::string_view path, bool inherited) const {
  const std::optional<std::string> some(path);
  const std::optional<std::string> none;
  return {name,  origin, inherited ? some : none, inherited ? none : some, no_default_folders,
          parent};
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

LibrarySearch::LibrarySearch(const Options& options, const Target& target, Libc libc)
    : target_(target),
      libc_(libc),
      flag_folders_(options.library_paths),
      custom_folders_(options.custom_library_paths) {
  if (!options.sysroot.empty() && RealPath(options.sysroot) != "/") {
    sysroot_ = RealPath(options.sysroot);
  }
  if (const char* folders = std::getenv("LD_LIBRARY_PATH")) {
    environment_folders_ = Split(folders, ":;");
    // The stand-ins of an earlier merge are not its inputs.
    llvm::erase_if(environment_folders_, [&](const std::string& folder) {
      return !options.stub_dir.empty() && RealPath(folder) == RealPath(options.stub_dir);
    });
  }
  const auto open_setting = [&](const std::string& path) {
    return OpenIfPresent(ResolveInSysroot(HostPath(path), sysroot_));
  };
  if (libc == Libc::kMusl) {
    const auto list = open_setting(Cat("/etc/ld-musl-", target.name, ".path"));
    default_folders_ = Split(list ? TextOf(list->bytes()) : "/lib:/usr/local/lib:/usr/lib", ":\n");
    llvm::erase_if(default_folders_, [](const std::string& folder) { return folder.empty(); });
    return;
  }
  if (const auto cache = open_setting("/etc/ld.so.cache")) {
    cache_ = ParseLdCache(cache->bytes(), target.ld_cache_flags);
  }
  const std::string multiarch = Cat("/lib/", target.name, "-linux-gnu");
  default_folders_ = {multiarch, "/usr" + multiarch, "/lib64", "/usr/lib64", "/lib", "/usr/lib"};
}

std::string LibrarySearch::HostPath(std::string_view path) const {
  return Cat(StartsWith(path, "/") ? sysroot_ : "", path);
}

std::string LibrarySearch::TargetPath(const std::string& path) const {
  return !sysroot_.empty() && IsWithin(path, sysroot_) ? path.substr(sysroot_.size()) : path;
}

// $LIB depends on how the target's glibc was built, so each usual value is tried.
std::vector<std::string> LibrarySearch::Expand(std::string_view entry,
                                               const Requester& requester) const {
  if (entry.empty()) return {"."};
  if (!Contains(entry, "$")) return {HostPath(entry)};
  std::vector<std::string> folders;
  for (const std::string& lib :
       {Cat("lib/", target_.name, "-linux-gnu"), Cat("lib64"), Cat("lib")}) {
    const std::string text = Substitute(HostPath(entry), "LIB", lib);
    AppendOnce(folders,
               Substitute(Substitute(text, "PLATFORM", target_.name), "ORIGIN", requester.origin));
  }
  return folders;
}

void LibrarySearch::AddRunPath(Place::Source source, const Requester& owner,
                               std::vector<Place>& places) const {
  const std::optional<std::string>& list = source == Place::kRpath ? owner.rpath : owner.runpath;
  for (const std::string& entry : Split(list.value_or(""), ":")) {
    for (std::string& folder : Expand(entry, owner)) {
      places.push_back({source, std::move(folder), entry, &owner});
    }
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
    if (!requester.no_default_folders)
      places.push_back({Place::kDefault, HostPath(folder), "", nullptr});
  }
  return places;
}

bool LibrarySearch::Try(const std::string& path, SearchResult& result) const {
  const std::string resolved = ResolveInSysroot(path, sysroot_);
  if (access(resolved.c_str(), F_OK) != 0) return false;
  auto file = MappedFile::Open(resolved);
  const bool opened = static_cast<bool>(file);
  const std::string problem = opened ? ForeignArchitecture((*file)->bytes(), target_.machine)
                                     : llvm::toString(file.takeError());
  if (!problem.empty()) {
    result.skipped.push_back(Cat(path, " (", opened ? "wrong architecture: " : "", problem, ")"));
    return false;
  }
  VLOG(1) << "found " << path;
  result.file = std::move(*file);
  result.path = path;
  return true;
}

SearchResult LibrarySearch::Find(std::string_view name, const Requester& requester,
                                 bool system_too) const {
  SearchResult result;
  if (Contains(name, "/")) {
    for (const std::string& path : Expand(name, requester)) {
      result.place = {Place::kPath, FolderOf(path), std::string(name), &requester};
      if (Try(path, result)) break;
      result.tried.push_back(result.place);
    }
    return result;
  }
  for (Place& place : Places(requester, system_too)) {
    std::string path = JoinPath(place.folder, name);
    if (place.source == Place::kCache) {
      const std::string cached = cache_.lookup(name);
      const bool barred =
          requester.no_default_folders && llvm::is_contained(default_folders_, FolderOf(cached));
      path = barred ? "" : HostPath(cached);
    }
    if (Try(path, result)) {
      result.place = std::move(place);
      break;
    }
    result.tried.push_back(std::move(place));
  }
  return result;
}

}  // namespace sold
