// .symtab, for debuggers and profilers.
#pragma once

#include "output/plan.h"
#include "output/section_table.h"

namespace sold {

struct StaticSymbolTable {
  Buffer symbols;
  Buffer strings;
  uint32_t first_global = 0;
};

// Every member's own .symtab. A stripped member contributes what it no longer exports; tools read
// the rest from .dynsym, as they did before.
Expected<StaticSymbolTable> BuildStaticSymbols(const Plan& plan, const SectionsByLibrary& inputs,
                                               const SectionTable& sections,
                                               uint32_t runtime_section);

}  // namespace sold
