#include "driver/bundle.h"

#include <sys/stat.h>

#include "driver/bundle_steps.h"
#include "driver/steps.h"

namespace sold {
namespace {

// These would change what the files of a bundle see of one another, or name one file.
Error RefuseFlagsForOneFile(const Options& options) {
  const std::pair<bool, const char*> flags[] = {
      {options.exports != Exports::kAll, "--export"},
      {!options.export_list.empty(), "--export-list"},
      {!options.rename_mapping_file.empty(), "--rename-mapping-file"},
      {options.bind_functions, "--bind-functions"},
      {!options.soname.empty(), "--soname"},
      {options.standalone, "--standalone"},
      {!options.stub_dir.empty(), "--stub-dir"}};
  for (const auto& [given, flag] : flags) {
    if (given) return Fail(flag, " is for a single file, and cannot be used with --bundle");
  }
  return Ok();
}

Expected<BundleResult> RunOnInput(BundleCommand command, const Options& options, Session& session) {
  struct stat status {};
  if (stat(options.input_file.c_str(), &status) != 0)
    return Fail(options.input_file, ": cannot open: ", LastSystemError());
  if (S_ISDIR(status.st_mode)) return RunOnFolder(command, options, session);
  if (S_ISREG(status.st_mode) && EndsWith(options.input_file, ".whl"))
    return RunOnWheel(command, options, session);
  return Fail(options.input_file, ": --bundle takes a folder or a .whl file",
              Detail("hint", "to merge one program or library, give it with -i"));
}

}  // namespace

Expected<BundleResult> RunBundle(BundleCommand command, const Options& options, Session& session) {
  session.BeginPhase("load");
  RETURN_IF_ERROR(CheckFlags(options, session));
  RETURN_IF_ERROR(RefuseFlagsForOneFile(options));
  if (command != BundleCommand::kDryRun) RETURN_IF_ERROR(RequireOutput(options));
  Expected<BundleResult> result = RunOnInput(command, options, session);
  for (std::string& note : session.notes) note = session.names.Shown(note);
  for (Warning& warning : session.warnings) warning.message = session.names.Shown(warning.message);
  if (!result) return Fail(session.names.Shown(llvm::toString(result.takeError())));
  return result;
}

}  // namespace sold
