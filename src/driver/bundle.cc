// The commands for a folder or a wheel. docs/design.md walks through one.
#include "advice/bundle.h"

#include <llvm/ADT/ScopeExit.h>

#include "base/path.h"
#include "driver/package.h"
#include "driver/steps.h"
#include "formats/elf/notes.h"
#include "loader/selection.h"
#include "package/writing.h"
#include "report/bundle.h"
#include "verify/package/verify.h"
#include "verify/target/runs_on.h"

namespace sold {
namespace {

// The folder is laid out like /usr/lib/debug, so that debuggers can be pointed at it.
void AddDebugFile(const ElfFile& merged, const std::string& staged, const std::string& path,
                  const std::string& folder, Installation& installation) {
  installation.moves.push_back({staged, JoinPath(folder, path)});
  const std::string id = BuildId(merged);
  const std::string link =
      JoinPath(folder, Cat(".build-id/", id.substr(0, 2), "/", id.substr(2), ".debug"));
  const auto is_there = [&](const StandIn& other) { return other.path == link; };
  if (llvm::none_of(installation.stand_ins, is_there))
    installation.stand_ins.push_back({link, "../../" + path, {}});
}

class Bundler {
 public:
  Bundler(Command command, const Settings& settings, Packager& packager, Session& session)
      : command_(command),
        settings_(settings),
        packager_(packager),
        session_(session),
        workers_(settings.threads) {}

  Expected<Outcome> Run() {
    ASSIGN_OR_RETURN(input_, packager_.OpenInput(settings_.copies_links));
    if (input_.wheel) {
      FindExcludedFolders();
      RETURN_IF_ERROR(
          About(input_.name, ArchOfPlatform(input_.wheel->name.platform).moveInto(arch_)));
    }
    return command_ == Command::kCheck ? Check() : Make();
  }

 private:
  // A wheel's folders are named from its top, or through the wheel, as in pkg.whl/pkg/vendor.
  void FindExcludedFolders() {
    for (std::string& folder : settings_.selection.exclude_dirs) {
      llvm::StringRef name = folder;
      name.consume_front(settings_.input + "/");
      if (const std::optional<std::string> within = input_.wheel->FolderNamed(name.str()))
        folder = input_.tree.PathOf(*within);
    }
  }

  // A file can be merged only once those that it needs exist. So a dry run writes them too, and
  // then throws them away.
  Expected<Outcome> Make() {
    ASSIGN_OR_RETURN(const Graph graph, Load(nullptr));
    ASSIGN_OR_RETURN(const std::string name, packager_.NameOutput(input_, graph));
    session_.BeginPhase("group");
    // A wheel is installed on other systems, where this one's folders mean nothing.
    ASSIGN_OR_RETURN(const BundlePlan plan,
                     PlanBundle(graph, /*may_leave_tree=*/!input_.wheel, workers_));
    session_.BeginPhase("advise");
    RETURN_IF_ERROR(AdviseOnBundle(graph, plan, workers_, session_.warnings, session_.notes));
    RETURN_IF_ERROR(AdviseOnMoving(graph, plan.placement, input_.wheel.has_value(), workers_,
                                   session_.warnings, session_.notes));
    RETURN_IF_ERROR(StopAtWarnings(settings_.gates, session_));

    RETURN_IF_ERROR(Write(graph, plan));
    RETURN_IF_ERROR(StopAtWarnings(settings_.gates, session_));
    const bool verifies = settings_.check_output && command_ == Command::kMerge;
    ASSIGN_OR_RETURN(const Package output, packager_.Close(input_, graph, plan.placement, name,
                                                           verifies, installation_, workers_));
    intent_.licences = output.licences;
    intent_.warnings = session_.warnings;
    if (verifies) RETURN_IF_ERROR(Verify(output, &intent_, graph.files));
    RETURN_IF_ERROR(packager_.staging().CheckNotInterrupted());
    return Finish(graph, plan.placement, output, verifies);
  }

  Expected<Outcome> Check() {
    ASSIGN_OR_RETURN(const Package output, packager_.OpenOutput(input_));
    // Those who check a bundle need not repeat its --copy-links.
    const auto was_copied = [&](const TreeEntry& entry) {
      const TreeEntry* copy = output.tree.Find(entry.path);
      return entry.leads_out && copy != nullptr && copy->link_target != entry.link_target;
    };
    if (llvm::any_of(input_.tree.entries, was_copied))
      RETURN_IF_ERROR(packager_.OpenInput(/*copy_links=*/true).moveInto(input_));
    RETURN_IF_ERROR(Verify(output, nullptr, {}));
    const StoredBundle stored(output.tree);
    ASSIGN_OR_RETURN(const Graph graph, Load(&stored));
    // That gives a wheel's warnings about its tag, and tests --plat.
    RETURN_IF_ERROR(packager_.NameOutput(input_, graph).takeError());
    return Finish(graph, stored.PlacementIn(graph), output, /*verified=*/true);
  }

  // `stored` is null unless the bundle exists.
  Expected<Graph> Load(const StoredBundle* stored) {
    ASSIGN_OR_RETURN(const Binaries binaries,
                     FindBinaries(settings_, input_.tree, arch_, session_.notes));
    ASSIGN_OR_RETURN(
        Graph graph, LoadGraph(settings_, input_.tree, binaries, [&](const Library& library) {
          const std::optional<KeptBecause> kept =
              input_.wheel ? WhyKeepOutOfWheel(settings_.selection, input_.tree, binaries, library)
                           : WhyKeep(settings_.selection, binaries.libc, library);
          return stored != nullptr ? stored->WhyKept(library, kept) : kept;
        }));
    if (graph.closure.size() != 0) RecordSelection(settings_.selection, graph.closure, session_);
    return graph;
  }

  Error Write(const Graph& graph, const BundlePlan& plan) {
    const StagingFolder& staging = packager_.staging();
    session_.BeginPhase("copy");
    RETURN_IF_ERROR(CopyTree(graph, plan.placement, staging, workers_, session_.warnings));
    session_.BeginPhase("merge");
    WrittenFiles written(graph, plan.placement, staging.path());
    for (const FileId id : plan.placement.files.ids()) {
      const BundleFile& file = plan.placement.files[id];
      RETURN_IF_ERROR(staging.CheckNotInterrupted());
      Settings settings = plan.merges[id];
      settings.output.path = written.PathOf(id);
      if (const StagingFolder* debug_files = packager_.debug_files()) {
        settings.output.debug_file = JoinPath(debug_files->path(), file.path + ".debug");
        RETURN_IF_ERROR(MakeFolders(FolderOf(settings.output.debug_file)));
      }
      const Library& lead = graph.closure[file.lead()];
      if (file.is_merged()) {
        RETURN_IF_ERROR(MergeFile(settings, written, id, file.path));
      } else if (!file.is_copy()) {
        RETURN_IF_ERROR(Repoint(lead, RepointingOf(graph, plan.placement, file, settings.output),
                                settings.output.path));
      } else if (const std::optional<GpuDevices>& gpus = settings.output.gpus) {
        gpu_savings_.emplace_back(lead.name, SavingsOfCopy(*lead.file, *gpus));
      }
      RETURN_IF_ERROR(LinkOtherPaths(graph, file, staging.path()));
      RETURN_IF_ERROR(written.Add(id));
      if (packager_.debug_files() != nullptr)
        AddDebugFile(written[id], settings.output.debug_file, file.path + ".debug",
                     settings_.output.debug_file, installation_);
      session_.Progress(static_cast<double>(id.index() + 1) /
                        static_cast<double>(plan.placement.files.size()));
    }
    return SetOwnersAndModes(graph.tree, staging.path(), session_.warnings);
  }

  Error Repoint(const Library& library, const Repointing& repointing, const std::string& path) {
    ASSIGN_OR_RETURN(const std::unique_ptr<OutputFile> out, OutputFile::Create(path, 0600));
    CarryOverAttributes(library.file->mapping(), *out, session_.warnings);
    RETURN_IF_ERROR(WriteRepointed(*library.file, repointing, *out));
    return out->CloseAs(path);
  }

  // It has a session of its own, since its phases are not the bundle's, and what it says may have
  // been said.
  Error MergeFile(const Settings& settings, const WrittenFiles& written, FileId id,
                  const std::string& path) {
    Session own;
    const auto pass_on = llvm::make_scope_exit([&] {
      AppendNew(own.warnings, own.notes, session_.warnings, session_.notes);
      session_.inputs.AddDebugFilesOf(own.inputs);
    });
    ASSIGN_OR_RETURN(const Closure closure, written.ClosureOf(id, settings, own.warnings));
    const auto advise = [&](const Findings& findings) {
      return AdviseOnFile(findings, own.warnings, own.notes);
    };
    ASSIGN_OR_RETURN(MergedFile merged, MergeClosure(settings, closure, nullptr, /*writes=*/true,
                                                     advise, workers_, own));
    if (merged.debug_file) RETURN_IF_ERROR(merged.debug_file->CloseAs(settings.output.debug_file));
    llvm::append_range(gpu_savings_, merged.gpu_savings);
    merged.intent.debug_file = settings.output.debug_file;
    intent_.merges[path] = {settings, std::move(merged.intent)};
    return merged.file->CloseAs(settings.output.path);
  }

  Error Verify(const Package& output, const BundleIntent* intent, const KnownFiles& files) {
    session_.BeginPhase("verify");
    const Wheel* wheel = output.wheel ? &*output.wheel : nullptr;
    return VerifyBundle(
        {settings_, input_.tree, output.tree, output.name, arch_, wheel, intent, files}, workers_,
        session_.warnings, session_.notes);
  }

  Error CheckSystems(const Graph& graph, const Tree& bundle) const {
    return CheckRunsOn(settings_, bundle.folder, [&](auto try_root) -> Error {
      for (const LibraryId id : graph.ids()) {
        if (!graph.roots[id]) continue;
        ASSIGN_OR_RETURN(const Closure built, graph.ClosureOf(id, graph.closure[id].path));
        for (const std::string& path : graph.StartingPaths(id)) {
          ASSIGN_OR_RETURN(std::unique_ptr<ElfFile> file, ElfFile::Open(bundle.PathOf(path)));
          try_root({path, bundle.PathOf(path), std::move(file), built, nullptr});
        }
      }
      return Ok();
    });
  }

  Expected<Outcome> Finish(const Graph& graph, const Placement& placement, const Package& output,
                           bool verified) {
    RETURN_IF_ERROR(CheckSystems(graph, output.tree));
    const size_t vendored =
        llvm::count_if(graph.ids(), [&](LibraryId id) { return graph.IsVendored(id); });
    const size_t kept = graph.closure.size() - graph.closure.member_list.size();
    const auto describe = [&] { return ReportOnBundle(graph, placement, output.tree); };
    const auto show = [&](const MergeReport& report) {
      return FormatGroups(report, placement) +
             (input_.wheel ? Printable("would be named " + FileName(output.name)) + "\n" : "");
    };
    const Outcome outcome = {vendored, kept, output.size, verified, output.name};
    return Deliver(command_, settings_,
                   {graph.closure, nullptr, output.name, outcome, graph.OutsideNeeds(),
                    std::move(installation_), gpu_savings_, &graph.tree},
                   describe, show, workers_, session_);
  }

  const Command command_;
  Settings settings_;
  Packager& packager_;
  Session& session_;
  Workers workers_;
  Package input_;
  const Arch* arch_ = nullptr;  // if the input says which
  Installation installation_;
  BundleIntent intent_;
  SavingsByMember gpu_savings_;
};

}  // namespace

Expected<Outcome> RunOnBundle(Command command, const Settings& settings, Session& session) {
  ASSIGN_OR_RETURN(Packager packager, Packager::Create(command, settings, session));
  Expected<Outcome> outcome = Bundler(command, settings, packager, session).Run();
  if (!outcome) return UnlessInputChanged(session, outcome.takeError());
  return outcome;
}

}  // namespace sold
