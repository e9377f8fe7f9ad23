#include "loader/payload/glibc.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <map>

#include "base/mapped_file.h"
#include "base/path.h"
#include "base/text_file.h"

namespace sold {
namespace {

// The folder of the first absolute path among the file's strings that ends in "/name".
std::string FolderThatHas(const ElfFile& libc, std::string_view name) {
  const std::string_view text = TextOf(libc.bytes());
  const std::string ending = Cat("/", name, '\0');
  for (size_t end = text.find(ending); end != std::string_view::npos;
       end = text.find(ending, end + 1)) {
    const size_t begin = text.rfind('\0', end) + 1;
    if (begin < end && text[begin] == '/') return std::string(text.substr(begin, end - begin));
  }
  return "";
}

// What stands for "/" where this glibc was unpacked: /x for /x/usr/lib/x86_64-linux-gnu or
// /x/lib64. The host's own character sets and locales would not suit it.
std::string RootOf(const std::string& folder) {
  const std::string root = llvm::Regex("(/usr)?/lib(64)?(/[^/]*-linux-[^/]*)?$").sub("", folder);
  return root == folder ? FolderOf(folder) : root;
}

// The configuration has lines of two kinds. Most conversions take two steps, through INTERNAL:
//
//   alias   UJIS//     EUC-JP//
//   module  EUC-JP//   INTERNAL   EUC-JP   1       (the file is EUC-JP.so, and the cost is 1)

constexpr std::string_view kInternal = "INTERNAL";
// libc converts these itself.
constexpr std::string_view kBuiltIn[] = {"UTF-8",          "UTF8",    "ASCII",   "US-ASCII",
                                         "ANSI_X3.4-1968", "UCS-2",   "UCS-2LE", "UCS-2BE",
                                         "UCS-4",          "UCS-4LE", "UCS-4BE", "WCHAR_T"};

std::string CharacterSet(llvm::StringRef word) { return word.trim().rtrim('/').upper(); }

struct Conversion {
  std::string from;
  std::string to;
  std::string module;
};

struct Conversions {
  std::map<std::string, std::string> aliases;
  std::vector<Conversion> all;
};

Expected<Conversions> ReadConversions(const std::string& folder) {
  Conversions conversions;
  for (const std::string& name : GconvConfiguration(folder)) {
    ASSIGN_OR_RETURN(const std::vector<TextLine> lines, ReadWords(JoinPath(folder, name)));
    for (const TextLine& line : lines) {
      const std::vector<std::string>& words = line.words;
      if (words.size() >= 3 && words[0] == "alias")
        conversions.aliases.try_emplace(CharacterSet(words[1]), CharacterSet(words[2]));
      if (words.size() >= 4 && words[0] == "module") {
        conversions.all.push_back({CharacterSet(words[1]), CharacterSet(words[2]),
                                   EndsWith(words[3], ".so") ? words[3] : words[3] + ".so"});
      }
    }
  }
  return conversions;
}

}  // namespace

std::optional<unsigned> ReleaseOf(const ElfFile& file) {
  constexpr std::string_view kBefore = "release version 2.";
  const llvm::StringRef text = TextOf(file.bytes());
  const size_t at = text.find(kBefore);
  if (at == llvm::StringRef::npos) return std::nullopt;
  unsigned release = 0;
  if (text.substr(at + kBefore.size()).consumeInteger(10, release)) return std::nullopt;
  return release;
}

std::vector<std::string> DefaultFoldersOf(const ElfFile& loader) {
  std::vector<std::string> folders;
  const std::string_view text = TextOf(loader.bytes());
  // The folders are its only strings that are paths with "/lib" in them, and that end in a slash.
  constexpr std::string_view kEnd = {"/\0", 2};
  for (size_t end = text.find(kEnd); end != std::string_view::npos;
       end = text.find(kEnd, end + 1)) {
    size_t begin = end;
    while (begin > 0 && llvm::isPrint(text[begin - 1])) --begin;
    const std::string_view folder = text.substr(begin, end - begin);
    if (StartsWith(folder, "/") && Contains(folder, "/lib")) AppendOnce(folders, folder);
  }
  return folders;
}

Expected<Glibc> Glibc::Describe(const ElfFile& libc, const std::string& path) {
  Glibc glibc;
  glibc.folder = FolderOf(path);
  const std::optional<unsigned> release = ReleaseOf(libc);
  if (!release) return Fail(path, ": cannot be carried: it does not say which glibc it is");
  if (*release < kOldestGlibc) {
    return Fail(path, ": is glibc 2.", *release, ", and --standalone needs 2.", kOldestGlibc,
                " or newer", Detail("hint", "a newer one runs the same program, on old hosts too"));
  }
  glibc.release = *release;

  glibc.gconv.as_asked = FolderThatHas(libc, "gconv-modules.cache");
  glibc.locales.as_asked = FolderThatHas(libc, "locale-archive");
  if (glibc.gconv.as_asked.empty() || glibc.locales.as_asked.empty())
    return Fail(path, ": cannot be carried: it names no folders for character sets and locales");
  const std::string root = RootOf(glibc.folder);
  const std::string beside = JoinPath(glibc.folder, "gconv");
  glibc.gconv.installed = IsFolder(beside) ? beside : root + glibc.gconv.as_asked;
  glibc.locales.installed = root + glibc.locales.as_asked;
  return glibc;
}

std::vector<std::string> GconvConfiguration(const std::string& folder) {
  std::vector<std::string> names;
  for (const std::string& name : FileNamesIn(JoinPath(folder, "gconv-modules.d"))) {
    if (EndsWith(name, ".conf")) names.push_back("gconv-modules.d/" + name);
  }
  if (InodeOf(JoinPath(folder, "gconv-modules"))) names.insert(names.begin(), "gconv-modules");
  return names;
}

Expected<std::set<std::string>> GconvModulesFor(const std::string& list,
                                                const std::string& folder) {
  ASSIGN_OR_RETURN(const Conversions conversions, ReadConversions(folder));
  std::set<std::string> chosen = {std::string(kInternal)};
  for (const std::string& word : Split(list, ",;")) {
    const auto alias = conversions.aliases.find(CharacterSet(word));
    const std::string name =
        alias != conversions.aliases.end() ? alias->second : CharacterSet(word);
    const auto converts_it = [&](const Conversion& one) {
      return one.from == name || one.to == name;
    };
    if (!llvm::is_contained(kBuiltIn, name) && llvm::none_of(conversions.all, converts_it)) {
      return Fail("--gconv: ", folder, " has no character set named '", word, "'",
                  Detail("hint", "give all, none, or names that iconv --list shows"));
    }
    chosen.insert(name);
  }
  std::set<std::string> modules;
  for (const Conversion& conversion : conversions.all) {
    if (chosen.count(conversion.from) != 0 && chosen.count(conversion.to) != 0)
      modules.insert(conversion.module);
  }
  return modules;
}

}  // namespace sold
