// The two things that LLVM's JSON needs before it can take what comes from an input.
#pragma once

#include <llvm/Support/JSON.h>

#include "base/error.h"

namespace sold {

// Refuses nesting that would overflow the parser's stack.
Expected<llvm::json::Value> ParseJson(std::string_view text);

// JSON holds only Unicode, and names are any bytes.
inline std::string Unicode(std::string_view text) {
  return llvm::json::isUTF8(text) ? std::string(text) : llvm::json::fixUTF8(text);
}

}  // namespace sold
