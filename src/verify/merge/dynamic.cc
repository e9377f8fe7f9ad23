#include "formats/elf/dynamic.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringSet.h>

#include <map>
#include <set>

#include "base/path.h"
#include "loader/known_libraries.h"
#include "loader/search.h"
#include "verify/merge/checks.h"

namespace sold::check {
namespace {

Error CheckTags(const Subject& subject) {
  constexpr int64_t kTags[] = {
      DT_NEEDED,       DT_SONAME,        DT_RPATH,           DT_RUNPATH,  kDtAudit,
      kDtDepAudit,     DT_PREINIT_ARRAY, DT_PREINIT_ARRAYSZ, DT_INIT,     DT_INIT_ARRAY,
      DT_INIT_ARRAYSZ, DT_FINI_ARRAY,    DT_FINI_ARRAYSZ,    DT_GNU_HASH, DT_STRTAB,
      DT_STRSZ,        DT_SYMTAB,        DT_SYMENT,          DT_VERSYM,   DT_VERDEF,
      DT_VERDEFNUM,    DT_VERNEED,       DT_VERNEEDNUM,      DT_RELA,     DT_RELASZ,
      DT_RELAENT,      DT_RELACOUNT,     DT_JMPREL,          DT_PLTRELSZ, DT_PLTREL,
      DT_PLTGOT,       DT_DEBUG,         DT_FLAGS,           DT_FLAGS_1};
  const ElfFile& merged = *subject.merged;
  const DynamicTables& dynamic = merged.dynamic();
  std::set<int64_t> seen;
  for (const Dyn& entry : dynamic.entries) {
    if (!llvm::is_contained(kTags, entry.tag) ||
        (!seen.insert(entry.tag).second && entry.tag != DT_NEEDED)) {
      return Fail("the dynamic section has a stray entry with tag ", Hex(entry.tag));
    }
  }
  if (!dynamic.gnu_hash || !merged.Tag(DT_SYMENT) ||
      (merged.Tag(DT_RELA) && !merged.Tag(DT_RELAENT)) ||
      (merged.Tag(DT_JMPREL) && (!merged.Tag(DT_PLTREL) || !merged.Tag(DT_PLTGOT))) ||
      merged.Tag(DT_DEBUG) !=
          (subject.closure.is_program() ? std::optional<uint64_t>(0) : std::nullopt)) {
    return Fail("the dynamic section lacks an entry");
  }
  const ElfFile& root = *subject.closure.root().file;
  for (const int64_t tag : {kDtAudit, kDtDepAudit}) {
    if (root.StringTag(tag) != merged.StringTag(tag)) {
      return Differs("the audit library is wrong", root.StringTag(tag), merged.StringTag(tag));
    }
  }
  const std::string& renamed = subject.manifest.options.soname;
  if (renamed.empty() ? dynamic.soname != root.dynamic().soname
                      : FileName(dynamic.soname) != renamed) {
    return Differs("the soname is wrong", renamed.empty() ? root.dynamic().soname : renamed,
                   dynamic.soname);
  }
  return Ok();
}

bool BindsToOwnUniqueSymbol(const Side& side, LibraryId id) {
  return side.process().AnyBinding(id, [&](uint32_t, Lookup, Found winner) {
    return side.IsInside(winner) && side.process().Symbol(winner).getBinding() == STB_GNU_UNIQUE;
  });
}

// glibc never unloads a file to whose unique symbol it has bound anything. If members were held
// that way, the merged file must be too: by such a binding, or else by DF_1_NODELETE.
bool ShouldNeverUnload(const Models& models) {
  const Subject& subject = models.subject;
  if (subject.closure.is_program() || !subject.is_glibc() ||
      llvm::none_of(subject.closure.members(), [&](const Library& member) {
        return !subject.Defers(member) && BindsToOwnUniqueSymbol(models.before, member.id);
      })) {
    return false;
  }
  return (subject.merged->dynamic().flags_1 & DF_1_NODELETE) != 0 ||
         !BindsToOwnUniqueSymbol(models.after, kMergedFile);
}

// Whether a member without DF_1_NODEFLIB depends on the system's folders.
bool MemberSearchesSystem(const Closure& closure) {
  for (const Library& member : closure.members()) {
    if (member.no_default_folders) continue;
    if (member.file->Imports("dlopen")) return true;
    for (const LibraryId need : member.needs) {
      const Library& kept = closure[need];
      if (kept.is_member() ||
          (!closure.is_program() && IsKnownAs(kept.name, KnownLibrary::kInEveryProcess)))
        continue;
      if (!kept.file || kept.place.is_system()) return true;
    }
  }
  return false;
}

Error CheckFlags(const Models& models) {
  const Subject& subject = models.subject;
  const Closure& closure = subject.closure;
  const DynamicTables& found = subject.merged->dynamic();
  uint64_t flags = closure.root().dynamic().flags & DF_ORIGIN;
  uint64_t flags_1 = closure.root().dynamic().flags_1 & ~uint64_t{DF_1_PIE | DF_1_NODEFLIB};
  bool all_bind_now = true;
  for (const Library& member : closure.members()) {
    const DynamicTables& own = member.dynamic();
    flags |= own.flags & DF_STATIC_TLS;
    if (subject.Defers(member)) continue;
    flags_1 |=
        own.flags_1 & (DF_1_NODELETE | (member.loaded_at_start() ? uint64_t{DF_1_NOOPEN} : 0));
    all_bind_now &= (own.flags & DF_BIND_NOW) != 0;
  }
  if (subject.manifest.format > 1 && subject.is_glibc() && !closure.is_program() &&
      closure.member_list.size() == 1)
    flags |= closure.root().dynamic().flags & DF_SYMBOLIC;
  if (closure.is_program() && !subject.merged->is_fixed()) flags_1 |= DF_1_PIE;
  if (closure.root().no_default_folders && !MemberSearchesSystem(closure)) flags_1 |= DF_1_NODEFLIB;
  if (ShouldNeverUnload(models)) flags_1 |= DF_1_NODELETE;

  const auto compare_1 = [&](uint64_t mask) {
    return Compare("DT_FLAGS_1", flags_1 & mask, found.flags_1 & mask);
  };
  constexpr uint64_t kOfDlopen = DF_1_NODEFLIB | DF_1_NOOPEN;
  RETURN_IF_ERROR(
      subject.FaultOfFormat1("not search or open as its members did", compare_1(kOfDlopen)));
  // Under glibc, whether each call is lazy is checked word by word.
  RETURN_IF_ERROR(compare_1(~(kOfDlopen | DF_1_NOW)));
  RETURN_IF_ERROR(Compare("DT_FLAGS", flags, found.flags & ~uint64_t{DF_BIND_NOW}));
  if (subject.is_glibc() || all_bind_now || (found.flags & DF_BIND_NOW) == 0) return Ok();
  return subject.FaultOfFormat1("not open lazily under musl",
                                Fail("it asks to be bound at once, and a member did not"));
}

// glibc runs a program's own constructors from the dynamic section. All else is the runtime's job.
Error CheckStartAndExit(const Subject& subject) {
  const DynamicTables& dynamic = subject.merged->dynamic();
  const DynamicTables& root = subject.closure.root().dynamic();
  const bool starts = subject.root_claim().starts;
  const auto compare_array = [&](std::string_view what, Range original, Range found) -> Error {
    const Range expected =
        starts && !original.empty() ? original.Shifted(subject.root_claim().bias) : Range();
    RETURN_IF_ERROR(Compare(what, expected.begin, found.begin));
    return Compare(Cat("the size of ", what), expected.size(), found.size());
  };
  RETURN_IF_ERROR(compare_array("DT_PREINIT_ARRAY", root.preinit_array, dynamic.preinit_array));
  RETURN_IF_ERROR(Compare(
      "DT_INIT",
      subject.boots() && starts && root.init != 0 ? root.init + subject.root_claim().bias : 0,
      dynamic.init));
  RETURN_IF_ERROR(Compare("the size of DT_FINI_ARRAY", kWord, dynamic.fini_array.size()));
  if (subject.boots()) return compare_array("DT_INIT_ARRAY", root.init_array, dynamic.init_array);
  return Compare("the size of DT_INIT_ARRAY", kWord, dynamic.init_array.size());
}

// The search is repeated as if the merged file lay where the root does.
Error CheckNeeded(const Models& models) {
  const Subject& subject = models.subject;
  const Closure& closure = subject.closure;
  const DynamicTables& dynamic = subject.merged->dynamic();
  const std::string_view run_path = dynamic.run_path();
  if (Digest(BytesOf(run_path)) != subject.manifest.run_path_digest) {
    return Fail("the run path has changed since the merge", Detail("found", run_path));
  }
  const bool edited = subject.manifest.options.runpath_edited;
  const std::vector<std::string> entries = Split(run_path, ":");
  for (const std::string& entry : Split(closure.root().run_path(), ":")) {
    if (!edited && (!llvm::is_contained(entries, entry) ||
                    (closure.root().rpath && !dynamic.rpath && !run_path.empty()))) {
      return Differs("the root's run path is not kept", entry, run_path);
    }
  }
  const Requester output =
      closure.root().WithRunPath(run_path, dynamic.rpath.has_value(),
                                 subject.is_glibc() && (dynamic.flags_1 & DF_1_NODEFLIB) != 0);

  std::vector<LibraryId> listed;
  for (const std::string_view name : dynamic.needed) {
    const Library& library = *KeptLibraryNamed(subject, name);
    if (!listed.empty() && !(listed.back() < library.id))
      return Fail(name, " is out of order among the needed libraries");
    listed.push_back(library.id);
    if (edited || !library.file || library.place.source == Place::kFlag ||
        IsPartOfLibc(library.name))
      continue;
    const SearchResult again = closure.search->Find(name, output, /*system_too=*/true);
    if (!again.file || again.file->inode() != library.file->mapping().inode()) {
      return Differs(Cat("it would load another ", name), library.path,
                     again.file ? again.path : "none");
    }
  }
  for (const Library& member : closure.members()) {
    if (subject.Defers(member)) continue;
    for (const LibraryId need : member.needs) {
      if (closure[need].is_member() || std::binary_search(listed.begin(), listed.end(), need))
        continue;
      return Fail("it does not need ", closure[need].name, ", as ", member.name, " does");
    }
  }
  return Ok();
}

Error CheckVersionDefinitions(const Subject& subject) {
  const DynamicTables& dynamic = subject.merged->dynamic();
  RETURN_IF_ERROR(Compare("DT_VERDEFNUM", dynamic.version_definitions.size(),
                          subject.merged->Tag(DT_VERDEFNUM).value_or(0)));
  llvm::StringSet<> defined;
  for (const VersionDefinition& version : dynamic.version_definitions) {
    const size_t index = &version - dynamic.version_definitions.data() + 1;
    if (version.hash != SysvHash(version.name) || version.index != index ||
        version.flags != (index == 1 ? VER_FLG_BASE : 0)) {
      return Fail("the definition of version ", version.name, " is damaged");
    }
    if (index != 1) defined.insert(version.name);
  }
  for (const Library& member : subject.closure.members()) {
    if (!member.is_root() && subject.manifest.options.exports != "all" &&
        subject.claims[member.id]->loader_names.empty())
      continue;
    for (const VersionDefinition& version : member.dynamic().version_definitions) {
      if ((version.flags & VER_FLG_BASE) != 0 || defined.contains(version.name) ||
          version.name == "SOLD_BASE")
        continue;
      return Fail(member.name, "'s version ", version.name, " is missing");
    }
  }
  return Ok();
}

Error CheckVersionNeeds(const Subject& subject) {
  const DynamicTables& dynamic = subject.merged->dynamic();
  std::map<std::pair<const Library*, std::string_view>, uint16_t> flags;
  std::set<std::string_view> files;
  size_t index = std::max<size_t>(dynamic.version_definitions.size(), 1);
  for (const VersionNeed& need : dynamic.version_needs) {
    const Library* library = KeptLibraryNamed(subject, need.file);
    if (library == nullptr || need.hash != SysvHash(need.name) || need.index != ++index ||
        (need.flags & ~VER_FLG_WEAK) != 0) {
      return Fail("its need for version ", need.name, " of ", need.file, " is damaged");
    }
    flags[{library, need.name}] = need.flags;
    files.insert(need.file);
  }
  RETURN_IF_ERROR(
      Compare("DT_VERNEEDNUM", files.size(), subject.merged->Tag(DT_VERNEEDNUM).value_or(0)));
  for (const Library& member : subject.closure.members()) {
    if (subject.Defers(member)) continue;
    for (const VersionNeed& need : member.dynamic().version_needs) {
      const Library* library = subject.closure.Named(need.file);
      if (library == nullptr || library->is_member()) continue;
      const auto found = flags.find({library, need.name});
      if (found == flags.end() || (found->second & ~need.flags) != 0) {
        return Fail("it does not need version ", need.name, " of ", need.file, ", as ", member.name,
                    " does");
      }
    }
  }
  return Ok();
}

}  // namespace

Error CheckDynamic(const Models& models, Accounted& accounted) {
  const Subject& subject = models.subject;
  const DynamicTables& dynamic = subject.merged->dynamic();
  accounted.Add(
      Range::Sized(subject.merged->RangeOf(PT_DYNAMIC).begin, BytesOf(dynamic.entries).size()));
  accounted.Add(dynamic.extents);
  RETURN_IF_ERROR(CheckTags(subject));
  RETURN_IF_ERROR(CheckFlags(models));
  RETURN_IF_ERROR(CheckStartAndExit(subject));
  RETURN_IF_ERROR(CheckNeeded(models));
  RETURN_IF_ERROR(CheckVersionDefinitions(subject));
  return CheckVersionNeeds(subject);
}

}  // namespace sold::check
