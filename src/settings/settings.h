// What a run was asked for. Options is the public form of that. It is checked once, and sorted into
// these values by the phases that read them.
#pragma once

#include <functional>
#include <map>
#include <optional>

#include "base/globs.h"
#include "formats/gpu/architecture.h"
#include "formats/wheel/wheel.h"
#include "settings/renames.h"
#include "sold/sold.h"

namespace sold {

// Where libraries are found.
struct SearchSettings {
  std::vector<std::string> folders;  // -L
  std::vector<std::string> custom_folders;
  std::string sysroot;            // a real path; empty for none
  bool reads_environment = true;  // LD_LIBRARY_PATH,
  std::string stand_in_folder;    // less this folder, which holds no inputs

  // These two are for a system that an output is tried on. There the search has to miss whatever
  // that system's loader would miss. `resolved` is where the links within the sysroot lead.
  std::vector<std::string> default_folders = {};  // if empty, those of any distribution
  std::function<bool(const std::string& path, const std::string& resolved)> sees = {};
};

// An --add-file or an --add-fallback.
struct DataRequest {
  std::string path;    // absolute, without "." and ".."
  std::string source;  // empty for what the system has at that path
  bool is_fallback = false;

  std::string Flag() const { return Cat(is_fallback ? "--add-fallback " : "--add-file ", path); }
};

// Which of them are merged.
struct Selection {
  std::vector<std::string> exclude_so;
  std::vector<std::string> exclude_dirs;
  std::vector<std::string> include_so;
  std::vector<std::string> only_so;
  std::vector<std::string> add_so;
  std::vector<std::string> add_so_if_exists;
  std::vector<std::string> add_plugins;
  std::vector<std::string> add_plugin_dirs;
  bool is_for_standalone = false;
  std::vector<DataRequest> data = {};  // the shared objects among it are plugins

  // The --exclude-dir that holds this file or folder; null if none does.
  const std::string* ExcludedFolderOf(const std::string& path) const;
};

// What one merged file is to be like.
struct OutputSettings {
  std::string path;  // may be empty in a dry run

  Exports exports = Exports::kAll;
  std::string export_list_file;
  std::vector<std::string> export_list;
  std::string rename_file;
  Renames renames;
  bool bind_functions = false;
  bool no_member_names = false;
  std::string stub_dir;

  std::string soname;
  // Unless this is set, the root is one library among the others, which has moved into a file of
  // another name.
  bool takes_place_of_root = true;
  std::optional<std::string> runpath;
  std::optional<bool> runpath_is_inherited;  // DT_RPATH or DT_RUNPATH, if the inputs are not to say
  std::vector<std::string> exclude_runpath_contains;
  // Whether DT_NEEDED may also name what only kept libraries need; see link/resolve/dependencies.h.
  bool may_name_indirect_needs = true;

  std::vector<std::string> exclude_from_init;
  std::vector<std::string> exclude_from_fini;
  bool fixed_address = false;
  bool no_execstack = false;
  std::optional<GpuDevices> gpus;
  bool is_for_wheel = false;
  bool standalone = false;
  std::string gconv;

  bool strip = false;
  std::string debug_file;
  std::vector<std::string> debug_dirs;
  bool compresses_dwarf = false;

  // The flags that were given and that shape a file's bytes, with their values other than paths.
  std::map<std::string, std::string> shaping_flags;

  bool edits_runpath() const { return runpath || !exclude_runpath_contains.empty(); }
  bool drops_debug_data() const { return strip && debug_file.empty(); }
};

// What has to hold of the output, beyond its being right.
struct Gates {
  std::string max_glibc;
  std::optional<uint64_t> max_size;
  std::vector<GpuDevice> gpus;
  std::vector<std::string> runs_on;
  std::vector<std::string> assumed_present;
  std::optional<PlatformTag> plat;
  bool no_undefined = false;
  std::vector<std::string> allow_undefined;
  bool fatal_warnings = false;
  std::vector<std::string> accepted_warnings;

  bool need_report() const { return !max_glibc.empty() || max_size || !gpus.empty(); }
};

// The files that describe the output.
struct SideFiles {
  std::string report;
  bool report_is_csv = false;
  std::string sbom;
  std::string depfile;
  std::string licences;  // a folder
};

struct Settings {
  std::string input;
  bool bundle = false;
  bool copies_links = false;
  int64_t wheel_time = 0;  // of a new wheel's entries, in seconds since 1970
  SearchSettings search;
  Selection selection;
  OutputSettings output;
  Gates gates;
  SideFiles side_files;
  bool check_output = false;
  unsigned threads = 0;

  // A command that merges nothing has no use for the export list, the renames or --gpu-arch, and so
  // does not read them.
  enum Purpose { kToMerge, kToInspect };
  static Expected<Settings> Parse(const Options& options, Purpose purpose);

  // Whether a flag, such as "export", could be added to this command. A hint names no other.
  bool Accepts(std::string_view name) const;
};

}  // namespace sold
