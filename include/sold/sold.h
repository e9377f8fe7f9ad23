// sold merges an ELF library or program with the libraries that it needs.
// Each option is the command-line flag of the same name; see sold(1).
#pragma once

#include <string>
#include <vector>

#define SOLD_API __attribute__((visibility("default")))

namespace sold {

enum class Exports { kAll, kRoot };

struct Options {
  std::string input_file;
  std::string output_file;

  // Where libraries are found.
  std::vector<std::string> library_paths;  // -L
  std::vector<std::string> custom_library_paths;
  std::string sysroot;

  // Which of them are merged.
  std::vector<std::string> exclude_so;
  std::vector<std::string> exclude_dirs;
  std::vector<std::string> include_so;
  std::vector<std::string> only_so;
  std::vector<std::string> add_so;
  std::vector<std::string> add_so_if_exists;
  std::vector<std::string> add_plugins;

  // Symbols.
  Exports exports = Exports::kAll;
  std::string export_list;
  std::string rename_mapping_file;
  bool bind_functions = false;
  bool no_undefined = false;
  std::vector<std::string> allow_undefined;

  // The output.
  std::string soname;
  bool override_runpath = false;
  std::string runpath;
  std::vector<std::string> exclude_runpath_contains;
  std::vector<std::string> exclude_from_init;
  std::vector<std::string> exclude_from_fini;
  bool fixed_address = false;
  bool strip = false;
  bool check_output = false;

  // Files written beside it.
  std::string stub_dir;
  std::string depfile;
  std::string report;

  bool fatal_warnings = false;
  unsigned threads = 0;  // 0: one per core

  // Plugins. New fields go last, so that a list of initialisers keeps its meaning.
  std::vector<std::string> add_plugin_dirs;
  bool no_member_names = false;

  // GPU code. Each string may be a list.
  std::vector<std::string> gpu_archs;

  // Gates, and what else CI asks for.
  std::string max_glibc;
  std::string max_size;
  std::vector<std::string> require_gpu_archs;
  std::vector<std::string> no_warn;
  bool no_execstack = false;
  std::string sbom;

  // Debug information.
  std::string debug_file;
  std::vector<std::string> debug_dirs;
  std::string compress_debug_sections = "none";  // or "zlib"

  // With this, input_file is a folder or a wheel, and output_file and debug_file are folders.
  bool bundle = false;
  std::string plat;

  // A program that carries its C library.
  bool standalone = false;
  std::string gconv = "all";  // or "none", or a list

  // The systems that the output has to run on.
  std::vector<std::string> runs_on;
  std::vector<std::string> assume_present;
  bool copy_links = false;

  std::string licenses;  // a folder for the licence texts of all that the output carries

  // The data of a standalone program. Each is PATH or PATH=SOURCE.
  std::vector<std::string> add_files;
  std::vector<std::string> add_fallbacks;
};

struct Result {
  std::string error;  // empty on success
  std::vector<std::string> warnings;
  std::string report;  // JSON, from Report()

  explicit operator bool() const { return error.empty(); }
};

// Merges input_file into output_file. On failure, an earlier output is left as it was.
SOLD_API Result Merge(const Options& options);

// Verifies that output_file loads as input_file does. Only the search options, stub_dir, report,
// sbom, the gates, fatal_warnings and no_warn are read.
SOLD_API Result Check(const Options& options);

// Verifies output_file as Check does, and describes it as --report FILE.json does.
SOLD_API Result Report(const Options& options);

}  // namespace sold
