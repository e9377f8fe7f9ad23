// A bundle is put together in hidden folders, which mean nothing to the user and are soon gone.
// Messages and reports name what each stands for: dist/app/bin/tool, or in/pkg.whl/pkg/mod.so.
#pragma once

#include <llvm/ADT/StringExtras.h>

#include "base/text.h"

namespace sold {

class ShownNames {
 public:
  void Add(std::string hidden, llvm::StringRef shown) {
    names_.emplace_back(std::move(hidden), shown.rtrim('/'));
  }

  std::string Shown(std::string text) const {
    for (const auto& [hidden, shown] : names_) {
      llvm::SmallVector<llvm::StringRef> around;
      llvm::StringRef(text).split(around, hidden);
      text = llvm::join(around, shown);
    }
    return text;
  }

  bool IsHidden(const std::string& path) const { return Shown(path) != path; }

 private:
  std::vector<std::pair<std::string, std::string>> names_;
};

}  // namespace sold
