// The note in which the output describes itself. It holds no time, and no folder from a flag.
#include "formats/manifest/manifest.h"

#include "base/path.h"
#include "formats/elf/notes.h"
#include "link/chunks/chunks.h"

namespace sold {
namespace {

std::vector<std::string> FileNames(const std::vector<std::string>& paths) {
  std::vector<std::string> names;
  names.reserve(paths.size());
  for (const std::string& path : paths) names.push_back(FileName(path));
  return names;
}

std::vector<ManifestGpuCode> DescribeGpuCode(const Layout& layout, LibraryId member) {
  std::vector<ManifestGpuCode> code;
  const auto add = [&](const GpuSectionKind& kind, OutputRange range) {
    if (!range.empty()) code.push_back({kind.name, {range.begin.value(), range.end.value()}});
  };
  for (size_t i = 0; i < kGpuSectionCount; ++i)
    add(kGpuSectionKinds[i], layout.GpuShareOf(member, i));
  for (const auto& [section, reason] : layout.gpu.members[member].unmoved)
    add(*section.kind, layout.Move(member, AsInput(section.range)));
  return code;
}

ManifestMember DescribeMember(const Plan& plan, const Library& library) {
  ManifestMember member;
  member.name = library.name;
  member.build_id = BuildId(*library.file);
  if (member.build_id.empty()) member.digest = DigestOf(*library.file);
  member.size = library.file->bytes().size();
  member.bias = plan.layout.biases[library.id].value();
  member.addresses = library.file->extent().Shifted(member.bias);
  member.tls_offset = plan.layout.tls.offsets[library.id];
  member.loader_names = plan.bindings.public_members.loader_names[library.id];
  if (plan.bindings.imports.wraps_calls) {
    member.aliases = library.identity.aliases;
    member.home = library.identity.home;
    member.run_path = plan.bindings.run_path.for_runtime[library.id];
  }
  member.gpu_code = DescribeGpuCode(plan.layout, library.id);
  if (const MemberFrames& frames = plan.layout.frames.members[library.id];
      frames.fate == MemberFrames::kGathered)
    member.frames = frames.records.Shifted(plan.layout.BiasOfFrames(library.id).value());
  member.holds = InnerMembers(*library.file);
  member.plugin = !library.loaded_at_start();
  member.starts = plan.Starts(library);
  member.stops = plan.Stops(library);
  return member;
}

ManifestOptions DescribeOptions(const Plan& plan) {
  const OutputSettings& given = plan.output;
  const ExportRule& rule = plan.bindings.export_rule;
  ManifestOptions options;
  options.exports = rule.all_of_others ? "all" : rule.all_of_root ? "root" : "list";
  options.export_list = rule.list;
  for (const Rename& rename : plan.closure.renames.all()) {
    options.rename_from.push_back(rename.from);
    options.rename_to.push_back(rename.to);
  }
  options.add_so = FileNames(plan.closure.added);
  options.add_plugins = FileNames(plan.closure.plugin_names);
  options.exclude_so = FileNames(plan.selection.exclude_so);
  options.include_so = FileNames(plan.selection.include_so);
  options.only_so = FileNames(plan.selection.only_so);
  if (plan.model.soname != plan.closure.root().dynamic().soname)
    options.soname = FileName(plan.model.soname);
  options.runpath_edited = given.edits_runpath();
  options.bind_functions = given.bind_functions;
  options.fixed_address = given.fixed_address;
  options.no_member_names = given.no_member_names;
  options.no_execstack = given.no_execstack;
  options.standalone = given.standalone;
  if (plan.model.gpus) options.gpu_archs = plan.model.gpus->Spellings();
  return options;
}

Manifest DescribeMerge(const Plan& plan) {
  Manifest manifest;
  for (const Library& library : plan.closure.libraries) {
    if (library.is_member()) {
      manifest.members.push_back(DescribeMember(plan, library));
    } else {
      manifest.kept.push_back(library.name);
      manifest.kept_folders.push_back(plan.bindings.run_path.for_runtime[library.id]);
    }
  }
  manifest.options = DescribeOptions(plan);
  manifest.defers_plugins = plan.bindings.plugins.deferred;
  manifest.runtime_address = plan.layout.runtime_bias.Move(InputAddress(0)).value();
  manifest.runtime_size = plan.layout.runtime.size();
  manifest.runtime_digest = Digest(plan.layout.runtime);
  manifest.run_path_digest = Digest(BytesOf(plan.bindings.run_path.path));
  return manifest;
}

}  // namespace

Error AddManifest(const Plan& plan, Workers& /*workers*/, Chunks& chunks) {
  Buffer note;
  AppendNote(note, kNoteOwner, kManifestNoteType, BytesOf(SerializeManifest(DescribeMerge(plan))),
             4);
  AddChunk<BytesChunk>(chunks, Section{section::kManifest, SHT_NOTE}, Region::kTables,
                       std::move(note), 4);
  return Ok();
}

}  // namespace sold
