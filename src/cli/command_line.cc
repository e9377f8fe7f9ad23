#include "cli/command_line.h"

#include "cli/flag_parser.h"
#include "report/locate.h"

namespace sold {
namespace {

constexpr unsigned kMostThreads = 1024;

Expected<CommandLine::Command> ChooseCommand(const Arguments& given) {
  const std::tuple<bool, const char*, CommandLine::Command> commands[] = {
      {given.check_only, "--check-only", CommandLine::kCheck},
      {given.dry_run && given.explain.empty(), "--dry-run", CommandLine::kDryRun},
      {!given.explain.empty(), "--explain", CommandLine::kExplain},
      {!given.list.empty(), "--list", CommandLine::kList},
      {!given.locate.empty(), "--locate", CommandLine::kLocate},
      {!given.extract.empty(), "--extract", CommandLine::kExtract}};
  CommandLine::Command chosen = CommandLine::kMerge;
  std::vector<std::string> flags;
  for (const auto& [asked, flag, command] : commands) {
    if (!asked) continue;
    flags.emplace_back(flag);
    chosen = command;
  }
  if (given.bundle && chosen != CommandLine::kCheck && chosen != CommandLine::kDryRun)
    flags.emplace_back("--bundle");
  if (flags.size() > 1) return Fail(Join(flags, " and "), " cannot be used together");
  return chosen;
}

// All the words of --locate are addresses but for the file, which comes last or is given with -i.
std::vector<std::string> TakeAddresses(Arguments& given) {
  if (given.inputs.empty() && !IsHexadecimal(given.locate) && given.locate != "-") {
    given.inputs = {given.locate};
    return {};
  }
  std::vector<std::string> addresses;
  if (given.locate != "-") addresses.push_back(given.locate);
  if (given.inputs.size() < 2) return addresses;
  const bool file_is_first =
      IsHexadecimal(given.inputs.back()) && !IsHexadecimal(given.inputs.front());
  const std::string file = file_is_first ? given.inputs.front() : given.inputs.back();
  addresses.insert(addresses.end(), given.inputs.begin() + (file_is_first ? 1 : 0),
                   given.inputs.end() - (file_is_first ? 0 : 1));
  given.inputs = {file};
  return addresses;
}

}  // namespace

Expected<CommandLine> ParseCommandLine(const std::vector<std::string>& words) {
  ASSIGN_OR_RETURN(Arguments given, ParseFlags(words));
  CommandLine line;
  if (given.help || given.version) {
    line.command = given.help ? CommandLine::kHelp : CommandLine::kVersion;
    return line;
  }
  if (!given.list.empty()) given.inputs.push_back(given.list);
  if (!given.extract.empty()) given.inputs.push_back(given.extract);
  if (!given.locate.empty() && given.list.empty()) line.addresses = TakeAddresses(given);
  given.bundle = !given.bundle_input.empty();
  if (given.bundle) given.inputs.insert(given.inputs.begin(), given.bundle_input);
  if (given.inputs.size() > 1) {
    return Fail(
        "more than one input: ", Join(given.inputs, ", "),
        Detail("hint", given.bundle
                           ? "--bundle takes one folder or wheel at a time"
                           : "give the output with -o, and further libraries with --add-so"));
  }
  if (given.export_mode != "all" && given.export_mode != "root") {
    return Fail("--export takes all or root, not '", given.export_mode, "'");
  }
  if (given.threads > kMostThreads) return Fail("--threads takes at most ", kMostThreads);

  ASSIGN_OR_RETURN(line.command, ChooseCommand(given));
  line.options = given;
  if (!given.inputs.empty()) line.options.input_file = given.inputs.front();
  line.options.exports = given.export_mode == "root" ? Exports::kRoot : Exports::kAll;
  // --explain goes on to merge if there is an output, unless this is a dry run.
  if (given.dry_run && line.command == CommandLine::kExplain) line.options.output_file.clear();
  line.symbol = given.explain;
  line.verbose = given.verbose;
  line.time = given.time;
  return line;
}

}  // namespace sold
