#include "settings/flags.h"

namespace sold {

llvm::ArrayRef<FlagGroup> FlagGroups() {
  using A = Arguments;
  // clang-format off
  static const FlagGroup kGroups[] = {
    {"", Flag::kSteers, {
      {"input-file", "FILE", &A::inputs, "the root: a shared library or a program", 'i'},
      {"output-file", "FILE", &A::output_file, "may be the input", 'o'},
      {"check-output", "", &A::check_output, "verify the output before installing it"},
      {"bundle", "FOLDER|WHEEL", &A::bundle_input, "do all of its binaries, into the folder OUTPUT"},
    }},
    {"Finding libraries", Flag::kSteers, {
      {"library-path", "DIR", &A::library_paths, "also search here", 'L'},
      {"custom-library-path", "DIR", &A::custom_library_paths,
       "search here, in place of DT_RPATH and the system's folders"},
      {"sysroot", "DIR", &A::sysroot, "resolve paths within another root"},
    }},
    {"Choosing libraries", Flag::kSteers, {
      {"exclude-so", "PREFIX", &A::exclude_so, "keep libraries whose soname starts so, or matches a glob", 'e'},
      {"exclude-dir", "DIR", &A::exclude_dirs, "keep the libraries in this folder"},
      {"include-so", "PREFIX", &A::include_so, "merge a library that is kept by default"},
      {"only-so", "PREFIX", &A::only_so, "merge only these"},
      {"add-so", "NAME", &A::add_so, "add a library as if the root needed it"},
      {"add-so-if-exists", "NAME", &A::add_so_if_exists, "the same, if it is installed"},
      {"add-plugin", "NAME", &A::add_plugins, "merge a library that members open with dlopen"},
      {"add-plugin-dir", "DIR", &A::add_plugin_dirs, "the same for every shared object under DIR"},
    }},
    {"Symbols", Flag::kForOneFile, {
      {"export", "all|root", &A::export_mode,
       "export all members' symbols (default), or the root's alone"},
      {"export-list", "FILE", &A::export_list,
       "export those that match the file's names and globs"},
      {"rename-mapping-file", "FILE", &A::rename_mapping_file,
       "rename symbols; each line is \"old new\""},
      {"bind-functions", "", &A::bind_functions,
       "bind a library's calls among members at merge time"},
      {"no-undefined", "", &A::no_undefined, "fail on symbols that nothing defines", 0, Flag::kSteers},
      {"allow-undefined", "GLOB", &A::allow_undefined, "except for these", 0, Flag::kSteers},
    }},
    {"The output", Flag::kShapes, {
      {"soname", "NAME", &A::soname, "override the root's soname", 0, Flag::kForOneFile},
      {"runpath", "PATH", &A::runpath, "override the run path", 0, Flag::kSteers},
      {"exclude-runpath-contains", "TEXT", &A::exclude_runpath_contains,
       "drop such entries from the run path", 0, Flag::kSteers},
      {"exclude-from-init", "PREFIX", &A::exclude_from_init, "leave out a member's constructors"},
      {"exclude-from-fini", "PREFIX", &A::exclude_from_fini, "leave out its destructors"},
      {"fixed-address", "", &A::fixed_address, "start faster, without address randomisation"},
      {"standalone", "", &A::standalone, "make a program carry its C library, and run on any Linux", 0, Flag::kForOneFile},
      {"gconv", "LIST|all|none", &A::gconv, "the character sets that it carries; all by default"},
      {"add-file", "PATH[=SOURCE]", &A::add_files, "a file or folder for it to carry; hides the system's", 0, Flag::kForOneFile},
      {"add-fallback", "PATH[=SOURCE]", &A::add_fallbacks, "the same, where the system has none", 0, Flag::kForOneFile},
      {"gpu-arch", "LIST", &A::gpu_archs, "keep only the GPU code that these devices can use"},
      {"no-execstack", "", &A::no_execstack, "do not ask for an executable stack"},
      {"no-member-names", "", &A::no_member_names, "do not tell glibc that the members' names mean the output"},
      {"stub-dir", "DIR", &A::stub_dir, "write stand-ins for members and plugins", 0, Flag::kForOneFile},
      {"copy-links", "", &A::copy_links, "replace links that leave a bundle by their contents", 0, Flag::kSteers},
      {"report", "FILE", &A::report, "describe the merge in FILE.json or FILE.csv", 0, Flag::kSteers},
      {"sbom", "FILE", &A::sbom, "write a bill of materials, in CycloneDX JSON", 0, Flag::kSteers},
      {"licenses", "DIR", &A::licenses, "copy there the licence texts of all that it carries", 0, Flag::kSteers},
      {"depfile", "FILE", &A::depfile, "list the inputs for Make or Ninja", 0, Flag::kSteers},
    }},
    {"Debug information", Flag::kShapes, {
      {"strip", "", &A::strip, "leave out what only debuggers need"},
      {"debug-file", "FILE", &A::debug_file, "write it there, with that of members' debug files"},
      {"debug-dir", "DIR", &A::debug_dirs, "also look for those here"},
      {"compress-debug-sections", "zlib", &A::compress_debug_sections, "compress the DWARF"},
    }},
    {"Gates:", Flag::kSteers, {
      {"max-glibc", "VERSION", &A::max_glibc, "fail if the output needs a newer glibc"},
      {"max-size", "SIZE", &A::max_size, "fail if it is larger, as in 500M"},
      {"require-gpu-arch", "LIST", &A::require_gpu_archs, "fail if it lacks code for these devices"},
      {"runs-on", "DIR", &A::runs_on, "fail unless it would load on the system whose root that is"},
      {"assume-present", "PREFIX", &A::assume_present, "a library that is there only at run time"},
      {"plat", "TAG", &A::plat, "give a wheel this platform tag, or fail"},
      {"fatal-warnings", "", &A::fatal_warnings, ""},
      {"no-warn", "NAME", &A::no_warn, "accept the warnings that show this name"},
    }},
    {"Other commands", Flag::kSteers, {
      {"check-only", "", &A::check_only, "verify an existing OUTPUT against INPUT"},
      {"dry-run", "", &A::dry_run, "show what would be merged and kept, and why"},
      {"explain", "SYMBOL", &A::explain, "show who defines a symbol, who uses it, and who wins"},
      {"list", "MERGED", &A::list, "show a merged file's manifest"},
      {"locate", "ADDRESS... MERGED", &A::locate, "name the member, original address and symbol"},
      {"extract", "MERGED", &A::extract, "write a standalone program's carried files into OUTPUT"},
    }},
    {"Running:", Flag::kSteers, {
      {"verbose", "", &A::verbose, ""},
      {"time", "", &A::time, ""},
      {"threads", "N", &A::threads, ""},
      {"help", "", &A::help, "", 'h'},
      {"version", "", &A::version, ""},
    }},
    {"Accepted, and always so:", Flag::kSteers, {
      {"section-headers", "", &A::ignored, ""},
      {"delete-unused-DT_STRTAB", "", &A::ignored, ""},
    }},
  };
  // clang-format on
  return kGroups;
}

std::vector<const Flag*> AllFlags() {
  std::vector<const Flag*> all;
  for (const FlagGroup& group : FlagGroups()) {
    for (const Flag& flag : group.flags) all.push_back(&flag);
  }
  return all;
}

}  // namespace sold
