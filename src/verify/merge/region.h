// Matching the words that should be relocated against those that are.
#pragma once

#include <llvm/ADT/BitVector.h>

#include "verify/merge/checks.h"
#include "verify/merge/sorted_index.h"
#include "verify/merge/writes.h"

namespace sold::check {

struct Shared {
  const Models& models;
  const Writes& writes;
};

// A stretch of the merged file's memory, with the writes that go there.
class Region {
 public:
  Region(const Shared& shared, ArrayRef<Write> writes, Range range);

  Range range() const { return range_; }
  // `may_be_bound` tells whether a reference that a host could override need not stay so.
  Error Expect(uint64_t place, const Value& expected,
               llvm::function_ref<bool()> may_be_bound = nullptr);
  // Starts to fetch what Expect will read for the places of these relocations, which move by
  // `bias`.
  void Prefetch(ArrayRef<Rela> relocations, uint64_t bias) const;
  // After every Expect: no write may be left over, and the other bytes must be the `original` ones.
  Error Finish(ArrayRef<Range> live, const std::function<Bytes(Range)>& original) const;

 private:
  using WriteIndex = SortedIndex<Write, &Write::place>;

  const Write* Match(uint64_t place);
  bool WritesAddress(const Write& write, uint64_t address);
  Expected<Value> Read(uint64_t place, uint32_t size, const Write* write);
  bool IsInClearedPointer(uint64_t address) const;
  void MarkRewritten(uint64_t place, uint32_t size);

  const Shared& shared_;
  const Subject& subject_;
  Range range_;
  Bytes contents_;  // the merged file's bytes from its start
  ArrayRef<Write> writes_;
  WriteIndex index_;
  llvm::BitVector matched_;
  // The bytes whose value in the file has been checked as part of a word.
  llvm::BitVector rewritten_;
  size_t next_ = 0;
};

// That the first thread sees a TLS image that is fully relocated.
Error CheckThreadWords(const Shared& shared);

// The words that belong to no member: the runtime's own, and slots.
Error CheckOwnWords(const Shared& shared, Accounted& accounted);

}  // namespace sold::check
