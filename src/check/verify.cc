#include "check/verify.h"

#include "check/checks.h"

namespace sold {
namespace {

using namespace check;

Error RunChecks(const Subject& subject, Workers& workers) {
  Accounted accounted;
  RETURN_IF_ERROR(CheckStructure(subject, accounted));
  RETURN_IF_ERROR(CheckTlsLayout(subject));
  RETURN_IF_ERROR(CheckReadOnlyBytes(subject, workers, accounted));
  RETURN_IF_ERROR(CheckUnwind(subject, workers, accounted));
  RETURN_IF_ERROR(CheckPages(subject));

  ASSIGN_OR_RETURN(const std::unique_ptr<Process> unmerged, Process::Unmerged(subject, workers));
  ASSIGN_OR_RETURN(const std::unique_ptr<Process> merged, Process::Merged(subject, workers));
  const Models models = {subject, Side(subject, *unmerged, false), Side(subject, *merged, true)};
  RETURN_IF_ERROR(CheckDynamic(models, accounted));
  RETURN_IF_ERROR(CheckSymbols(models, workers));
  RETURN_IF_ERROR(CheckData(models, workers, accounted));
  RETURN_IF_ERROR(CheckRuntimeTables(models, workers, accounted));
  return CheckPadding(subject, accounted);
}

}  // namespace

Error VerifyMerge(const Options& options, const Intent& intent, const std::string& path,
                  Workers& workers, std::vector<std::string>& notes) {
  ASSIGN_OR_RETURN(const std::unique_ptr<Subject> subject,
                   LoadSubject(options, /*add_as_stored=*/false, path, notes));
  const std::string failure = options.output_file + " fails verification";
  RETURN_IF_ERROR(About(failure, CheckOptions(*subject, options, intent)));
  RETURN_IF_ERROR(About(failure, RunChecks(*subject, workers)));
  return About(failure, CheckStandIns(*subject, options, intent.stand_ins));
}

Expected<Closure> VerifyStored(const Options& options, Workers& workers, Warnings& warnings,
                               std::vector<std::string>& notes) {
  ASSIGN_OR_RETURN(const std::unique_ptr<Subject> subject,
                   LoadSubject(options, /*add_as_stored=*/true, options.output_file, notes));
  const std::string failure = options.output_file + " fails verification";
  RETURN_IF_ERROR(About(failure, RunChecks(*subject, workers)));
  RETURN_IF_ERROR(
      About(failure, CheckStandIns(*subject, options, ReadStandIns(*subject, options))));
  for (const auto& [effect, cause] : subject->warnings) {
    warnings.push_back(Cat(options.output_file, " was written by an earlier sold, and will ",
                           effect, Detail("cause", cause), Detail("hint", "merge again")));
  }
  return std::move(subject->closure);
}

}  // namespace sold
