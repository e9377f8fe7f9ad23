#include "driver/driver.h"

namespace sold {
namespace {

Result Conclude(Expected<Outcome> outcome, Session& session) {
  Result result;
  if (!outcome) result.error = llvm::toString(outcome.takeError());
  for (const Warning& warning : session.OpenWarnings())
    result.warnings.push_back(warning.Labelled());
  return result;
}

}  // namespace

Result Merge(const Options& options) {
  Session session;
  return Conclude(RunMerge(options, session), session);
}

Result Check(const Options& options) {
  Session session;
  return Conclude(RunCheck(options, session), session);
}

Result Report(const Options& options) {
  Session session;
  std::string json;
  Result result = Conclude(RunCheck(options, session, &json), session);
  result.report = std::move(json);
  return result;
}

}  // namespace sold
