// The report and the depfile.
#pragma once

#include "driver/session.h"
#include "output/output_file.h"
#include "report/report.h"

namespace sold {

// They are written in full before the output is installed, and appear only after it.
class SideFiles {
 public:
  // These do nothing unless the options ask for the file.
  Error AddReport(const Options& options, const MergeReport& report);
  Error AddDepfile(const Options& options, const Closure& closure);
  Error Commit();

 private:
  Error Add(const std::string& path, const std::string& text);

  std::vector<std::unique_ptr<OutputFile>> files_;
};

Error CheckSideFileNames(const Options& options);
// Only the root may be replaced, and only by the output.
Error CheckNoInputIsReplaced(const Options& options, const Closure& closure);

// `merged` is where the output can be read; empty if there is none.
Expected<MergeReport> ReportOn(const Options& options, const Closure& closure,
                               const std::string& merged, bool verified, const Session& session);

}  // namespace sold
