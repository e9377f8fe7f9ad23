// The runtime's description of the closure: constructors, needs, names, and what dlsym finds.
#pragma once

#include "output/plan.h"

namespace sold {

struct LibraryTables {
  std::vector<SoldLibrary> libraries;
  std::vector<uint32_t> start_order;
  std::vector<uint32_t> needs;
  Buffer symbols;  // SoldSymbol
  Buffer strings;
};

Expected<LibraryTables> BuildLibraryTables(const Plan& plan, Workers& workers);

// The file names under which the loader would have given a dlopen this member.
std::vector<std::string> AliasesOf(const Closure& closure, const Library& member);

}  // namespace sold
