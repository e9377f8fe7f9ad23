// What a run tells its caller as it goes.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "driver/input_files.h"
#include "driver/shown_names.h"

namespace sold {

class Session {
 public:
  virtual ~Session() = default;

  virtual void BeginPhase(std::string_view /*name*/) {}
  // From 0 to 1. It may come from any thread.
  virtual void Progress(double /*done*/) {}
  // For --verbose.
  virtual void Trace(const std::string& /*line*/) {}

  // Those that --no-warn does not accept.
  Warnings OpenWarnings() const {
    Warnings open = warnings;
    llvm::erase_if(open,
                   [&](const Warning& one) { return llvm::is_contained(accepted, one.name()); });
    return open;
  }

  InputFiles inputs;
  ShownNames names;
  std::vector<std::string> accepted;
  Warnings warnings;
  Notes notes;
};

}  // namespace sold
