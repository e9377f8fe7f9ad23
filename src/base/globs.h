// A set of symbol names and shell patterns.
#pragma once

#include <llvm/ADT/StringSet.h>
#include <llvm/Support/GlobPattern.h>

#include <list>
#include <string>
#include <vector>

#include "base/error.h"

namespace sold {

class Globs {
 public:
  Error Add(const std::string& pattern);
  bool Matches(std::string_view name) const;

 private:
  llvm::StringSet<> names_;       // thousands of plain names cost one lookup
  std::list<std::string> texts_;  // the patterns point into these
  std::vector<llvm::GlobPattern> patterns_;
};

Expected<Globs> MakeGlobs(const std::vector<std::string>& patterns);

inline bool IsPattern(std::string_view text) {
  return text.find_first_of("*?[") != std::string_view::npos;
}

}  // namespace sold
