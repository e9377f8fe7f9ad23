// What a target system lacks, gathered over all of an output's roots, and the flag that helps.
#pragma once

#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/SetVector.h>

#include <map>
#include <set>

#include "verify/target/runs_on.h"

namespace sold::check {

class Lacks {
 public:
  using Users = std::vector<std::string>;

  Lacks(const Settings& settings, std::string system)
      : settings_(settings), system_(std::move(system)) {}

  // The system is for another machine, or its loader refuses a file. No flag helps.
  void AddObstacle(const ShippedRoot& root, Error cause);
  // The machine is the right one, but the loader is missing or unfit.
  void AddLoader(const ShippedRoot& root, Error cause);
  void AddLibrary(const ShippedRoot& root, const Library& missing, const Users& users);
  void AddVersion(const ShippedRoot& root, const std::string& library, std::string_view version,
                  const Users& users);
  // `library` is the one that should have it; empty if that is not known.
  void AddSymbol(const ShippedRoot& root, const std::string& library, const std::string& symbol,
                 const Users& users);

  std::vector<std::string> Messages() const;

 private:
  using Names = llvm::SetVector<std::string, std::vector<std::string>, std::set<std::string>>;
  struct Lack {
    Names missing;
    Names users;
    Names roots;
    std::string hint;
  };

  Lack& Add(const ShippedRoot& root, const std::string& cause, const Users& users);
  // How the output could bring its own; empty if it cannot.
  std::string WayToCarry(const ShippedRoot& root, const std::string& library) const;

  const Settings& settings_;
  std::string system_;
  llvm::MapVector<std::string, Lack, std::map<std::string, unsigned>> by_cause_;
};

}  // namespace sold::check
