#include "verify/merge/region.h"

#include <llvm/ADT/STLExtras.h>

#include "formats/elf/dynamic.h"

namespace sold::check {

namespace {

// A host overrides by name, so an equal value through another name is not the same.
const char* ProblemForHost(const Value& expected, const Value& found,
                           llvm::function_ref<bool()> may_be_bound) {
  if (found.overridable) {
    const bool as_before = expected.overridable && std::strcmp(found.name, expected.name) == 0;
    return as_before ? nullptr : " could be overridden by a host, and should not be";
  }
  const bool excused = !expected.overridable || (may_be_bound && may_be_bound());
  return excused ? nullptr : " can no longer be overridden by a host";
}

}  // namespace

Region::Region(const Shared& shared, ArrayRef<Write> writes, Range range)
    : shared_(shared),
      subject_(shared.models.subject),
      range_(range),
      contents_(subject_.merged->BytesFrom(range.begin)) {
  writes_ = {llvm::lower_bound(writes, Write{range.begin, 0, Write::kRela}),
             llvm::lower_bound(writes, Write{range.end, 0, Write::kRela})};
  matched_.resize(writes_.size());
  index_ = WriteIndex(writes_);
}

Error Region::Expect(uint64_t place, const Value& expected,
                     llvm::function_ref<bool()> may_be_bound) {
  const Write* write = Match(place);
  const bool host_matters = expected.base < Value::kKept && !subject_.closure.is_program();
  if (write != nullptr && expected.is_address_in_image() &&
      !(host_matters && expected.overridable) && WritesAddress(*write, expected.offset))
    return Ok();

  ASSIGN_OR_RETURN(Value found, Read(place, expected.size, write));
  if (found != expected) {
    // A stub does for a call. It is a function's address only if everyone gets that address.
    const std::optional<Value> destination = shared_.writes.ThroughStub(found);
    if (destination && (expected.lazy || !destination->lazy)) found = *destination;
  }
  // A weak reference that nothing defined must not find what only a plugin's needs define.
  const bool stays_null =
      expected.is_weak_and_undefined() &&
      found == Value{Value::kNumber, expected.kind, expected.size, 0, expected.offset} &&
      shared_.models.after.process().definitions().AnyLibrary(
          {expected.name, GnuHash(expected.name)}, [](LibraryId) { return true; });
  const char* problem = nullptr;
  if (found != expected && !stays_null) {
    problem = " is wrong";
  } else if (found.lazy && !expected.lazy) {
    problem = " is bound too late";
  } else if (host_matters) {
    problem = ProblemForHost(expected, found, may_be_bound);
  }
  if (problem == nullptr) return Ok();
  return Differs(Cat("the relocated word at ", subject_.Describe(place), problem),
                 Describe(subject_, expected), Describe(subject_, found));
}

Error Region::Finish(ArrayRef<Range> live, const std::function<Bytes(Range)>& original) const {
  if (const int extra = matched_.find_first_unset(); extra >= 0) {
    return Fail("the word at ", subject_.Describe(writes_[extra].place),
                " is relocated, and should not be");
  }
  for (const Range part : live) {
    RETURN_IF_ERROR(CompareBytes(subject_, part.begin, original(part), [&](uint64_t address) {
      const uint64_t at = address - range_.begin;
      if (at >= rewritten_.size() || !rewritten_.test(at))
        return uint64_t{IsInClearedPointer(address) ? 1U : 0U};
      return rewritten_.find_first_unset_in(at, rewritten_.size()) - at;
    }));
  }
  return Ok();
}

// A relative relocation does not read its word, so that may be zero in the file.
bool Region::IsInClearedPointer(uint64_t address) const {
  const size_t at = index_.FirstFrom(std::max(address, range_.begin + kWord - 1) - (kWord - 1));
  return at < writes_.size() && writes_[at].source == Write::kRelative &&
         writes_[at].place <= address && subject_.merged->InitialValue(writes_[at].place) == 0;
}

void Region::Prefetch(ArrayRef<Rela> relocations, uint64_t bias) const {
  llvm::SmallVector<const Write*, 64> writes;
  for (const Rela& rela : relocations) {
    const size_t at = index_.FirstFrom(rela.r_offset + bias);
    if (at < writes_.size()) writes.push_back(&writes_[at]);
  }
  shared_.writes.Prefetch(writes);
}

// The write to `place`, if there is one. It then counts as expected.
const Write* Region::Match(uint64_t place) {
  // Relocations mostly come in order.
  if (next_ >= writes_.size() || writes_[next_].place != place) next_ = index_.FirstFrom(place);
  if (next_ >= writes_.size() || writes_[next_].place != place) return nullptr;
  matched_.set(next_);
  return &writes_[next_++];
}

// A shortcut for most words: whether a relative relocation gives this address. Where it says no,
// Read decides.
bool Region::WritesAddress(const Write& write, uint64_t address) {
  if (write.source == Write::kRelative)
    return subject_.merged->dynamic().relative_rela[write.index].r_addend ==
           static_cast<int64_t>(address);
  const uint64_t at = write.place - range_.begin;
  if (write.source != Write::kAddBias || at + kWord > contents_.size() ||
      Load<uint64_t>(&contents_[at]) != address)
    return false;
  MarkRewritten(write.place, kWord);
  return true;
}

Expected<Value> Region::Read(uint64_t place, uint32_t size, const Write* write) {
  Value value;
  if (write != nullptr) {
    ASSIGN_OR_RETURN(value, shared_.writes.Evaluate(*write));
  } else {
    value.size = std::min<uint32_t>(size, kWord);
    value.offset = subject_.merged->InitialValue(place, value.size);
  }
  if (write == nullptr || shared_.writes.ReadsPlace(*write, value))
    MarkRewritten(place, value.size);
  return value;
}

void Region::MarkRewritten(uint64_t place, uint32_t size) {
  const uint64_t at = place - range_.begin;
  if (!range_.Contains(place, size) || at >= INT32_MAX) return;
  // The last bit stays unset, so that every run of set ones ends.
  if (rewritten_.size() <= at + size) rewritten_.resize(at + size + (64 << 10));
  rewritten_.set(at, at + size);
}

}  // namespace sold::check
