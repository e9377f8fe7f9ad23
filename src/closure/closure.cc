#include "closure/closure.h"

#include <llvm/ADT/STLExtras.h>

#include <map>

#include "base/path.h"
#include "closure/kept.h"
#include "elf/identify.h"

namespace sold {
namespace {

constexpr size_t kMostLibraries = 16000;

bool IsMuslName(std::string_view name) {
  return name == "libc.so" || StartsWith(name, "libc.musl") || StartsWith(name, "ld-musl");
}

// musl is one file, which also answers for the libraries that glibc has separately.
bool MuslAnswersFor(std::string_view name) {
  return IsMuslName(name) || StartsWithAny(name, {"libc.", "libpthread.", "librt.", "libm.",
                                                  "libdl.", "libutil.", "libxnet."});
}

Libc LibcOf(const ElfFile& root) {
  const bool musl =
      IsMuslName(FileName(root.interpreter())) || llvm::any_of(root.dynamic().needed, IsMuslName);
  return musl ? Libc::kMusl : Libc::kGlibc;
}

class ClosureLoader {
 public:
  explicit ClosureLoader(const Options& options) : options_(options) {}

  Expected<Closure> Load(Renames renames, const KeepRule& keep) {
    closure_.renames = std::move(renames);
    RETURN_IF_ERROR(LoadRoot());
    RETURN_IF_ERROR(LoadNeedsFrom(kRoot));
    for (const std::string& name : options_.add_plugins) RETURN_IF_ERROR(LoadPlugin(name));
    Select(keep);
    RETURN_IF_ERROR(RequireWhatIsNeeded());
    return std::move(closure_);
  }

 private:
  Library& At(LibraryId id) { return closure_.libraries[id]; }

  Error LoadRoot() {
    const std::string& path = options_.input_file;
    auto mapping = MappedFile::Open(ResolveInSysroot(path, SysrootOf(options_)));
    if (!mapping) return About(path, mapping.takeError());
    ASSIGN_OR_RETURN(std::unique_ptr<ElfFile> file, ElfFile::Read(std::move(*mapping), path));
    closure_.target = FindTarget(file->header().e_machine);
    if (closure_.target == nullptr) {
      return Fail(path, ": its architecture is ", MachineName(file->header().e_machine),
                  "; sold knows ", KnownTargets());
    }
    if (file->is_program() && file->interpreter().empty()) {
      return Fail(path, ": is statically linked (no interpreter), so there is nothing to merge");
    }
    auto earlier = ReadEarlierMerge(*file, *closure_.target);
    if (!earlier) return About(path, earlier.takeError());
    closure_.earlier_merge = std::move(*earlier);
    closure_.libc = LibcOf(*file);
    closure_.search =
        std::make_unique<LibrarySearch>(options_, *closure_.target, closure_.libc, *file);
    Library& root = closure_.libraries.emplace_back();
    Adopt(root, path, std::move(file));
    root.origin = closure_.search->root_origin();
    return Ok();
  }

  void Adopt(Library& library, const std::string& path, std::unique_ptr<ElfFile> file) {
    const DynamicTables& dynamic = file->dynamic();
    library.path = path;
    library.name = FileName(dynamic.soname.empty() ? path : dynamic.soname);
    library.origin = FolderOf(path);
    library.rpath = dynamic.rpath;
    library.runpath = dynamic.runpath;
    library.no_default_folders =
        closure_.libc == Libc::kGlibc && (dynamic.flags_1 & DF_1_NODEFLIB) != 0;
    if (!dynamic.soname.empty()) closure_.by_name.try_emplace(dynamic.soname, library.id);
    by_inode_[file->mapping().inode()] = library.id;
    library.file = std::move(file);
  }

  // The loader is in memory before anything asks for it.
  SearchResult Search(const std::string& name, const Library& requester) const {
    const std::string_view interpreter = closure_.root().interpreter();
    const bool musl = closure_.libc == Libc::kMusl && IsMuslName(name);
    if (musl || (!interpreter.empty() && name == FileName(interpreter))) {
      const std::string path = closure_.is_program() || !musl
                                   ? std::string(interpreter)
                                   : Cat("/lib/ld-musl-", closure_.target->name, ".so.1");
      SearchResult result = closure_.search->Find(path, requester, /*system_too=*/true);
      result.place = {Place::kDefault, result.place.folder, "", nullptr};
      if (result.file) return result;
    }
    return closure_.search->Find(name, requester, FamilyOf(name) != nullptr);
  }

  // A path on the command line is one on this machine, not in the sysroot.
  SearchResult SearchForFlag(const std::string& name, const Library& requester) const {
    if (!Contains(name, "/") || AfterOrigin(name)) return Search(name, requester);
    Requester here;
    here.origin = FolderOf(name);
    SearchResult result = closure_.search->Find("$ORIGIN/" + FileName(name), here, true);
    result.place = {Place::kFlag, here.origin, "", nullptr};
    result.tried = {result.place};
    return result;
  }

  Expected<LibraryId> Admit(const std::string& name, LibraryId requester, SearchResult found) {
    const auto same = found.file ? by_inode_.find(found.file->inode()) : by_inode_.end();
    const LibraryId id = same != by_inode_.end() ? same->second : closure_.size();
    if (id == kMostLibraries) return Fail("the closure has over ", kMostLibraries, " libraries");
    if (!Contains(name, "$")) closure_.by_name.try_emplace(name, id);
    if (id < closure_.size()) {
      AppendOnce(At(id).requests, name);
      return id;
    }
    Library& library = closure_.libraries.emplace_back();
    library.id = id;
    library.parent = &At(requester);
    library.plugin = plugin_;
    library.requests = {name};
    library.name = FileName(name);
    library.place = found.place;
    if (!found.file) {
      misses_[id] = std::move(found);
      return id;
    }
    auto file = ElfFile::Read(std::move(found.file), found.path);
    const auto needed_by = [&] { return Detail("needed by", At(requester).Ancestry()); };
    if (!file) return Fail(llvm::toString(file.takeError()), needed_by());
    if ((*file)->is_fixed() || ((*file)->dynamic().flags_1 & DF_1_PIE) != 0) {
      return Fail(found.path, ": is a program, not a library", needed_by());
    }
    Adopt(library, found.path, std::move(*file));
    if (closure_.libc == Libc::kMusl && IsMuslName(name)) library.name = name;
    return id;
  }

  Expected<LibraryId> Request(std::string name, LibraryId requester, bool from_flag) {
    if (closure_.libc == Libc::kMusl && MuslAnswersFor(name)) {
      if (musl_name_.empty()) musl_name_ = IsMuslName(name) ? name : "libc.so";
      name = musl_name_;
    }
    if (const Library* loaded = closure_.Named(name)) {
      AppendOnce(At(loaded->id).requests, name);
      return loaded->id;
    }
    const Library& asker = At(requester);
    return Admit(name, requester, from_flag ? SearchForFlag(name, asker) : Search(name, asker));
  }

  bool CanFind(const std::string& name, const Library& requester) const {
    return closure_.Named(name) != nullptr || SearchForFlag(name, requester).file != nullptr;
  }

  Error AddNeed(LibraryId id, const std::string& name, bool from_flag) {
    ASSIGN_OR_RETURN(const LibraryId need, Request(name, id, from_flag));
    if (need != id) At(id).needs.push_back(need);
    if (from_flag) {
      closure_.added.push_back(name);
      asked_for_[need] = "--add-so";
    }
    return Ok();
  }

  Error AddExtraNeeds() {
    for (const std::string& name : options_.add_so) RETURN_IF_ERROR(AddNeed(kRoot, name, true));
    for (const std::string& name : options_.add_so_if_exists) {
      if (CanFind(name, At(kRoot))) RETURN_IF_ERROR(AddNeed(kRoot, name, true));
    }
    return Ok();
  }

  Error LoadNeedsFrom(LibraryId first) {
    for (LibraryId id = first; id < closure_.size(); ++id) {
      if (!At(id).file) continue;
      for (const std::string_view name : At(id).file->dynamic().needed) {
        RETURN_IF_ERROR(AddNeed(id, std::string(name), /*from_flag=*/false));
      }
      if (id == kRoot) RETURN_IF_ERROR(AddExtraNeeds());
    }
    return Ok();
  }

  // A plugin is searched for from the root, or else from any library that could open it.
  Error LoadPlugin(const std::string& name) {
    const auto opener = llvm::find_if(closure_.libraries, [&](const Library& library) {
      const bool opens = library.id == kRoot || (library.file && library.file->Imports("dlopen"));
      return opens && CanFind(name, library);
    });
    const LibraryId requester = opener != closure_.libraries.end() ? opener->id : kRoot;
    plugin_ = closure_.size();
    ASSIGN_OR_RETURN(const LibraryId id, Request(name, requester, /*from_flag=*/true));
    closure_.plugins.push_back(id);
    asked_for_[id] = "--add-plugin";
    return LoadNeedsFrom(plugin_);
  }

  void Select(const KeepRule& keep) {
    std::vector<LibraryId> kept;
    for (Library& library : llvm::drop_begin(closure_.libraries)) {
      library.kept_because = keep(library);
      if (!library.is_member()) kept.push_back(library.id);
    }
    for (size_t i = 0; i < kept.size(); ++i) {
      for (const LibraryId need : closure_.LoadedBy(At(kept[i]))) {
        if (need == kRoot || !At(need).is_member()) continue;
        At(need).kept_because = Cat("needed by ", At(kept[i]).name, ", which is kept");
        At(need).kept_for_another = true;
        kept.push_back(need);
      }
    }
    for (const Library& library : closure_.libraries) {
      if (library.is_member()) closure_.members.push_back(library.id);
    }
  }

  std::string DescribeMiss(const Library& library, const SearchResult& miss) const {
    std::vector<std::string> places;
    for (const Place& place : miss.tried) places.push_back(place.Describe());
    const auto flag = asked_for_.find(library.id);
    std::string text = Cat(
        "cannot find ", library.requests.front(),
        Detail("needed by", flag != asked_for_.end() ? flag->second : library.loader()->Ancestry()),
        Detail("searched", Join(places, ", ")));
    for (const std::string& skipped : miss.skipped) text += Detail("skipped", skipped);
    if (flag != asked_for_.end() || IsPartOfLibc(library.name)) {
      return text + Detail("hint", "add its folder with -L, or its system with --sysroot");
    }
    return text + Detail("hint", "add its folder with -L, or leave it out with -e ",
                         library.name.substr(0, library.name.find(".so")));
  }

  // Without the C library's symbols, what binds to what cannot be known.
  Error RequireWhatIsNeeded() {
    std::vector<std::string> errors;
    for (const auto& [id, miss] : misses_) {
      const Library& library = At(id);
      if (library.is_member() || IsPartOfLibc(library.name) || asked_for_.count(id) != 0) {
        errors.push_back(DescribeMiss(library, miss));
      }
    }
    if (!errors.empty()) return Fail(Join(errors, "\n"));
    for (const LibraryId id : closure_.plugins) {
      if (At(id).is_member()) continue;
      return Fail("--add-plugin ", At(id).name, " cannot be merged: it is ", At(id).kept_because,
                  Detail("hint", "drop the flag, and it is opened from disk as before"));
    }
    return Ok();
  }

  const Options& options_;
  Closure closure_;
  std::map<Inode, LibraryId> by_inode_;
  std::map<LibraryId, SearchResult> misses_;
  std::map<LibraryId, std::string> asked_for_;  // by which flag
  LibraryId plugin_ = kNoLibrary;               // the one being loaded
  std::string musl_name_;
};

}  // namespace

std::string Library::Ancestry() const {
  std::vector<std::string> names;
  for (const Requester* at = this; at != nullptr; at = at->parent) names.push_back(at->name);
  return Join(names, " <- ");
}

const Library* Closure::Named(std::string_view name) const {
  const auto found = by_name.find(name);
  return found != by_name.end() ? &libraries[found->second] : nullptr;
}

std::vector<LibraryId> Closure::LoadedBy(const Library& library) const {
  std::vector<LibraryId> loaded = library.needs;
  if (!library.file) return loaded;
  for (const std::string_view name : library.file->dynamic().filtees) {
    if (const Library* filtee = Named(name)) loaded.push_back(filtee->id);
  }
  return loaded;
}

std::vector<LibraryId> Closure::BreadthFirst(LibraryId from) const {
  std::vector<LibraryId> order = {from};
  std::vector<bool> seen(size());
  seen[from] = true;
  for (size_t i = 0; i < order.size(); ++i) {
    for (const LibraryId need : libraries[order[i]].needs) {
      if (!seen[need]) order.push_back(need);
      seen[need] = true;
    }
  }
  return order;
}

Expected<Closure> LoadClosure(const Options& options, Renames renames, const KeepRule& keep) {
  return ClosureLoader(options).Load(std::move(renames), keep);
}

}  // namespace sold
