// The commands. None of them prints.
#pragma once

#include "base/error.h"
#include "driver/session.h"
#include "sold/sold.h"

namespace sold {

struct Outcome {
  size_t merged = 0;  // not counting the root
  size_t kept = 0;
  uint64_t size = 0;
  bool verified = false;
  std::string bundle;  // its path, since that of a wheel is not known beforehand
};

Expected<Outcome> RunMerge(const Options& options, Session& session);
// If `json` is given, it receives the report.
Expected<Outcome> RunCheck(const Options& options, Session& session, std::string* json = nullptr);
Error RunExtract(const Options& options);
// These return what to print.
Expected<std::string> RunDryRun(const Options& given, Session& session);
Expected<std::string> RunList(const Options& options, Session& session);
Expected<std::string> RunExplain(const Options& options, const std::string& symbol,
                                 Session& session);

}  // namespace sold
