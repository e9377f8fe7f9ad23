// What the system that an output runs on has to supply, besides the C library.
#pragma once

#include "advice/used_data.h"
#include "base/tree.h"
#include "loader/payload/payload.h"
#include "loader/requirements.h"
#include "settings/settings.h"

namespace sold {

struct Supplies {
  std::vector<std::string> libraries;
  std::vector<std::string> interpreters;  // of a bundle's scripts, and of system() and popen()
  std::vector<UsedData> data;
  std::vector<DataRequest> flags;  // with which a standalone program could carry that data
  // The output has its own of these, and a graphics driver would have to make do with that.
  std::vector<std::string> shared_with_drivers;

  // `payload` and `tree` may be null. A bundle takes along what is in its tree.
  static Supplies Of(const Settings& settings, const Closure& closure, const Payload* payload,
                     const Tree* tree, const Requirements& requirements);

  // Adds nothing if there is nothing to supply.
  void Note(Notes& notes) const;
};

}  // namespace sold
