// What a relocated word holds, in terms that do not depend on where anything is loaded.
#pragma once

#include "check/process.h"

namespace sold::check {

struct Value {
  enum Base : uint8_t {
    kNumber,
    kImage,      // an address in the merged file
    kResolver,   // the choice of the IFUNC resolver at address `identity`
    kTls,        // the merged TLS block
    kKept,       // `identity` is a library and one of its symbols
    kUndefined,  // `identity` is a hash of the name, the version and whether it is weak
  };
  Base base = kNumber;
  RelocKind kind = RelocKind::kAbsolute;  // which stands for every kind of plain address
  uint32_t size = kWord;
  uint64_t identity = 0;
  uint64_t offset = 0;

  // How it comes about; not compared.
  bool lazy = false;
  bool overridable = false;  // a host that defines `name` would win
  std::string_view name = {};

  bool operator==(const Value& other) const {
    const uint64_t mask = size == 4 ? UINT32_MAX : UINT64_MAX;
    return base == other.base && kind == other.kind && size == other.size &&
           identity == other.identity && ((offset ^ other.offset) & mask) == 0;
  }
  bool operator!=(const Value& other) const { return !(*this == other); }
};

// One of the two processes.
class Side {
 public:
  Side(const Subject& subject, const Process& process, bool merged)
      : subject_(subject), process_(process), merged_(merged) {}

  const Process& process() const { return process_; }
  bool IsInside(Found found) const { return found && subject_.claims[found.library] != nullptr; }
  // A definition's address, or its place in TLS.
  Value Of(Found found) const;
  // What one of library `id`'s relocations writes.
  Value Of(LibraryId id, const Rela& rela, bool in_plt) const;

 private:
  uint64_t Bias(LibraryId id) const { return merged_ ? 0 : subject_.Bias(id); }
  Value Undefined(LibraryId id, uint32_t index) const;

  const Subject& subject_;
  const Process& process_;
  bool merged_;
};

// In a fixed-address file, an address is a number.
Value AddressValue(const Subject& subject, uint64_t address);
std::string Describe(const Subject& subject, const Value& value);

// The two sides together.
struct Models {
  const Subject& subject;
  Side before;
  Side after;
};

}  // namespace sold::check
