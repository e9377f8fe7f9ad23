// The dynamic symbol table, with its versions and its hash table.
#pragma once

#include "output/plan.h"
#include "output/section_table.h"
#include "output/versions.h"

namespace sold {

struct DynamicSymbols {
  Buffer symbols;
  Buffer versions;  // empty if the output has none
  Buffer hash;
  std::vector<uint32_t> index;  // by SymbolNumber
};

DynamicSymbols BuildDynamicSymbols(const Plan& plan, const VersionTables& versions,
                                   const SectionTable& sections, uint32_t stub_section,
                                   StringTable& strings);

}  // namespace sold
