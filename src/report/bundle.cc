#include "report/bundle.h"

namespace sold {

Expected<MergeReport> ReportOnBundle(const Graph& graph, const Placement& placement,
                                     const Tree& bundle) {
  MergeReport report = ReportOnInputs(graph.closure);
  report.is_bundle = true;
  for (const BundleFile& file : placement.files) {
    for (const LibraryId id : file.members) report.libraries[id].file = file.path;
    if (const std::optional<Root>& root = graph.roots[file.lead()]) {
      LibraryReport& entry = report.libraries[file.lead()];
      entry.is_plugin = root->is_plugin;
      entry.reason = root->is_plugin
                         ? Cat("a plugin, by ", FlagOf(graph.closure[file.lead()].asked_for))
                         : "in the tree";
    }
    if (!file.is_merged()) continue;
    ASSIGN_OR_RETURN(const std::unique_ptr<ElfFile> merged,
                     ElfFile::Open(bundle.PathOf(file.path)));
    ASSIGN_OR_RETURN(const Manifest manifest, ReadManifest(*merged));
    AddWhatOutputTells(*merged, manifest, file.members, report);
  }
  return report;
}

std::string FormatGroups(const MergeReport& report, const Placement& placement) {
  std::map<std::string, const BundleFile*> by_path;
  for (const BundleFile& file : placement.files) by_path[file.path] = &file;
  std::string out;
  uint64_t size = 0;
  const auto add_line = [&](const LibraryReport& entry) {
    out += Printable(Cat("  ", entry.name, " => ", WhereFound(entry), ": ", entry.reason)) + "\n";
  };
  for (const auto& [path, file] : by_path) {
    constexpr const char* kMakings[] = {", copied as it is", ", repointed to its libraries", ""};
    out += Cat(Printable(path), kMakings[file->making], "\n");
    for (const LibraryId id : file->members) {
      size += report.libraries[id].size;
      if (report.libraries[id].loader.has_value()) add_line(report.libraries[id]);
    }
  }
  const size_t kept =
      llvm::count_if(report.libraries, [](const LibraryReport& entry) { return !entry.is_member; });
  if (kept != 0) out += "kept outside\n";
  for (const LibraryReport& entry : report.libraries) {
    if (!entry.is_member) add_line(entry);
  }
  return Cat(out, "would put ", Count(report.libraries.size() - kept, "binary", "binaries"),
             " into ", Count(by_path.size(), "file", "files"), ", keep ", kept, ", ",
             HumanSize(size), " in all\n", FormatRequirements(report));
}

}  // namespace sold
