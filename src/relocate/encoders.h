// The two ways to have fix-ups applied, and what they share.
#pragma once

#include "relocate/linkage.h"
#include "target/stub_writer.h"

namespace sold {

struct LinkageInputs {
  const Closure& closure;
  const Bindings& bindings;
  const Layout& layout;
  const Fixups& fixups;
};

// Places the slots and all that follows them, and writes the lazy stubs.
// Lazy stub i and GOT slot i serve entry i of
// DT_JMPREL; the jump stubs follow them.
Error PlaceSlotsAndStubs(const LinkageInputs& inputs, uint64_t slot_bytes, size_t lazy_calls,
                         size_t jumps, Linkage& linkage);
uint64_t StubAddress(const Linkage& linkage, size_t index);

Error EncodePlain(const LinkageInputs& inputs, Linkage& linkage);
Error EncodePacked(const LinkageInputs& inputs, Linkage& linkage);

}  // namespace sold
