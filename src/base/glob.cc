#include "base/glob.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/GlobPattern.h>

namespace sold {
namespace {

// The bytes that "?" or a bracket expression matches; nothing if it is malformed.
std::optional<std::bitset<256>> BytesOfWildcard(std::string_view wildcard) {
  auto compiled = llvm::GlobPattern::create(wildcard);
  if (!compiled) {
    llvm::consumeError(compiled.takeError());
    return std::nullopt;
  }
  std::bitset<256> bytes;
  for (size_t byte = 0; byte < bytes.size(); ++byte) {
    bytes[byte] = compiled->match(std::string(1, static_cast<char>(byte)));
  }
  return bytes;
}

}  // namespace

Expected<Glob> Glob::Parse(std::string_view pattern) {
  const auto invalid = [&] { return Fail("'", pattern, "' is not a valid pattern"); };
  Glob glob;
  glob.plain_texts_.emplace_back();
  for (size_t at = 0; at < pattern.size(); ++at) {
    Token& token = glob.tokens_.emplace_back();
    if (!IsPattern(pattern.substr(at, 1))) {
      if (pattern[at] == '\\' && ++at == pattern.size()) return invalid();
      token.bytes.set(static_cast<uint8_t>(pattern[at]));
      glob.plain_texts_.back() += pattern[at];
      continue;
    }
    glob.plain_texts_.emplace_back();
    token.is_star = pattern[at] == '*';
    if (token.is_star) continue;
    // A ']' right after the '[' is one of the set.
    const size_t last = pattern[at] == '?' ? at : pattern.find(']', at + 2);
    if (last == std::string_view::npos) return invalid();
    const auto bytes = BytesOfWildcard(pattern.substr(at, last + 1 - at));
    if (!bytes) return invalid();
    token.bytes = *bytes;
    at = last;
  }
  llvm::erase_value(glob.plain_texts_, "");
  return glob;
}

// After a mismatch, only the latest star needs to take one more byte. Whatever an earlier star
// could take, the latest can take instead.
bool Glob::Matches(std::string_view name) const {
  size_t token = 0;
  size_t at = 0;
  size_t after_star = 0;  // the token that follows the latest star; 0 before the first
  size_t star_end = 0;    // where in the name that star's match ends
  while (at < name.size()) {
    if (token < tokens_.size() && tokens_[token].is_star) {
      after_star = ++token;
      star_end = at;
    } else if (token < tokens_.size() && tokens_[token].bytes[static_cast<uint8_t>(name[at])]) {
      ++token;
      ++at;
    } else if (after_star != 0) {
      token = after_star;
      at = ++star_end;
    } else {
      return false;
    }
  }
  return llvm::all_of(llvm::drop_begin(tokens_, token),
                      [](const Token& rest) { return rest.is_star; });
}

}  // namespace sold
