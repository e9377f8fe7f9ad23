// DT_GNU_HASH. The symbols that it covers must be grouped by bucket, so it decides their order.
#pragma once

#include "elf/types.h"

namespace sold {

struct GnuHashPlan {
  Buffer table;
  std::vector<uint32_t> index;  // in the symbol table, for each hash given
};

// Symbols of one name keep their order, which is the order that the loader tries them in.
GnuHashPlan BuildGnuHash(ArrayRef<uint32_t> hashes, uint32_t first_symbol);

}  // namespace sold
