// Entries of an export list or a rename file that did nothing, and so are probably mistakes.
#include "advice/topics.h"

namespace sold {
namespace {

void WarnOfIdleExports(const Findings& findings, Warnings& warnings) {
  const std::string& path = findings.options.export_list;
  const Bindings& bindings = findings.bindings;
  const std::vector<std::string>& list = bindings.export_rule.list;
  if (path.empty()) return;
  if (list.empty()) return Warn(warnings, Warning::kIdleFlag, path + " lists no symbol");
  std::vector<bool> matched(list.size());
  for (const Definition& entry : bindings.exports.all) {
    bindings.export_rule.globs.MarkMatches(bindings.index.Name(entry.symbol), matched);
  }
  std::vector<std::string> idle;
  for (size_t i = 0; i < list.size(); ++i) {
    if (!matched[i]) idle.push_back(list[i]);
  }
  if (!idle.empty())
    Warn(warnings, Warning::kIdleFlag,
         Cat(path, ": nothing to export matches ", JoinSome(idle, 8)));
}

void WarnOfIdleRenames(const Findings& findings, Warnings& warnings) {
  const std::string& path = findings.options.rename_mapping_file;
  const std::vector<Rename>& renames = findings.closure.renames.all();
  if (!path.empty() && renames.empty())
    Warn(warnings, Warning::kIdleFlag, path + " lists no symbol");
  for (const Rename& rename : renames) {
    if (findings.bindings.index.Find(rename.to)) continue;
    Warn(warnings, Warning::kIdleFlag,
         Cat(rename.where, ": no merged library has the symbol ", rename.from));
  }
}

}  // namespace

void WarnOfIdleSymbolFlags(const Findings& findings, Warnings& warnings) {
  WarnOfIdleExports(findings, warnings);
  WarnOfIdleRenames(findings, warnings);
}

}  // namespace sold
