#include "report/report.h"

#include "base/path.h"
#include "formats/elf/dynamic.h"
#include "formats/elf/notes.h"
#include "formats/gpu/kpack.h"
#include "formats/manifest/stored_payload.h"

namespace sold {
namespace {

std::string Reason(const Closure& closure, const Library& library) {
  if (!library.is_member()) return library.kept->Describe();
  if (library.is_root()) return "the input";
  if (library.plugin == library.id) return Cat("a plugin, by ", FlagOf(library.asked_for));
  if (llvm::is_contained(closure.added, library.requests.front())) return "added by --add-so";
  return "needed by " + library.loader()->name;
}

// A carried file takes over the entry of the kept library that it is, if there is one.
LibraryReport& EntryOfCarried(const std::string& name, bool is_library, MergeReport& report) {
  const auto is_it = [&](const LibraryReport& entry) {
    return !entry.is_member && entry.name == name;
  };
  const auto kept = is_library ? llvm::find_if(report.libraries, is_it) : report.libraries.end();
  LibraryReport& entry =
      kept != report.libraries.end() ? *kept : report.libraries[report.libraries.Add({})];
  entry.name = name;
  entry.is_carried = true;
  return entry;
}

LibraryReport DescribeInput(const Closure& closure, const Library& library) {
  LibraryReport entry;
  entry.name = library.name;
  entry.is_member = library.is_member();
  entry.is_plugin = !library.loaded_at_start();
  entry.reason = Reason(closure, library);
  if (!library.is_root()) entry.loader = library.loader()->id;
  for (const LibraryId need : library.needs) entry.needs.push_back(closure[need].name);
  if (!library.file) return entry;

  const ElfFile& file = *library.file;
  entry.path = library.path;
  entry.build_id = BuildId(file);
  entry.size = file.bytes().size();
  if (UsesKpack(file)) entry.kpack_archives = KpackArchives(file);
  if (!library.is_member()) return entry;

  const DynamicTables& dynamic = file.dynamic();
  entry.symbols = dynamic.symbols.size() - 1;
  entry.relocations = dynamic.relative_rela.size() + dynamic.rela.size() + dynamic.plt_rela.size() +
                      UnpackRelr(dynamic.relr).size();
  entry.gpu_embedded = EmbeddedGpuCode(file, file.extent());
  entry.gpu_before = Sum(GpuCodeInSections(file), *entry.gpu_embedded);
  return entry;
}

void AddWhatOnlyOutputTells(const ElfFile& merged, const Manifest& manifest, MergeReport& report) {
  report.output_size = merged.bytes().size();
  std::vector<LibraryId> members;
  llvm::copy_if(report.libraries.ids(), std::back_inserter(members),
                [&](LibraryId id) { return report.libraries[id].is_member; });
  AddWhatOutputTells(merged, manifest, members, report);
}

}  // namespace

void AddWhatOutputTells(const ElfFile& merged, const Manifest& manifest,
                        ArrayRef<LibraryId> members, MergeReport& report) {
  const GpuSections sections = GpuSections::Of(merged);
  for (const auto& [id, member] : llvm::zip(members, manifest.members)) {
    LibraryReport& entry = report.libraries[id];
    entry.addresses = member.addresses;
    if (!entry.gpu_embedded) {
      std::vector<Range> in_sections;
      for (const ManifestGpuCode& code : member.gpu_code) in_sections.push_back(code.addresses);
      llvm::sort(in_sections);
      entry.gpu_embedded = EmbeddedGpuCode(merged, Subtract(member.addresses, in_sections));
    }
    entry.gpu_after = Sum(GpuCodeInSections(merged, sections, member), *entry.gpu_embedded);
    if (!entry.kpack_archives && UsesKpack(merged, member.addresses))
      entry.kpack_archives = KpackArchives(merged, member.addresses);
    for (const InnerMember& inner : member.holds) entry.holds.push_back(inner.name);
  }
}

void MergeReport::ForgetOutput() {
  output_size = 0;
  for (LibraryReport& entry : libraries) {
    entry.addresses = {};
    entry.gpu_after.reset();
    entry.holds.clear();
  }
}

MergeReport ReportOnInputs(const Closure& closure) {
  MergeReport report;
  for (const Library& library : closure.libraries)
    report.libraries.Add(DescribeInput(closure, library));
  return report;
}

Expected<MergeReport> BuildReport(const Closure& closure, const Payload* payload,
                                  const ElfFile* merged) {
  MergeReport report = ReportOnInputs(closure);
  for (const CarriedFile& file : FilesOf(payload)) {
    LibraryReport& entry = EntryOfCarried(file.name, file.kind == kPayloadLibrary, report);
    entry.path = file.path;
    entry.size = file.bytes().size();
    entry.build_id = file.elf ? BuildId(*file.elf) : "";
    if (entry.reason.empty() || file.is_fallback) entry.reason = file.reason;
  }
  std::set<std::string> fallbacks;
  for (const CarriedNode& node : NodesOf(payload)) {
    if (node.is_fallback || fallbacks.count(FolderOf(node.path)) != 0) fallbacks.insert(node.path);
    if (node.is_passage || node.is_folder()) continue;
    LibraryReport& entry = EntryOfCarried(node.path, /*is_library=*/false, report);
    entry.path = node.source;
    entry.size = node.bytes().size();
    entry.reason = fallbacks.count(node.path) != 0 ? "by --add-fallback" : "by --add-file";
  }
  if (merged == nullptr) return report;
  ASSIGN_OR_RETURN(const Manifest manifest, ReadManifest(*merged));
  AddWhatOnlyOutputTells(*merged, manifest, report);
  return report;
}

Expected<MergeReport> BuildReport(const std::shared_ptr<const ElfFile>& merged,
                                  const Manifest& manifest) {
  MergeReport report;
  const auto add_member = [&](const auto& member) -> LibraryReport& {
    LibraryReport& entry = report.libraries[report.libraries.Add({})];
    entry.name = member.name;
    entry.is_member = true;
    entry.build_id = member.build_id;
    entry.size = member.size;
    return entry;
  };
  for (const ManifestMember& member : manifest.members)
    add_member(member).is_plugin = member.plugin;
  AddWhatOnlyOutputTells(*merged, manifest, report);
  for (const std::string& name : manifest.kept)
    report.libraries[report.libraries.Add({})].name = name;
  for (const ManifestMember& member : manifest.members) {
    for (const InnerMember& inner : member.holds) add_member(inner).within = member.name;
  }
  std::vector<std::string> carried;
  if (IsStandalone(*merged)) {
    ASSIGN_OR_RETURN(const StoredPayload stored, StoredPayload::Read(*merged));
    for (const PayloadFile& file : stored.files) {
      LibraryReport& entry =
          EntryOfCarried(stored.String(file.name), file.kind == kPayloadLibrary, report);
      entry.size = file.size;
      entry.build_id = stored.BuildIdOf(file);
      carried.push_back(entry.name);
    }
    for (const auto& [node, path] : llvm::zip(stored.nodes, stored.PathsOfNodes())) {
      if ((node.flags & kNodeIsPassage) == 0 && !S_ISDIR(node.mode))
        EntryOfCarried(path, /*is_library=*/false, report).size = stored.Contents(node).size();
    }
  }
  report.requirements.Add("", merged,
                          [&](std::string_view name) { return llvm::is_contained(carried, name); });
  return report;
}

}  // namespace sold
