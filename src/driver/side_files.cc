#include "driver/side_files.h"

#include "base/path.h"

namespace sold {
namespace {

bool HasExtension(const std::string& path, llvm::StringRef extension) {
  return EndsWith(llvm::StringRef(path).lower(), extension);
}

// The entry that a rename onto `path` would replace: a link is replaced, not followed.
std::string Entry(const std::string& path) {
  return JoinPath(RealPath(FolderOf(path)), FileName(path));
}

}  // namespace

Error SideFiles::Add(const std::string& path, const std::string& text) {
  ASSIGN_OR_RETURN(files_.emplace_back(), StageFile(path, BytesOf(text), 0644));
  return Ok();
}

Error SideFiles::AddReport(const Options& options, const MergeReport& report) {
  if (options.report.empty()) return Ok();
  return Add(options.report,
             HasExtension(options.report, ".csv") ? FormatCsv(report) : FormatJson(report));
}

Error SideFiles::AddDepfile(const Options& options, const Closure& closure) {
  return options.depfile.empty() ? Ok() : Add(options.depfile, FormatDepfile(closure, options));
}

Error SideFiles::Commit() {
  for (const std::unique_ptr<OutputFile>& file : files_) RETURN_IF_ERROR(file->Commit());
  return Ok();
}

Error CheckSideFileNames(const Options& options) {
  if (!options.report.empty() && !HasExtension(options.report, ".json") &&
      !HasExtension(options.report, ".csv")) {
    return Fail("--report ", options.report, ": the name must end in .json or .csv");
  }
  for (const std::string* path : {&options.report, &options.depfile}) {
    for (const std::string* other : {&options.input_file, &options.output_file, &options.report,
                                     &options.export_list, &options.rename_mapping_file}) {
      if (path != other && !path->empty() && !other->empty() && Entry(*path) == Entry(*other)) {
        return Fail(*path, ": is given for two different files");
      }
    }
  }
  return Ok();
}

Error CheckNoInputIsReplaced(const Options& options, const Closure& closure) {
  for (const std::string& path : {options.output_file, options.depfile}) {
    const std::optional<Inode> inode = InodeOf(path);
    for (const Library& library : closure.libraries) {
      if (library.id == kRoot || !library.file || inode != library.file->mapping().inode())
        continue;
      if (Entry(path) == RealPath(library.path) || Entry(path) == Entry(library.path)) {
        return Fail(path, ": is one of the input's libraries, and would be lost",
                    Detail("needed by", library.loader()->Ancestry()));
      }
    }
  }
  return Ok();
}

Expected<MergeReport> ReportOn(const Options& options, const Closure& closure,
                               const std::string& merged, bool verified, const Session& session) {
  std::unique_ptr<ElfFile> file;
  if (!merged.empty()) {
    ASSIGN_OR_RETURN(file, ElfFile::Open(merged));
  }
  ASSIGN_OR_RETURN(MergeReport report, BuildReport(closure, file.get()));
  report.output = options.output_file;
  report.verified = verified;
  report.warnings = session.warnings;
  return report;
}

}  // namespace sold
