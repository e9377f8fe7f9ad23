// The libraries that stay outside the merge unless asked for.
#pragma once

#include <string>
#include <string_view>

#include "base/bytes.h"

namespace sold {

struct KeptFamily {
  enum Kind { kLibc, kCompilerRuntime, kHost };
  Kind kind;
  std::string_view reason;
  // Separated by spaces. A name ending in '*' is a prefix; any other is followed by ".so".
  std::string_view names;
};

ArrayRef<KeptFamily> KeptFamilies();

// Null if the library is merged by default.
const KeptFamily* FamilyOf(std::string_view name);

inline bool IsPartOfLibc(std::string_view name) {
  const KeptFamily* family = FamilyOf(name);
  return family != nullptr && family->kind == KeptFamily::kLibc;
}

}  // namespace sold
