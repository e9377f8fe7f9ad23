#include "cli/help.h"

#include "closure/kept.h"

namespace sold {
namespace {

constexpr std::string_view kFlags = R"(usage: sold [-i] INPUT -o OUTPUT [FLAG...]
Merges an ELF library or program with the libraries that it needs. Flags marked + may repeat.

  -i, --input-file FILE        the root: a shared library or a program
  -o, --output-file FILE       may be the input
  --check-output               verify the output before installing it
Finding libraries
  -L, --library-path DIR     + also search here
  --custom-library-path DIR  + search here, in place of DT_RPATH and the system's folders
  --sysroot DIR                resolve paths within another root
Choosing libraries
  -e, --exclude-so PREFIX    + keep libraries whose soname starts so
  --exclude-dir DIR          + keep the libraries in this folder
  --include-so PREFIX        + merge a library that is kept by default
  --only-so PREFIX           + merge only these
  --add-so NAME              + add a library as if the root needed it
  --add-so-if-exists NAME    + the same, if it is installed
  --add-plugin NAME          + merge a library that members open with dlopen
Symbols
  --export=all|root            export all members' symbols (default), or the root's alone
  --export-list FILE           export those that match the file's names and globs
  --rename-mapping-file FILE   rename symbols; each line is "old new"
  --bind-functions             bind a library's calls among members at merge time
  --no-undefined               fail on symbols that nothing defines
  --allow-undefined GLOB     + except for these
The output
  --soname NAME, --runpath PATH      override the root's
  --exclude-runpath-contains TEXT  + drop such entries from the run path
  --exclude-from-init PREFIX       + leave out a member's constructors
  --exclude-from-fini PREFIX       + leave out its destructors
  --fixed-address              start faster, without address randomisation
  --strip                      leave out what only debuggers need
  --stub-dir DIR               write stand-ins for the members, for outside files that name them
  --report FILE.json|FILE.csv  describe the merge
  --depfile FILE               list the inputs for Make or Ninja
  --section-headers, --delete-unused-DT_STRTAB   accepted; always so
Other commands
  --check-only                 verify an existing OUTPUT against INPUT
  --dry-run                    show what would be merged and kept, and why
  --explain SYMBOL             show who defines a symbol, who uses it, and who wins
  --list MERGED                show a merged file's manifest
  --locate ADDRESS MERGED      name the member, original address and symbol
Running
  --fatal-warnings, --verbose, --time, --threads N, -h, --help, --version

Kept by default, with whatever they need:
)";

}  // namespace

std::string SoldHelp() {
  constexpr size_t kWidth = 96;
  std::string help(kFlags);
  for (const KeptFamily& family : KeptFamilies()) {
    std::string line = Cat("  ", family.reason, ":");
    for (const std::string& name : Split(family.names, " ")) {
      if (line.size() + name.size() >= kWidth) help += std::exchange(line, "   ") + "\n";
      line += " " + name;
    }
    help += line + "\n";
  }
  return help + "  filters, and libraries marked to start first\n";
}

std::string RenamerHelp() {
  return R"(usage: renamer INPUT --output OUTPUT --rename-mapping-file FILE [FLAG...]
Renames an ELF library's or program's exported and imported symbols, and merges nothing.
Each line of FILE is "old new". It takes sold's other flags, such as --check-output and -L.
)";
}

}  // namespace sold
