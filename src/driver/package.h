// What --bundle is given: a folder or a wheel. Either can be opened as a tree, and made of one. All
// that differs between the two is here, and driver/bundle.cc does the rest.
#pragma once

#include "base/installation.h"
#include "base/workers.h"
#include "driver/driver.h"
#include "package/placement.h"

namespace sold {

struct Package {
  std::string name;  // as the user knows it
  Tree tree;
  std::optional<Wheel> wheel = {};  // whose own tree is the same
  uint64_t size = 0;
  // The licence texts that a new wheel has gained, by the names of their entries.
  std::map<std::string, std::string> licences = {};
};

class Packager {
 public:
  // Makes the hidden folders, so call it before there are Workers. For any command but a merge they
  // lie in the scratch folder.
  static Expected<Packager> Create(Command command, const Settings& settings, Session& session);

  // Where the bundle's tree and its debug files are put together. The second may be null.
  const StagingFolder& staging() const { return *staging_; }
  const StagingFolder* debug_files() const { return debug_files_.get(); }

  Expected<Package> OpenInput(bool copy_links);
  // For --check-only.
  Expected<Package> OpenOutput(const Package& input);
  // The output's path. A wheel's has the tag that is true of it.
  Expected<std::string> NameOutput(const Package& input, const Graph& graph);
  // Makes the output of what has been staged, and says how to install it. If `to_verify`, a wheel's
  // tree is that of the new archive, unpacked again.
  Expected<Package> Close(const Package& input, const Graph& graph, const Placement& placement,
                          const std::string& name, bool to_verify, Installation& installation,
                          Workers& workers);

 private:
  Packager(const Settings& settings, Session& session) : settings_(settings), session_(session) {}

  Expected<Package> Open(const std::string& path, const std::string& name, bool copy_links = false);

  const Settings& settings_;
  Session& session_;
  std::unique_ptr<StagingFolder> scratch_;  // for archives; null for a folder
  std::unique_ptr<StagingFolder> staging_;
  std::unique_ptr<StagingFolder> debug_files_;
};

}  // namespace sold
