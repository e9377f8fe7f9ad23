// The two ways to have fix-ups applied, and what they share.
#pragma once

#include "relocate/linkage.h"

namespace sold {

struct LinkageInputs {
  const Closure& closure;
  const Model& model;
  const Bindings& bindings;
  const Layout& layout;
  const Fixups& fixups;
};

// The relocation that has the loader apply a fix-up. There is none for CopiedBytes.
Relocation AsRelocation(const Fixup& fixup);

// Those that have to wait for their turn, in the order of their turns.
std::vector<Fixup> LateFixups(const Fixups& fixups);

void EncodePlain(const LinkageInputs& inputs, Linkage& linkage);
void EncodePacked(const LinkageInputs& inputs, Linkage& linkage);

}  // namespace sold
