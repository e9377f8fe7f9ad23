// What --stub-dir cannot do.
#include "advice/topics.h"

namespace sold {

void WarnOfStandIns(const Findings& findings, Warnings& warnings) {
  if (findings.options.stub_dir.empty()) return;
  const auto has_stand_in = [](const Library& member) {
    return !member.is_root() && member.loaded_at_start();
  };
  if (llvm::none_of(findings.closure.members(), has_stand_in)) return;
  if (!findings.bindings.export_rule.all_of_others) {
    Warn(warnings, Warning::kStandIns,
         "--stub-dir's stand-ins lead only to symbols that are exported" +
             Detail("hint", "use --export=all"));
  }
  if (findings.model.is_program() && !findings.model.rules.knows_program_by_soname) {
    Warn(warnings, Warning::kStandIns,
         Cat("under musl, dlsym on an outside file's handle will not find the members' symbols",
             Detail("cause",
                    "musl does not know a program by its soname, so stand-ins cannot lead to it"),
             Detail("hint",
                    "the file's own references work; if it matters, merge it with --add-plugin")));
  }
}

}  // namespace sold
