// The linker deals in three kinds of position, and mixing them up is its classic bug. A function
// at 0x1100 in libbase.so (an input address) may be at 0x9100 in the output (an output address),
// and at 0x6100 in the output's file (a file offset). Each is a type of its own, and only a Bias
// turns the first into the second.
#pragma once

#include "base/bytes.h"

namespace sold {

template <typename Tag>
class Position {
 public:
  constexpr Position() = default;
  constexpr explicit Position(uint64_t value) : value_(value) {}

  constexpr uint64_t value() const { return value_; }

  friend constexpr Position operator+(Position a, uint64_t size) {
    return Position(a.value_ + size);
  }
  friend constexpr Position operator-(Position a, uint64_t size) {
    return Position(a.value_ - size);
  }
  friend constexpr uint64_t operator-(Position a, Position b) { return a.value_ - b.value_; }
  friend constexpr bool operator==(Position a, Position b) { return a.value_ == b.value_; }
  friend constexpr bool operator!=(Position a, Position b) { return a.value_ != b.value_; }
  friend constexpr bool operator<(Position a, Position b) { return a.value_ < b.value_; }
  friend constexpr bool operator<=(Position a, Position b) { return a.value_ <= b.value_; }
  friend constexpr bool operator>(Position a, Position b) { return a.value_ > b.value_; }
  friend constexpr bool operator>=(Position a, Position b) { return a.value_ >= b.value_; }

  friend constexpr bool IsAligned(Position at, uint64_t alignment) {
    return at.value_ % alignment == 0;
  }
  friend constexpr Position AlignDown(Position at, uint64_t alignment) {
    return Position(AlignDown(at.value_, alignment));
  }
  friend constexpr Position AlignUp(Position at, uint64_t alignment) {
    return Position(AlignUp(at.value_, alignment));
  }
  friend constexpr Position AlignLike(Position at, uint64_t model, uint64_t alignment) {
    return Position(AlignLike(at.value_, model, alignment));
  }

 private:
  uint64_t value_ = 0;
};

using InputAddress = Position<struct InputAddressTag>;
using OutputAddress = Position<struct OutputAddressTag>;
using FileOffset = Position<struct FileOffsetTag>;  // in the output

using InputRange = Interval<InputAddress>;
using OutputRange = Interval<OutputAddress>;
using FileRange = Interval<FileOffset>;

// The ELF reader serves inputs and merged files alike, so its addresses are plain numbers.
inline InputRange AsInput(Range range) {
  return {InputAddress(range.begin), InputAddress(range.end)};
}

// How far a member moves. It may be negative, as the arithmetic wraps.
class Bias {
 public:
  Bias() = default;
  Bias(InputAddress from, OutputAddress to) : value_(to.value() - from.value()) {}

  uint64_t value() const { return value_; }
  OutputAddress Move(InputAddress address) const { return OutputAddress(address.value() + value_); }
  OutputRange Move(InputRange range) const { return {Move(range.begin), Move(range.end)}; }

 private:
  uint64_t value_ = 0;
};

}  // namespace sold
