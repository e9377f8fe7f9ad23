// Numbers that stand for things. Each kind is a type of its own, so that a name's number cannot
// index a table of libraries:
//
//   using LibraryId = Id<struct LibraryTag>;
//   IdVector<LibraryId, Bias> biases(closure.size());
#pragma once

#include <llvm/ADT/DenseMapInfo.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>

#include <cstdint>
#include <vector>

namespace sold {

template <typename Tag>
class Id {
 public:
  constexpr Id() = default;  // stands for nothing
  constexpr explicit Id(size_t index) : index_(static_cast<uint32_t>(index)) {}

  constexpr bool has_value() const { return index_ != UINT32_MAX; }
  constexpr uint32_t index() const { return index_; }

  friend constexpr bool operator==(Id a, Id b) { return a.index_ == b.index_; }
  friend constexpr bool operator!=(Id a, Id b) { return a.index_ != b.index_; }
  friend constexpr bool operator<(Id a, Id b) { return a.index_ < b.index_; }

 private:
  uint32_t index_ = UINT32_MAX;
};

// The ids from 0 up to `count`, for a range-based loop.
template <typename Key>
auto FirstIds(size_t count) {
  return llvm::map_range(llvm::seq<size_t>(0, count), [](size_t index) { return Key(index); });
}

// A vector that only a `Key` can index.
template <typename Key, typename T>
class IdVector : private std::vector<T> {
  using Base = std::vector<T>;

 public:
  using Base::assign;
  using Base::Base;
  using Base::begin;
  using Base::data;
  using Base::empty;
  using Base::end;
  using Base::reserve;
  using Base::resize;
  using Base::size;

  typename Base::reference operator[](Key key) { return Base::operator[](key.index()); }
  typename Base::const_reference operator[](Key key) const { return Base::operator[](key.index()); }
  auto ids() const { return FirstIds<Key>(size()); }

  Key Add(T item) {
    Base::push_back(std::move(item));
    return Key(size() - 1);
  }
};

}  // namespace sold

template <typename Tag>
struct llvm::DenseMapInfo<sold::Id<Tag>> {
  using Key = sold::Id<Tag>;
  static Key getEmptyKey() { return Key(UINT32_MAX - 1); }
  static Key getTombstoneKey() { return Key(UINT32_MAX - 2); }
  static unsigned getHashValue(Key key) {
    return DenseMapInfo<uint32_t>::getHashValue(key.index());
  }
  static bool isEqual(Key a, Key b) { return a == b; }
};
