#include "verify/target/runs_on.h"

#include "base/globs.h"
#include "base/path.h"
#include "loader/known_libraries.h"
#include "loader/loading.h"
#include "verify/target/imports.h"
#include "verify/target/lacks.h"
#include "verify/target/system.h"

namespace sold {
namespace {

using namespace check;

// What all the roots share, on all the systems.
struct Context {
  const Settings& settings;
  const std::string& bundle;
  Globs allowed;
  KnownFiles files = {};
  ImportIndex imports = {};
};

// One root on one system.
class Trial {
 public:
  Trial(Context& context, const TargetSystem& system, const ShippedRoot& root, Lacks& lacks)
      : context_(context), system_(system), root_(root), built_(root.built), lacks_(lacks) {}

  void Run() {
    if (Error error = system_.CheckMachine(*built_.arch))
      return lacks_.AddObstacle(root_, std::move(error));
    Expected<std::shared_ptr<const ElfFile>> loader = FindLoader();
    if (!loader) return lacks_.AddLoader(root_, loader.takeError());
    if (Error error = LoadWith(**loader)) return lacks_.AddObstacle(root_, std::move(error));
    for (const Library& library : target_.libraries) {
      if (library.file) Admit(library.file, loaded_);
    }
    CheckLibraries();
    for (const Library& library : target_.libraries) {
      if (library.file) CheckUser(library, loaded_);
    }
    // The runtime binds a merged plugin when it is opened, so the output's tables lack its imports.
    if (plugins_.empty()) return;
    LoadedFiles with_members = loaded_;
    for (const Library& member : built_.members()) Admit(member.file, with_members);
    for (const Library* plugin : plugins_) CheckUser(*plugin, with_members);
  }

 private:
  bool IsVouchedFor(std::string_view name) const {
    return AnyNamesLibrary(context_.settings.gates.assumed_present, name);
  }
  bool IsInBundle(const std::string& real_path) const {
    return !context_.bundle.empty() && IsWithin(real_path, context_.bundle);
  }
  void Admit(const std::shared_ptr<const ElfFile>& file, LoadedFiles& files) {
    std::ignore = context_.imports.Add(file, *built_.arch);
    files.insert(file.get());
  }

  Expected<std::shared_ptr<const ElfFile>> FindLoader() const {
    if (root_.payload != nullptr) return root_.payload->files[kLoaderFile].elf;
    // A library is opened by a program of the system.
    const std::string_view own = built_.is_program() ? root_.file->interpreter() : "";
    return system_.OpenLoader(own.empty() ? UsualLoader(*built_.arch, built_.libc) : own,
                              *built_.arch, built_.libc);
  }

  // Whether the loader could open this file of our machine, once the output is on that system.
  bool Sees(const std::string& path, const std::string& resolved) const {
    if (!StartsWith(path, "/") || IsVouchedFor(FileName(path))) return false;
    for (const CarriedFile& file : FilesOf(root_.payload)) {
      if (file.mapping().path() == path) return true;
    }
    if (root_.payload != nullptr && StartsWithAny(FileName(path), root_.payload->hidden_names))
      return false;
    const std::string real = RealPath(resolved);
    return system_.Has(real) || IsInBundle(real);
  }

  // The names that need no search: the loader's own, and those of carried libraries.
  std::optional<Meaning> MeaningOf(const std::string& name, const ElfFile& loader,
                                   const SearchResult& found) const {
    const bool is_loader = built_.libc == Libc::kMusl ? IsKnownAs(name, KnownLibrary::kInMusl)
                                                      : name == loader.dynamic().soname;
    if (is_loader) return Meaning{loader.mapping().path()};
    for (const CarriedFile& file : FilesOf(root_.payload)) {
      if (file.is_fallback && found.file && !system_.HasOnlyMusl(*built_.arch)) continue;
      if (file.kind == kPayloadLibrary && llvm::is_contained(file.keys, FileName(name)))
        return Meaning{file.mapping().path()};
    }
    return std::nullopt;
  }

  Error LoadWith(const ElfFile& loader) {
    if (built_.libc == Libc::kGlibc) traits_ = GlibcLoaderTraits::Of(loader);
    SearchSettings search;
    search.sysroot = system_.sysroot();
    search.reads_environment = false;
    search.default_folders = traits_.default_folders;
    search.sees = [this](const auto& path, const auto& resolved) { return Sees(path, resolved); };

    Additions of_plugins;
    for (const Library& member : built_.members()) {
      if (member.loaded_at_start()) continue;
      plugins_.push_back(&member);
      for (const LibraryId id : member.needs) {
        if (!built_[id].is_member()) AppendOnce(of_plugins.needs, built_[id].identity.needed_as);
      }
    }
    Precedents precedents = {&context_.files, built_.libc};
    precedents.meaning_of = [&](const Library&, const std::string& name,
                                const SearchResult& found) {
      return MeaningOf(name, loader, found);
    };
    precedents.root = root_.file;
    precedents.loads_filtees = built_.libc == Libc::kGlibc;
    ASSIGN_OR_RETURN(target_, LoadLibraries(root_.path, search, of_plugins, precedents));
    AddFilesOf(target_, context_.files);
    return Ok();
  }

  // A merged file asks on behalf of its members, and those are the names that its maker knows.
  Lacks::Users UsersIn(const Library& user, llvm::function_ref<bool(const ElfFile&)> asks) const {
    Lacks::Users users;
    if (&user == &target_.root() || (user.file && IsInBundle(RealPath(user.path)))) {
      for (const Library& member : built_.members()) {
        if (asks(*member.file)) users.push_back(member.name);
      }
    }
    return users.empty() ? Lacks::Users{user.name} : users;
  }

  void CheckLibraries() {
    for (const Library& library : target_.libraries) {
      if (library.file) continue;
      if (IsVouchedFor(library.name)) {
        lacks_vouched_ = true;
        continue;
      }
      const auto needs_it = [&](const ElfFile& file) {
        return llvm::any_of(file.dynamic().needed,
                            [&](std::string_view name) { return FileName(name) == library.name; });
      };
      lacks_.AddLibrary(root_, library, UsersIn(*library.loader(), needs_it));
      lacks_library_ = true;
    }
  }

  // Records and returns the versions that `user` needs and the target lacks. A library that defines
  // none serves any, unless it has no version table either and the loader insists on one.
  std::set<const VersionNeed*> CheckVersions(const Library& user) {
    std::set<const VersionNeed*> missing;
    if (built_.libc == Libc::kMusl) return missing;
    for (const VersionNeed& need : user.dynamic().version_needs) {
      const Library* source = target_.Named(need.file);
      if (source == nullptr || !source->file || (need.flags & VER_FLG_WEAK) != 0 ||
          (source->is_root() && &user != source && llvm::is_contained(plugins_, &user)))
        continue;
      const auto is_it = [&](const auto& version) { return version.name == need.name; };
      const DynamicTables& offered = source->dynamic();
      if (offered.version_definitions.empty()
              ? !offered.versym.empty() || !traits_.insists_on_versions
              : llvm::any_of(offered.version_definitions, is_it))
        continue;
      missing.insert(&need);
      lacks_.AddVersion(root_, source->name, need.name, UsersIn(user, [&](const ElfFile& file) {
                          return llvm::any_of(file.dynamic().version_needs, is_it);
                        }));
    }
    return missing;
  }

  // The library that had the symbol where the output was built; null if none did.
  const Library* BuiltDefiner(const Library& user, const Import& import) {
    if (built_files_.empty()) {
      for (const Library& library : built_.libraries) {
        if (library.file) Admit(library.file, built_files_);
      }
    }
    for (const Definer& answer :
         ImportIndex::Answers(*user.file, import, built_files_, built_.libc)) {
      for (const Library& library : built_.libraries) {
        // Only a plugin sees what was loaded for a plugin.
        if (library.file.get() == answer.file &&
            (library.loaded_at_start() || llvm::is_contained(plugins_, &user)))
          return &library;
      }
    }
    return nullptr;
  }

  // The library that should have a symbol which the target lacks, or "" if that is not known.
  // Nothing if it is no fault: the symbol is left to a host, or to a library that is vouched for.
  std::optional<std::string> WhoShouldDefine(const Library& user, const Import& import) {
    const Library* definer = BuiltDefiner(user, import);
    if (definer != nullptr && !definer->is_member()) {
      const Library* counterpart = target_.Named(definer->name);
      const bool is_there = counterpart != nullptr && counterpart->file;
      return lacks_vouched_ && !is_there ? std::nullopt : std::optional(definer->name);
    }
    if (definer != nullptr) return "";
    if (import.version != nullptr && built_.libc == Libc::kGlibc) {
      const Library* source = target_.Named(import.version->file);
      const Library* as_built = built_.Named(import.version->file);
      const bool was_lazy_and_missing = import.is_lazy && as_built != nullptr && as_built->file;
      if (source == nullptr || !source->file || was_lazy_and_missing) return std::nullopt;
      return source->name;
    }
    const bool stops_start = built_.is_program() && !llvm::is_contained(plugins_, &user) &&
                             (!import.is_lazy || built_.libc == Libc::kMusl);
    return stops_start && !lacks_vouched_ ? std::optional("") : std::nullopt;
  }

  void CheckUser(const Library& user, const LoadedFiles& scope) {
    const std::set<const VersionNeed*> missing_versions = CheckVersions(user);
    // What a missing library would have defined needs no list of its own.
    if (lacks_library_) return;
    for (const Import& import : context_.imports.Add(user.file, *built_.arch)) {
      if (missing_versions.count(import.version) != 0 ||
          !ImportIndex::Answers(*user.file, import, scope, built_.libc).empty())
        continue;
      const std::string_view name = user.file->SymbolName(import.index);
      if (context_.allowed.Matches(name) || context_.allowed.Matches(Demangle(name))) continue;
      const std::optional<std::string> library = WhoShouldDefine(user, import);
      if (!library) continue;
      lacks_.AddSymbol(root_, *library, DescribeSymbol(name, user.file->VersionName(import.index)),
                       UsersIn(user, [&](const ElfFile& file) { return file.Imports(name); }));
    }
  }

  Context& context_;
  const TargetSystem& system_;
  const ShippedRoot& root_;
  const Closure& built_;
  Lacks& lacks_;
  GlibcLoaderTraits traits_;
  Closure target_;
  std::vector<const Library*> plugins_;  // the members that only dlopen loads
  LoadedFiles loaded_;
  LoadedFiles built_files_;
  bool lacks_library_ = false;
  bool lacks_vouched_ = false;
};

}  // namespace

Error CheckRunsOn(const Settings& settings, const std::string& bundle, ShippedRoots roots) {
  if (settings.gates.runs_on.empty()) return Ok();
  Expected<Globs> allowed = Globs::Create(settings.gates.allow_undefined);
  if (!allowed) return About("--allow-undefined", allowed.takeError());
  Context context = {settings, bundle, std::move(*allowed)};
  std::vector<std::pair<TargetSystem, Lacks>> systems;
  systems.reserve(settings.gates.runs_on.size());
  for (const std::string& folder : settings.gates.runs_on)
    systems.emplace_back(TargetSystem(folder), Lacks(settings, folder));
  RETURN_IF_ERROR(roots([&](const ShippedRoot& root) {
    for (auto& [system, lacks] : systems) Trial(context, system, root, lacks).Run();
  }));
  std::vector<std::string> messages;
  for (const auto& [system, lacks] : systems) llvm::append_range(messages, lacks.Messages());
  return messages.empty() ? Ok() : Fail(Join(messages, "\n"));
}

}  // namespace sold
