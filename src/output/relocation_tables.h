// DT_RELA and DT_JMPREL.
#pragma once

#include "output/plan.h"

namespace sold {

struct RelocationTables {
  Buffer eager;
  Buffer plt;
  size_t relative_count = 0;
};

RelocationTables BuildRelocationTables(const Plan& plan, ArrayRef<uint32_t> symbol_index);

}  // namespace sold
