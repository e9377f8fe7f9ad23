#include "verify/merge/subject.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringSet.h>

#include "base/path.h"
#include "formats/elf/notes.h"
#include "formats/manifest/stored_payload.h"
#include "loader/loading.h"

namespace sold::check {
namespace {

// Hands a table out from front to back.
template <typename Entry>
class Slicer {
 public:
  explicit Slicer(ArrayRef<Entry> table) : table_(table) {}

  ArrayRef<Entry> Take(SoldSlice slice) {
    fits_ &= slice.first == taken_ && slice.count <= table_.size() - taken_;
    return fits_ ? table_.slice(std::exchange(taken_, taken_ + slice.count), slice.count)
                 : ArrayRef<Entry>();
  }
  bool is_used_up() const { return fits_ && taken_ == table_.size(); }

 private:
  ArrayRef<Entry> table_;
  size_t taken_ = 0;
  bool fits_ = true;
};

// The manifest has file names alone. A path for one may be given again, with the same flag.
std::vector<std::string> WithPaths(std::vector<std::string> names, std::vector<std::string> given,
                                   const std::vector<std::string>& also_given = {}) {
  llvm::append_range(given, also_given);
  for (std::string& name : names) {
    const auto path = llvm::find_if(given, [&](auto& one) { return FileName(one) == name; });
    if (path == given.end()) continue;
    name = *path;
    given.erase(path);
  }
  return names;
}

// What is added to the root's needs is for the manifest to say if `as_stored`, and else for the
// flags.
Expected<Closure> LoadOriginals(const Settings& settings, bool as_stored,
                                const Precedents& precedents, const Manifest& manifest) {
  const ManifestOptions& stored = manifest.options;
  ASSIGN_OR_RETURN(Additions additions, Additions::From(settings));
  if (as_stored) {
    llvm::append_range(additions.plugins_in_folders, additions.plugins_in_data);
    additions = {WithPaths(stored.add_so, additions.needs, additions.needs_if_found),
                 {},
                 WithPaths(stored.add_plugins, additions.plugins, additions.plugins_in_folders),
                 {}};
  }
  ASSIGN_OR_RETURN(Closure closure,
                   LoadLibraries(settings.input, settings.search, additions, precedents));
  for (size_t i = 0; i < stored.rename_from.size(); ++i)
    RETURN_IF_ERROR(
        closure.renames.Add({stored.rename_from[i], stored.rename_to[i], "the manifest"}));
  llvm::StringSet<> members;
  for (const ManifestMember& member : llvm::drop_begin(manifest.members))
    members.insert(member.name);
  RETURN_IF_ERROR(Partition(closure, [&](const Library& library) -> std::optional<KeptBecause> {
    // A member that is not found may have been asked for by another name than its soname.
    const bool merged = library.file ? members.contains(library.name)
                                     : !llvm::is_contained(manifest.kept, library.name);
    if (merged) return std::nullopt;
    return {{KeptBecause::kAsStored}};
  }));
  return closure;
}

std::string Identity(std::string_view build_id, std::string_view digest, uint64_t size) {
  return Cat(build_id.empty() ? "digest " : "build id ", build_id.empty() ? digest : build_id, ", ",
             size, " bytes");
}

Error CheckInputsAreUnchanged(const Subject& subject) {
  const Closure& closure = subject.closure;
  const std::vector<ManifestMember>& claimed = subject.manifest.members;
  std::vector<std::string> changes;
  for (size_t i = 0; i < std::max(claimed.size(), closure.member_list.size()); ++i) {
    const Library* library = i < closure.member_list.size() ? closure.member_list[i] : nullptr;
    // A root without a soname may have been renamed.
    const bool nameless_root = i == 0 && closure.root().dynamic().soname.empty();
    if (library == nullptr || i >= claimed.size() ||
        (library->name != claimed[i].name && !nameless_root)) {
      changes.push_back(Cat("the set of libraries has changed since the merge",
                            Detail("merged", i < claimed.size() ? claimed[i].name : "no more"),
                            Detail("now", library != nullptr ? library->path : "no more")));
      break;
    }
    const Bytes bytes = library->file->bytes();
    // The manifest has a digest where the sold that wrote it found no build id.
    const std::string id = claimed[i].build_id.empty() ? "" : BuildId(*library->file);
    const std::string now = Identity(id, id.empty() ? DigestOf(*library->file) : "", bytes.size());
    const std::string then = Identity(claimed[i].build_id, claimed[i].digest, claimed[i].size);
    if (now != then) {
      changes.push_back(Cat(library->path, " has changed since the merge", Detail("merged", then),
                            Detail("now", now)));
    }
  }
  if (changes.empty()) return Ok();
  return Fail(Join(changes, "\n"), Detail("hint", "merge again to take in the change"));
}

Error CheckClaims(Subject& subject) {
  subject.claims.resize(subject.closure.size());
  uint64_t end = subject.merged->extent().begin;
  for (size_t i = 0; i < subject.closure.member_list.size(); ++i) {
    const Library& library = *subject.closure.member_list[i];
    const ManifestMember& claim = subject.manifest.members[i];
    subject.claims[library.id] = &claim;
    if (!(claim.addresses == library.file->extent().Shifted(claim.bias)) ||
        claim.addresses.begin < end || claim.addresses.end > subject.merged->extent().end ||
        claim.plugin == library.loaded_at_start() ||
        (subject.manifest.format != 1 && claim.holds != InnerMembers(*library.file)) ||
        (library.file->is_fixed() && claim.bias != 0)) {
      return Fail("the manifest's entry for ", library.name, " is wrong");
    }
    end = claim.addresses.end;
  }
  return Ok();
}

// Fails unless the parts follow one another, and leave nothing over.
Expected<ByLibrary<PluginTables>> SplitPluginTables(const Closure& closure,
                                                    const RuntimeView& runtime,
                                                    bool defers_plugins) {
  ByLibrary<PluginTables> tables(closure.size());
  Slicer protections(runtime.late_protections);
  Slicer relative(runtime.late_relative);
  Slicer imports(runtime.late_imports);
  Slicer writes(runtime.late_writes);
  const auto damaged = [] { return Fail("the runtime's tables for plugins are damaged"); };

  // The kept libraries here may not be those at the merge, so only the members are counted.
  ArrayRef<SoldLateLibrary> records = runtime.late_libraries;
  ArrayRef<const Library*> members = closure.member_list;
  for (const SoldLibrary& entry : runtime.libraries) {
    const bool is_member = (entry.flags & kSoldMember) != 0;
    const bool is_late = defers_plugins && (entry.flags & kSoldLoadedLater) != 0;
    if ((is_member && members.empty()) || (is_late && records.empty())) return damaged();
    if (is_member && is_late) {
      PluginTables& own = tables[members.front()->id];
      own.record = records.data();
      own.protections = protections.Take(own.record->protections);
      own.seals = protections.Take(own.record->seals);
      own.relative = relative.Take(own.record->relative);
      own.writes = writes.Take(own.record->writes);
      own.imports = imports.Take(own.record->imports);
    } else if (is_late && !AllZero(BytesOf(records.take_front()))) {
      return damaged();
    }
    members = members.drop_front(is_member ? 1 : 0);
    records = records.drop_front(is_late ? 1 : 0);
  }
  const auto lacks_record = [&](const Library& member) {
    return (defers_plugins && !member.loaded_at_start()) != (tables[member.id].record != nullptr);
  };
  if (!records.empty() || !protections.is_used_up() || !relative.is_used_up() ||
      !imports.is_used_up() || !writes.is_used_up() ||
      llvm::any_of(closure.members(), lacks_record)) {
    return damaged();
  }
  return tables;
}

Error NumberLibraries(Subject& subject) {
  const Manifest& manifest = subject.manifest;
  const ArrayRef<SoldLibrary> entries = subject.runtime.libraries;
  RETURN_IF_ERROR(Compare("the runtime's count of libraries",
                          manifest.members.size() + manifest.kept.size(), entries.size()));
  const auto is_member = [](const SoldLibrary& entry) { return (entry.flags & kSoldMember) != 0; };
  RETURN_IF_ERROR(Compare("the runtime's count of members", manifest.members.size(),
                          llvm::count_if(entries, is_member)));
  auto member = subject.closure.member_list.begin();
  for (const SoldLibrary& entry : entries)
    subject.members_by_number.push_back(is_member(entry) ? (*member++)->id : kNoLibrary);
  return SplitPluginTables(subject.closure, subject.runtime, manifest.defers_plugins)
      .moveInto(subject.plugin_tables);
}

// Another build of sold has another runtime, which only its digest can vouch for.
Error CheckRuntimeCode(Subject& subject, std::vector<std::string>& notes) {
  const Manifest& manifest = subject.manifest;
  ASSIGN_OR_RETURN(subject.runtime, ReadRuntime(*subject.merged, manifest));
  const Bytes code = subject.runtime.code;
  if (Digest(code) != manifest.runtime_digest) {
    return Differs("the runtime's code is damaged", "digest " + manifest.runtime_digest,
                   "digest " + Digest(code));
  }
  const std::string_view arch = subject.closure.arch->name;
  if (code != RuntimeImage(arch) && code != SmallRuntimeImage(arch)) {
    notes.emplace_back(
        "another build of sold wrote this file's runtime; its code was checked only against the "
        "manifest's digest");
  }
  return Ok();
}

}  // namespace

Error Subject::FaultOfFormatsUpTo(uint64_t format, std::string_view effect, Error fault) const {
  if (!fault || manifest.format > format) return fault;
  const std::string cause = Split(llvm::toString(std::move(fault)), "\n").front();
  const std::lock_guard<std::mutex> lock(warnings_mutex);
  std::string& first = warnings.try_emplace(std::string(effect), cause).first->second;
  first = std::min(first, cause);  // whichever thread came first
  return Ok();
}

std::string_view Subject::String(uint32_t offset) const {
  const std::string_view rest =
      TextOf(runtime.strings).substr(std::min<size_t>(offset, runtime.strings.size()));
  const size_t end = rest.find('\0');
  return end != std::string_view::npos ? rest.substr(0, end) : "\n(outside the table)";
}

bool Subject::FlagsMakePublic(LibraryId id, const char* name) const {
  const std::string_view exports = manifest.options.exports;
  const Library& member = closure[id];

  if (exports == "all" || (exports == "root" && member.is_root())) return true;
  return !manifest.options.export_list.empty() && export_list.Matches(name);
}

LibraryId Subject::MemberAt(uint64_t address) const {
  const auto claim = llvm::partition_point(
      manifest.members, [&](const ManifestMember& one) { return one.addresses.end <= address; });
  if (claim == manifest.members.end() || !claim->addresses.Contains(address)) return kNoLibrary;
  return closure.member_list[claim - manifest.members.begin()]->id;
}

std::string Subject::Describe(uint64_t address) const {
  const LibraryId id = MemberAt(address);
  if (id == kNoLibrary) return Hex(address);
  return Cat(Hex(address), " (", closure[id].name, "+", Hex(address - Bias(id)), ")");
}

Expected<std::unique_ptr<Subject>> LoadSubject(const Settings& settings, const Intent* intent,
                                               const Precedents& precedents, Notes& notes) {
  const std::string& name = settings.output.path;
  auto subject = std::make_unique<Subject>();
  subject->is_in_bundle = precedents.meaning_of != nullptr;
  auto mapping = MappedFile::Open(intent != nullptr ? intent->file : name);
  if (!mapping) return About(name, mapping.takeError());
  ASSIGN_OR_RETURN(subject->stored, ElfFile::Read(std::move(*mapping), name));
  RETURN_IF_ERROR(About(name, InnerProgramOf(subject->stored).moveInto(subject->merged)));
  auto manifest = ReadManifest(*subject->merged);
  if (!manifest) return About(name, manifest.takeError());
  subject->manifest = std::move(*manifest);
  ASSIGN_OR_RETURN(subject->export_list, Globs::Create(subject->manifest.options.export_list));
  ASSIGN_OR_RETURN(subject->closure,
                   LoadOriginals(settings, intent == nullptr, precedents, subject->manifest));
  RETURN_IF_ERROR(CheckInputsAreUnchanged(*subject));
  RETURN_IF_ERROR(About(name, CheckClaims(*subject)));
  RETURN_IF_ERROR(About(name, CheckRuntimeCode(*subject, notes)));
  RETURN_IF_ERROR(About(name, NumberLibraries(*subject)));
  return subject;
}

}  // namespace sold::check
