// Who applies each fix-up, and the slots and stubs that it takes.
//
// In a library, the loader applies them all where they are, through standard relocations. In a
// packed program it cannot write to the members. It fills one slot for each distinct value, and one
// last relocation enters the runtime, which copies those to their places and does the rest.
#pragma once

#include <map>

#include "relocate/fixups.h"

namespace sold {

// The tail's first two segments, after the TLS image.
struct TailAddresses {
  Range dynamic;
  Range init_array;
  Range fini_array;
  Range runtime_imports;
  Range slots;
  Range relro;  // all of the above, and the TLS image
  Range got;
  Range state;
  Range stubs;
  uint64_t end = 0;
};

struct Linkage {
  TailAddresses addresses;
  Buffer stubs;

  // For the loader. With `pointers_are_relocations`, the members' pointers join `pointers`.
  bool pointers_are_relocations = false;
  std::vector<Patch> pointers;
  std::vector<Fixup> eager;
  std::vector<Fixup> plt;

  // Words to write in the members and in the tail, sorted.
  std::vector<Patch> patches;

  // For the runtime.
  std::vector<uint64_t> relative;
  std::vector<SoldImportCopy> import_copies;
  std::vector<SoldStep> steps;
  std::vector<SoldArray> written_pages;

  std::map<uint64_t, uint64_t> thunks;  // from the resolver's address
};

Expected<Linkage> PlanLinkage(const Closure& closure, const Bindings& bindings,
                              const Layout& layout, const Fixups& fixups);

}  // namespace sold
