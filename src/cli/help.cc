#include <llvm/Support/Format.h>

#include "cli/run.h"
#include "loader/selection.h"
#include "settings/flags.h"

namespace sold {
namespace {

std::string Spelling(const Flag& flag) {
  return Cat(flag.letter != '\0' ? Cat("-", flag.letter, ", ") : "", "--", flag.name,
             flag.value.empty() ? "" : " ", flag.value);
}

std::string DescribeGroup(const FlagGroup& group) {
  constexpr unsigned kFirstColumn = 32;
  std::vector<std::string> without_help;
  std::string lines;
  for (const Flag& flag : group.flags) {
    // The input is a list only so that a second one can be refused.
    const bool repeats = flag.repeats() && flag.field != Flag::Field(&Arguments::inputs);
    if (flag.help.empty()) {
      without_help.push_back(Spelling(flag));
    } else {
      lines += Cat("  ", llvm::left_justify(Spelling(flag), kFirstColumn), repeats ? "+ " : "  ",
                   flag.help, "\n");
    }
  }
  return Cat(group.heading, without_help.empty() ? "" : " ", Join(without_help, ", "), "\n", lines);
}

}  // namespace

std::string SoldHelp() {
  constexpr size_t kWidth = 96;
  std::string help =
      "usage: sold [-i] INPUT -o OUTPUT [FLAG...]\n"
      "Merges an ELF library or program with the libraries that it needs. Flags marked + may "
      "repeat.\n";
  for (const FlagGroup& group : FlagGroups()) help += DescribeGroup(group);
  help += "Kept by default, with whatever they need:\n";
  for (const auto& [family, reason] : kKeptFamilies) {
    std::string line = Cat("  ", KeptBecause{reason}.Describe(), ":");
    for (const KnownLibrary& known : KnownLibraries()) {
      if ((known.traits & family) == 0) continue;
      for (std::string name : Split(known.prefixes, " ")) {
        name = EndsWith(name, ".so") ? name.substr(0, name.size() - strlen(".so")) : Cat(name, "*");
        if (line.size() + name.size() >= kWidth) help += std::exchange(line, "   ") + "\n";
        line += " " + name;
      }
    }
    help += line + "\n";
  }
  return help + "  filters, libraries marked to start first, and those with kpack archives\n";
}

std::string RenamerHelp() {
  return R"(usage: renamer INPUT --output OUTPUT --rename-mapping-file FILE [FLAG...]
Renames an ELF library's or program's exported and imported symbols, and merges nothing.
Each line of FILE is "old new". It takes sold's other flags, such as --check-output and -L.
)";
}

}  // namespace sold
