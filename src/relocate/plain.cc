// Standard relocations alone, so that other tools, and sold itself, can read the output.
#include <llvm/ADT/STLExtras.h>

#include <numeric>

#include "relocate/encoders.h"

namespace sold {
namespace {

bool IsOrdinary(const Fixup& fixup) { return !fixup.lazy && fixup.turn == 0; }

// The loader remembers its last lookup, so in this order it looks each symbol up once.
void AppendBySymbol(const LinkageInputs& inputs, std::vector<Fixup>& out) {
  const size_t symbols =
      1 + inputs.bindings.exports.all().size() + inputs.bindings.imports.symbols.size();
  std::vector<uint32_t> next(symbols + 1);
  next[0] = out.size();
  for (const MemberFixups& member : inputs.fixups) {
    for (const Fixup& fixup : member.fixups) next[fixup.symbol + 1] += IsOrdinary(fixup) ? 1 : 0;
  }
  std::partial_sum(next.begin(), next.end(), next.begin());
  out.resize(next.back());
  for (const MemberFixups& member : inputs.fixups) {
    for (const Fixup& fixup : member.fixups) {
      if (IsOrdinary(fixup)) out[next[fixup.symbol]++] = fixup;
    }
  }
}

}  // namespace

Error EncodePlain(const LinkageInputs& inputs, Linkage& linkage) {
  linkage.pointers_are_relocations = !inputs.layout.fixed;
  AppendBySymbol(inputs, linkage.eager);
  std::vector<Fixup> late;
  for (const MemberFixups& member : inputs.fixups) {
    for (const Fixup& fixup : member.fixups) {
      if (!IsOrdinary(fixup)) (fixup.turn != 0 ? late : linkage.plt).push_back(fixup);
    }
  }
  llvm::stable_sort(late, [](const Fixup& a, const Fixup& b) { return a.turn < b.turn; });

  // A resolver may call through a lazy slot, and those are ready only at the end of DT_JMPREL.
  const bool has_plt =
      !linkage.plt.empty() || llvm::any_of(late, [](auto& one) { return one.lazy; });
  for (const Fixup& fixup : late) {
    if (fixup.kind == RelocKind::kCopy && fixup.symbol == 0) {
      linkage.steps.push_back({kSoldStepCopy, fixup.place, static_cast<uint64_t>(fixup.addend),
                               static_cast<uint64_t>(fixup.amount)});
    } else {
      const bool in_plt = fixup.lazy || (has_plt && fixup.kind == RelocKind::kIndirect);
      (in_plt ? linkage.plt : linkage.eager).push_back(fixup);
    }
  }

  const auto last_call =
      llvm::find_if(llvm::reverse(linkage.plt), [](auto& one) { return one.lazy; });
  const size_t lazy_calls = linkage.plt.rend() - last_call;
  RETURN_IF_ERROR(PlaceSlotsAndStubs(inputs, 0, lazy_calls, 0, linkage));
  for (size_t i = 0; i < lazy_calls; ++i) {
    if (linkage.plt[i].lazy) {
      linkage.patches.push_back(MakePatch(linkage.plt[i].place, StubAddress(linkage, i)));
    }
  }
  return Ok();
}

}  // namespace sold
