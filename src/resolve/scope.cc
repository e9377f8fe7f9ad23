#include "resolve/scope.h"

namespace sold {

void Scope::Add(LibraryId id) {
  if (Contains(id)) return;
  ranks_[id] = libraries_.size();
  libraries_.push_back(id);
}

Scope Scope::BreadthFirst(const Closure& closure, LibraryId head, ArrayRef<LibraryId> needs) {
  Scope scope(closure.size());
  scope.Add(head);
  for (size_t next = 0; next < scope.libraries_.size(); ++next) {
    for (const LibraryId need : next == 0 ? needs : ArrayRef(closure[scope.libraries_[next]].needs))
      scope.Add(need);
  }
  return scope;
}

// Every host has loaded the C library, so that comes before all that a library root needs. Whether
// it comes before the root too depends on the host, and is left to the loader.
Scope Scope::Global(const Closure& closure, const Model& model) {
  const Scope loaded = BreadthFirst(closure, closure.root().id);
  Scope scope(closure.size());
  scope.Add(loaded.head());
  const auto* libc =
      llvm::find_if(loaded.libraries(), [&](LibraryId id) { return closure[id].is_libc(); });
  if (model.has_host && libc != loaded.libraries().end()) scope.Add(*libc);
  for (const LibraryId id : loaded.libraries()) scope.Add(id);
  return scope;
}

}  // namespace sold
