#include "loader/loading.h"

#include <glog/logging.h>
#include <llvm/ADT/STLExtras.h>

#include <map>

#include "formats/elf/identify.h"
#include "formats/manifest/stored_payload.h"
#include "loader/known_libraries.h"
#include "loader/search.h"

namespace sold {
namespace {

constexpr size_t kMostLibraries = 16000;

bool IsMuslName(std::string_view name) {
  return name == "libc.so" || IsKnownAs(name, KnownLibrary::kMusl);
}

enum class AskedBy { kLibrary, kFlag };

class ClosureLoader {
 public:
  ClosureLoader(const Additions& additions, const Precedents& precedents)
      : additions_(additions), precedents_(precedents) {}

  Expected<Closure> Load(const std::string& root, const SearchSettings& search) {
    RETURN_IF_ERROR(LoadRoot(root, search));
    RETURN_IF_ERROR(LoadNeedsFrom(0));
    for (const std::string& name : additions_.plugins)
      RETURN_IF_ERROR(LoadPlugin(name, AskedFor::kAddPlugin));
    for (const std::string& path : additions_.plugins_in_folders)
      RETURN_IF_ERROR(LoadPlugin(path, AskedFor::kAddPluginDir));
    for (const std::string& path : additions_.plugins_in_data)
      RETURN_IF_ERROR(LoadPlugin(path, AskedFor::kAddFile));
    return std::move(closure_);
  }

 private:
  Library& At(LibraryId id) { return closure_.libraries[id.index()]; }
  bool is_musl() const { return closure_.libc == Libc::kMusl; }

  Library& NewLibrary() {
    Library& library = closure_.libraries.emplace_back();
    library.id = LibraryId(closure_.size() - 1);
    return library;
  }

  Expected<std::shared_ptr<const ElfFile>> Read(std::unique_ptr<MappedFile> mapping,
                                                const std::string& path) const {
    if (const KnownFiles* files = precedents_.files) {
      const auto known = files->find(mapping->inode());
      const bool is_stale =
          known == files->end() || known->second->mapping().stamp() != mapping->stamp();
      if (!is_stale) return known->second;
    }
    return ElfFile::Read(std::move(mapping), path);
  }

  Expected<std::shared_ptr<const ElfFile>> OpenRoot(const std::string& path,
                                                    const SearchSettings& search) const {
    if (precedents_.root) return precedents_.root;
    auto mapping = MappedFile::Open(ResolveInSysroot(path, search.sysroot));
    if (!mapping) return About(path, mapping.takeError());
    return Read(std::move(*mapping), path);
  }

  Error LoadRoot(const std::string& path, const SearchSettings& search) {
    ASSIGN_OR_RETURN(std::shared_ptr<const ElfFile> file, OpenRoot(path, search));
    RETURN_IF_ERROR(About(path, InnerProgramOf(file).moveInto(file)));
    closure_.arch = FindArch(file->header().e_machine);
    if (closure_.arch == nullptr) {
      return Fail(path, ": its architecture is ", MachineName(file->header().e_machine),
                  "; sold knows ", KnownArchs());
    }
    if (file->is_program() && file->interpreter().empty()) {
      return Fail(path, ": is statically linked (no interpreter), so there is nothing to merge");
    }
    auto earlier = ReadEarlierMerge(*file, *closure_.arch);
    if (!earlier) return About(path, earlier.takeError());
    closure_.earlier_merge = std::move(*earlier);
    closure_.libc = precedents_.libc.value_or(LibcNamedBy(*file).value_or(Libc::kGlibc));
    closure_.search =
        std::make_shared<LibrarySearch>(search, *closure_.arch, closure_.libc, *file, path);
    Library& root = NewLibrary();
    Adopt(root, path, std::move(file));
    root.origin = closure_.search->root_origin();
    return Ok();
  }

  void Adopt(Library& library, const std::string& path, std::shared_ptr<const ElfFile> file) {
    const DynamicTables& dynamic = file->dynamic();
    library.path = path;
    library.name = FileName(dynamic.soname.empty() ? path : dynamic.soname);
    library.origin = FolderOf(path);
    library.rpath = dynamic.rpath;
    library.runpath = dynamic.runpath;
    library.no_default_folders = !is_musl() && (dynamic.flags_1 & DF_1_NODEFLIB) != 0;
    if (!dynamic.soname.empty()) closure_.by_name.try_emplace(dynamic.soname, library.id);
    by_inode_[file->mapping().inode()] = library.id;
    library.file = std::move(file);
  }

  // Nothing searches for the loader itself. It is in memory already, from the path that the program
  // gave, and under musl it is the C library too.
  std::optional<std::string> PathOfLoader(const std::string& name) const {
    const std::string interpreter(closure_.root().file->interpreter());
    if (is_musl() && IsMuslName(name)) {
      return closure_.is_program() ? interpreter : UsualLoader(*closure_.arch, Libc::kMusl);
    }
    if (!interpreter.empty() && name == FileName(interpreter)) return interpreter;
    return std::nullopt;
  }

  // `path` is one on this machine, not in the sysroot.
  SearchResult Take(const std::string& path) const {
    Requester here;
    here.origin = FolderOf(path);
    SearchResult result = closure_.search->Find("$ORIGIN/" + FileName(path), here, true);
    result.place = {Place::kFlag, here.origin, "", nullptr};
    result.tried = {result.place};
    return result;
  }

  SearchResult Search(const std::string& name, const Library& requester, AskedBy asked_by) const {
    if (asked_by == AskedBy::kFlag && Contains(name, "/") && !AfterOrigin(name)) return Take(name);
    if (const std::optional<std::string> path = PathOfLoader(name)) {
      SearchResult result = closure_.search->Find(*path, requester, /*system_too=*/true);
      result.place = {Place::kDefault, result.place.folder, "", nullptr};
      if (result.file) return result;
    }
    return closure_.search->Find(name, requester, /*system_too=*/IsKeptByDefault(name));
  }

  Expected<LibraryId> AddLibrary(const std::string& name, const Library& requester,
                                 SearchResult found) {
    if (closure_.size() == kMostLibraries)
      return Fail("the closure has over ", kMostLibraries, " libraries");
    Library& library = NewLibrary();
    library.parent = &requester;
    library.plugin = plugin_being_loaded_;
    library.name = FileName(name);
    library.place = found.place;
    VLOG(1) << requester.name << " needs " << Printable(name) << ": "
            << (found.file ? Printable(found.place.Describe()) : "not found");
    if (!found.file) {
      library.tried = std::move(found.tried);
      library.skipped = std::move(found.skipped);
      return library.id;
    }
    auto file = Read(std::move(found.file), found.path);
    const auto needed_by = [&] { return Detail("needed by", requester.Ancestry()); };
    if (!file) return Fail(llvm::toString(file.takeError()), needed_by());
    if ((*file)->is_fixed() || ((*file)->dynamic().flags_1 & DF_1_PIE) != 0) {
      return Fail(found.path, ": is a program, not a library", needed_by());
    }
    Adopt(library, found.path, std::move(*file));
    if (is_musl() && IsMuslName(name)) library.name = name;
    return library.id;
  }

  // The loader knows a library by each name that has led to it, and then by its inode.
  Expected<LibraryId> FindOrLoad(const std::string& name, const Library& requester,
                                 AskedBy asked_by) {
    if (const Library* loaded = closure_.Named(name)) return loaded->id;
    SearchResult found = Search(name, requester, asked_by);
    const std::optional<Meaning> other =
        precedents_.meaning_of ? precedents_.meaning_of(requester, name, found) : std::nullopt;
    // If the search has led to the same file, the way that it went is still worth knowing.
    if (other &&
        (!found.file || found.file->inode() != InodeOf(closure_.search->Resolve(other->path))))
      found = Take(other->path);
    const auto same_file = found.file ? by_inode_.find(found.file->inode()) : by_inode_.end();
    if (same_file != by_inode_.end()) return same_file->second;
    ASSIGN_OR_RETURN(const LibraryId id, AddLibrary(name, requester, std::move(found)));
    if (other && !other->other_files_name.empty()) KeepAsOtherFile(At(id), other->other_files_name);
    return id;
  }

  void KeepAsOtherFile(Library& library, const std::string& name) {
    library.kept = {KeptBecause::kOtherFile};
    library.name = name;
    library.requests = {name};
    closure_.by_name.try_emplace(name, library.id);
  }

  Expected<LibraryId> Request(std::string name, const Library& requester, AskedBy asked_by) {
    if (is_musl() && IsKnownAs(name, KnownLibrary::kInMusl)) {
      if (musl_name_.empty()) musl_name_ = IsMuslName(name) ? name : "libc.so";
      name = musl_name_;
    }
    ASSIGN_OR_RETURN(const LibraryId id, FindOrLoad(name, requester, asked_by));
    // A name with $ORIGIN in it means another file to each library.
    if (!Contains(name, "$")) closure_.by_name.try_emplace(name, id);
    AppendOnce(At(id).requests, name);
    return id;
  }

  bool FlagCanFind(const std::string& name, const Library& requester) const {
    return closure_.Named(name) != nullptr ||
           Search(name, requester, AskedBy::kFlag).file != nullptr;
  }

  Error AddNeed(Library& library, const std::string& name, AskedBy asked_by) {
    ASSIGN_OR_RETURN(const LibraryId need, Request(name, library, asked_by));
    if (need != library.id) library.needs.push_back(need);
    if (asked_by == AskedBy::kFlag) {
      closure_.added.push_back(name);
      At(need).asked_for = AskedFor::kAddSo;
    }
    return Ok();
  }

  Error AddNeedsFromFlags(Library& root) {
    for (const std::string& name : additions_.needs)
      RETURN_IF_ERROR(AddNeed(root, name, AskedBy::kFlag));
    for (const std::string& name : additions_.needs_if_found) {
      if (FlagCanFind(name, root)) RETURN_IF_ERROR(AddNeed(root, name, AskedBy::kFlag));
    }
    return Ok();
  }

  // The list of libraries grows while this walks it.
  Error LoadNeedsFrom(size_t first) {
    for (size_t i = first; i < closure_.size(); ++i) {
      Library& library = closure_.libraries[i];
      if (!library.file) continue;
      for (const std::string_view name : library.dynamic().needed) {
        if (precedents_.follows && !precedents_.follows(library, name)) continue;
        RETURN_IF_ERROR(AddNeed(library, std::string(name), AskedBy::kLibrary));
      }
      const std::string filtee(library.file->StringTag(DT_FILTER));
      if (precedents_.loads_filtees && library.file->is_filter() && !filtee.empty())
        RETURN_IF_ERROR(AddNeed(library, filtee, AskedBy::kLibrary));
      if (library.is_root()) RETURN_IF_ERROR(AddNeedsFromFlags(library));
    }
    return Ok();
  }

  // A plugin is searched for from the root, or else from any library that could open it.
  Error LoadPlugin(const std::string& name, AskedFor flag) {
    const auto opener = llvm::find_if(closure_.libraries, [&](const Library& library) {
      const bool opens = library.is_root() || (library.file && library.file->Imports("dlopen"));
      return opens && FlagCanFind(name, library);
    });
    const Library& requester = opener != closure_.libraries.end() ? *opener : closure_.root();
    const size_t first_new = closure_.size();
    plugin_being_loaded_ = LibraryId(first_new);
    ASSIGN_OR_RETURN(const LibraryId id, Request(name, requester, AskedBy::kFlag));
    closure_.plugins.push_back(id);
    closure_.plugin_names.push_back(name);
    if (!At(id).is_named_by_flag()) At(id).asked_for = flag;
    return LoadNeedsFrom(first_new);
  }

  const Additions& additions_;
  const Precedents& precedents_;
  Closure closure_;
  std::map<Inode, LibraryId> by_inode_;
  LibraryId plugin_being_loaded_;
  std::string musl_name_;  // the first name that musl was asked for by
};

}  // namespace

void AddFilesOf(const Closure& closure, KnownFiles& files) {
  for (const Library& library : closure.libraries) {
    if (library.file) files[library.file->mapping().inode()] = library.file;
  }
}

std::optional<Libc> LibcNamedBy(const ElfFile& file) {
  const std::vector<std::string_view>& needed = file.dynamic().needed;
  if (IsMuslName(FileName(file.interpreter())) || llvm::any_of(needed, IsMuslName))
    return Libc::kMusl;
  const bool is_glibcs = !file.interpreter().empty() || llvm::is_contained(needed, "libc.so.6");
  return is_glibcs ? std::optional(Libc::kGlibc) : std::nullopt;
}

Expected<Closure> LoadLibraries(const std::string& root, const SearchSettings& search,
                                const Additions& additions, const Precedents& precedents) {
  return ClosureLoader(additions, precedents).Load(root, search);
}

}  // namespace sold
