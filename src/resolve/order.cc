#include "resolve/order.h"

#include <llvm/ADT/STLExtras.h>

#include <numeric>

namespace sold {
namespace {

void Visit(const Closure& closure, LibraryId id, std::vector<bool>& seen,
           std::vector<LibraryId>& order) {
  if (seen[id]) return;
  seen[id] = true;
  for (const LibraryId need : closure[id].needs) Visit(closure, need, seen, order);
  order.push_back(id);
}

}  // namespace

std::vector<LibraryId> ScopeOrder(const Closure& closure) {
  std::vector<LibraryId> order(closure.size());
  std::iota(order.begin(), order.end(), kRoot);
  const auto libc = llvm::find_if(order, [&](LibraryId id) { return closure[id].is_libc(); });
  if (!closure.is_program() && libc != order.end()) std::rotate(&order[1], &*libc, &*libc + 1);
  return order;
}

// glibc goes depth first from the end of the breadth-first list, and musl from its start.
std::vector<LibraryId> StartOrder(const Closure& closure) {
  std::vector<LibraryId> order;
  std::vector<bool> seen(closure.size());
  std::vector<LibraryId> opened = {kRoot};
  llvm::append_range(opened, closure.plugins);
  for (const LibraryId top : opened) {
    if (seen[top]) continue;
    std::vector<LibraryId> list = closure.BreadthFirst(top);
    if (closure.libc == Libc::kGlibc) std::reverse(list.begin(), list.end());
    if (top == kRoot && closure.is_program()) {  // no library counts as needing the program
      seen[kRoot] = true;
      if (closure.libc == Libc::kMusl) list = closure[kRoot].needs;
    }
    for (const LibraryId id : list) Visit(closure, id, seen, order);
    order.erase(std::remove(order.begin(), order.end(), top), order.end());
    order.push_back(top);
  }
  return order;
}

}  // namespace sold
