// What the runtime tells a member about itself, and how it recognises that member's file.
//
// A home depends on how the library was found, which --check-only cannot repeat. So the tables are
// held to the manifest here, and the manifest to the search only when a file is merged.
#include "base/path.h"
#include "formats/elf/dynamic.h"
#include "formats/elf/notes.h"
#include "loader/search.h"
#include "verify/merge/checks.h"

namespace sold::check {
namespace {

Error CheckLoadHeader(const Subject& subject, const Library& member, const Phdr& shown) {
  const Phdr* load = member.file->LoadAt(shown.p_vaddr, shown.p_memsz);
  const Range stored =
      load != nullptr ? MemoryRange(shown).Within(FileBackedRange(*load)) : Range();
  const Range moved = MemoryRange(shown).Shifted(subject.Bias(member.id));
  const bool agrees = load != nullptr && shown.p_flags == load->p_flags &&
                      shown.p_align == load->p_align && shown.p_paddr == shown.p_vaddr &&
                      shown.p_vaddr - shown.p_offset == load->p_vaddr - load->p_offset &&
                      shown.p_filesz == stored.size();
  if (agrees && subject.merged->LoadAt(moved.begin, moved.size()) != nullptr) return Ok();
  return Fail("dl_iterate_phdr would show a wrong segment at ", subject.Describe(moved.begin));
}

// All of the member that is alive has to be shown, and no header may lead to what is dead.
Error CheckHeaders(const Subject& subject, const Library& member, ArrayRef<Phdr> shown) {
  std::vector<Range> covered = subject.dead[member.id];
  for (; !shown.empty() && shown[0].p_type == PT_LOAD; shown = shown.drop_front()) {
    RETURN_IF_ERROR(CheckLoadHeader(subject, member, shown[0]));
    covered.push_back(MemoryRange(shown[0]));
  }
  llvm::sort(covered);
  std::vector<Phdr> others;
  llvm::copy_if(
      member.file->program_headers(), std::back_inserter(others), [&](const Phdr& header) {
        return header.p_type == PT_NOTE || header.p_type == PT_GNU_RELRO ||
               (header.p_type == PT_GNU_EH_FRAME && subject.claims[member.id]->frames.empty());
      });
  const auto is_covered = [&](const Phdr& load) {
    return Subtract(MemoryRange(load), covered).empty();
  };
  if (BytesOf(others) == BytesOf(shown) && llvm::all_of(member.file->loads(), is_covered))
    return Ok();
  return Fail("dl_iterate_phdr would show the wrong program headers for ", member.name);
}

LibraryId ExpectedLoader(const Closure& closure, const Library& member) {
  if (member.plugin != member.id) return member.is_root() ? kNoLibrary : member.loader()->id;
  return closure.is_program() ? closure.root().id : kNoLibrary;
}

Error CheckMember(const Subject& subject, const Library& member, const SoldIdentity& entry) {
  const ManifestMember& claim = *subject.claims[member.id];
  if (subject.String(entry.home) != claim.home)
    return Differs("the home of " + member.name + " is wrong", claim.home,
                   subject.String(entry.home));
  const uint32_t kind = member.runpath ? kSoldRunPath : member.rpath ? kSoldRpath : 0;
  const LibraryId loader = ExpectedLoader(subject.closure, member);
  const bool has_loader = loader.has_value() ? subject.MemberNumbered(entry.loader) == loader
                                             : entry.loader == kSoldNoLibrary;
  if (subject.String(entry.run_path) != claim.run_path || entry.run_path_kind != kind ||
      !has_loader) {
    return Fail("dlopen would search the wrong run path for ", member.name);
  }
  const uint64_t digest = claim.build_id.empty() ? member.file->mapping().Digest() : 0;
  if (subject.String(entry.build_id) != claim.build_id || entry.digest != digest ||
      entry.file_size != claim.size) {
    return Fail("dlopen would not recognise the file of ", member.name);
  }
  const bool has_block =
      entry.tls_offset == claim.tls_offset && entry.tls_size == member.file->RangeOf(PT_TLS).size();
  return has_block ? Ok() : Fail("dlinfo would give the wrong TLS block for ", member.name);
}

Error CheckKept(const Subject& subject, size_t number_among_kept, const SoldIdentity& entry) {
  const std::string& name = subject.manifest.kept[number_among_kept];
  SoldIdentity expected{};
  expected.first_label = entry.first_label;
  expected.home = entry.home;
  expected.run_path = entry.run_path;
  const Library* library = KeptLibraryNamed(subject, name);
  if (std::memcmp(&expected, &entry, sizeof entry) == 0 &&
      subject.String(entry.run_path) == subject.manifest.kept_folders[number_among_kept] &&
      (library == nullptr || KeptLibraryNamed(subject, subject.String(entry.home)) == library)) {
    return Ok();
  }
  return Fail("the runtime would not open the kept ", name, " as the loader did");
}

Error CheckOutput(const Models& models) {
  const Subject& subject = models.subject;
  RETURN_IF_ERROR(
      Compare("the number of the runtime's records of the file", 1, subject.runtime.output.size()));
  const SoldOutput& output = subject.runtime.output[0];
  const DynamicTables& dynamic = subject.merged->dynamic();
  const std::string_view run_path = dynamic.run_path();
  const bool has_path = subject.String(output.run_path) == run_path ||
                        (output.run_path == 0 && subject.manifest.options.runpath_edited);
  if (!has_path ||
      (!run_path.empty() && output.run_path_kind != (dynamic.rpath ? kSoldRpath : kSoldRunPath))) {
    return Differs("the runtime is wrong about the file's run path", run_path,
                   subject.String(output.run_path));
  }
  const char* probe = subject.String(output.probe).data();
  const bool is_export =
      models.after.process().Search({{probe, GnuHash(probe)}, "", Lookup::kDlsym}).library ==
      kMergedFile;
  return output.probe == 0 || is_export
             ? Ok()
             : Fail("the runtime would probe for ", probe, ", which is not an export");
}

bool LeadsToMember(const Closure& closure, const Library& member, llvm::StringRef home) {
  const LibrarySearch& search = *closure.search;
  const auto is_member = [&](const std::string& path) {
    return InodeOf(search.Resolve(path)) == member.file->mapping().inode();
  };
  const bool by_flag = member.place.source == Place::kFlag;
  const bool by_search_folder = (by_flag && !Contains(member.requests.front(), "/")) ||
                                member.place.source == Place::kEnvironment ||
                                member.place.source == Place::kCustom;
  if (home.consume_front("$ORIGIN/"))
    return !by_search_folder &&
           is_member(JoinPath(RealPath(search.Resolve(closure.root().origin)), home));
  if (home.startswith("/"))
    return !by_search_folder && !by_flag && is_member(search.LocalPath(home));
  const std::string path = JoinPath(RealPath(search.Resolve(member.origin)), FileName(member.path));
  return !member.place.is_system() && EndsWith(path, Cat("/", home));
}

// dladdr must give the symbol that it gave before. It takes the first of those that fit, so each
// member's labels have to be its own symbols, in their order. Only a private one may be missing.
struct Label {
  const Sym* symbol = nullptr;  // null if the index is out of range
  const char* name = "";
};

Label Read(const Subject& subject, uint32_t label) {
  const DynamicTables& dynamic = subject.merged->dynamic();
  const ArrayRef<Sym> table =
      (label & kSoldLabelUnexported) != 0 ? subject.runtime.unexported : dynamic.symbols;
  if ((label & kSoldLabelIndex) >= table.size()) return {};
  const Sym& symbol = table[label & kSoldLabelIndex];
  if ((label & kSoldLabelNamedInStrings) != 0)
    return {&symbol, subject.String(symbol.st_name).data()};
  if (symbol.st_name >= dynamic.strings.size()) return {};
  return {&symbol, TextOf(dynamic.strings).data() + symbol.st_name};
}

// An IFUNC that a kept library uses is exported as a thunk, which lies outside the members.
bool Describes(const Subject& subject, Label label, const Sym& original, uint64_t bias) {
  const Sym& found = *label.symbol;
  if (original.getType() == STT_GNU_IFUNC && found.getType() == STT_FUNC)
    return found.st_value >= subject.EndOfMembers();
  return found.st_value == original.st_value + bias && found.st_size == original.st_size &&
         found.getType() == original.getType();
}

Error CheckLabelsOf(const Models& models, const Library& member, ArrayRef<uint32_t> labels) {
  const Subject& subject = models.subject;
  const ArrayRef<Sym> exports = subject.merged->dynamic().symbols;
  const Range hashed = member.dynamic().hashed;
  for (uint32_t i = hashed.begin; i < hashed.end; ++i) {
    if (labels.size() > kPrefetchDistance && labels[kPrefetchDistance] < exports.size()) {
      FetchAhead(&exports[labels[kPrefetchDistance]]);
      subject.merged->PrefetchSymbolName(labels[kPrefetchDistance / 2]);
    }
    const Sym& original = member.dynamic().symbols[i];
    if (!IsDefinition(original) || original.getType() == STT_TLS || original.st_shndx == SHN_ABS)
      continue;
    const char* name = models.before.process().NameText(member.id, i);
    const Label next = labels.empty() ? Label() : Read(subject, labels.front());
    if (next.symbol != nullptr && std::strcmp(next.name, name) == 0 &&
        Describes(subject, next, original, subject.Bias(member.id))) {
      labels = labels.drop_front();
    } else if (subject.FlagsMakePublic(member.id, name) &&
               (subject.is_glibc() || !member.file->IsHiddenVersion(i))) {
      return Fail("dladdr would not know ", Demangle(name), " in ", member.name);
    }
  }
  return labels.empty() ? Ok() : Fail("dladdr would give a symbol that ", member.name, " lacks");
}

}  // namespace

Error CheckIdentities(const Models& models) {
  const Subject& subject = models.subject;
  const RuntimeView& tables = subject.runtime;
  const bool has_identities = subject.manifest.format > 1 && models.wrappers.wraps_calls();
  RETURN_IF_ERROR(Compare("the number of the runtime's identities",
                          has_identities ? tables.libraries.size() : 0, tables.identities.size()));
  if (!has_identities) return Ok();
  size_t kept = 0;
  size_t headers = 0;
  for (uint32_t number = 0; number < tables.identities.size(); ++number) {
    const SoldIdentity& entry = tables.identities[number];
    const LibraryId id = subject.MemberNumbered(number);
    if (!id.has_value()) {
      RETURN_IF_ERROR(CheckKept(subject, kept++, entry));
      continue;
    }
    RETURN_IF_ERROR(CheckMember(subject, subject.closure[id], entry));
    if (entry.headers.first != headers ||
        entry.headers.count > tables.member_headers.size() - headers)
      return Fail("the runtime's program headers are damaged");
    RETURN_IF_ERROR(CheckHeaders(subject, subject.closure[id],
                                 tables.member_headers.slice(headers, entry.headers.count)));
    headers += entry.headers.count;
  }
  return CheckOutput(models);
}

Error CheckHomes(const Subject& subject) {
  if (subject.runtime.identities.empty()) return Ok();
  for (const Library& member : subject.closure.members()) {
    const ManifestMember& claim = *subject.claims[member.id];
    if (member.is_root() ? !claim.home.empty()
                         : !LeadsToMember(subject.closure, member, claim.home)) {
      return Differs("the home of " + member.name + " is wrong", member.path, claim.home);
    }
    const std::vector<std::string> searched = Split(claim.run_path, ":");
    for (const std::string& entry : Split(member.run_path(), ":")) {
      if (subject.manifest.options.runpath_edited ||
          llvm::is_contained(searched, subject.closure.search->ExpandTokens(entry, "$ORIGIN")))
        continue;
      return Differs("dlopen would search the wrong run path for " + member.name, entry,
                     claim.run_path);
    }
  }
  return Ok();
}

Error CheckLabels(const Models& models, Workers& workers) {
  const Subject& subject = models.subject;
  const ArrayRef<SoldIdentity> identities = subject.runtime.identities;
  const ArrayRef<uint32_t> labels = subject.runtime.labels;
  return workers.ForEach(identities.size(), [&](size_t number) -> Error {
    const Range own = {identities[number].first_label, number + 1 < identities.size()
                                                           ? identities[number + 1].first_label
                                                           : labels.size()};
    const LibraryId id = subject.MemberNumbered(number);
    if (own.begin > own.end || own.end > labels.size() || (!id.has_value() && !own.empty()))
      return Fail("dladdr's table is damaged");
    if (!id.has_value() || subject.manifest.format < 3) return Ok();
    return CheckLabelsOf(models, subject.closure[id], labels.slice(own.begin, own.size()));
  });
}

}  // namespace sold::check
