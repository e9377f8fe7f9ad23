// One shell pattern, with *, ?, [a-z], [!a-z] and backslash escapes.
//
// LLVM's GlobPattern backtracks at every star, so *a*a*a*a*a*b takes exponential time on a long run
// of a's. This one uses it only to read brackets.
#pragma once

#include <bitset>
#include <string>
#include <vector>

#include "base/error.h"

namespace sold {

inline bool IsPattern(std::string_view text) {
  return text.find_first_of("*?[") != std::string_view::npos;
}

class Glob {
 public:
  static Expected<Glob> Parse(std::string_view pattern);

  bool Matches(std::string_view name) const;
  // The stretches without a wildcard. Every name that matches contains them all.
  const std::vector<std::string>& plain_texts() const { return plain_texts_; }

 private:
  struct Token {
    bool is_star = false;
    std::bitset<256> bytes;  // otherwise it matches one of these
  };

  std::vector<Token> tokens_;
  std::vector<std::string> plain_texts_;
};

}  // namespace sold
