#include "verify/package/verify.h"

#include <llvm/Support/Format.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"
#include "loader/known_libraries.h"
#include "verify/merge/checks.h"
#include "verify/package/pairs.h"

namespace sold {
namespace {

using namespace check;

// A pair holds two closures, so only so many are loaded at a time.
constexpr size_t kPairsAtOnce = 32;

Expected<bool> HaveSameContents(const std::string& one, const std::string& other) {
  auto first = MappedFile::Open(one);
  if (!first) return About(one, first.takeError());
  auto second = MappedFile::Open(other);
  if (!second) return About(other, second.takeError());
  const Bytes ones = (*first)->bytes();
  const Bytes others = (*second)->bytes();
  const auto is_same = [&](Range part) {
    return TextOf(ones.slice(part.begin, part.size())) ==
           TextOf(others.slice(part.begin, part.size()));
  };
  if (ones.size() != others.size()) return false;
  const std::vector<Range> stored = (*first)->StoredParts();
  return llvm::all_of(stored, is_same) && llvm::all_of((*second)->StoredParts(), [&](Range part) {
           return llvm::all_of(Subtract(part, stored), is_same);
         });
}

Error CompareEntry(const BundleToVerify& bundle, const TreeEntry& before, bool is_root) {
  const TreeEntry* after = bundle.output.Find(before.path);
  if (after == nullptr) return Fail("it lacks ", before.path);
  // A file may have lost its set-ID bits, with a warning.
  const unsigned mask = before.is_file() ? ~unsigned{S_ISUID | S_ISGID} : ~0U;
  if ((before.mode & mask) != (after->mode & mask)) {
    return Differs("the type or mode of " + before.path + " is wrong",
                   llvm::format("%o", before.mode), llvm::format("%o", after->mode));
  }
  if (before.link_target != after->link_target)
    return Differs("the link " + before.path + " is wrong", before.link_target, after->link_target);
  if (after->leads_out && bundle.settings.copies_links)
    return Fail("the link ", before.path, " leads out of it");
  if (!before.is_file() || is_root) return Ok();
  ASSIGN_OR_RETURN(const bool same, HaveSameContents(bundle.input.PathOf(before.path),
                                                     bundle.output.PathOf(before.path)));
  return same ? Ok() : Fail(before.path, " is not as it is in the tree");
}

class BundleVerifier {
 public:
  BundleVerifier(const BundleToVerify& bundle, const Binaries& before, const Binaries& after,
                 Workers& workers, Warnings& warnings, Notes& notes)
      : bundle_(bundle),
        before_(before),
        after_(after),
        boundary_(bundle, after),
        loader_(bundle, before, boundary_, warnings),
        workers_(workers),
        warnings_(warnings),
        notes_(notes) {}

  Error Verify() {
    ASSIGN_OR_RETURN(const std::vector<Binary> roots, loader_.FindRoots());
    RETURN_IF_ERROR(CheckTree(roots));
    size_t unused_scheme = bundle_.input.schemes.size();
    for (const Binary& root : roots) {
      const bool stands_alone = boundary_.is_of_format_2() && root.scheme == Wheel::kDataScheme &&
                                FileName(FolderOf(root.paths.front())) == "bin";
      const size_t scheme = stands_alone ? unused_scheme++ : root.scheme;
      for (const std::string& path : root.StartingPaths(bundle_.input)) {
        RETURN_IF_ERROR(About(path, Add(path, scheme)));
        if (pairs_.size() == kPairsAtOnce) RETURN_IF_ERROR(CheckPairs());
      }
    }
    RETURN_IF_ERROR(CheckPairs());
    RETURN_IF_ERROR(CheckNothingIsLeftOver());
    RETURN_IF_ERROR(CheckAccess());
    for (const auto& [name, is_explained] : kept_) {
      if (!is_explained) return Fail(name, " is kept, and should be in the bundle");
    }
    return bundle_.wheel != nullptr
               ? CheckWheel(bundle_, after_, on_system_, member_names_, workers_)
               : Ok();
  }

 private:
  // The output has all that the tree has, unchanged but for the roots.
  Error CheckTree(ArrayRef<Binary> roots) {
    for (const Binary& root : roots) {
      for (const std::string& path : root.paths) {
        Expect(path);
        if (bundle_.output.Find(path) == nullptr) return Fail("it lacks ", path);
        if (path == root.paths.front()) continue;
        ASSIGN_OR_RETURN(const bool same,
                         HaveSameContents(bundle_.output.PathOf(root.paths.front()),
                                          bundle_.output.PathOf(path)));
        if (!same) return Fail(path, " is no longer the same as ", root.paths.front());
      }
      roots_.insert(root.file->mapping().inode());
    }
    for (const TreeEntry& entry : bundle_.input.entries)
      RETURN_IF_ERROR(CompareEntry(bundle_, entry, expected_.count(entry.path) != 0));
    return Ok();
  }

  void Expect(const std::string& path) {
    for (std::string at = path; !at.empty(); at = FolderInTree(at)) expected_.insert(at);
  }

  Error CheckNothingIsLeftOver() const {
    const std::string licences =
        bundle_.wheel != nullptr ? bundle_.wheel->InDistInfo(kLicencesFolder) : "";
    for (const TreeEntry& entry : bundle_.output.entries) {
      if (!licences.empty() && (IsWithin(entry.path, licences) || IsWithin(licences, entry.path)))
        continue;
      if (bundle_.input.Find(entry.path) == nullptr &&
          (expected_.count(entry.path) == 0 || entry.is_link()))
        return Fail("it has ", entry.path, ", which the tree does not, and which no root loads");
    }
    return Ok();
  }

  // Whoever could use the tree can use the bundle. A stored one may have been copied since.
  Error CheckAccess() const {
    if (bundle_.intent == nullptr || bundle_.wheel != nullptr) return Ok();
    const auto is_lost_attribute = [](const Warning& one) {
      return one.kind == Warning::kLostAttribute;
    };
    const bool keeps_owners =
        geteuid() == 0 && llvm::none_of(bundle_.intent->warnings, is_lost_attribute);
    for (const TreeEntry& entry : bundle_.output.entries) {
      const TreeEntry* before = bundle_.input.Find(entry.path);
      if (before != nullptr && keeps_owners && before->owner != entry.owner)
        return Fail("the owner of ", entry.path, " is wrong");
      const TreeEntry* parent = bundle_.output.Find(FolderInTree(entry.path));
      if (before == nullptr && entry.is_folder() &&
          entry.mode != (parent != nullptr ? parent->mode : bundle_.output.mode))
        return Fail(entry.path, " has another mode than the folder that holds it");
    }
    return Ok();
  }

  Error Add(const std::string& path, size_t scheme) {
    ASSIGN_OR_RETURN(std::unique_ptr<RootPair> pair, loader_.Load(path));
    if (on_system_.arch == nullptr || on_system_.libc == Libc::kMusl)
      on_system_ = Requirements::OnSystemOf(pair->before);
    for (const Library& library : pair->before.libraries) {
      if (!pair->holders[library.id].has_value()) continue;
      RETURN_IF_ERROR(CheckItIsInOnePlace(*pair, library, scheme));
      if (bundle_.intent != nullptr) RETURN_IF_ERROR(CheckSelection(*pair, library));
    }
    if (boundary_.SeesDataAsOutside(path)) RETURN_IF_ERROR(CheckWaysToData(pair->after));
    pairs_.push_back(std::move(pair));
    return Ok();
  }

  Error CheckWaysToData(const Closure& after) const {
    for (const Library& user : after.libraries) {
      for (const LibraryId need : user.needs) {
        if (bundle_.output.Within(user.path) && boundary_.IsData(after[need].path))
          RETURN_IF_ERROR(CheckWayToData(bundle_, user, after[need]));
      }
    }
    return Ok();
  }

  // A library that two files held, or that one root still took from outside, would have two states.
  Error CheckItIsInOnePlace(const RootPair& pair, const Library& library, size_t scheme) {
    const Inode inode = library.file->mapping().inode();
    const BundledFile* file = pair.FileOf(library.id);
    const BundledFile* other = places_.try_emplace({scheme, inode}, file).first->second;
    if (file != other || (file == nullptr && roots_.count(inode) != 0 && scheme == 0 &&
                          !boundary_.IsData(library.path))) {
      if (file == nullptr || other == nullptr)
        return Fail("one of the roots would not find ", library.name, " in the bundle",
                    Detail("found", library.path));
      return Fail(file->path, " holds a ", library.name, " that another file holds too");
    }
    if (file != nullptr) {
      Expect(file->path);
      member_names_.insert(library.name);
    }
    return Ok();
  }

  Error CheckSelection(const RootPair& pair, const Library& library) {
    const Selection& flags = bundle_.settings.selection;
    if (roots_.count(library.file->mapping().inode()) != 0) return Ok();
    if (pair.FileOf(library.id) != nullptr) {
      const bool is_excluded = IsPartOfLibc(library.name) ||
                               AnyNamesLibrary(flags.exclude_so, library.name) ||
                               flags.ExcludedFolderOf(library.path) != nullptr;
      return is_excluded ? Fail(library.name, " is in the bundle, and should be kept") : Ok();
    }
    kept_[library.name] |=
        boundary_.Excuses(library, before_) || bundle_.input.Within(library.path);
    for (const LibraryId need : pair.before.LoadedBy(library)) kept_[pair.before[need].name] = true;
    return Ok();
  }

  // That the file does what its members would do in its place. The pairs show that the places are
  // right.
  Error CheckAsMerge(const RootPair& pair, LibraryId holder, Warnings& warnings,
                     Notes& notes) const {
    const std::string& path = pair.files[holder]->path;
    if (pair.files[holder]->is_repointed) return About(path, CheckRepointed(pair, holder));
    Settings settings;
    settings.search = bundle_.settings.search;
    std::optional<Intent> intent;
    if (bundle_.intent != nullptr && bundle_.intent->merges.count(path) != 0) {
      std::tie(settings, intent) = bundle_.intent->merges.at(path);
      intent->file = bundle_.output.PathOf(path);
    }
    settings.input = pair.before[pair.members[holder].front()].path;
    settings.output.path = bundle_.output.PathOf(path);
    ASSIGN_OR_RETURN(const Originals originals,
                     VerifyMerge(settings, intent ? &*intent : nullptr,
                                 loader_.PrecedentsFor(pair, holder), workers_, warnings, notes));
    return intent ? Ok() : CheckNeededVersions(originals.closure, warnings);
  }

  // Earlier releases missed some constructors. Their bundles must still check, with a warning.
  Error CheckPair(const RootPair& pair, Warnings& warnings) const {
    std::string start_order;
    RETURN_IF_ERROR(CheckRoot(pair, workers_, start_order));
    if (start_order.empty()) return Ok();
    if (llvm::none_of(pair.files,
                      [](const BundledFile* file) {
                        return file != nullptr && file->manifest && file->manifest->format <= 2;
                      }) ||
        bundle_.intent != nullptr)
      return Fail(start_order);
    WarnOfOldFormat(bundle_.name, "start the libraries of " + pair.path + " in another order",
                    Split(start_order, "\n").front(), warnings);
    return Ok();
  }

  // Each file is verified with the first root that loads it.
  Error CheckPairs() {
    std::vector<std::pair<const RootPair*, LibraryId>> merges;
    for (const std::unique_ptr<RootPair>& pair : pairs_) {
      for (const LibraryId id : pair->files.ids()) {
        const BundledFile* file = pair->files[id];
        if (file != nullptr && (file->manifest || file->is_repointed) &&
            verified_.insert(file).second)
          merges.emplace_back(pair.get(), id);
      }
    }
    std::vector<std::pair<Warnings, Notes>> said(pairs_.size() + merges.size());
    RETURN_IF_ERROR(workers_.ForEach(pairs_.size(), [&](size_t i) {
      return About(pairs_[i]->path, CheckPair(*pairs_[i], said[i].first));
    }));
    RETURN_IF_ERROR(workers_.ForEach(merges.size(), [&](size_t i) {
      auto& [warnings, notes] = said[pairs_.size() + i];
      return CheckAsMerge(*merges[i].first, merges[i].second, warnings, notes);
    }));
    for (const auto& [warnings, notes] : said) AppendNew(warnings, notes, warnings_, notes_);
    pairs_.clear();
    return Ok();
  }

  const BundleToVerify& bundle_;
  const Binaries& before_;
  const Binaries& after_;
  WheelBoundary boundary_;
  PairLoader loader_;
  Workers& workers_;
  Warnings& warnings_;
  Notes& notes_;
  std::vector<std::unique_ptr<RootPair>> pairs_;  // that have not been checked yet
  std::set<Inode> roots_;                         // their originals
  std::set<std::string>
      expected_;  // the paths of the roots and of all that they load, with their folders
  std::map<std::pair<size_t, Inode>, const BundledFile*> places_;  // by scheme and original
  std::set<const BundledFile*> verified_;
  std::map<std::string, bool> kept_;  // by name, whether a flag or a rule keeps it
  std::set<std::string> member_names_;
  Requirements on_system_;
};

}  // namespace

Error VerifyBundle(const BundleToVerify& bundle, Workers& workers, Warnings& warnings,
                   Notes& notes) {
  Notes given_already;
  ASSIGN_OR_RETURN(const Binaries before,
                   FindBinaries(bundle.settings, bundle.input, bundle.arch, given_already));
  const std::string failure = bundle.name + " fails verification";
  Settings for_output = bundle.settings;
  for (std::string& folder : for_output.selection.exclude_dirs) {
    if (const auto within = bundle.input.Within(folder)) folder = bundle.output.PathOf(*within);
  }
  Binaries after;
  if (bundle.wheel != nullptr && before.arch != nullptr)
    RETURN_IF_ERROR(
        About(failure,
              FindBinaries(for_output, bundle.output, before.arch, given_already).moveInto(after)));
  return About(failure, BundleVerifier(bundle, before, after, workers, warnings, notes).Verify());
}

}  // namespace sold
