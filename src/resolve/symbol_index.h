// Every name in the closure, with its definitions in scope order.
#pragma once

#include "resolve/lookup.h"

namespace sold {

class SymbolIndex {
 public:
  explicit SymbolIndex(const Closure& closure);

  size_t name_count() const { return names_.size(); }
  std::string_view Name(NameId name) const { return {names_[name].text, names_[name].size}; }
  uint32_t GnuHashOf(NameId name) const { return names_[name].hash; }
  NameId NameOf(SymbolRef symbol) const { return name_ids_[symbol.library][symbol.index]; }
  std::optional<NameId> Find(std::string_view name) const;

  std::string_view VersionName(VersionId version) const { return version_names_[version]; }
  VersionId VersionOf(SymbolRef symbol) const { return Version(symbol).id; }
  // The kept library that the symbol's version is needed from, if it is.
  LibraryId VersionSource(SymbolRef symbol) const { return Version(symbol).source; }

  // Those of the libraries that are loaded at start come first, and are the global scope.
  ArrayRef<Offer> Offers(NameId name) const {
    return {offers_.data() + first_offer_[name], offers_.data() + first_offer_[name + 1]};
  }
  ArrayRef<Offer> GlobalOffers(NameId name) const;
  // How a library's symbol would appear to a lookup; nothing if it is not a definition.
  std::optional<Offer> OfferOf(SymbolRef symbol) const;

 private:
  struct Entry {
    const char* text;
    uint32_t size;
    uint32_t hash;
  };
  struct Slot {
    uint32_t hash = 0;
    uint32_t name_plus_one = 0;
  };
  struct FileVersion {
    VersionId id = kNoVersion;
    LibraryId source = kNoLibrary;
  };

  size_t Probe(std::string_view name, uint32_t hash) const;
  NameId Intern(std::string_view name, uint32_t hash);
  void InternNames(const Library& library);
  void InternVersions(const Library& library, llvm::StringMap<VersionId>& known);
  void CollectOffers();
  const FileVersion& Version(SymbolRef symbol) const {
    return versions_[symbol.library][files_[symbol.library]->VersionIndex(symbol.index)];
  }

  const Closure& closure_;
  std::vector<const ElfFile*> files_;
  LibraryId first_loaded_later_ = 0;
  std::vector<Slot> table_;
  std::vector<Entry> names_;
  std::vector<std::vector<NameId>> name_ids_;
  std::vector<std::string_view> version_names_;
  std::vector<std::vector<FileVersion>> versions_;
  std::vector<Offer> offers_;
  std::vector<uint32_t> first_offer_;
};

}  // namespace sold
