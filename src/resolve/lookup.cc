#include "resolve/lookup.h"

namespace sold {

const Offer* Match(ArrayRef<Offer> offers, Query query) {
  for (const Offer* offer = offers.begin(); offer != offers.end();) {
    const Offer* by_default = nullptr;
    int defaults = 0;
    for (const LibraryId file = offer->file; offer != offers.end() && offer->file == file;
         ++offer) {
      if (query.use == Use::kCall && offer->plt_entry) continue;
      if (query.use == Use::kCopy && file == kRoot) continue;
      const bool unversioned = offer->version == kNoVersion;
      if (query.version != kNoVersion) {
        if (offer->version == query.version || (unversioned && !offer->hidden)) return offer;
      } else if (unversioned || (offer->first_version && !query.dlsym)) {
        return offer;
      } else if (!offer->hidden) {
        by_default = offer;
        ++defaults;
      }
    }
    if (defaults == 1) return by_default;
  }
  return nullptr;
}

}  // namespace sold
