// The members' relocations at the output's addresses, with all that is known worked out.
#pragma once

#include "layout/layout.h"
#include "resolve/bindings.h"

namespace sold {

// A value that is known at merge time.
struct Patch {
  uint64_t place : 56;
  uint64_t size : 8;
  uint64_t value;

  bool operator<(const Patch& other) const { return place < other.place; }
};

inline Patch MakePatch(uint64_t place, uint64_t value, uint64_t size = kWord) {
  return {place & (UINT64_MAX >> 8), size & 0xff, value};
}

// A value that is not. Without a symbol, the addend is an address or a TLS offset in the output:
// for kIndirect the resolver, and for kCopy the source.
struct Fixup {
  uint64_t place;
  int64_t addend;
  SymbolNumber symbol;
  RelocKind kind;
  bool lazy = false;
  int32_t amount = 0;  // kCopy: the size; kIndirect: what is added to the resolver's choice
  // Nonzero for what must wait until all else is relocated, because it runs a member's resolver or
  // copies a member's data. Lower turns go first.
  uint32_t turn = 0;
};

struct MemberFixups {
  std::vector<Patch> pointers;   // sorted; addresses in the output, which move with it
  std::vector<Patch> constants;  // sorted
  std::vector<Fixup> fixups;
  std::vector<SoldThreadWord> thread_words;
};

using Fixups = std::vector<MemberFixups>;  // by library

Expected<Fixups> Relocate(const Closure& closure, const Bindings& bindings, const Layout& layout,
                          Workers& workers);

}  // namespace sold
