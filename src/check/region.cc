#include "check/region.h"

#include <llvm/ADT/STLExtras.h>

#include "elf/dynamic.h"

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
    : shared_(shared), subject_(shared.models.subject), range_(range) {
  writes_ = {llvm::lower_bound(writes, Write{range.begin, 0, Write::kRela}),
             llvm::lower_bound(writes, Write{range.end, 0, Write::kRela})};
  matched_.resize(writes_.size());
}

Error Region::Expect(uint64_t place, const Value& expected,
                     llvm::function_ref<bool()> may_be_bound) {
  ASSIGN_OR_RETURN(Value found, Read(place, expected.size));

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
  } else if (expected.base < Value::kKept && !subject_.closure.is_program()) {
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
      if (at >= rewritten_.size()) return uint64_t{0};
      return rewritten_.find_first_unset_in(at, rewritten_.size()) - at;
    }));
  }
  return Ok();
}

Expected<Value> Region::Read(uint64_t place, uint32_t size) {
  // Relocations mostly come in order.
  if (next_ >= writes_.size() || writes_[next_].place != place) {
    next_ = llvm::lower_bound(writes_, Write{place, 0, Write::kRela}) - writes_.begin();
  }
  Value value;
  bool from_file = true;
  if (next_ < writes_.size() && writes_[next_].place == place) {
    matched_.set(next_);
    ASSIGN_OR_RETURN(value, shared_.writes.Evaluate(writes_[next_]));
    from_file = shared_.writes.ReadsPlace(writes_[next_++], value);
  } else {
    value.size = std::min<uint32_t>(size, kWord);
    value.offset = subject_.merged->InitialValue(place, value.size);
  }
  if (from_file && range_.Contains(place, value.size) && place - range_.begin < INT32_MAX) {
    const uint64_t at = place - range_.begin;
    // The last bit stays unset, so that every run of set ones ends.
    if (rewritten_.size() <= at + value.size) rewritten_.resize(at + value.size + (64 << 10));
    rewritten_.set(at, at + value.size);
  }
  return value;
}

}  // namespace sold::check
