#include "driver/driver.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/path.h"
#include "driver/steps.h"
#include "formats/manifest/stored_payload.h"
#include "report/inspect.h"

namespace sold {
namespace {

Expected<Settings> Begin(const Options& options, Settings::Purpose purpose, Session& session) {
  session.BeginPhase("load");
  if (options.input_file.empty()) return Fail("no input file", Detail("hint", "give one with -i"));
  session.inputs = {};
  session.inputs.Add(options.export_list, "the export list");
  session.inputs.Add(options.rename_mapping_file, "the rename file");
  ASSIGN_OR_RETURN(Settings settings, Settings::Parse(options, purpose));
  session.accepted = settings.gates.accepted_warnings;
  return settings;
}

Error WriteOut(const StoredPayload& stored, const PayloadFile& file, const std::string& folder) {
  const std::string name = stored.String(file.name);
  const std::string path = NormalPath(Cat(folder, "/", name));
  if (path == folder || !IsWithin(path, folder))
    return Fail("the carried file '", name, "' would lie outside the folder");
  RETURN_IF_ERROR(MakeFolders(FolderOf(path)));
  ASSIGN_OR_RETURN(
      const std::unique_ptr<OutputFile> out,
      StageFile(path, stored.WithoutPatches(file), file.kind == kPayloadData ? 0644 : 0755));
  return out->CloseAs(path);
}

// Each is at its own path within the folder. They come after the other files, and replace none.
Error WriteOutNodes(const StoredPayload& stored, const std::string& folder) {
  const std::vector<std::string> names = stored.PathsOfNodes();
  for (size_t i = 1; i < names.size(); ++i) {
    const PayloadNode& node = stored.nodes[i];
    const std::string path = folder + names[i];
    if (S_ISDIR(node.mode)) {
      RETURN_IF_ERROR(MakeFolders(path));
    } else if (InodeOf(path)) {
      return Fail("the carried ", names[i], " has the name of a file of the C library");
    } else if (S_ISLNK(node.mode)) {
      if (symlink(stored.String(node.target).c_str(), path.c_str()) != 0)
        return Fail(names[i], ": cannot create: ", LastSystemError());
    } else {
      ASSIGN_OR_RETURN(const std::unique_ptr<OutputFile> out,
                       StageFile(path, stored.Contents(node), node.mode & ACCESSPERMS));
      const timespec modified = {node.seconds, node.nanoseconds};
      futimens(out->descriptor(), std::array{modified, modified}.data());
      RETURN_IF_ERROR(out->CloseAs(path));
    }
  }
  return Ok();
}

}  // namespace

Expected<Outcome> Run(Command command, const Options& options, Session& session) {
  ASSIGN_OR_RETURN(
      const Settings settings,
      Begin(options, command == Command::kCheck ? Settings::kToInspect : Settings::kToMerge,
            session));
  if (command != Command::kDryRun && settings.output.path.empty())
    return Fail("no output file", Detail("hint", "give one with -o"));
  Expected<Outcome> outcome =
      (settings.bundle ? RunOnBundle : RunOnFile)(command, settings, session);
  for (std::string& note : session.notes) note = session.names.Shown(note);
  for (Warning& warning : session.warnings) warning.message = session.names.Shown(warning.message);
  if (outcome) return outcome;
  // A bundle's hidden inputs are gone by now, so it has looked for itself.
  Error error =
      settings.bundle ? outcome.takeError() : UnlessInputChanged(session, outcome.takeError());
  return Fail(session.names.Shown(llvm::toString(std::move(error))));
}

Expected<std::string> RunExplain(const Options& options, const std::string& symbol,
                                 Session& session) {
  ASSIGN_OR_RETURN(const Settings settings, Begin(options, Settings::kToMerge, session));
  return ExplainSymbol(settings, symbol, session);
}

Expected<std::string> RunList(const Options& options, Session& session) {
  ASSIGN_OR_RETURN(const Settings settings, Begin(options, Settings::kToInspect, session));
  const SideFiles& side_files = settings.side_files;
  if (settings.gates.need_report() || !settings.gates.runs_on.empty() || !side_files.sbom.empty() ||
      !side_files.licences.empty())
    return Fail("the gates, --licenses and --sbom need the inputs, which --list does not read",
                Detail("hint", "use --check-only"));
  ASSIGN_OR_RETURN(std::string list, ListManifest(settings.input));
  if (side_files.report.empty()) return list;
  session.inputs.Add(settings.input, "the merged file");
  RETURN_IF_ERROR(session.inputs.CheckMayWrite(side_files.report));
  ASSIGN_OR_RETURN(const MergeReport report, ReportFromManifest(settings.input));
  Installation installation;
  RETURN_IF_ERROR(installation.AddText(side_files.report, FormatReport(report, side_files)));
  RETURN_IF_ERROR(Install(installation));
  return list;
}

Error RunExtract(const Options& options) {
  const std::string& path = options.input_file;
  const std::string& folder = options.output_file;
  if (folder.empty()) return Fail("no output folder", Detail("hint", "give one with -o"));
  ASSIGN_OR_RETURN(const std::unique_ptr<ElfFile> program, ElfFile::Open(path));
  Expected<StoredPayload> stored = StoredPayload::Read(*program);
  if (!stored) return About(path, stored.takeError());
  RETURN_IF_ERROR(CheckFolderCanAppear(folder));
  const std::string output = RealPath(folder);
  ASSIGN_OR_RETURN(const std::unique_ptr<StagingFolder> staging,
                   StagingFolder::CreateIn(FolderOf(output)));
  Installation installation;
  installation.folder = {JoinPath(staging->path(), "files"), output};
  for (const PayloadFile& file : stored->files)
    RETURN_IF_ERROR(About(path, WriteOut(*stored, file, installation.folder.from)));
  RETURN_IF_ERROR(About(path, WriteOutNodes(*stored, installation.folder.from)));
  RETURN_IF_ERROR(staging->CheckNotInterrupted());
  return Install(installation);
}

}  // namespace sold
