#include "base/globs.h"

#include <llvm/ADT/STLExtras.h>

namespace sold {
namespace {

uint64_t Edge(uint32_t node, char letter) {
  return uint64_t{node} << 8 | static_cast<uint8_t>(letter);
}

}  // namespace

Expected<Globs> Globs::Create(const std::vector<std::string>& entries) {
  Globs globs;
  for (size_t i = 0; i < entries.size(); ++i) {
    if (IsPattern(entries[i])) {
      ASSIGN_OR_RETURN(Glob glob, Glob::Parse(entries[i]));
      globs.patterns_.push_back({std::move(glob), i});
    } else {
      globs.names_[entries[i]].push_back(i);
    }
  }
  globs.IndexPatterns();
  return globs;
}

// Patterns like _ZN2at*conv* and _ZN2at*pool* share their longest stretch, which so tells them
// apart no better than none. Each is filed under the stretch that the fewest others have.
void Globs::IndexPatterns() {
  llvm::StringMap<size_t> users;
  for (const Pattern& pattern : patterns_) {
    for (const std::string& text : pattern.glob.plain_texts()) ++users[text];
  }
  for (uint32_t i = 0; i < patterns_.size(); ++i) {
    std::string_view best;
    for (const std::string& text : patterns_[i].glob.plain_texts()) {
      const bool rarer = users.lookup(text) < users.lookup(best);
      const bool longer = users.lookup(text) == users.lookup(best) && text.size() > best.size();
      if (best.empty() || rarer || longer) best = text;
    }
    uint32_t node = 0;
    for (const char letter : best) {
      const auto [child, is_new] =
          children_.try_emplace(Edge(node, letter), patterns_at_node_.size());
      if (is_new) patterns_at_node_.emplace_back();
      node = child->second;
    }
    patterns_at_node_[node].push_back(i);
  }
}

bool Globs::AnyCandidate(std::string_view name,
                         llvm::function_ref<bool(const Pattern&)> visit) const {
  const auto visit_node = [&](uint32_t node) {
    return llvm::any_of(patterns_at_node_[node], [&](uint32_t i) { return visit(patterns_[i]); });
  };
  if (visit_node(0)) return true;
  for (size_t start = 0; start < name.size() && !children_.empty(); ++start) {
    uint32_t node = 0;
    for (const char letter : name.substr(start)) {
      node = children_.lookup(Edge(node, letter));
      if (node == 0) break;
      if (visit_node(node)) return true;
    }
  }
  return false;
}

bool Globs::Matches(std::string_view name) const {
  if (!names_.empty() && names_.count(name) != 0) return true;
  return AnyCandidate(name, [&](const Pattern& pattern) { return pattern.glob.Matches(name); });
}

void Globs::MarkMatches(std::string_view name, std::vector<bool>& matched) const {
  for (const size_t entry : names_.lookup(name)) matched[entry] = true;
  AnyCandidate(name, [&](const Pattern& pattern) {
    if (!matched[pattern.entry]) matched[pattern.entry] = pattern.glob.Matches(name);
    return false;
  });
}

}  // namespace sold
