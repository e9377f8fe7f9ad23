#include "loader/payload/payload.h"

#include <llvm/ADT/STLExtras.h>

#include <set>

#include "loader/known_libraries.h"
#include "loader/payload/glibc.h"
#include "loader/search.h"

namespace sold {
namespace {

constexpr const char* kLibc = "libc.so.6";
constexpr const char* kUnwinder = "libgcc_s.so.1";

std::vector<std::string> NamesWith(KnownLibrary::Trait trait) {
  std::vector<std::string> names;
  for (const KnownLibrary& known : KnownLibraries()) {
    if ((known.traits & trait) != 0)
      names.emplace_back(known.soname.empty() ? known.prefixes : known.soname);
  }
  return names;
}

class Gatherer {
 public:
  Gatherer(const Closure& closure, const PayloadRules& rules, Warnings& warnings)
      : closure_(closure), search_(*closure.search), rules_(rules), warnings_(warnings) {}

  Expected<Payload> Gather() {
    payload_.gconv = rules_.gconv;
    payload_.requests = rules_.data;
    RETURN_IF_ERROR(closure_.libc == Libc::kMusl ? AddMusl() : AddLoaderAndLibc());
    RETURN_IF_ERROR(AddKeptLibraries());
    if (!payload_.glibc) return std::move(payload_);

    RETURN_IF_ERROR(AddOtherPartsOfGlibc());
    RETURN_IF_ERROR(AddCharacterSets());
    RETURN_IF_ERROR(AddLocale());
    RETURN_IF_ERROR(CheckFit(closure_, payload_));
    AddUnwinder();
    AddFallbacks();
    // glibc rejects a category of the host's locales that does not fit it, so only C.utf8 is
    // hidden.
    payload_.locales = glibc_.locales.as_asked + "/";
    payload_.hidden_paths = {glibc_.gconv.as_asked + "/",
                             payload_.locales + (rules_.format <= 2 ? "" : "C."),
                             "/etc/ld.so.preload"};
    payload_.hidden_names = NamesWith(KnownLibrary::kAlwaysCarried);
    llvm::append_range(payload_.hidden_names, NamesWith(KnownLibrary::kFitsOnlyItsLibc));
    return std::move(payload_);
  }

 private:
  bool Exists(const std::string& path) const { return InodeOf(search_.Resolve(path)).has_value(); }
  bool Has(std::string_view key) const {
    return llvm::any_of(payload_.files, [&](const CarriedFile& file) {
      return llvm::is_contained(file.keys, key);
    });
  }

  Expected<CarriedFile> Open(PayloadKind kind, std::string name, std::string key,
                             const std::string& path, std::string reason) const {
    CarriedFile file = {kind, std::move(name), {std::move(key)}, path, std::move(reason), {}, {},
                        {}};
    Expected<std::unique_ptr<MappedFile>> mapping = MappedFile::Open(search_.Resolve(path));
    if (!mapping) return About(path, mapping.takeError());
    if (kind == kPayloadData) {
      file.data = std::move(*mapping);
      return file;
    }
    ASSIGN_OR_RETURN(file.elf, ElfFile::Read(std::move(*mapping), path));
    if (file.elf->header().e_machine != closure_.arch->machine)
      return Fail(path, ": cannot be carried: it is for another machine");
    return file;
  }

  Error Add(Expected<CarriedFile> file) {
    if (!file) return file.takeError();
    payload_.files.push_back(std::move(*file));
    return Ok();
  }

  Error AddLibrary(const std::string& name, const std::string& path, const char* reason) {
    RETURN_IF_ERROR(Add(Open(kPayloadLibrary, name, name, path, reason)));
    if (const Library* same = closure_.Named(name)) payload_.files.back().library = same->id;
    return Ok();
  }

  Error AddMusl() {
    const std::string path = search_.LocalPath(closure_.root().file->interpreter());
    const auto libc = llvm::find_if(closure_.libraries, [](auto& one) { return one.is_libc(); });
    if (libc == closure_.libraries.end()) return AddLibrary(FileName(path), path, "the C library");
    return AddLibrary(libc->name, libc->path, "the C library");
  }

  // -L may have led to another libc than the one whose loader the program names. The two work only
  // as a pair, so the loader is looked for beside libc first.
  Error AddLoaderAndLibc() {
    const Library* needed = closure_.Named(kLibc);
    const std::string path =
        needed != nullptr ? needed->path : search_.Find(kLibc, closure_.root(), true).path;
    if (path.empty()) return Fail("cannot find ", kLibc, ", which --standalone has to carry");
    ASSIGN_OR_RETURN(CarriedFile libc, Open(kPayloadLibrary, kLibc, kLibc, path, "the C library"));
    if (needed != nullptr) libc.library = needed->id;
    ASSIGN_OR_RETURN(glibc_, Glibc::Describe(*libc.elf, RealPath(search_.Resolve(path))));
    payload_.glibc = glibc_.release;
    if (glibc_.release > kNewestTestedGlibc) {
      Warn(warnings_, Warning::kUntestedGlibc,
           Cat(path, " is glibc 2.", glibc_.release, ", and --standalone is tested up to 2.",
               kNewestTestedGlibc, Detail("hint", "try the output in an empty root")));
    }

    const std::string name = FileName(closure_.arch->glibc_loader);
    std::string loader = JoinPath(glibc_.folder, name);
    if (!Exists(loader)) loader = search_.LocalPath(closure_.root().file->interpreter());
    RETURN_IF_ERROR(AddLibrary(name, loader, "the loader"));
    payload_.files.push_back(std::move(libc));
    return Ok();
  }

  // What only a driver needs is the host's business, as the driver is.
  Error AddKeptLibraries() {
    ByLibrary<bool> seen(closure_.size());
    for (const CarriedFile& file : payload_.files) {
      if (file.library.has_value()) seen[file.library] = true;
    }
    std::vector<const Library*> users = closure_.member_list;
    std::vector<const Library*> hosts;
    for (size_t i = 0; i < users.size(); ++i) {
      for (const LibraryId id : closure_.LoadedBy(*users[i])) {
        const Library& library = closure_[id];
        if (library.is_member() || seen[id]) continue;
        seen[id] = true;
        if (!IsPartOfLibc(library.name) && rules_.stays_outside(library)) {
          payload_.outside.push_back(library.name);
          hosts.push_back(&library);
          continue;
        }
        RETURN_IF_ERROR(AddKept(library));
        users.push_back(&library);
      }
    }
    LeaveToSystem(std::move(hosts), seen);
    return Ok();
  }

  // The output may name what these need too, where its place in the order decides a binding.
  void LeaveToSystem(std::vector<const Library*> libraries, ByLibrary<bool>& seen) {
    for (size_t i = 0; i < libraries.size(); ++i) {
      const Library& library = *libraries[i];
      payload_.outside_as_needed.push_back(library.name);
      for (const std::string& request : library.requests)
        payload_.outside_as_needed.push_back(FileName(request));
      for (const LibraryId id : closure_.LoadedBy(library)) {
        if (!seen[id] && !IsPartOfLibc(closure_[id].name)) libraries.push_back(&closure_[id]);
        seen[id] = true;
      }
    }
  }

  Error AddKept(const Library& library) {
    if (!library.file || !payload_.glibc) {
      return Fail(library.name, " cannot be carried: ",
                  library.file ? "musl's loader finds no carried library" : "it was not found",
                  Detail("needed by", library.loader()->Ancestry()),
                  Detail("kept as", library.kept->Describe()),
                  Detail("hint", library.file ? "" : "add its folder with -L, or ",
                         "leave it to the host with -e ", library.name));
    }
    CarriedFile file = {kPayloadLibrary,          library.name, {library.name}, library.path,
                        library.kept->Describe(), library.id,   library.file,   {}};
    for (const std::string& request : library.requests) AppendOnce(file.keys, FileName(request));
    payload_.files.push_back(std::move(file));
    return Ok();
  }

  // All that `library` loads and that is not carried yet. Nothing if some of that cannot be.
  std::optional<std::vector<const Library*>> FallbacksFor(const Library& library) const {
    std::vector<const Library*> all = {&library};
    for (size_t i = 0; i < all.size(); ++i) {
      if (!all[i]->file || (rules_.stays_outside(*all[i]) && !rules_.may_be_fallback(*all[i])))
        return std::nullopt;
      for (const LibraryId id : closure_.LoadedBy(*all[i])) {
        const Library& need = closure_[id];
        if (!need.is_member() && !IsPartOfLibc(need.name) && !Has(need.name) &&
            !llvm::is_contained(all, &need))
          all.push_back(&need);
      }
    }
    return all;
  }

  // One that does not fit the carried C library is left to the host, as a driver is.
  void AddFallbacks() {
    const std::vector<std::string> folders = DefaultFoldersOf(*payload_.files[kLoaderFile].elf);
    if (folders.empty()) return;  // the launcher could not tell when the host has had its turn
    for (const std::string& name : payload_.outside) {
      const auto libraries =
          Has(name) ? std::nullopt
                    : FallbacksFor(*llvm::find_if(closure_.libraries, [&](const Library& one) {
                        return one.name == name;
                      }));
      if (!libraries) continue;
      const size_t count = payload_.files.size();
      for (const Library* library : *libraries) {
        llvm::cantFail(AddKept(*library));
        payload_.files.back().is_fallback = true;
        payload_.files.back().reason = "in case the host has none";
      }
      if (llvm::errorToBool(CheckFit(closure_, payload_))) {
        payload_.files.resize(count);
      } else {
        payload_.last_folder = folders.back() + "/";
      }
    }
    llvm::erase_if(payload_.outside, [&](const std::string& name) {
      return !payload_.last_folder.empty() && Has(name);
    });
  }

  Error AddBesideLibc(std::string_view name) {
    const std::string path = JoinPath(glibc_.folder, name);
    if (Has(name) || !Exists(path)) return Ok();
    RETURN_IF_ERROR(AddLibrary(std::string(name), path, "part of the C library"));
    const std::shared_ptr<const ElfFile> added = payload_.files.back().elf;
    for (const std::string_view need : added->dynamic().needed)
      RETURN_IF_ERROR(AddBesideLibc(need));
    return Ok();
  }

  Error AddOtherPartsOfGlibc() {
    for (const std::string& name : NamesWith(KnownLibrary::kAlwaysCarried))
      RETURN_IF_ERROR(AddBesideLibc(name));
    for (const Library& library : closure_.libraries) {
      if (IsPartOfLibc(library.name)) RETURN_IF_ERROR(AddBesideLibc(library.name));
    }
    return Ok();
  }

  // glibc opens it by name for pthread_exit, cancellation and backtrace.
  void AddUnwinder() {
    const Library* needed = closure_.Named(kUnwinder);
    if (Has(kUnwinder) || llvm::is_contained(payload_.outside, kUnwinder) ||
        (needed != nullptr && needed->is_member()))
      return;
    const size_t count = payload_.files.size();
    const std::string path = search_.Find(kUnwinder, closure_.root(), true).path;
    Error error = path.empty() ? Fail("it was not found")
                               : AddLibrary(kUnwinder, path, "opened by the C library");
    if (!error) error = CheckFit(closure_, payload_);
    if (!error) return;
    payload_.files.resize(count);
    WarnOfLack(kUnwinder, Split(llvm::toString(std::move(error)), "\n").front(),
               "pthread_exit and pthread_cancel abort where the host has none that fits",
               "give the folder of one for this glibc with -L");
  }

  Error AddFromGconv(PayloadKind kind, const std::string& name, const std::string& asked_as) {
    const std::string key = JoinPath(glibc_.gconv.as_asked, asked_as);
    const std::string path = JoinPath(glibc_.gconv.installed, name);
    if ((kind == kPayloadModule && Has(key)) || !Exists(path)) return Ok();
    RETURN_IF_ERROR(Add(Open(kind, "gconv/" + name, key, path, "for iconv")));
    if (kind == kPayloadData) return Ok();
    // The larger character sets share their tables, which are libraries in the same folder.
    const std::shared_ptr<const ElfFile> added = payload_.files.back().elf;
    for (const std::string_view need : added->dynamic().needed)
      RETURN_IF_ERROR(AddFromGconv(kPayloadModule, FileName(need), FileName(need)));
    return Ok();
  }

  Error AddCharacterSets() {
    if (payload_.gconv == "none") return Ok();
    const std::string folder = search_.Resolve(glibc_.gconv.installed);
    std::set<std::string> modules;
    if (payload_.gconv != "all") {
      ASSIGN_OR_RETURN(modules, GconvModulesFor(payload_.gconv, folder));
    } else if (GconvConfiguration(folder).empty()) {
      WarnOfLack("character sets", folder + " has none", "iconv knows only UTF-8, UCS and ASCII",
                 "install them there, or accept this with --gconv none");
    } else {
      for (const std::string& name : FileNamesIn(folder)) {
        if (EndsWith(name, ".so")) modules.insert(name);
      }
    }
    if (modules.empty()) return Ok();
    // libc reads the text if there is no cache, or if GCONV_PATH is set. It cannot list a carried
    // folder, so all the text goes under one name.
    RETURN_IF_ERROR(AddFromGconv(kPayloadData, "gconv-modules.cache", "gconv-modules.cache"));
    for (const std::string& name : GconvConfiguration(folder))
      RETURN_IF_ERROR(AddFromGconv(kPayloadData, name, "gconv-modules"));
    for (const std::string& name : modules)
      RETURN_IF_ERROR(AddFromGconv(kPayloadModule, name, name));
    return Ok();
  }

  // Whichever way the locale's name is spelled, libc tries it as C.utf8 too. It takes a category
  // for a file, and looks for LC_MESSAGES/SYS_LC_MESSAGES only if that turns out to be a folder.
  Error AddLocale() {
    for (const char* spelling : {"C.utf8", "C.UTF-8"}) {
      const std::string folder = search_.Resolve(JoinPath(glibc_.locales.installed, spelling));
      const std::vector<std::string> categories = FileNamesIn(folder);
      for (const std::string& category : categories) {
        const std::string name =
            IsFolder(JoinPath(folder, category)) ? Cat(category, "/SYS_", category) : category;
        RETURN_IF_ERROR(Add(Open(kPayloadData, "locale/C.utf8/" + name,
                                 Cat(glibc_.locales.as_asked, "/C.utf8/", category),
                                 JoinPath(folder, name), "the C.UTF-8 locale")));
      }
      if (!categories.empty()) return Ok();
    }
    WarnOfLack("C.UTF-8 locale", glibc_.locales.installed + " has none",
               "setlocale may know only C and POSIX", "install it there");
    return Ok();
  }

  void WarnOfLack(std::string_view what, const std::string& cause, std::string_view effect,
                  std::string_view hint) {
    Warn(warnings_, Warning::kNotCarried,
         Cat("the output carries no ", what, Detail("cause", cause), Detail("effect", effect),
             Detail("hint", hint)));
  }

  const Closure& closure_;
  const LibrarySearch& search_;
  const PayloadRules& rules_;
  Warnings& warnings_;
  Glibc glibc_;
  Payload payload_;
};

}  // namespace

Expected<Payload> GatherPayload(const Closure& closure, const PayloadRules& rules,
                                Warnings& warnings, Notes& notes) {
  if (!closure.is_program()) {
    return Fail(closure.root().path, ": is a library, and --standalone is for programs",
                Detail("cause", "a library has to use its host's C library"));
  }
  ASSIGN_OR_RETURN(Payload payload, Gatherer(closure, rules, warnings).Gather());
  RETURN_IF_ERROR(AddNodes(closure, payload, warnings, notes));
  ASSIGN_OR_RETURN(payload.patches, FindPatches(payload));
  return payload;
}

}  // namespace sold
