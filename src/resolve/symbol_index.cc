#include "resolve/symbol_index.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include <numeric>

#include "elf/dynamic.h"
#include "resolve/order.h"
#include "runtime/image.h"

namespace sold {
namespace {

constexpr std::string_view kPlaceholderName = "SOLD_BASE";

bool CanBeFound(const Sym& symbol) {
  constexpr unsigned kTypes = 1 << STT_NOTYPE | 1 << STT_OBJECT | 1 << STT_FUNC | 1 << STT_COMMON |
                              1 << STT_TLS | 1 << STT_GNU_IFUNC;
  constexpr unsigned kBindings = 1 << STB_GLOBAL | 1 << STB_WEAK | 1 << STB_GNU_UNIQUE;
  const bool has_value = symbol.getType() == STT_TLS
                             ? symbol.st_shndx != SHN_UNDEF
                             : symbol.st_value != 0 || symbol.st_shndx == SHN_ABS;
  const bool visible = Visibility(symbol) == STV_DEFAULT || Visibility(symbol) == STV_PROTECTED;
  return has_value && visible && (kTypes >> symbol.getType() & 1) != 0 &&
         (kBindings >> symbol.getBinding() & 1) != 0;
}

}  // namespace

SymbolIndex::SymbolIndex(const Closure& closure)
    : closure_(closure),
      name_ids_(closure.size()),
      version_names_{"", kPlaceholderName},
      versions_(closure.size()) {
  size_t symbols = std::size(kImportNames);
  for (const Library& library : closure.libraries) {
    files_.push_back(library.file.get());
    if (library.file) symbols += library.file->dynamic().symbols.size();
    if (library.loaded_at_start()) first_loaded_later_ = library.id + 1;
  }
  table_.resize(llvm::NextPowerOf2(symbols + symbols / 4));
  names_.reserve(symbols);
  for (const std::string_view name : kImportNames) Intern(name, GnuHash(name));

  // A member that is itself merged has the placeholder as its first version already.
  llvm::StringMap<VersionId> known_versions = {{"", kNoVersion},
                                               {kPlaceholderName, kPlaceholderVersion}};
  for (const Library& library : closure.libraries) {
    if (!library.file) continue;
    InternNames(library);
    InternVersions(library, known_versions);
  }
  CollectOffers();
}

size_t SymbolIndex::Probe(std::string_view name, uint32_t hash) const {
  const size_t mask = table_.size() - 1;
  for (size_t at = (hash * uint64_t{0x9e3779b97f4a7c15}) >> 32;; ++at) {
    const Slot slot = table_[at & mask];
    if (slot.name_plus_one == 0 || (slot.hash == hash && Name(slot.name_plus_one - 1) == name)) {
      return at & mask;
    }
  }
}

NameId SymbolIndex::Intern(std::string_view name, uint32_t hash) {
  Slot& slot = table_[Probe(name, hash)];
  if (slot.name_plus_one == 0) {
    names_.push_back({name.data(), static_cast<uint32_t>(name.size()), hash});
    slot = {hash, static_cast<uint32_t>(names_.size())};
  }
  return slot.name_plus_one - 1;
}

std::optional<NameId> SymbolIndex::Find(std::string_view name) const {
  const Slot slot = table_[Probe(name, GnuHash(name))];
  return slot.name_plus_one != 0 ? std::optional(slot.name_plus_one - 1) : std::nullopt;
}

void SymbolIndex::InternNames(const Library& library) {
  std::vector<NameId>& ids = name_ids_[library.id];
  ids.resize(library.file->dynamic().symbols.size());
  for (uint32_t i = 0; i < ids.size(); ++i) {
    const std::string_view name = closure_.SymbolName(library, i);
    ids[i] = Intern(name, GnuHash(name));
  }
}

void SymbolIndex::InternVersions(const Library& library, llvm::StringMap<VersionId>& known) {
  const DynamicTables& dynamic = library.file->dynamic();
  std::vector<FileVersion>& versions = versions_[library.id];
  versions.resize(dynamic.version_names.size());
  if (closure_.libc == Libc::kMusl) return;  // which ignores versions
  for (size_t i = 0; i < versions.size(); ++i) {
    const auto [entry, is_new] = known.try_emplace(dynamic.version_names[i], version_names_.size());
    if (is_new) version_names_.push_back(dynamic.version_names[i]);
    versions[i].id = entry->second;
  }
  for (const VersionNeed& need : dynamic.version_needs) {
    const Library* source = closure_.Named(need.file);
    if (source != nullptr && !source->is_member() && versions[need.index].id != kNoVersion) {
      versions[need.index].source = source->id;
    }
  }
}

std::optional<Offer> SymbolIndex::OfferOf(SymbolRef symbol) const {
  const ElfFile& file = *files_[symbol.library];
  const Sym& entry = file.dynamic().symbols[symbol.index];
  const bool hidden = file.IsHiddenVersion(symbol.index);
  if (!file.dynamic().hashed.Contains(symbol.index) || !CanBeFound(entry) ||
      (hidden && closure_.libc == Libc::kMusl)) {
    return std::nullopt;
  }
  return Offer{symbol,
               symbol.library,
               VersionOf(symbol),
               hidden,
               file.VersionIndex(symbol.index) == kFirstVersionIndex,
               entry.st_shndx == SHN_UNDEF};
}

// A counting sort by name.
void SymbolIndex::CollectOffers() {
  const std::vector<LibraryId> scope = ScopeOrder(closure_);
  const auto for_each_offer = [&](const auto& visit) {
    for (const LibraryId id : scope) {
      for (uint32_t i = 0; i < name_ids_[id].size(); ++i) {
        if (const std::optional<Offer> offer = OfferOf({id, i})) visit(name_ids_[id][i], *offer);
      }
    }
  };
  first_offer_.assign(names_.size() + 2, 0);
  for_each_offer([&](NameId name, const Offer&) { ++first_offer_[name + 2]; });
  std::partial_sum(first_offer_.begin(), first_offer_.end(), first_offer_.begin());
  offers_.resize(first_offer_.back());
  for_each_offer(
      [&](NameId name, const Offer& offer) { offers_[first_offer_[name + 1]++] = offer; });
}

ArrayRef<Offer> SymbolIndex::GlobalOffers(NameId name) const {
  ArrayRef<Offer> offers = Offers(name);
  while (!offers.empty() && offers.back().file >= first_loaded_later_) offers = offers.drop_back();
  return offers;
}

}  // namespace sold
