// The output's one dynamic section.
#pragma once

#include "output/plan.h"
#include "output/string_table.h"

namespace sold {

// Where the tables that it points to have been placed.
struct TableAddresses {
  Range hash;
  Range symbols;
  Range strings;
  Range symbol_versions;
  Range version_definitions;
  Range version_needs;
  Range rela;
  Range plt_rela;
  size_t definition_count = 0;
  size_t need_count = 0;
  size_t relative_count = 0;
};

// The entries whose values are strings.
std::vector<Dyn> NameEntries(const Plan& plan, StringTable& strings);
// All the others.
void AppendTableEntries(const Plan& plan, const TableAddresses& tables, std::vector<Dyn>& entries);

}  // namespace sold
