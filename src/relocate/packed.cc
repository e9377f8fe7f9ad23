// Slots for the loader, and tables for the runtime.
#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>

#include "relocate/encoders.h"

namespace sold {
namespace {

// The format of DT_RELR: an address, then bitmaps of 63 words each.
void PackRelative(ArrayRef<Patch> pointers, std::vector<uint64_t>& out) {
  constexpr uint64_t kReach = 63 * kWord;
  uint64_t window = 0;  // where the next bitmap would start
  bool open = false;    // whether the last entry is the bitmap before that
  for (const Patch& pointer : pointers) {
    const uint64_t place = pointer.place;
    if (open && place < window) {
      out.back() |= uint64_t{2} << (place - (window - kReach)) / kWord;
    } else if (window != 0 && place < window + kReach) {
      out.push_back(1 | uint64_t{2} << (place - window) / kWord);
      std::tie(window, open) = std::pair(window + kReach, true);
    } else {
      out.push_back(place);
      std::tie(window, open) = std::pair(place + kWord, false);
    }
  }
}

// The runs of pages that are written to. Even for one page, a call costs less than a fault.
void FindWrittenPages(const MemberFixups& member, bool pointers_too, std::vector<SoldArray>& out) {
  std::vector<uint64_t> pages;
  const auto add = [&](uint64_t place) {
    if (pages.empty() || pages.back() != place / kSmallestPage)
      pages.push_back(place / kSmallestPage);
  };
  for (const Patch& pointer : pointers_too ? ArrayRef(member.pointers) : ArrayRef<Patch>())
    add(pointer.place);
  for (const Fixup& fixup : member.fixups) {
    if (!fixup.lazy) add(fixup.place);
  }
  llvm::sort(pages);
  for (size_t first = 0, end = 1; first < pages.size(); first = end++) {
    while (end < pages.size() && pages[end] - pages[end - 1] <= 1) ++end;
    const uint64_t count = pages[end - 1] - pages[first] + 1;
    out.push_back({pages[first] * kSmallestPage, count * kSmallestPage});
  }
}

class PackedEncoder {
 public:
  PackedEncoder(const LinkageInputs& inputs, Linkage& linkage)
      : inputs_(inputs), linkage_(linkage), next_slot_(linkage.addresses.slots.begin) {}

  Error Encode() {
    for (const SymbolRef symbol : inputs_.bindings.thunks) {
      thunks_[inputs_.layout.bias[symbol.library] + SymbolOf(inputs_.closure, symbol).st_value] = 0;
    }
    for (const MemberFixups& member : inputs_.fixups) {
      for (const Fixup& fixup : member.fixups) {
        if (fixup.lazy || fixup.turn != 0) {
          (fixup.lazy ? lazy_ : late_).push_back(fixup);
        } else if (InTlsImage(fixup.place)) {
          linkage_.eager.push_back(fixup);
        } else {
          AddImport(fixup);
        }
      }
      if (!inputs_.layout.fixed) PackRelative(member.pointers, linkage_.relative);
      FindWrittenPages(member, !inputs_.layout.fixed, linkage_.written_pages);
    }
    ShareEagerSlots();
    AddLateSteps();
    const uint64_t boot_slot = NewSlot(kWord);
    RETURN_IF_ERROR(PlaceSlotsAndStubs(inputs_, next_slot_ - linkage_.addresses.slots.begin,
                                       calls_.size(), calls_.size() + thunks_.size(), linkage_));
    AddStubs();
    (linkage_.plt.empty() ? linkage_.eager : linkage_.plt)
        .push_back({boot_slot, static_cast<int64_t>(inputs_.layout.Mark(kSoldBoot)), 0,
                    RelocKind::kIndirect});
    return Ok();
  }

 private:
  using SlotKey = std::pair<uint64_t, uint64_t>;

  static SlotKey KeyOf(const Fixup& fixup) {
    return {uint64_t{fixup.symbol} << 8 | static_cast<uint8_t>(fixup.kind), fixup.addend};
  }

  // The loader relocates the TLS image itself, before it copies that for the first thread.
  bool InTlsImage(uint64_t place) const {
    return Range::Sized(inputs_.layout.tls.address, inputs_.layout.tls.image_size).Contains(place);
  }

  uint64_t NewSlot(uint64_t size) {
    return std::exchange(next_slot_, next_slot_ + AlignUp(size, kWord));
  }

  uint64_t SlotFor(Fixup value, uint64_t size) {
    const auto [entry, is_new] = slots_.try_emplace(KeyOf(value), 0);
    if (is_new) {
      entry->second = value.place = NewSlot(size);
      linkage_.eager.push_back(value);
    }
    return entry->second;
  }

  void CopyFrom(uint64_t slot, uint64_t place, uint64_t size) {
    if (place % kWord != 0 || (size != kWord && size != 2 * kWord)) {
      linkage_.steps.push_back({kSoldStepCopy, place, slot, size});
      return;
    }
    const auto word = [&](uint64_t address) {
      return static_cast<uint32_t>((address - inputs_.layout.base) / kWord);
    };
    for (uint64_t at = 0; at < size; at += kWord) {
      linkage_.import_copies.push_back({word(place + at), word(slot + at)});
    }
  }

  void AddImport(const Fixup& fixup) {
    Fixup value = fixup;
    switch (fixup.kind) {
      case RelocKind::kCopy:
        value.place = NewSlot(fixup.amount);
        linkage_.eager.push_back(value);
        linkage_.steps.push_back(
            {kSoldStepCopy, fixup.place, value.place, static_cast<uint64_t>(fixup.amount)});
        return;
      case RelocKind::kPcRelative32:
        value.kind = RelocKind::kAbsolute;
        linkage_.steps.push_back({kSoldStepDistance, fixup.place, SlotFor(value, kWord), 0});
        return;
      case RelocKind::kGot:
      case RelocKind::kAbsolute32:
        value.kind = RelocKind::kAbsolute;
        break;
      case RelocKind::kSize32:
        value.kind = RelocKind::kSize64;
        break;
      default:
        break;
    }
    CopyFrom(SlotFor(value, Width(value.kind)), fixup.place, Width(fixup.kind));
  }

  // A call that some member binds at start-up costs the others nothing more.
  void ShareEagerSlots() {
    llvm::erase_if(lazy_, [&](const Fixup& call) {
      const auto slot = slots_.find(KeyOf(call));
      if (slot != slots_.end()) CopyFrom(slot->second, call.place, kWord);
      return slot != slots_.end();
    });
    for (const Fixup& call : lazy_) calls_.insert({KeyOf(call), call});
  }

  void AddLateSteps() {
    const auto resolve_thunk = [&](uint64_t resolver, uint64_t& slot) {
      if (slot != 0) return;
      slot = NewSlot(kWord);
      linkage_.steps.push_back({kSoldStepResolve, slot, resolver, 0});
    };
    llvm::stable_sort(late_, [](const Fixup& a, const Fixup& b) { return a.turn < b.turn; });
    for (const Fixup& fixup : late_) {
      const uint64_t source = fixup.addend;
      const bool copy = fixup.kind == RelocKind::kCopy;
      if (!copy && fixup.place % kWord == 0 && thunks_.count(source) != 0) {
        resolve_thunk(source, thunks_[source]);
        thunk_uses_.push_back(fixup);
      } else {
        linkage_.steps.push_back({copy ? kSoldStepCopy : kSoldStepResolve, fixup.place, source,
                                  static_cast<uint64_t>(int64_t{fixup.amount})});
      }
    }
    for (auto& [resolver, slot] : thunks_) resolve_thunk(resolver, slot);
  }

  uint64_t AddJump(size_t index, uint64_t slot) {
    const uint64_t address = StubAddress(linkage_, calls_.size() + index);
    inputs_.closure.target->stub_writer.WriteJumpStub(
        &linkage_.stubs[address - linkage_.addresses.stubs.begin], address, slot);
    return address;
  }

  // A lazy call goes from the member's slot to a jump stub, and through the new GOT from there.
  void AddStubs() {
    llvm::DenseMap<SlotKey, uint64_t> jumps;
    for (auto [key, call] : calls_) {
      const size_t index = linkage_.plt.size();
      call.place = linkage_.addresses.got.begin + (X86_64().plt.reserved_got_words + index) * kWord;
      linkage_.plt.push_back(call);
      linkage_.patches.push_back(MakePatch(call.place, StubAddress(linkage_, index)));
      jumps[key] = AddJump(index, call.place);
    }
    for (const auto& [resolver, slot] : thunks_) {
      const uint64_t address = AddJump(calls_.size() + linkage_.thunks.size(), slot);
      linkage_.thunks[resolver] = address;
    }
    std::vector<Patch> pointers;
    pointers.reserve(lazy_.size() + thunk_uses_.size());
    for (const Fixup& call : lazy_) pointers.push_back(MakePatch(call.place, jumps[KeyOf(call)]));
    for (const Fixup& use : thunk_uses_) {
      const Patch pointer = MakePatch(use.place, linkage_.thunks[use.addend] + use.amount);
      const bool for_loader = InTlsImage(use.place) && !inputs_.layout.fixed;
      (for_loader ? linkage_.pointers : pointers).push_back(pointer);
    }
    llvm::sort(pointers);
    llvm::append_range(linkage_.patches, pointers);
    if (!inputs_.layout.fixed) PackRelative(pointers, linkage_.relative);
  }

  const LinkageInputs& inputs_;
  Linkage& linkage_;
  uint64_t next_slot_;
  llvm::DenseMap<SlotKey, uint64_t> slots_;
  llvm::MapVector<SlotKey, Fixup> calls_;  // the distinct lazy ones
  std::map<uint64_t, uint64_t> thunks_;    // from the resolver to the slot that holds its choice
  std::vector<Fixup> lazy_;
  std::vector<Fixup> late_;
  std::vector<Fixup> thunk_uses_;
};

}  // namespace

Error EncodePacked(const LinkageInputs& inputs, Linkage& linkage) {
  return PackedEncoder(inputs, linkage).Encode();
}

}  // namespace sold
