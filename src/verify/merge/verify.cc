#include "verify/merge/verify.h"

#include "verify/merge/checks.h"
#include "verify/standalone/check.h"

namespace sold {
namespace {

using namespace check;

// Each group may rely on what the groups before it have checked. `last` is for what only a merge
// can have checked.
Error RunChecks(Subject& subject, Workers& workers,
                llvm::function_ref<Error(const Models&)> last = nullptr) {
  RETURN_IF_ERROR(MatchGpuCode(subject, workers));
  RETURN_IF_ERROR(MatchFrames(subject));
  Accounted accounted;
  RETURN_IF_ERROR(CheckStructure(subject, accounted));
  RETURN_IF_ERROR(CheckNotes(subject, accounted));
  RETURN_IF_ERROR(CheckTlsLayout(subject));

  std::unique_ptr<Process> unmerged;
  std::unique_ptr<Process> merged;
  std::optional<Wrappers> wrappers;
  RETURN_IF_ERROR(workers.RunTogether({
      [&] { return Process::Merged(subject, workers).moveInto(merged); },
      [&] {
        unmerged = Process::Unmerged(subject.closure, workers);
        wrappers.emplace(subject, *unmerged);
        return Ok();
      },
      [&] { return CheckReadOnlyBytes(subject, workers, accounted); },
      [&] { return CheckUnwind(subject, accounted); },
      [&] { return CheckPages(subject); },
  }));

  const Models models = {subject, Side::Before(subject, *unmerged), Side::After(subject, *merged),
                         *wrappers};
  RETURN_IF_ERROR(CheckDynamic(models, accounted));
  // CheckData starts first, since one large member can keep a thread busy for long. Its error is
  // taken after those of the tables: a wrong export also gives wrong words, and is their cause.
  Workers::Task data =
      workers.Start(1, [&](size_t) { return CheckData(models, workers, accounted); });
  RETURN_IF_ERROR(workers.RunTogether({
      [&] { return CheckSymbols(models, workers); },
      [&] { return CheckRuntimeTables(models, workers, accounted); },
  }));
  RETURN_IF_ERROR(data.Wait());
  return workers.RunTogether({
      [&] { return CheckPublicMembers(models); },
      [&] { return CheckIdentities(models); },
      [&] { return CheckLabels(models, workers); },
      [&] { return CheckPlugins(models); },
      [&] { return CheckPadding(subject, accounted, workers); },
      [&] { return last ? last(models) : Ok(); },
  });
}

Error CheckAgainstIntent(Subject& subject, const Settings& settings, const Intent& intent,
                         Workers& workers) {
  RETURN_IF_ERROR(CheckSettings(subject, settings));
  RETURN_IF_ERROR(CheckHomes(subject));
  RETURN_IF_ERROR(RunChecks(subject, workers, [&](const Models& models) {
    return CheckWhatToolsRead(models, settings.output, intent, workers);
  }));
  return CheckStandIns(subject, settings.output, intent.stand_ins);
}

Error CheckAgainstManifest(Subject& subject, const OutputSettings& output, Workers& workers,
                           Warnings& warnings) {
  RETURN_IF_ERROR(RunChecks(subject, workers));
  for (const auto& [effect, cause] : subject.warnings)
    WarnOfOldFormat(output.path, effect, cause, warnings);
  return CheckStandIns(subject, output, ReadStandIns(subject, output));
}

}  // namespace

void check::WarnOfOldFormat(std::string_view file, std::string_view effect, std::string_view cause,
                            Warnings& warnings) {
  Warn(warnings, Warning::kOldFormat,
       Cat(file, " was written by an earlier sold, and will ", effect, Detail("cause", cause),
           Detail("hint", "merge again")));
}

Expected<Originals> VerifyMerge(const Settings& settings, const Intent* intent,
                                const Precedents& precedents, Workers& workers, Warnings& warnings,
                                Notes& notes) {
  const std::string& name = settings.output.path;
  const std::string failure = name + " fails verification";
  ASSIGN_OR_RETURN(const std::unique_ptr<Subject> subject,
                   LoadSubject(settings, intent, precedents, notes));
  RETURN_IF_ERROR(
      About(failure, intent != nullptr
                         ? CheckAgainstIntent(*subject, settings, *intent, workers)
                         : CheckAgainstManifest(*subject, settings.output, workers, warnings)));
  Originals originals = {std::move(subject->closure), std::nullopt};
  if (!subject->manifest.options.standalone && !settings.output.standalone) {
    RETURN_IF_ERROR(
        About(failure, Compare("the runtime's way to carried files", 0, subject->runtime.look_up)));
    return originals;
  }

  Expected<StoredPayload> stored = StoredPayload::Read(*subject->stored);
  if (!stored) return About(intent != nullptr ? failure : name, stored.takeError());
  if (intent == nullptr)
    RETURN_IF_ERROR(GatherAsStored(*stored, originals.closure, settings.selection.data)
                        .moveInto(originals.payload));
  const Payload& payload = intent != nullptr ? *intent->payload : *originals.payload;
  RETURN_IF_ERROR(About(failure, CheckStandalone(*stored, payload, *originals.closure.arch,
                                                 subject->runtime.look_up, notes)));
  return originals;
}

}  // namespace sold
