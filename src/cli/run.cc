#include "cli/run.h"

#include <glog/logging.h>
#include <llvm/Support/ErrorHandling.h>
#include <unistd.h>

#include <csignal>
#include <cstdio>
#include <new>

#include "base/installation.h"
#include "base/text_file.h"
#include "cli/command_line.h"
#include "cli/terminal.h"
#include "cli/version.h"
#include "report/inspect.h"

namespace sold {
namespace {

// An unfinished file has no name, so only a bundle has anything to remove: its hidden folders.
[[noreturn]] void Die(std::string_view message) {
  StagingFolder::RemoveAll();
  std::ignore = write(STDERR_FILENO, message.data(), message.size());
  _exit(1);
}

const InputFiles* inputs_of_this_run = nullptr;

// Inputs are mapped and checked once. If one is cut short or rewritten afterwards, reading it can
// fault or break an invariant, and that is no crash of ours.
void BlameChangedInput(int signal) {
  const std::string* path =
      inputs_of_this_run != nullptr ? inputs_of_this_run->FindChanged() : nullptr;
  if (path != nullptr) Die(Cat("sold: error: ", Printable(*path), kChangedMessage, "\n"));
  if (signal == SIGBUS) Die("sold: error: an input cannot be read, or the output's disk is full\n");
  StagingFolder::RemoveAll();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void TurnAccidentsIntoErrors() {
  std::signal(SIGXFSZ, SIG_IGN);
  std::signal(SIGPIPE, SIG_IGN);
  for (const int signal : {SIGBUS, SIGSEGV, SIGABRT}) std::signal(signal, BlameChangedInput);
  std::set_new_handler([] { Die("sold: error: out of memory\n"); });
  llvm::install_bad_alloc_error_handler(
      [](void*, const char*, bool) { Die("sold: error: out of memory\n"); });
}

Error Print(Expected<std::string> text) {
  if (!text) return text.takeError();
  const bool written = std::fwrite(text->data(), 1, text->size(), stdout) == text->size() &&
                       std::fflush(stdout) == 0;
  return written || errno == EPIPE ? Ok()
                                   : Fail("cannot write to standard output: ", LastSystemError());
}

Error LocateAll(std::vector<std::string> addresses, const std::string& path) {
  if (addresses.empty()) {
    ASSIGN_OR_RETURN(const std::vector<TextLine> lines, ReadWords("/dev/stdin"));
    for (const TextLine& line : lines) llvm::append_range(addresses, line.words);
  }
  return Print(Locate(addresses, path));
}

Error Execute(Program program, CommandLine line, Terminal& terminal,
              std::optional<Outcome>& outcome) {
  Options& options = line.options;
  if (line.command == CommandLine::kHelp)
    return Print(program == Program::kSold ? SoldHelp() : RenamerHelp());
  if (line.command == CommandLine::kVersion) return Print(Cat("sold ", Version(), "\n"));
  if (program == Program::kRenamer) {
    if (options.rename_mapping_file.empty()) return Fail("no --rename-mapping-file");
    options.exclude_so = {""};  // every name starts so
  }
  switch (line.command) {
    case CommandLine::kList:
      return Print(RunList(options, terminal));
    case CommandLine::kLocate:
      if (options.input_file.empty()) return Fail("--locate needs a merged file after the address");
      return LocateAll(line.addresses, options.input_file);
    case CommandLine::kExtract:
      return RunExtract(options);
    case CommandLine::kDryRun: {
      ASSIGN_OR_RETURN(Outcome planned, Run(Command::kDryRun, options, terminal));
      return Print(std::move(planned.plan));
    }
    case CommandLine::kCheck: {
      ASSIGN_OR_RETURN(outcome, Run(Command::kCheck, options, terminal));
      return Ok();
    }
    case CommandLine::kExplain:
      RETURN_IF_ERROR(Print(RunExplain(options, line.symbol, terminal)));
      if (options.output_file.empty()) return Ok();
      terminal.warnings.clear();  // the merge will give them again
      terminal.notes.clear();
      [[fallthrough]];
    default: {
      ASSIGN_OR_RETURN(outcome, Run(Command::kMerge, options, terminal));
      return Ok();
    }
  }
}

// Returns the exit status.
int ExecuteAndTell(Program program, const char* name, const CommandLine& line) {
  Terminal terminal(name, line.verbose, line.time);
  inputs_of_this_run = &terminal.inputs;
  std::optional<Outcome> outcome;
  const int status = terminal.Finish(Execute(program, line, terminal, outcome));
  if (outcome) terminal.Conclude(*outcome);
  inputs_of_this_run = nullptr;
  return status;
}

}  // namespace

int Main(Program program, int argc, char** argv) {
  const char* name = program == Program::kSold ? "sold" : "renamer";
  FLAGS_logtostderr = true;
  google::InitGoogleLogging(name);
  TurnAccidentsIntoErrors();

  Expected<CommandLine> line = ParseCommandLine({argv + std::min(argc, 1), argv + argc});
  if (!line) return Terminal(name, false, false).Finish(line.takeError());
  int status = ExecuteAndTell(program, name, *line);
  for (const std::string& wheel : line->further_wheels) {
    line->options.input_file = wheel;
    status = std::max(status, ExecuteAndTell(program, name, *line));
  }
  return status;
}

}  // namespace sold
