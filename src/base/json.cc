#include "base/json.h"

namespace sold {
namespace {

bool NestsTooDeeply(std::string_view text) {
  constexpr int kDeepest = 32;
  int depth = 0;
  bool quoted = false;
  for (size_t i = 0; i < text.size() && depth <= kDeepest; ++i) {
    if (text[i] == '\\') {
      ++i;
    } else if (text[i] == '"') {
      quoted = !quoted;
    } else if (!quoted && (text[i] == '[' || text[i] == '{')) {
      ++depth;
    } else if (!quoted && (text[i] == ']' || text[i] == '}')) {
      --depth;
    }
  }
  return depth > kDeepest;
}

}  // namespace

Expected<llvm::json::Value> ParseJson(std::string_view text) {
  if (NestsTooDeeply(text)) return Fail("it nests too deeply");
  return llvm::json::parse(text);
}

}  // namespace sold
