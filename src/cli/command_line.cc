#include "cli/command_line.h"

#include <gflags/gflags.h>
#include <llvm/ADT/STLExtras.h>

#include <map>

// The help is in help.cc. gflags keeps only the last of a repeated flag, so lists are collected
// while argv is normalised.
#define DEFINE_list(name) DEFINE_string(name, "", "list")

DEFINE_string(input_file, "", "");
DEFINE_string(output_file, "", "");
DEFINE_list(library_path);
DEFINE_list(custom_library_path);
DEFINE_string(sysroot, "", "");
DEFINE_list(exclude_so);
DEFINE_list(exclude_dir);
DEFINE_list(include_so);
DEFINE_list(only_so);
DEFINE_list(add_so);
DEFINE_list(add_so_if_exists);
DEFINE_list(add_plugin);
DEFINE_string(export, "all", "");
DEFINE_string(export_list, "", "");
DEFINE_string(rename_mapping_file, "", "");
DEFINE_bool(bind_functions, false, "");
DEFINE_bool(no_undefined, false, "");
DEFINE_list(allow_undefined);
DEFINE_string(soname, "", "");
DEFINE_string(runpath, "", "");
DEFINE_list(exclude_runpath_contains);
DEFINE_list(exclude_from_init);
DEFINE_list(exclude_from_fini);
DEFINE_bool(fixed_address, false, "");
DEFINE_bool(strip, false, "");
DEFINE_bool(section_headers, true, "");
DEFINE_bool(delete_unused_DT_STRTAB, true, "");
DEFINE_string(stub_dir, "", "");
DEFINE_string(depfile, "", "");
DEFINE_string(report, "", "");
DEFINE_bool(check_output, false, "");
DEFINE_bool(check_only, false, "");
DEFINE_bool(dry_run, false, "");
DEFINE_string(explain, "", "");
DEFINE_string(list, "", "");
DEFINE_string(locate, "", "");
DEFINE_bool(fatal_warnings, false, "");
DEFINE_bool(verbose, false, "");
DEFINE_bool(time, false, "");
DEFINE_uint32(threads, 0, "");
DECLARE_bool(help);
DECLARE_bool(version);

namespace sold {
namespace {

constexpr unsigned kMostThreads = 1024;

const std::map<std::string, std::string>& Aliases() {
  static const std::map<std::string, std::string> kAliases = {
      {"i", "input-file"}, {"o", "output-file"},  {"output", "output-file"},
      {"e", "exclude-so"}, {"L", "library-path"}, {"h", "help"}};
  return kAliases;
}

bool IsOurs(const gflags::CommandLineFlagInfo& flag) {
  return flag.filename == __FILE__ || flag.name == "help" || flag.name == "version";
}

std::optional<gflags::CommandLineFlagInfo> FindFlag(const std::string& name) {
  const auto alias = Aliases().find(name);
  gflags::CommandLineFlagInfo flag;
  const std::string spelled =
      Join(Split(alias != Aliases().end() ? alias->second : name, "-"), "_");
  if (gflags::GetCommandLineFlagInfo(spelled.c_str(), &flag) && IsOurs(flag)) return flag;
  return std::nullopt;
}

Error UnknownFlag(const std::string& argument) {
  const llvm::StringRef name = llvm::StringRef(argument).ltrim('-').split('=').first;
  for (const std::string& known : FlagNames()) {
    if (name.size() > 3 && (name.edit_distance(known) <= 2 || StartsWith(known, name))) {
      return Fail("unknown flag ", argument, Detail("hint", "did you mean --", known, "?"));
    }
  }
  return Fail("unknown flag ", argument, Detail("hint", "see --help"));
}

struct Normalized {
  std::vector<std::string> positional;
  std::map<std::string, std::vector<std::string>> lists;
};

// Takes --flag value, --flag=value and -Ldir, and hands each flag to gflags.
Expected<Normalized> Normalize(const std::vector<std::string>& arguments) {
  Normalized result;
  for (auto at = arguments.begin(); at != arguments.end(); ++at) {
    const std::string& argument = *at;
    if (argument == "--") {
      result.positional.insert(result.positional.end(), at + 1, arguments.end());
      break;
    }
    if (argument.size() < 2 || argument[0] != '-') {
      result.positional.push_back(argument);
      continue;
    }
    const size_t dashes = argument[1] == '-' ? 2 : 1;
    const size_t equals = argument.find('=');
    std::optional<std::string> value;
    if (equals != std::string::npos) value = argument.substr(equals + 1);
    auto flag = FindFlag(argument.substr(dashes, equals - dashes));
    if (!flag && dashes == 1 && Contains("ioeL", argument.substr(1, 1))) {
      flag = FindFlag(argument.substr(1, 1));
      value = argument.substr(2);
    }
    if (!flag) return UnknownFlag(argument);
    if (!value && flag->type == "bool") value = "true";
    if (!value && at + 1 != arguments.end()) value = *++at;
    if (!value || (value->empty() && flag->name != "runpath"))
      return Fail(argument, " needs a value");
    if (flag->description == "list") {
      result.lists[flag->name].push_back(*value);
    } else if (flag->name == "input_file") {
      result.positional.push_back(*value);
    } else if (gflags::SetCommandLineOption(flag->name.c_str(), value->c_str()).empty()) {
      return Fail(argument.substr(0, equals), " does not take the value '", *value, "'");
    }
  }
  return result;
}

Options CollectOptions(Normalized& given) {
  Options options;
  options.input_file = given.positional.empty() ? "" : given.positional[0];
  options.output_file = FLAGS_output_file;
  options.library_paths = given.lists["library_path"];
  options.custom_library_paths = given.lists["custom_library_path"];
  options.sysroot = FLAGS_sysroot;
  options.exclude_so = given.lists["exclude_so"];
  options.exclude_dirs = given.lists["exclude_dir"];
  options.include_so = given.lists["include_so"];
  options.only_so = given.lists["only_so"];
  options.add_so = given.lists["add_so"];
  options.add_so_if_exists = given.lists["add_so_if_exists"];
  options.add_plugins = given.lists["add_plugin"];
  options.exports = FLAGS_export == "root" ? Exports::kRoot : Exports::kAll;
  options.export_list = FLAGS_export_list;
  options.rename_mapping_file = FLAGS_rename_mapping_file;
  options.bind_functions = FLAGS_bind_functions;
  options.no_undefined = FLAGS_no_undefined;
  options.allow_undefined = given.lists["allow_undefined"];
  options.soname = FLAGS_soname;
  options.override_runpath = !gflags::GetCommandLineFlagInfoOrDie("runpath").is_default;
  options.runpath = FLAGS_runpath;
  options.exclude_runpath_contains = given.lists["exclude_runpath_contains"];
  options.exclude_from_init = given.lists["exclude_from_init"];
  options.exclude_from_fini = given.lists["exclude_from_fini"];
  options.fixed_address = FLAGS_fixed_address;
  options.strip = FLAGS_strip;
  options.check_output = FLAGS_check_output;
  options.stub_dir = FLAGS_stub_dir;
  options.depfile = FLAGS_depfile;
  options.report = FLAGS_report;
  options.fatal_warnings = FLAGS_fatal_warnings;
  options.threads = FLAGS_threads;
  return options;
}

}  // namespace

std::vector<std::string> FlagNames() {
  std::vector<gflags::CommandLineFlagInfo> flags;
  gflags::GetAllFlags(&flags);
  std::vector<std::string> names;
  for (const gflags::CommandLineFlagInfo& flag : flags) {
    if (!IsOurs(flag)) continue;
    // The underscore of DT_STRTAB is part of its name.
    names.push_back(flag.name == "delete_unused_DT_STRTAB" ? "delete-unused-DT_STRTAB"
                                                           : Join(Split(flag.name, "_"), "-"));
  }
  return names;
}

Expected<CommandLine> ParseCommandLine(const std::vector<std::string>& arguments) {
  const gflags::FlagSaver restore_defaults;
  ASSIGN_OR_RETURN(Normalized given, Normalize(arguments));
  CommandLine line;
  if (FLAGS_help || FLAGS_version) {
    line.command = FLAGS_help ? CommandLine::kHelp : CommandLine::kVersion;
    return line;
  }
  if (!FLAGS_list.empty()) given.positional.push_back(FLAGS_list);
  if (given.positional.size() > 1) {
    return Fail("more than one input: ", Join(given.positional, ", "),
                Detail("hint", "give the output with -o, and further libraries with --add-so"));
  }
  if (FLAGS_export != "all" && FLAGS_export != "root")
    return Fail("--export takes all or root, not '", FLAGS_export, "'");
  if (FLAGS_threads > kMostThreads) return Fail("--threads takes at most ", kMostThreads);

  const std::tuple<bool, const char*, CommandLine::Command> commands[] = {
      {FLAGS_check_only, "--check-only", CommandLine::kCheck},
      {FLAGS_dry_run && FLAGS_explain.empty(), "--dry-run", CommandLine::kDryRun},
      {!FLAGS_explain.empty(), "--explain", CommandLine::kExplain},
      {!FLAGS_list.empty(), "--list", CommandLine::kList},
      {!FLAGS_locate.empty(), "--locate", CommandLine::kLocate}};
  std::vector<std::string> chosen;
  for (const auto& [asked, flag, command] : commands) {
    if (asked) chosen.emplace_back(flag);
    if (asked) line.command = command;
  }
  if (chosen.size() > 1) return Fail(Join(chosen, " and "), " cannot be used together");
  line.options = CollectOptions(given);
  if (FLAGS_dry_run && line.command == CommandLine::kExplain) line.options.output_file.clear();
  line.argument = FLAGS_explain.empty() ? FLAGS_locate : FLAGS_explain;
  line.verbose = FLAGS_verbose;
  line.time = FLAGS_time;
  return line;
}

}  // namespace sold
