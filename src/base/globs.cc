#include "base/globs.h"

#include <llvm/ADT/STLExtras.h>

namespace sold {

Error Globs::Add(const std::string& pattern) {
  if (!IsPattern(pattern)) {
    names_.insert(pattern);
    return Ok();
  }
  // LLVM 14 reads past a pattern that ends in an escape.
  if (EndsWith(pattern, "\\")) return Fail("'", pattern, "' is not a valid pattern");
  auto compiled = llvm::GlobPattern::create(texts_.emplace_back(pattern));
  if (!compiled) {
    llvm::consumeError(compiled.takeError());
    return Fail("'", pattern, "' is not a valid pattern");
  }
  patterns_.push_back(std::move(*compiled));
  return Ok();
}

bool Globs::Matches(std::string_view name) const {
  return names_.contains(name) ||
         llvm::any_of(patterns_, [&](const auto& pattern) { return pattern.match(name); });
}

Expected<Globs> MakeGlobs(const std::vector<std::string>& patterns) {
  Globs globs;
  for (const std::string& pattern : patterns) RETURN_IF_ERROR(globs.Add(pattern));
  return globs;
}

}  // namespace sold
