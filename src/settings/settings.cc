#include "settings/settings.h"

#include <llvm/Support/Regex.h>

#include "base/path.h"
#include "base/warnings.h"
#include "settings/flags.h"

namespace sold {
namespace {

std::string Variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

bool IsForWheel(const Options& options) {
  return options.bundle && EndsWith(options.input_file, ".whl") && !IsFolder(options.input_file);
}

// As in coreutils, K and KiB are 1,024 bytes, and kB is 1,000.
Expected<uint64_t> ParseSize(const std::string& text) {
  llvm::SmallVector<llvm::StringRef> parts;
  const std::string upper = llvm::StringRef(text).trim().upper();
  double size = 0;
  if (!llvm::Regex("^([0-9]{1,15}(\\.[0-9]+)?) ?(B|([KMG])(B|IB)?)?$").match(upper, &parts) ||
      parts[1].getAsDouble(size))
    return Fail("--max-size takes a size such as 500M or 1.5GB, not '", text, "'");
  const size_t power = parts[4].empty() ? 0 : llvm::StringRef("KMG").find(parts[4]) + 1;
  for (size_t i = 0; i < power; ++i) size *= parts[5] == "B" ? 1000 : 1024;
  return static_cast<uint64_t>(std::min(size, static_cast<double>(kAddressLimit)));
}

// The flags of this role that differ from their defaults, each with its value unless that is a
// path.
std::map<std::string, std::string> GivenFlags(const Options& options, Flag::Role role) {
  const Arguments defaults;
  Arguments given;
  static_cast<Options&>(given) = options;
  if (options.exports == Exports::kRoot) given.export_mode = "root";

  std::map<std::string, std::string> flags;
  for (const FlagGroup& group : FlagGroups()) {
    for (const Flag& flag : group.flags) {
      const auto is_given = [&](auto field) { return given.*field != defaults.*field; };
      if (group.RoleOf(flag) != role || !std::visit(is_given, flag.field)) continue;
      std::string& value = flags[flag.name];
      if (flag.value == "FILE" || flag.value == "DIR") continue;
      if (const auto* text = std::get_if<std::string Arguments::*>(&flag.field))
        value = given.**text;
      if (const auto* list = std::get_if<Flag::List Arguments::*>(&flag.field))
        value = Join(given.**list, ",");
    }
  }
  return flags;
}

Expected<OutputSettings> ParseOutput(const Options& options, Settings::Purpose purpose) {
  if (options.compress_debug_sections != "none" && options.compress_debug_sections != "zlib")
    return Fail("--compress-debug-sections takes zlib or none, not '",
                options.compress_debug_sections, "'");
  if (options.gconv != "all" && !options.standalone) return Fail("--gconv is for --standalone");
  if (options.gconv.empty()) return Fail("--gconv takes all, none, or a list of character sets");

  OutputSettings output;
  output.path = options.output_file;
  output.exports = options.exports;
  output.export_list_file = options.export_list;
  output.rename_file = options.rename_mapping_file;
  output.bind_functions = options.bind_functions;
  output.no_member_names = options.no_member_names;
  output.stub_dir = options.stub_dir;
  output.soname = options.soname;
  if (options.override_runpath) output.runpath = options.runpath;
  output.exclude_runpath_contains = options.exclude_runpath_contains;
  output.exclude_from_init = options.exclude_from_init;
  output.exclude_from_fini = options.exclude_from_fini;
  output.fixed_address = options.fixed_address;
  output.no_execstack = options.no_execstack;
  output.is_for_wheel = IsForWheel(options);
  output.standalone = options.standalone;
  output.gconv = options.gconv;
  output.strip = options.strip;
  output.debug_file = options.debug_file;
  output.debug_dirs = options.debug_dirs;
  output.compresses_dwarf = options.compress_debug_sections == "zlib";
  output.shaping_flags = GivenFlags(options, Flag::kShapes);
  if (purpose == Settings::kToInspect) return output;

  ASSIGN_OR_RETURN(output.renames, ReadRenames(output.rename_file));
  ASSIGN_OR_RETURN(output.export_list, ReadExportList(output.export_list_file));
  if (!options.gpu_archs.empty())
    RETURN_IF_ERROR(
        About("--gpu-arch", GpuDevices::Parse(options.gpu_archs).moveInto(output.gpus)));
  return output;
}

Expected<Gates> ParseGates(const Options& options) {
  Gates gates;
  gates.max_glibc = options.max_glibc;
  if (!gates.max_glibc.empty() && !llvm::Regex("^2\\.[0-9]+(\\.[0-9]+)?$").match(gates.max_glibc))
    return Fail("--max-glibc takes a release such as 2.28, not '", gates.max_glibc, "'");
  if (!options.max_size.empty())
    RETURN_IF_ERROR(ParseSize(options.max_size).moveInto(gates.max_size));
  if (!options.require_gpu_archs.empty()) {
    Expected<GpuDevices> gpus = GpuDevices::Parse(options.require_gpu_archs);
    if (!gpus) return About("--require-gpu-arch", gpus.takeError());
    if (gpus->all) return Fail("--require-gpu-arch takes devices, and not 'all'");
    gates.gpus = gpus->devices;
  }
  if (!options.plat.empty() && !options.bundle) return Fail("--plat is for --bundle with a wheel");
  // The manylinux images set this variable.
  const bool is_given = !options.plat.empty() || !IsForWheel(options);
  const std::string plat = is_given ? options.plat : Variable("AUDITWHEEL_PLAT");
  if (!plat.empty() && plat != "auto") {
    RETURN_IF_ERROR(About(is_given ? "--plat" : "AUDITWHEEL_PLAT",
                          PlatformTag::Parse(plat).moveInto(gates.plat)));
  }
  for (const std::string& folder : options.runs_on) {
    if (!IsFolder(folder)) {
      return Fail("--runs-on ", folder, ": is not a folder",
                  Detail("hint", "give the root of a system, such as an unpacked image"));
    }
  }
  gates.runs_on = options.runs_on;
  gates.assumed_present = options.assume_present;
  gates.no_undefined = options.no_undefined;
  gates.allow_undefined = options.allow_undefined;
  gates.fatal_warnings = options.fatal_warnings;
  gates.accepted_warnings = Split(Join(options.no_warn, ","), ",");
  for (const std::string& name : gates.accepted_warnings) {
    if (!llvm::is_contained(WarningNames(), name))
      return Fail("--no-warn: no warning is named '", name, "'",
                  Detail("names", Join(WarningNames(), ", ")));
  }
  return gates;
}

Expected<std::vector<DataRequest>> ParseData(const Options& options, Settings::Purpose purpose) {
  std::vector<DataRequest> requests;
  for (const bool is_fallback : {false, true}) {
    for (const llvm::StringRef value : is_fallback ? options.add_fallbacks : options.add_files) {
      const auto [path, source] = value.split('=');
      DataRequest request = {path.str(), source.str(), is_fallback};
      if (!options.standalone && purpose == Settings::kToMerge)
        return Fail(request.Flag(), ": is for --standalone");
      if (!StartsWith(path, "/")) {
        return Fail(
            request.Flag(), ": is not an absolute path",
            Detail("hint", "give the path that the program opens, as in /usr/share/app=", path));
      }
      if (source.empty() && value.size() != path.size())
        return Fail(request.Flag(), ": no source follows the '='");
      request.path = "/" + llvm::StringRef(NormalPath(request.path)).trim('/').str();
      requests.push_back(std::move(request));
    }
  }
  return requests;
}

Expected<SideFiles> ParseSideFiles(const Options& options) {
  const std::string report = llvm::StringRef(options.report).lower();
  if (!report.empty() && !EndsWith(report, ".json") && !EndsWith(report, ".csv"))
    return Fail("--report ", options.report, ": the name must end in .json or .csv");
  return SideFiles{options.report, EndsWith(report, ".csv"), options.sbom, options.depfile,
                   options.licenses};
}

}  // namespace

const std::string* Selection::ExcludedFolderOf(const std::string& path) const {
  for (const std::string& folder : exclude_dirs) {
    if (IsWithin(RealPath(path), RealPath(folder))) return &folder;
  }
  return nullptr;
}

Expected<Settings> Settings::Parse(const Options& options, Purpose purpose) {
  const auto for_one_file = GivenFlags(options, Flag::kForOneFile);
  if (options.bundle && !for_one_file.empty()) {
    return Fail("--", for_one_file.begin()->first,
                " is for a single file, and cannot be used with --bundle");
  }
  if (options.copy_links && !options.bundle) return Fail("--copy-links is for --bundle");
  Settings settings;
  settings.copies_links = options.copy_links;
  settings.input = options.input_file;
  settings.bundle = options.bundle;
  settings.search = {options.library_paths, options.custom_library_paths,
                     AsSysroot(options.sysroot), /*reads_environment=*/true, options.stub_dir};
  settings.selection = {options.exclude_so,  options.exclude_dirs,    options.include_so,
                        options.only_so,     options.add_so,          options.add_so_if_exists,
                        options.add_plugins, options.add_plugin_dirs, options.standalone};
  ASSIGN_OR_RETURN(settings.selection.data, ParseData(options, purpose));
  ASSIGN_OR_RETURN(settings.side_files, ParseSideFiles(options));
  ASSIGN_OR_RETURN(settings.gates, ParseGates(options));
  ASSIGN_OR_RETURN(settings.output, ParseOutput(options, purpose));
  const std::string epoch = IsForWheel(options) ? Variable("SOURCE_DATE_EPOCH") : "";
  if (!epoch.empty() && llvm::StringRef(epoch).getAsInteger(10, settings.wheel_time))
    return Fail("SOURCE_DATE_EPOCH is '", epoch, "', and not a number of seconds");
  settings.check_output = options.check_output;
  settings.threads = options.threads;
  return settings;
}

bool Settings::Accepts(std::string_view name) const {
  for (const FlagGroup& group : FlagGroups()) {
    for (const Flag& flag : group.flags) {
      if (flag.name == name) return !bundle || group.RoleOf(flag) != Flag::kForOneFile;
    }
  }
  return false;
}

}  // namespace sold
