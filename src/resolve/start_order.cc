#include "resolve/start_order.h"

#include <glog/logging.h>
#include <llvm/ADT/STLExtras.h>

#include "resolve/scope.h"

namespace sold {
namespace {

void AppendAfterNeeds(const Closure& closure, LibraryId id, ByLibrary<bool>& seen,
                      std::vector<LibraryId>& order) {
  if (seen[id]) return;
  seen[id] = true;
  for (const LibraryId need : closure[id].needs) AppendAfterNeeds(closure, need, seen, order);
  order.push_back(id);
}

}  // namespace

StartOrder::StartOrder(std::vector<LibraryId> libraries)
    : libraries_(std::move(libraries)), ranks_(libraries_.size()) {
  for (uint32_t rank = 0; rank < libraries_.size(); ++rank) ranks_[libraries_[rank]] = rank;
}

StartOrder StartOrder::Of(const Closure& closure, const Model& model) {
  std::vector<LibraryId> order;
  ByLibrary<bool> seen(closure.size());
  std::vector<LibraryId> opened = {closure.root().id};
  llvm::append_range(opened, closure.plugins);
  for (const LibraryId top : opened) {
    if (seen[top]) continue;
    // A library that needs the program does not pull the program's other needs ahead of itself.
    seen[top] = closure[top].is_root() && model.is_program();
    std::vector<LibraryId> list = Scope::BreadthFirst(closure, top).libraries();
    if (model.rules.starts_from_last_loaded) std::reverse(list.begin(), list.end());
    for (const LibraryId id : list) AppendAfterNeeds(closure, id, seen, order);
    // What was opened starts last, even if it is part of a cycle.
    llvm::erase_value(order, top);
    order.push_back(top);
  }
  for (const LibraryId id : order) VLOG(1) << "starts next: " << Printable(closure[id].name);
  return StartOrder(std::move(order));
}

}  // namespace sold
