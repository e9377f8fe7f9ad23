#include "loader/closure.h"

namespace sold {

std::string KeptBecause::Describe() const {
  // In the order of the reasons. A % stands for the subject.
  constexpr std::string_view kTexts[] = {"part of the C library",
                                         "a compiler's runtime",
                                         "tied to the host's drivers or daemons",
                                         "shared with what the host loads",
                                         "a filter for another library",
                                         "marked to start first (DF_1_INITFIRST)",
                                         "tied to the kpack archives that have its GPU code",
                                         "excluded by --exclude-so %",
                                         "excluded by --exclude-dir %",
                                         "not named by --only-so",
                                         "needed by %, which is kept",
                                         "kept when the file was merged",
                                         "Python's own",
                                         "promised by the platform tag",
                                         "in the tree, and copied without change",
                                         "installed with the wheel's data",
                                         "another file of the bundle"};
  static_assert(std::size(kTexts) == kOtherFile + 1);
  return Join(Split(kTexts[reason], "%"), subject);
}

std::string_view FlagOf(AskedFor asked_for) {
  constexpr std::string_view kFlags[] = {"", "--add-so", "--add-plugin", "--add-plugin-dir",
                                         "--add-file"};
  return kFlags[static_cast<size_t>(asked_for)];
}

const Library& Library::top() const {
  const Library* at = this;
  while (!at->is_root()) at = at->loader();
  return *at;
}

std::string Library::Ancestry() const {
  std::vector<std::string> names;
  for (const Requester* at = this; at != nullptr; at = at->parent) names.push_back(at->name);
  return Join(names, " <- ");
}

const Library* Closure::Named(std::string_view name) const {
  const auto found = by_name.find(name);
  return found != by_name.end() ? &(*this)[found->second] : nullptr;
}

std::vector<LibraryId> Closure::LoadedBy(const Library& library) const {
  std::vector<LibraryId> loaded = library.needs;
  if (!library.file) return loaded;
  for (const std::string_view name : library.dynamic().filtees) {
    if (const Library* filtee = Named(name)) loaded.push_back(filtee->id);
  }
  return loaded;
}

}  // namespace sold
