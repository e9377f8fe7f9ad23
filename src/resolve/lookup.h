// The loader's rule for choosing among the definitions of one name.
//
// It takes the files in scope order, and the first that has an acceptable definition wins, weak or
// strong. Within a file:
//  - a reference that wants version V takes a definition at V, or an unversioned one;
//  - an unversioned reference takes an unversioned definition or one at the file's first version,
//    hidden or not, and failing those its one default version;
//  - dlsym does the same, except that the first version is nothing special.
#pragma once

#include "closure/closure.h"

namespace sold {

using NameId = uint32_t;
using VersionId = uint32_t;
constexpr VersionId kNoVersion = 0;
// The output's own first version, which no member has. It keeps real ones off that index.
constexpr VersionId kPlaceholderVersion = 1;

struct SymbolRef {
  LibraryId library = kNoLibrary;
  uint32_t index = 0;

  explicit operator bool() const { return library != kNoLibrary; }
  bool operator==(SymbolRef other) const {
    return library == other.library && index == other.index;
  }
  bool operator!=(SymbolRef other) const { return !(*this == other); }
};

inline const Sym& SymbolOf(const Closure& closure, SymbolRef symbol) {
  return closure[symbol.library].file->dynamic().symbols[symbol.index];
}

inline bool InMember(const Closure& closure, SymbolRef symbol) {
  return symbol && closure[symbol.library].is_member();
}

// A definition as a lookup sees it.
struct Offer {
  SymbolRef definition;
  LibraryId file = kRoot;  // whose table lists it
  VersionId version = kNoVersion;
  bool hidden = false;
  bool first_version = false;
  // A fixed-address program's PLT entry. It is the function's address to all but calls.
  bool plt_entry = false;
};

enum class Use : uint8_t {
  kAddress,
  kCall,  // and TLS
  kCopy,  // skips the program
};

struct Query {
  VersionId version = kNoVersion;
  Use use = Use::kAddress;
  bool dlsym = false;
};

constexpr Query kDlsymQuery = {kNoVersion, Use::kAddress, true};

// `offers` are in scope order. Null if none will do.
const Offer* Match(ArrayRef<Offer> offers, Query query);

inline SymbolRef Winner(ArrayRef<Offer> offers, Query query) {
  const Offer* offer = Match(offers, query);
  return offer != nullptr ? offer->definition : SymbolRef();
}

}  // namespace sold
