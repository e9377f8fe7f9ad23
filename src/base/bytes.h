// Address ranges, and overflow-checked access to the bytes of an input.
#pragma once

#include <llvm/ADT/ArrayRef.h>

#include <cstdint>
#include <cstring>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace sold {

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "ELF tables are read in place");

using llvm::ArrayRef;
using Bytes = ArrayRef<uint8_t>;
using MutableBytes = llvm::MutableArrayRef<uint8_t>;
using Buffer = std::vector<uint8_t>;

constexpr uint64_t kWord = 8;
constexpr uint64_t kSmallestPage = 4096;

constexpr uint64_t AlignDown(uint64_t value, uint64_t alignment) {
  return value & ~(alignment - 1);
}
constexpr uint64_t AlignUp(uint64_t value, uint64_t alignment) {
  return AlignDown(value + alignment - 1, alignment);
}
// The least number from `value` on that is congruent to `model`.
constexpr uint64_t AlignLike(uint64_t value, uint64_t model, uint64_t alignment) {
  return value + ((model - value) & (alignment - 1));
}

// From `begin` up to but without `end`. T is a number, or one of the positions of address.h.
template <typename T>
struct Interval {
  T begin{};
  T end{};

  static Interval Sized(T begin, uint64_t size) { return {begin, begin + size}; }
  uint64_t size() const { return end - begin; }
  bool empty() const { return end <= begin; }
  bool Contains(T address) const { return begin <= address && address < end; }
  bool Contains(T address, uint64_t size) const {
    return begin <= address && address <= end && size <= end - address;
  }
  Interval Shifted(uint64_t distance) const { return {begin + distance, end + distance}; }
  Interval Within(Interval other) const {
    return {std::max(begin, other.begin), std::min(end, other.end)};
  }
  Interval Outward(uint64_t page) const { return {AlignDown(begin, page), AlignUp(end, page)}; }
  Interval Inward(uint64_t page) const { return {AlignUp(begin, page), AlignDown(end, page)}; }
  bool operator<(Interval other) const { return begin < other.begin; }
  bool operator==(Interval other) const { return begin == other.begin && end == other.end; }
};

using Range = Interval<uint64_t>;

// What is left of `whole` without `holes`, which are sorted by their starts.
std::vector<Range> Subtract(Range whole, ArrayRef<Range> holes);

bool AllZero(Bytes bytes);

template <typename T>
T Load(const uint8_t* at) {
  T value;
  std::memcpy(&value, at, sizeof value);
  return value;
}

template <typename T>
void Store(uint8_t* at, const T& value) {
  std::memcpy(at, &value, sizeof value);
}

template <typename Container>
Bytes BytesOf(const Container& items) {
  return {reinterpret_cast<const uint8_t*>(items.data()), items.size() * sizeof *items.data()};
}

inline std::string_view TextOf(Bytes bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

inline void AppendBytes(Buffer& buffer, Bytes bytes) {
  buffer.insert(buffer.end(), bytes.begin(), bytes.end());
}

template <typename T>
void Append(Buffer& buffer, const T& value) {
  buffer.resize(buffer.size() + sizeof value);
  Store(&buffer[buffer.size() - sizeof value], value);
}

// A table of `count` items at `offset`, or an error that says `what` did not fit.
template <typename T>
Expected<ArrayRef<T>> TableIn(Bytes bytes, uint64_t offset, uint64_t count, std::string_view what) {
  if (count == 0) return ArrayRef<T>();
  if (offset > bytes.size() || count > (bytes.size() - offset) / sizeof(T)) {
    return Fail(what, " reaches outside the file: it is truncated or corrupt");
  }
  const uint8_t* start = bytes.data() + offset;
  if (reinterpret_cast<uintptr_t>(start) % alignof(T) != 0) return Fail(what, " is misaligned");
  return ArrayRef<T>(reinterpret_cast<const T*>(start), count);
}

template <typename T>
Expected<T> ValueIn(Bytes bytes, uint64_t offset, std::string_view what) {
  ASSIGN_OR_RETURN(const Bytes slice, TableIn<uint8_t>(bytes, offset, sizeof(T), what));
  return Load<T>(slice.data());
}

// The zero-terminated string at `offset`.
Expected<std::string_view> StringIn(Bytes bytes, uint64_t offset, std::string_view what);

}  // namespace sold
