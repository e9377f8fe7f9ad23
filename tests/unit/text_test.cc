#include <gtest/gtest.h>

#include "base/globs.h"
#include "base/text_file.h"
#include "cli/command_line.h"
#include "cli/help.h"

namespace sold {
namespace {

using namespace std::string_view_literals;
using Strings = std::vector<std::string>;

std::string Words(std::string_view text) {
  auto lines = ParseWords(text);
  if (!lines) return llvm::toString(lines.takeError());
  std::string words;
  for (const TextLine& line : *lines) words += Cat(line.number, ":", Join(line.words, ","), " ");
  return words;
}

TEST(TextFile, ReadsWhatEditorsSave) {
  for (const std::string_view text : {"a b\n\nc"sv, "a\tb \r\n\r\nc\r\n"sv, "a b\r\rc\r"sv,
                                      "\xef\xbb\xbf a\xc2\xa0"
                                      "b # one\n# two\nc\n\x1a"sv,
                                      "\xff\xfe"
                                      "a\0 \0b\0\n\0\n\0c\0"sv}) {
    EXPECT_EQ(Words(text), "1:a,b 3:c ") << Printable(text);
  }
  EXPECT_EQ(Words("a\0b\0"sv), "is not a text file; save it as UTF-8");
}

TEST(Printable, SpellsOutWhatCouldDriveATerminal) {
  EXPECT_EQ(Printable("a\x1b[1m\n\xc2\x9b\xff"), R"(a\x1b[1m\x0a\xc2\x9b\xff)");
  EXPECT_EQ(Printable("bibliothèque"), "bibliothèque");
}

TEST(Globs, MatchNamesAndPatterns) {
  const Globs globs = llvm::cantFail(MakeGlobs({"exact", "Py*", "v[12]?"}));
  for (const char* name : {"exact", "PyInit", "v1x"}) EXPECT_TRUE(globs.Matches(name)) << name;
  for (const char* name : {"exactly", "_Py", "v3x"}) EXPECT_FALSE(globs.Matches(name)) << name;
  EXPECT_EQ(llvm::toString(MakeGlobs({"a["}).takeError()), "'a[' is not a valid pattern");
}

TEST(CommandLine, TakesEverySpellingAndRepeats) {
  const CommandLine line = llvm::cantFail(ParseCommandLine(
      {"-La", "-L", "b", "--library-path=c", "in", "--output-file", "out", "-e", "x",
       "--exclude-so=y", "-ez", "--export=root", "--check-output", "--runpath="}));
  EXPECT_EQ(line.options.library_paths, (Strings{"a", "b", "c"}));
  EXPECT_EQ(line.options.exclude_so, (Strings{"x", "y", "z"}));
  EXPECT_EQ(line.options.input_file, "in");
  EXPECT_EQ(line.options.output_file, "out");
  EXPECT_EQ(line.options.exports, Exports::kRoot);
  EXPECT_TRUE(line.options.check_output && line.options.override_runpath);
  EXPECT_FALSE(llvm::cantFail(ParseCommandLine({"in"})).options.override_runpath);
}

TEST(CommandLine, SaysWhatIsWrong) {
  const std::pair<Strings, const char*> cases[] = {
      {{"--chek-output"}, "did you mean --check-output?"},
      {{"--flagfile=x"}, "unknown flag --flagfile"},
      {{"-o"}, "-o needs a value"},
      {{"-e", ""}, "-e needs a value"},
      {{"a", "b"}, "more than one input"},
      {{"--export=some"}, "all or root"},
      {{"--threads=many"}, "does not take the value 'many'"},
      {{"--dry-run", "--check-only"}, "cannot be used together"}};
  for (const auto& [arguments, message] : cases) {
    const std::string said = llvm::toString(ParseCommandLine(arguments).takeError());
    EXPECT_TRUE(Contains(said, message)) << said;
  }
}

TEST(CommandLine, HelpListsEveryFlag) {
  ASSERT_GT(FlagNames().size(), 30U);
  for (const std::string& name : FlagNames())
    EXPECT_TRUE(Contains(SoldHelp(), "--" + name)) << name;
}

}  // namespace
}  // namespace sold
