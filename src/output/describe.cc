#include "output/describe.h"

#include "base/path.h"
#include "elf/notes.h"
#include "output/library_tables.h"

namespace sold {
namespace {

std::vector<std::string> FileNames(const std::vector<std::string>& paths) {
  std::vector<std::string> names;
  names.reserve(paths.size());
  for (const std::string& path : paths) names.push_back(FileName(path));
  return names;
}

ManifestMember DescribeMember(const Plan& plan, const Library& library) {
  ManifestMember member;
  member.name = library.name;
  member.build_id = BuildId(*library.file);
  if (member.build_id.empty()) member.digest = Digest(library.file->bytes());
  member.size = library.file->bytes().size();
  member.bias = plan.layout.bias[library.id];
  member.addresses = library.file->extent().Shifted(member.bias);
  member.tls_offset = plan.layout.tls.offsets[library.id];
  if (plan.bindings.imports.wraps_dlopen) member.aliases = AliasesOf(plan.closure, library);
  member.plugin = !library.loaded_at_start();
  member.starts = plan.Starts(library);
  member.stops = plan.Stops(library);
  return member;
}

ManifestOptions DescribeOptions(const Plan& plan) {
  const Options& given = plan.options;
  const ExportRule& rule = plan.bindings.export_rule;
  ManifestOptions options;
  options.exports = rule.others ? "all" : rule.root ? "root" : "list";
  options.export_list = rule.list;
  for (const Rename& rename : plan.closure.renames.all()) {
    options.rename_from.push_back(rename.from);
    options.rename_to.push_back(rename.to);
  }
  options.add_so = FileNames(plan.closure.added);
  options.add_plugins = FileNames(given.add_plugins);
  options.exclude_so = FileNames(given.exclude_so);
  options.include_so = FileNames(given.include_so);
  options.only_so = FileNames(given.only_so);
  if (plan.Soname() != plan.closure.root().dynamic().soname)
    options.soname = FileName(plan.Soname());
  options.runpath_edited = given.override_runpath || !given.exclude_runpath_contains.empty();
  options.bind_functions = given.bind_functions;
  options.fixed_address = given.fixed_address;
  return options;
}

}  // namespace

Manifest DescribeMerge(const Plan& plan) {
  Manifest manifest;
  for (const Library& library : plan.closure.libraries) {
    if (library.is_member()) {
      manifest.members.push_back(DescribeMember(plan, library));
    } else {
      manifest.kept.push_back(library.name);
    }
  }
  manifest.options = DescribeOptions(plan);
  const Head& head = plan.layout.head;
  manifest.runtime_address = plan.layout.base + head.runtime.begin;
  manifest.runtime_size = head.runtime.size();
  manifest.runtime_digest = Digest(RuntimeImage(plan.closure.target->name));
  manifest.run_path_digest = Digest(BytesOf(plan.bindings.run_path.path));
  return manifest;
}

}  // namespace sold
