#include "report/depfile.h"

#include "base/path.h"

namespace sold {
namespace {

// Make has no quoting, only a different escape for each character that means something to it.
Expected<std::string> ForMake(const std::string& path, bool is_target) {
  const bool like_archive_member = EndsWith(path, ")") && Contains(path, "(");
  if (like_archive_member || path.find_first_of("\\\t\n\v\f\r") != std::string::npos) {
    return Fail("--depfile cannot name ", Join(Split(path, "\n"), "\\n"),
                Detail("cause", "Make misreads backslashes, tabs, line ends, and names like a(b)"),
                Detail("hint", "rename it, or reach it through a symbolic link"));
  }
  std::string escaped;
  for (const char letter : path) {
    if (letter == '$') {
      escaped += "$$";
    } else if (letter == ';') {
      escaped += R"(\\\;)";  // it is unescaped twice
    } else if (letter == '=' && is_target) {
      escaped += "$(strip =)";
    } else if (Contains(is_target ? " #:%*?[" : " #:|*?[", {&letter, 1})) {
      escaped += {'\\', letter};
    } else {
      escaped += letter;
    }
  }
  return escaped;
}

}  // namespace

Expected<std::string> FormatDepfile(const std::string& output_file,
                                    const std::vector<std::string>& inputs) {
  const std::string output = AbsolutePath(output_file);
  std::vector<std::string> words;
  for (const std::string& input : inputs) {
    if (AbsolutePath(input) == output) continue;
    ASSIGN_OR_RETURN(words.emplace_back(), ForMake(AbsolutePath(input), /*is_target=*/false));
  }
  // An equals sign in the first prerequisite would make the rule an assignment.
  std::stable_partition(words.begin(), words.end(),
                        [](const std::string& word) { return !Contains(word, "="); });
  if (!words.empty()) words[0] = Join(Split(words[0], "="), "$(strip =)");

  // Make compares names as text, so a rule for out/x says nothing about /src/out/x. There is one
  // for the absolute path, and one for the output as -o spelled it.
  std::vector<std::string> targets = {output};
  AppendOnce(targets, output_file);
  std::string rules;
  for (const std::string& target : targets) {
    ASSIGN_OR_RETURN(const std::string escaped, ForMake(target, /*is_target=*/true));
    rules += escaped + (EndsWith(escaped, "&") ? " :" : ":");  // "&:" has a meaning of its own
    for (const std::string& word : words) rules += " \\\n  " + word;
    rules += "\n";
  }
  return rules;
}

}  // namespace sold
