#include "driver/steps.h"

#include "driver/gates.h"
#include "driver/side_files.h"

namespace sold {

Error CheckFlags(const Options& options, Session& session) {
  RETURN_IF_ERROR(CheckReportName(options));
  RETURN_IF_ERROR(Gates::From(options).takeError());
  if (options.compress_debug_sections != "none" && options.compress_debug_sections != "zlib")
    return Fail("--compress-debug-sections takes zlib or none, not '",
                options.compress_debug_sections, "'");
  if (!options.plat.empty() && !options.bundle) return Fail("--plat is for --bundle with a wheel");
  if (options.gconv != "all" && !options.standalone) return Fail("--gconv is for --standalone");
  if (options.gconv.empty()) return Fail("--gconv takes all, none, or a list of character sets");
  session.accepted = Split(Join(options.no_warn, ","), ",");
  for (const std::string& name : session.accepted) {
    if (!llvm::is_contained(WarningNames(), name))
      return Fail("--no-warn: no warning is named '", name, "'",
                  Detail("names", Join(WarningNames(), ", ")));
  }
  return Ok();
}

Error RequireOutput(const Options& options) {
  return options.output_file.empty() ? Fail("no output file", Detail("hint", "give one with -o"))
                                     : Ok();
}

void RecordSelection(const Options& options, const Closure& closure, Session& session) {
  session.inputs.AddLibraries(closure);
  for (const std::string& name : options.add_so_if_exists) {
    if (!llvm::is_contained(closure.added, name))
      session.notes.push_back(name + " is not installed, and was not added");
  }
  for (const Library& library : closure.libraries) {
    session.Trace(library.is_member()
                      ? Cat("merging ", library.name, " from ", session.names.Shown(library.path))
                      : Cat("keeping ", library.name, ": ", library.kept_because));
  }
}

Error StopAtWarnings(const Options& options, const Session& session) {
  const size_t count = session.OpenWarnings().size();
  if (!options.fatal_warnings || count == 0) return Ok();
  return Fail("stopping at ", Count(count, "warning", "warnings"), ", as --fatal-warnings asks",
              Detail("hint", "to accept one kind, give its name to --no-warn"));
}

Error UnlessInputChanged(const Session& session, Error error) {
  const std::string* path = session.inputs.FindChanged();
  if (path == nullptr) return error;
  llvm::consumeError(std::move(error));
  return Fail(*path, kChangedMessage);
}

}  // namespace sold
