// How every command ends.
#include <set>

#include "base/path.h"
#include "driver/steps.h"
#include "report/depfile.h"
#include "report/licences.h"
#include "report/sbom.h"

namespace sold {
namespace {

// After a merge in place, an earlier stand-in leads to the root. Writing it again changes nothing.
bool IsThereAlready(const StandIn& stand_in) {
  return ReadLink(stand_in.path) == stand_in.link_target;
}

Error AddDepfile(const Settings& settings, const std::string& output, const Session& session,
                 Installation& installation) {
  if (settings.side_files.depfile.empty() || output.empty()) return Ok();
  std::vector<std::string> inputs = session.inputs.Paths();
  llvm::erase_if(inputs, [&](const std::string& path) { return session.names.IsHidden(path); });
  ASSIGN_OR_RETURN(const std::string rules, FormatDepfile(output, inputs));
  return installation.AddText(settings.side_files.depfile, rules);
}

GpuSavings NoteGpuSavings(const SavingsByMember& members, Notes& notes) {
  GpuSavings total;
  std::vector<std::string> holders;
  for (const auto& [name, savings] : members) {
    total.dropped += savings.dropped;
    total.left += savings.left;
    if (savings.left != 0) holders.push_back(Cat(name, " (", HumanSize(savings.left), ")"));
  }
  const std::string note = Cat("--gpu-arch drops ", HumanSize(total.dropped), " of GPU code");
  if (total.left != 0) {
    notes.push_back(Cat(note, ", and cannot drop ", HumanSize(total.left),
                        " more that those devices do not use", Detail("in", JoinSome(holders, 5))));
  } else if (total.dropped != 0) {
    notes.push_back(note);
  }
  return total;
}

void SpeakOf(const Product& product, const Session& session, MergeReport& report) {
  report.requirements = product.requirements;
  report.output = product.path;
  report.output_size = product.outcome.size;
  report.verified = product.outcome.verified;
  report.warnings = session.OpenWarnings();
  for (Warning& warning : report.warnings) warning.message = session.names.Shown(warning.message);
  for (LibraryReport& entry : report.libraries) {
    if (entry.path) entry.path = session.names.Shown(*entry.path);
  }
}

// The bill of materials and the licences. Whoever merges a program of their own knows its licence.
Error AddInventory(const Settings& settings, Product& product, Workers& workers, Session& session) {
  const SideFiles& side_files = settings.side_files;
  if (side_files.sbom.empty() && side_files.licences.empty()) return Ok();
  const Inventory inventory =
      Inventory::Of(product.closure, product.payload, settings.search.sysroot, session.notes);
  if (!side_files.sbom.empty()) {
    const std::string name =
        FileName(llvm::StringRef(product.path.empty() ? settings.input : product.path).rtrim('/'));
    RETURN_IF_ERROR(
        product.installation.AddText(side_files.sbom, FormatSbom(inventory, name, workers)));
  }
  if (side_files.licences.empty()) return Ok();
  const auto is_carried = [&](const PackagedFile& file) {
    if (product.tree != nullptr) return !product.tree->Within(file.path);
    return file.elf != product.closure.root().file.get() || !file.package.name.empty();
  };
  product.installation.folders.push_back(side_files.licences);
  for (auto& [name, text] : FindLicences(inventory, is_carried, session.notes).texts) {
    const std::string path = JoinPath(side_files.licences, name);
    RETURN_IF_ERROR(session.inputs.CheckMayWrite(path));
    product.installation.texts[path] = std::move(text);
  }
  return Ok();
}

}  // namespace

Error StopAtWarnings(const Gates& gates, const Session& session) {
  const size_t count = session.OpenWarnings().size();
  if (!gates.fatal_warnings || count == 0) return Ok();
  return Fail("stopping at ", Count(count, "warning", "warnings"), ", as --fatal-warnings asks",
              Detail("hint", "to accept one kind, give its name to --no-warn"));
}

Error UnlessInputChanged(const Session& session, Error error) {
  const std::string* path = session.inputs.FindChanged();
  if (path == nullptr) return error;
  llvm::consumeError(std::move(error));
  return Fail(*path, kChangedMessage);
}

Error CheckDestinations(Command command, const Settings& settings, const std::string& output,
                        ArrayRef<StandIn> stand_ins, const Session& session) {
  std::set<std::string> taken;
  const auto take = [&](const std::string& path) {
    return taken.insert(RealEntry(path)).second ? Ok()
                                                : Fail(path, ": is given for two different files");
  };
  const SideFiles& side_files = settings.side_files;
  std::vector<const std::string*> paths = {&side_files.report, &side_files.sbom};
  if (command != Command::kCheck)
    paths.insert(paths.begin(), {&output, &side_files.depfile, &settings.output.debug_file});
  for (const std::string* path : paths) {
    if (path->empty()) continue;
    RETURN_IF_ERROR(take(*path));
    RETURN_IF_ERROR(session.inputs.CheckMayWrite(*path, /*may_be_root=*/path == &output));
  }
  for (const StandIn& stand_in : stand_ins) {
    RETURN_IF_ERROR(take(stand_in.path));
    if (!IsThereAlready(stand_in)) RETURN_IF_ERROR(session.inputs.CheckMayWrite(stand_in.path));
  }
  return Ok();
}

Expected<Outcome> Deliver(Command command, const Settings& settings, Product product,
                          llvm::function_ref<Expected<MergeReport>()> describe,
                          llvm::function_ref<std::string(const MergeReport&)> show,
                          Workers& workers, Session& session) {
  session.BeginPhase("install");
  const SideFiles& side_files = settings.side_files;
  Installation& installation = product.installation;
  RETURN_IF_ERROR(StopAtWarnings(settings.gates, session));
  RETURN_IF_ERROR(
      CheckDestinations(command, settings, product.path, installation.stand_ins, session));
  for (const Move& move : installation.moves)
    RETURN_IF_ERROR(session.inputs.CheckMayWrite(move.to));
  // The output appears last, so that whoever waits for it finds the rest.
  std::vector<std::unique_ptr<OutputFile>> outputs = std::exchange(installation.files, {});
  if (command != Command::kCheck)
    RETURN_IF_ERROR(AddDepfile(settings, product.path, session, installation));
  if (command != Command::kMerge) {
    installation = {};
    outputs.clear();
  }

  std::optional<GpuSavings> gpu_savings;
  if (settings.output.gpus && command != Command::kCheck)
    gpu_savings = NoteGpuSavings(product.gpu_savings, session.notes);
  // Bundles and standalone programs are made for other systems, so only they get the note on what
  // the target has to supply. Any report has that list.
  const bool travels = settings.bundle || product.payload != nullptr;
  std::optional<Supplies> supplies;
  if (travels || command == Command::kCheck || !side_files.report.empty()) {
    supplies = Supplies::Of(settings, product.closure, product.payload, product.tree,
                            product.requirements);
  }
  if (travels && command != Command::kCheck) supplies->Note(session.notes);
  if (command != Command::kMerge || settings.gates.need_report() || !side_files.report.empty()) {
    ASSIGN_OR_RETURN(MergeReport report, describe());
    SpeakOf(product, session, report);
    report.gpu_savings = gpu_savings;
    report.supplies = std::move(supplies);
    if (command == Command::kCheck) session.report = FormatJson(report);
    RETURN_IF_ERROR(CheckGates(settings.gates, product.closure, report));
    if (command == Command::kDryRun) {
      report.ForgetOutput();
      product.outcome.plan = show(report);
    }
    RETURN_IF_ERROR(installation.AddText(side_files.report, FormatReport(report, side_files)));
  }
  RETURN_IF_ERROR(AddInventory(settings, product, workers, session));
  llvm::move(outputs, std::back_inserter(installation.files));
  RETURN_IF_ERROR(UnlessInputChanged(session, Ok()));
  RETURN_IF_ERROR(Install(installation));
  return product.outcome;
}

}  // namespace sold
