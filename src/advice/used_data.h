// A guess at the data files that a closure uses: the paths among the members' constants that exist
// on the system that the inputs come from. It is never a warning, and nothing is carried by it.
#pragma once

#include "base/tree.h"
#include "loader/closure.h"
#include "settings/settings.h"

namespace sold {

struct UsedData {
  std::string path;  // as the target spells it
  std::string user;
  bool has_plugins = false;
};

// Less what `tree` has, which may be null, and what all the targets have.
std::vector<UsedData> GuessUsedData(const Settings& settings, const Closure& closure,
                                    const Tree* tree);

// Whether --runs-on names systems, and each of them has something at that path.
bool IsOnAllTargets(const Settings& settings, const std::string& path);

// Whether it is a folder such as /usr/lib, which every system has and all packages share.
bool IsGenericFolder(std::string_view path);

}  // namespace sold
