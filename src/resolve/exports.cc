#include "resolve/exports.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/SmallSet.h>

namespace sold {

Expected<ExportRule> ExportRule::From(const Options& options, std::vector<std::string> list) {
  ExportRule rule;
  rule.root = options.export_list.empty() || options.exports == Exports::kRoot;
  rule.others = options.export_list.empty() && options.exports == Exports::kAll;
  ASSIGN_OR_RETURN(rule.globs, Globs::Create(list));
  rule.list = std::move(list);
  return rule;
}

ExportTable::ExportTable(const Closure& closure, const SymbolIndex& index,
                         const References& references, const ExportRule& rule)
    : closure_(closure), index_(index) {
  const Demands demands = CollectDemands(references);
  first_.reserve(index.name_count() + 1);
  all_.reserve(rule.others ? index.name_count() + index.name_count() / 8 : 0);
  for (NameId name = 0; name < index.name_count(); ++name) {
    first_.push_back(all_.size());
    const ArrayRef<Offer> offers = index.GlobalOffers(name);
    const auto wanted = [&](const Offer* offer) {
      return offer != nullptr && closure[offer->file].is_member() &&
             (demands.by_name[name].required || rule.Covers(offer->file, index.Name(name)));
    };
    if (offers.size() == 1 && !offers[0].hidden) {
      if (wanted(offers.data())) all_.push_back(Entry(offers[0], offers));
    } else if (!offers.empty()) {
      ExportContested(offers, wanted, demands.by_name[name], demands.versions.lookup(name));
    }
  }
  first_.push_back(all_.size());
}

// Privacy gives way where it would change what a program's kept libraries bind to, or leave a
// library's with nothing.
ExportTable::Demands ExportTable::CollectDemands(const References& references) const {
  Demands demands;
  demands.by_name.resize(index_.name_count());
  for (const Reference& reference : references.all()) {
    const NameId name = index_.NameOf(reference.symbol);
    if (reference.use == Use::kCopy) demands.by_name[name].required = true;
    if (reference.binds_to_self()) continue;
    const Query query = {index_.VersionOf(reference.symbol), reference.use};
    if (query.version != kNoVersion && index_.Offers(name).size() > 1 &&
        InMember(closure_, reference.winner) && index_.VersionOf(reference.winner) == kNoVersion) {
      demands.versions[name].push_back(query.version);
    }
    if (InMember(closure_, reference.symbol)) continue;
    demands.by_name[name].unversioned_use |= query.version == kNoVersion;
    demands.by_name[name].required |=
        InMember(closure_, reference.winner) && (closure_.is_program() || !KeptWinner(name, query));
  }
  for (uint32_t i = 0; closure_.is_program() && i < closure_.root().dynamic().symbols.size(); ++i) {
    const std::optional<Offer> offer = index_.OfferOf({kRoot, i});
    if (offer && offer->plt_entry) demands.by_name[index_.NameOf({kRoot, i})].required = true;
  }
  return demands;
}

Offer ExportTable::Entry(const Offer& winner, ArrayRef<Offer> offers) const {
  Offer entry = winner;
  entry.file = kRoot;
  entry.first_version = false;
  // A PLT entry that leads to a member serves calls too, and so stands in for that definition.
  if (entry.plt_entry && InMember(closure_, Winner(offers, {entry.version, Use::kCall}))) {
    entry.plt_entry = false;
  }
  return entry;
}

void ExportTable::ExportContested(ArrayRef<Offer> offers,
                                  llvm::function_ref<bool(const Offer*)> wanted, Demand demand,
                                  ArrayRef<VersionId> asked_versions) {
  llvm::SmallVector<Offer> entries;
  const auto add_first = [&](const Offer& winner, VersionId version) {
    Offer entry = Entry(winner, offers);
    entry.version = version;
    entry.hidden = true;
    entry.first_version = version == kPlaceholderVersion;
    entries.insert(entries.begin(), entry);
  };
  const Offer* for_dlsym = Match(offers, kDlsymQuery);
  const Offer* for_unversioned = Match(offers, Query());
  // Whatever dlsym finds here, an unversioned reference finds too. If a kept library makes one and
  // a kept library answered it, that matters more.
  const bool answer_dlsym =
      wanted(for_dlsym) && (!demand.unversioned_use || wanted(for_unversioned));

  // Each version goes to its first definition. An unversioned one serves all that come after it,
  // which is only right if no kept library came before.
  llvm::SmallSet<VersionId, 8> versions;
  versions.insert(kPlaceholderVersion);
  bool after_kept = false;
  for (const Offer& offer : offers) {
    after_kept |= !closure_[offer.file].is_member();
    if (offer.version == kNoVersion) {
      if (offer.hidden) continue;
      if (!after_kept && wanted(&offer)) entries.push_back(Entry(offer, offers));
      break;
    }
    if (!versions.insert(offer.version).second || !wanted(&offer)) continue;
    entries.push_back(Entry(offer, offers));
    entries.back().hidden = !(answer_dlsym && &offer == for_dlsym);
  }

  for (const VersionId version : asked_versions) {
    const Offer* winner = Match(offers, {version});
    if (wanted(winner) && Winner(entries, {version}) != winner->definition)
      add_first(*winner, version);
  }
  if (answer_dlsym && Winner(entries, kDlsymQuery) != for_dlsym->definition) {
    add_first(*for_dlsym, kNoVersion);
  }
  if (wanted(for_unversioned) && Winner(entries, Query()) != for_unversioned->definition) {
    add_first(*for_unversioned, kPlaceholderVersion);
  }
  llvm::append_range(all_, entries);
}

SymbolRef ExportTable::KeptWinner(NameId name, Query query) const {
  llvm::SmallVector<Offer> kept;
  llvm::copy_if(index_.Offers(name), std::back_inserter(kept),
                [&](const Offer& offer) { return !closure_[offer.file].is_member(); });
  return Winner(kept, query);
}

SymbolRef ExportTable::Lookup(NameId name, Query query) const {
  const SymbolRef exported = Winner(Of(name), query);
  return exported ? exported : KeptWinner(name, query);
}

}  // namespace sold
