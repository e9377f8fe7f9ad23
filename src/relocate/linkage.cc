#include "relocate/linkage.h"

#include <llvm/ADT/STLExtras.h>

#include "relocate/encoders.h"

namespace sold {
namespace {

constexpr size_t kDynamicEntriesBesidesNeeded = 36;
constexpr size_t kMostStubs = 4'000'000;  // every branch among them reaches, on every machine

// What the tail's own words hold.
void AddOwnFixups(const LinkageInputs& inputs, Linkage& linkage) {
  const TailAddresses& addresses = linkage.addresses;
  for (const auto& [array, mark] :
       {std::pair(addresses.init_array, kSoldStart), {addresses.fini_array, kSoldStop}}) {
    if (array.empty()) continue;
    const Patch pointer = MakePatch(array.begin, inputs.layout.Mark(mark));
    (inputs.layout.fixed ? linkage.patches : linkage.pointers).push_back(pointer);
  }
  // As calls, so that a program's PLT entry cannot lead a wrapper back to itself.
  const Imports& imports = inputs.bindings.imports;
  const auto word = [&](size_t import) { return addresses.runtime_imports.begin + import * kWord; };
  for (size_t i = 0; i < imports.for_runtime.size(); ++i) {
    const RelocKind kind = i == kSoldEnviron ? RelocKind::kGot : RelocKind::kCall;
    if (imports.for_runtime[i] != 0)
      linkage.eager.push_back({word(i), 0, imports.for_runtime[i], kind});
  }
  if (imports.reaches_tls && inputs.layout.tls.size != 0) {
    linkage.eager.push_back({word(kSoldTlsModule), 0, 0, RelocKind::kTlsModule});
  }
}

// Up to the start of the slots, nothing depends on the fix-ups.
void PlaceFixedPart(const LinkageInputs& inputs, TailAddresses& addresses) {
  const TlsLayout& tls = inputs.layout.tls;
  const size_t entries = inputs.bindings.needed.size() + kDynamicEntriesBesidesNeeded;
  addresses.dynamic =
      Range::Sized(AlignUp(tls.address + tls.image_size, kWord), entries * sizeof(Dyn));
  addresses.init_array = Range::Sized(addresses.dynamic.end, inputs.layout.packed ? 0 : kWord);
  addresses.fini_array = Range::Sized(addresses.init_array.end, kWord);
  addresses.runtime_imports = Range::Sized(addresses.fini_array.end, kSoldImportCount * kWord);
  addresses.slots = Range::Sized(addresses.runtime_imports.end, 0);
}

}  // namespace

Error PlaceSlotsAndStubs(const LinkageInputs& inputs, uint64_t slot_bytes, size_t lazy_calls,
                         size_t jumps, Linkage& linkage) {
  if (lazy_calls + jumps > kMostStubs || slot_bytes > INT32_MAX / 2) {
    return Fail(inputs.closure[kRoot].path, ": has too many lazy calls or copied variables");
  }
  const uint64_t page = inputs.layout.page;
  const size_t libraries = inputs.closure.size();
  const size_t handles = inputs.bindings.imports.wraps_dlopen ? libraries : 0;
  TailAddresses& at = linkage.addresses;
  at.slots.end += slot_bytes;
  at.relro = {inputs.layout.tls.address, AlignUp(at.slots.end, page)};
  at.got = Range::Sized(
      at.relro.end, lazy_calls == 0 ? 0 : (X86_64().plt.reserved_got_words + lazy_calls) * kWord);
  at.state = Range::Sized(at.got.end, SoldStateSize(libraries, handles));
  const uint64_t size = lazy_calls + jumps == 0 ? 0
                                                : X86_64().plt.header_size +
                                                      (lazy_calls + jumps) * X86_64().plt.stub_size;
  // A page further on in memory, but next in the file.
  at.stubs = Range::Sized(AlignUp(at.state.end, kSmallestPage) + page, size);
  at.end = size == 0 ? at.state.end : at.stubs.end;

  linkage.stubs.resize(size);
  if (lazy_calls == 0) return Ok();
  const StubWriter& writer = inputs.closure.target->stub_writer;
  writer.WriteHeader(linkage.stubs.data(), at.stubs.begin, at.got.begin);
  for (size_t i = 0; i < lazy_calls; ++i) {
    const uint64_t address = StubAddress(linkage, i);
    writer.WriteLazyStub(&linkage.stubs[address - at.stubs.begin], address, i, at.stubs.begin,
                         at.got.begin);
  }
  linkage.patches.push_back(MakePatch(at.got.begin, at.dynamic.begin));
  return Ok();
}

uint64_t StubAddress(const Linkage& linkage, size_t index) {
  return linkage.addresses.stubs.begin + X86_64().plt.header_size + index * X86_64().plt.stub_size;
}

Expected<Linkage> PlanLinkage(const Closure& closure, const Bindings& bindings,
                              const Layout& layout, const Fixups& fixups) {
  const LinkageInputs inputs = {closure, bindings, layout, fixups};
  Linkage linkage;
  PlaceFixedPart(inputs, linkage.addresses);
  AddOwnFixups(inputs, linkage);
  RETURN_IF_ERROR(layout.packed ? EncodePacked(inputs, linkage) : EncodePlain(inputs, linkage));
  llvm::sort(linkage.patches);
  return linkage;
}

}  // namespace sold
