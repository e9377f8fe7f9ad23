// The commands for one program or library.
#include "base/path.h"
#include "driver/steps.h"
#include "link/link.h"
#include "loader/selection.h"
#include "report/explain.h"
#include "verify/standalone/check.h"
#include "verify/target/runs_on.h"

namespace sold {
namespace {

void RecordPayload(const Payload* payload, Session& session) {
  for (const CarriedFile& file : FilesOf(payload)) {
    session.inputs.Add(file.mapping().path(), "the carried " + file.name);
    session.Trace(Cat("carrying ", file.name, " from ", file.path));
  }
  for (const CarriedNode& node : NodesOf(payload)) {
    if (node.is_passage || node.source.empty()) continue;
    if (node.is_folder()) session.inputs.AddFolder(node.source);
    if (node.contents) session.inputs.Add(*node.contents, "the carried " + node.path);
    session.Trace(Cat("carrying ", node.path, " from ", node.source));
  }
}

Expected<std::optional<Payload>> ChoosePayload(const Settings& settings, const Closure& closure,
                                               Session& session) {
  if (!settings.output.standalone) return std::nullopt;
  const Selection& flags = settings.selection;
  const PayloadRules rules = {[&](const Library& one) { return IsLeftToSystem(flags, one); },
                              [&](const Library& one) { return MayBeFallback(flags, one); },
                              settings.output.gconv, flags.data, kNewestFormat};
  ASSIGN_OR_RETURN(Payload payload, GatherPayload(closure, rules, session.warnings, session.notes));
  RecordPayload(&payload, session);
  return payload;
}

Expected<Closure> Select(const Settings& settings, Session& session) {
  ASSIGN_OR_RETURN(Closure closure, SelectClosure(settings, session.warnings));
  WarnOfSelection(settings, closure, session.warnings);
  RecordSelection(settings.selection, closure, session);
  return closure;
}

// A dry run without -o still needs a place for its scratch files.
std::string PlaceOf(const OutputSettings& output) {
  return output.path.empty() ? JoinPath(ScratchFolder(), "sold-dry-run") : output.path;
}

// `merged` is where the output can be read; empty if it has not been written.
Expected<Outcome> DeliverFile(Command command, const Settings& settings, Product product,
                              const std::string& merged, Workers& workers, Session& session) {
  const Closure& closure = product.closure;
  const Payload* payload = product.payload;
  product.outcome.merged = closure.member_list.size() - 1;
  product.outcome.kept = closure.size() - closure.member_list.size();
  product.requirements = RequirementsOf(closure, payload);
  RETURN_IF_ERROR(CheckRunsOn(settings, "", [&](auto try_root) -> Error {
    ASSIGN_OR_RETURN(std::unique_ptr<ElfFile> file, ElfFile::Open(merged));
    try_root({"", RealEntry(PlaceOf(settings.output)), std::move(file), closure, payload});
    return Ok();
  }));
  const auto describe = [&]() -> Expected<MergeReport> {
    std::unique_ptr<ElfFile> file;
    if (!merged.empty()) RETURN_IF_ERROR(ElfFile::Open(merged).moveInto(file));
    return BuildReport(closure, payload, file.get());
  };
  return Deliver(command, settings, std::move(product), describe, FormatTree, workers, session);
}

Expected<Outcome> Check(Settings settings, Workers& workers, Session& session) {
  session.BeginPhase("verify");
  ASSIGN_OR_RETURN(settings.selection.data, DataAsStored(settings));
  const std::string& path = settings.output.path;
  session.inputs.Add(path, "the merged file");
  ASSIGN_OR_RETURN(const Originals originals,
                   VerifyMerge(settings, nullptr, {}, workers, session.warnings, session.notes));
  const Payload* payload = originals.payload ? &*originals.payload : nullptr;
  session.inputs.AddLibraries(originals.closure);
  RecordPayload(payload, session);
  RETURN_IF_ERROR(CheckNeededVersions(originals.closure, session.warnings));
  const Outcome outcome = {0, 0, StampOf(path).value_or(FileStamp()).size, /*verified=*/true};
  return DeliverFile(Command::kCheck, settings, {originals.closure, payload, path, outcome}, path,
                     workers, session);
}

Expected<Outcome> Merge(Command command, const Settings& settings, Workers& workers,
                        Session& session) {
  ASSIGN_OR_RETURN(const Closure closure, Select(settings, session));
  ASSIGN_OR_RETURN(const std::optional<Payload> chosen, ChoosePayload(settings, closure, session));
  const Payload* payload = chosen ? &*chosen : nullptr;
  RETURN_IF_ERROR(CheckDestinations(command, settings, settings.output.path, {}, session));

  const auto advise = [&](const Findings& findings) -> Error {
    RETURN_IF_ERROR(AdviseOnSingleFile(findings, session.warnings, session.notes));
    return StopAtWarnings(settings.gates, session);
  };
  // --runs-on reads the file, and so does the count of what --gpu-arch has left for
  // --require-gpu-arch. Then even a dry run needs one.
  const bool writes = command == Command::kMerge || !settings.gates.runs_on.empty() ||
                      (settings.output.gpus && !settings.gates.gpus.empty());
  ASSIGN_OR_RETURN(MergedFile merged,
                   MergeClosure(settings, closure, payload, writes, advise, workers, session));
  const bool verifies = command == Command::kMerge && settings.check_output;
  if (verifies) {
    session.BeginPhase("verify");
    KnownFiles files;
    AddFilesOf(closure, files);
    RETURN_IF_ERROR(
        VerifyMerge(settings, &merged.intent, {&files}, workers, session.warnings, session.notes)
            .takeError());
  }

  Product product = {closure, payload, settings.output.path, {0, 0, merged.size, verifies}};
  product.gpu_savings = std::move(merged.gpu_savings);
  if (!settings.output.stub_dir.empty()) product.installation.folders = {settings.output.stub_dir};
  product.installation.stand_ins = merged.intent.stand_ins;
  if (command == Command::kMerge) {
    if (merged.debug_file) product.installation.files.push_back(std::move(merged.debug_file));
    product.installation.files.push_back(std::move(merged.file));
  }
  return DeliverFile(command, settings, std::move(product), writes ? merged.intent.file : "",
                     workers, session);
}

}  // namespace

void RecordSelection(const Selection& selection, const Closure& closure, Session& session) {
  session.inputs.AddLibraries(closure);
  for (const std::string& name : selection.add_so_if_exists) {
    if (!llvm::is_contained(closure.added, name))
      session.notes.push_back(name + " is not installed, and was not added");
  }
  for (const Library& library : closure.libraries) {
    session.Trace(library.is_member()
                      ? Cat("merging ", library.name, " from ", session.names.Shown(library.path))
                      : Cat("keeping ", library.name, ": ", library.kept->Describe()));
  }
}

Expected<MergedFile> MergeClosure(const Settings& settings, const Closure& closure,
                                  const Payload* payload, bool writes,
                                  llvm::function_ref<Error(const Findings&)> advise,
                                  Workers& workers, Session& session) {
  const OutputSettings& output = settings.output;
  MergedFile merged;
  ASSIGN_OR_RETURN(merged.file, OutputFile::Create(PlaceOf(output), 0600));
  CarryOverAttributes(closure.root().file->mapping(), *merged.file, session.warnings);
  if (!output.debug_file.empty())
    RETURN_IF_ERROR(OutputFile::Create(output.debug_file, 0644).moveInto(merged.debug_file));

  Link link(closure, payload, settings);
  Copying copying;
  const auto after = [&](Phase phase) -> Error {
    if (phase == Phase::kLayout) {
      for (const std::string& path : link.debug_sources.SeparateFiles())
        session.inputs.AddDebugFile(path);
      if (writes)
        copying = StartCopying(link.layout, *merged.file, workers,
                               [&](double done) { session.Progress(done); });
      session.BeginPhase("resolve");
    } else if (phase == Phase::kResolve) {
      session.BeginPhase("dwarf");
    } else if (phase == Phase::kDwarf) {
      session.BeginPhase("advise");
      RETURN_IF_ERROR(advise({settings, closure, link.model, link.bindings, link.layout}));
      session.BeginPhase("relocate");
    } else if (phase == Phase::kLinkage) {
      session.BeginPhase("tables");
    }
    return Ok();
  };
  session.BeginPhase("layout");
  // The DWARF passes through a folder that has to have room for it anyway.
  RETURN_IF_ERROR(PlanMerge(link, merged.debug_file ? output.debug_file : PlaceOf(output), workers,
                            session.warnings, after));
  if (writes) {
    session.BeginPhase("write");
    RETURN_IF_ERROR(
        WriteMerge(link, std::move(copying), *merged.file, merged.debug_file.get(), workers));
  }
  for (const Library& member : closure.members())
    merged.gpu_savings.emplace_back(member.name, link.layout.gpu.members[member.id].savings);
  merged.size = link.image->file_end().value();
  merged.intent = {merged.file->temporary_path(),
                   merged.debug_file ? merged.debug_file->temporary_path() : "",
                   link.stand_ins,
                   link.joined_dwarf.units,
                   payload,
                   session.warnings,
                   session.notes};
  return merged;
}

Expected<Outcome> RunOnFile(Command command, const Settings& settings, Session& session) {
  Workers workers(settings.threads);
  return command == Command::kCheck ? Check(settings, workers, session)
                                    : Merge(command, settings, workers, session);
}

Expected<std::string> ExplainSymbol(const Settings& settings, const std::string& symbol,
                                    Session& session) {
  ASSIGN_OR_RETURN(const Closure closure, Select(settings, session));
  Workers workers(settings.threads);
  Link link(closure, nullptr, settings);
  RETURN_IF_ERROR(PlanMerge(
      link, PlaceOf({}), workers, session.warnings, [](Phase) { return Ok(); }, Phase::kResolve));
  return Explain(closure, link.bindings, symbol);
}

}  // namespace sold
