// Building and taking apart strings.
#pragma once

#include <llvm/Support/raw_ostream.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace sold {

template <typename... Parts>
std::string Cat(const Parts&... parts) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  (stream << ... << parts);
  return text;
}

inline bool StartsWith(std::string_view text, std::string_view prefix) {
  return text.substr(0, prefix.size()) == prefix;
}
inline bool EndsWith(std::string_view text, std::string_view suffix) {
  return text.size() >= suffix.size() && text.substr(text.size() - suffix.size()) == suffix;
}
inline bool Contains(std::string_view text, std::string_view part) {
  return text.find(part) != std::string_view::npos;
}
bool StartsWithAny(std::string_view text, const std::vector<std::string>& prefixes);

// Keeps empty fields; an empty text has none.
std::vector<std::string> Split(std::string_view text, std::string_view separators);
std::string Join(const std::vector<std::string>& parts, std::string_view separator);
// "a, b, c and 4 more"
std::string JoinSome(const std::vector<std::string>& parts, size_t most);
void AppendOnce(std::vector<std::string>& list, std::string_view item);

std::string Hex(uint64_t value);
std::string HumanSize(uint64_t bytes);
// "1 library", "2 libraries"
std::string Count(size_t count, std::string_view one, std::string_view many);
std::string Demangle(std::string_view name);
// The demangled name, then @version if there is one.
std::string DescribeSymbol(std::string_view name, std::string_view version);
// Spells out control characters and broken UTF-8, so that a name cannot drive a terminal.
std::string Printable(std::string_view text);

}  // namespace sold
