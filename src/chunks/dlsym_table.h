// What dlsym finds in each library.
//
// The output's symbol table has only the winners, and only those that are public. But dlsym on a
// plugin's handle, or with RTLD_NEXT, may find any definition, so the runtime has a list of them
// all.
#pragma once

#include "chunks/runtime_table.h"

namespace sold {

// One chunk for each library. Notes in `libraries` which part of the table is whose, and adds the
// versions' names to `strings`.
Chunks MakeDlsymTable(const Plan& plan, Workers& workers, std::vector<SoldLibrary>& libraries,
                      StringTable& strings);

}  // namespace sold
