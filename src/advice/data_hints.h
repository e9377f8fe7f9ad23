// The flags with which a standalone program could carry a file or folder that it seems to use.
#pragma once

#include <set>

#include "loader/payload/payload.h"

namespace sold {

class DataHints {
 public:
  DataHints(const Closure& closure, const Payload& payload);

  // Nothing if it is carried already, and no flags if it should not be.
  std::optional<std::vector<DataRequest>> For(const std::string& path) const;

 private:
  std::string OnThisMachine(const std::string& path) const;
  bool IsCarried(const std::string& path) const;
  bool MayCarry(const std::string& path) const;
  bool IsOtherPackage(const std::string& path) const;

  const LibrarySearch& search_;
  std::string program_;
  std::set<std::string> carried_;
};

}  // namespace sold
