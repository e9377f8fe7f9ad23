#include "driver/driver.h"

#include "advice/advice.h"
#include "check/verify.h"
#include "chunks/chunks.h"
#include "closure/name_lists.h"
#include "closure/selection.h"
#include "closure/version_needs.h"
#include "driver/gates.h"
#include "driver/side_files.h"
#include "output/attributes.h"
#include "output/debug_file.h"
#include "output/joined_dwarf.h"
#include "output/stand_ins.h"
#include "output/writer.h"
#include "report/explain.h"
#include "report/inspect.h"

namespace sold {
namespace {

// A mistake in these would otherwise show only after all the work.
Error CheckFlags(const Options& options, Session& session) {
  RETURN_IF_ERROR(CheckReportName(options));
  RETURN_IF_ERROR(Gates::From(options).takeError());
  if (options.compress_debug_sections != "none" && options.compress_debug_sections != "zlib")
    return Fail("--compress-debug-sections takes zlib or none, not '",
                options.compress_debug_sections, "'");
  session.accepted = Split(Join(options.no_warn, ","), ",");
  for (const std::string& name : session.accepted) {
    if (!llvm::is_contained(WarningNames(), name))
      return Fail("--no-warn: no warning is named '", name, "'",
                  Detail("names", Join(WarningNames(), ", ")));
  }
  return Ok();
}

Expected<Closure> Load(const Options& options, Session& session) {
  session.BeginPhase("load");
  if (options.input_file.empty()) return Fail("no input file", Detail("hint", "give one with -i"));
  RETURN_IF_ERROR(CheckFlags(options, session));
  session.inputs = {};
  session.inputs.Add(options.export_list, "the export list");
  session.inputs.Add(options.rename_mapping_file, "the rename file");
  ASSIGN_OR_RETURN(Renames renames, ReadRenames(options.rename_mapping_file));
  ASSIGN_OR_RETURN(Closure closure, SelectClosure(options, std::move(renames), session.warnings));
  session.inputs.AddLibraries(closure);
  for (const std::string& name : options.add_so_if_exists) {
    if (!llvm::is_contained(closure.added, name))
      session.notes.push_back(name + " is not installed, and was not added");
  }
  for (const Library& library : closure.libraries) {
    session.Trace(library.is_member() ? Cat("merging ", library.name, " from ", library.path)
                                      : Cat("keeping ", library.name, ": ", library.kept_because));
  }
  return closure;
}

Error RequireOutput(const Options& options) {
  return options.output_file.empty() ? Fail("no output file", Detail("hint", "give one with -o"))
                                     : Ok();
}

Error StopAtWarnings(const Options& options, const Session& session) {
  const size_t count = session.OpenWarnings().size();
  if (!options.fatal_warnings || count == 0) return Ok();
  return Fail("stopping at ", Count(count, "warning", "warnings"), ", as --fatal-warnings asks",
              Detail("hint", "to accept one kind, give its name to --no-warn"));
}

Outcome Summarize(const Closure& closure, uint64_t size, bool verified) {
  return {closure.member_list.size() - 1, closure.size() - closure.member_list.size(), size,
          verified};
}

// Whatever else went wrong, an input that changed is the likely cause.
Error UnlessInputChanged(const Session& session, Error error) {
  const std::string* path = session.inputs.FindChanged();
  if (path == nullptr) return error;
  llvm::consumeError(std::move(error));
  return Fail(*path, kChangedMessage);
}

Expected<Layout> LayOutFront(const Options& options, const Closure& closure, const Model& model,
                             Workers& workers) {
  ASSIGN_OR_RETURN(Geometry geometry, MeasureMembers(closure, model, workers));
  Front front = MakeFront({closure, model, geometry}, options, workers);
  return PlanLayout(closure, model, std::move(geometry), std::move(front));
}

// Writes the output, and returns what the verifier cannot read from the options or from that file.
// `debug_file` is null without --debug-file.
Expected<Intent> Link(const Options& options, const Closure& closure, const OutputFile& out,
                      const OutputFile* debug_file, Workers& workers, Session& session) {
  session.BeginPhase("layout");
  ASSIGN_OR_RETURN(const Model model, DecideModel(closure, options));
  ASSIGN_OR_RETURN(const Layout layout, LayOutFront(options, closure, model, workers));
  Workers::Task copying = workers.Start(1, [&](size_t) {
    return CopyFromInputs(layout, out, [&](double done) { session.Progress(done); });
  });

  session.BeginPhase("resolve");
  ASSIGN_OR_RETURN(const std::vector<std::string> export_list, ReadExportList(options.export_list));
  ASSIGN_OR_RETURN(const Bindings bindings, Resolve(closure, model, options, export_list));

  session.BeginPhase("dwarf");
  const DebugSources debug_sources = FindDebugSources(closure, options, session.warnings);
  for (const std::string& path : debug_sources.SeparateFiles())
    session.inputs.Add(path, "a member's debug file");
  ASSIGN_OR_RETURN(const JoinedDwarf dwarf,
                   JoinDwarf(options, closure, debug_sources, layout, workers, session.warnings));

  session.BeginPhase("advise");
  RETURN_IF_ERROR(
      Advise({options, closure, model, bindings, layout}, session.warnings, session.notes));
  RETURN_IF_ERROR(StopAtWarnings(options, session));

  session.BeginPhase("relocate");
  ASSIGN_OR_RETURN(const Fixups fixups, Relocate(closure, model, bindings, layout, workers));
  ASSIGN_OR_RETURN(const Linkage linkage, PlanLinkage(closure, model, bindings, layout, fixups));

  session.BeginPhase("tables");
  ASSIGN_OR_RETURN(const SymbolTable symbols, PlanSymbolTable(closure, model, bindings));
  const Plan plan = {options, closure, model,   layout,        bindings,
                     fixups,  linkage, symbols, debug_sources, dwarf.sections};
  ASSIGN_OR_RETURN(Chunks tail, MakeTail(plan, workers));
  ASSIGN_OR_RETURN(const std::unique_ptr<Image> image, Image::Create(plan, std::move(tail)));

  session.BeginPhase("write");
  RETURN_IF_ERROR(WriteChunks(*image, out, copying, workers));
  if (debug_file != nullptr) {
    ASSIGN_OR_RETURN(const Chunks for_debuggers, MakeDebugChunks(plan, workers));
    RETURN_IF_ERROR(WriteDebugFile(*image, for_debuggers, out, *debug_file, workers));
  }
  ASSIGN_OR_RETURN(std::vector<StandIn> stand_ins, PlanStandIns(plan));
  return Intent{export_list,
                closure.renames,
                std::move(stand_ins),
                FilesOf(closure),
                debug_sources,
                dwarf.units,
                debug_file != nullptr ? debug_file->temporary_path() : ""};
}

// Does all of a merge but put its files in their places.
Expected<Outcome> Prepare(const Options& options, const Closure& closure,
                          Installation& installation, Session& session) {
  ASSIGN_OR_RETURN(std::unique_ptr<OutputFile> out, OutputFile::Create(options.output_file, 0600));
  CarryOverAttributes(closure.root().file->mapping(), *out, session.warnings);
  Workers workers(options.threads);
  std::unique_ptr<OutputFile> debug_file;
  if (!options.debug_file.empty())
    RETURN_IF_ERROR(OutputFile::Create(options.debug_file, 0644).moveInto(debug_file));
  ASSIGN_OR_RETURN(Intent intent, Link(options, closure, *out, debug_file.get(), workers, session));
  RETURN_IF_ERROR(CheckDestinations(options, intent.stand_ins, session.inputs));
  if (options.check_output) {
    session.BeginPhase("verify");
    RETURN_IF_ERROR(VerifyMerge(options, intent, out->temporary_path(), workers, session.notes));
  }
  session.BeginPhase("install");
  const Outcome outcome = Summarize(closure, out->Size(), options.check_output);
  RETURN_IF_ERROR(AddDepfile(options, closure, intent.debug_sources.SeparateFiles(), installation));
  ASSIGN_OR_RETURN(const Gates gates, Gates::From(options));
  if (!options.report.empty() || gates.any()) {
    ASSIGN_OR_RETURN(const MergeReport report,
                     ReportOn(options, closure, out->temporary_path(), outcome.verified, session));
    RETURN_IF_ERROR(gates.Check(closure, report));
    RETURN_IF_ERROR(AddReport(options, report, installation));
  }
  RETURN_IF_ERROR(AddSbom(options, closure, workers, installation));
  installation.stand_in_folder = options.stub_dir;
  installation.stand_ins = std::move(intent.stand_ins);
  if (debug_file) installation.files.push_back(std::move(debug_file));
  installation.files.push_back(std::move(out));
  return outcome;
}

// For the commands that write no merged file.
Error PassGatesAndDescribe(const Options& options, const Closure& closure,
                           const MergeReport& report, Workers& workers, const Session& session) {
  ASSIGN_OR_RETURN(const Gates gates, Gates::From(options));
  RETURN_IF_ERROR(gates.Check(closure, report));
  Options descriptions;
  descriptions.report = options.report;
  descriptions.sbom = options.sbom;
  RETURN_IF_ERROR(CheckDestinations(descriptions, {}, session.inputs));
  Installation installation;
  RETURN_IF_ERROR(AddReport(options, report, installation));
  RETURN_IF_ERROR(AddSbom(options, closure, workers, installation));
  return Install(installation);
}

}  // namespace

Expected<Outcome> RunMerge(const Options& options, Session& session) {
  ASSIGN_OR_RETURN(const Closure closure, Load(options, session));
  RETURN_IF_ERROR(RequireOutput(options));
  RETURN_IF_ERROR(CheckDestinations(options, {}, session.inputs));
  Installation installation;
  Expected<Outcome> outcome = Prepare(options, closure, installation, session);
  RETURN_IF_ERROR(UnlessInputChanged(session, outcome.takeError()));
  RETURN_IF_ERROR(Install(installation));
  return outcome;
}

Expected<Outcome> RunCheck(const Options& options, Session& session, std::string* json) {
  if (options.input_file.empty()) {
    return Fail("no input file", Detail("hint", "give the original with -i"));
  }
  RETURN_IF_ERROR(RequireOutput(options));
  RETURN_IF_ERROR(CheckFlags(options, session));
  session.BeginPhase("verify");
  session.inputs = {};
  session.inputs.Add(options.output_file, "the merged file");
  session.inputs.Add(options.export_list, "the export list");
  session.inputs.Add(options.rename_mapping_file, "the rename file");
  Workers workers(options.threads);
  ASSIGN_OR_RETURN(const Closure closure,
                   VerifyStored(options, workers, session.warnings, session.notes));
  session.inputs.AddLibraries(closure);
  RETURN_IF_ERROR(CheckNeededVersions(closure, session.warnings));
  RETURN_IF_ERROR(StopAtWarnings(options, session));
  ASSIGN_OR_RETURN(const MergeReport report,
                   ReportOn(options, closure, options.output_file, true, session));
  if (json != nullptr) *json = FormatJson(report);
  RETURN_IF_ERROR(PassGatesAndDescribe(options, closure, report, workers, session));
  return Summarize(closure, report.output_size, true);
}

Expected<std::string> RunDryRun(const Options& options, Session& session) {
  ASSIGN_OR_RETURN(const Closure closure, Load(options, session));
  Workers workers(options.threads);
  ASSIGN_OR_RETURN(const Model model, DecideModel(closure, options));
  ASSIGN_OR_RETURN(const Layout layout, LayOutFront(options, closure, model, workers));
  ASSIGN_OR_RETURN(const std::vector<std::string> export_list, ReadExportList(options.export_list));
  ASSIGN_OR_RETURN(const Bindings bindings, Resolve(closure, model, options, export_list));
  RETURN_IF_ERROR(
      Advise({options, closure, model, bindings, layout}, session.warnings, session.notes));
  RETURN_IF_ERROR(StopAtWarnings(options, session));
  ASSIGN_OR_RETURN(const MergeReport report, ReportOn(options, closure, "", false, session));
  RETURN_IF_ERROR(CheckDestinations(options, {}, session.inputs));
  RETURN_IF_ERROR(PassGatesAndDescribe(options, closure, report, workers, session));
  return FormatTree(report);
}

Expected<std::string> RunList(const Options& options, Session& session) {
  RETURN_IF_ERROR(CheckFlags(options, session));
  ASSIGN_OR_RETURN(const Gates gates, Gates::From(options));
  if (gates.any() || !options.sbom.empty())
    return Fail("the gates and --sbom need the inputs, which --list does not read",
                Detail("hint", "use --check-only"));
  ASSIGN_OR_RETURN(std::string list, ListManifest(options.input_file));
  if (options.report.empty()) return list;
  session.inputs.Add(options.input_file, "the merged file");
  RETURN_IF_ERROR(session.inputs.CheckMayWrite(options.report));
  ASSIGN_OR_RETURN(const MergeReport report, ReportFromManifest(options.input_file));
  Installation installation;
  RETURN_IF_ERROR(AddReport(options, report, installation));
  RETURN_IF_ERROR(Install(installation));
  return list;
}

Expected<std::string> RunExplain(const Options& options, const std::string& symbol,
                                 Session& session) {
  ASSIGN_OR_RETURN(const Closure closure, Load(options, session));
  ASSIGN_OR_RETURN(const std::vector<std::string> export_list, ReadExportList(options.export_list));
  ASSIGN_OR_RETURN(const Model model, DecideModel(closure, options));
  ASSIGN_OR_RETURN(const Bindings bindings, Resolve(closure, model, options, export_list));
  return Explain(closure, bindings, symbol);
}

}  // namespace sold
