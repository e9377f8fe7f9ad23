// The result of symbol resolution.
#pragma once

#include "resolve/imports.h"
#include "resolve/run_path.h"

namespace sold {

// Its parts refer to one another, so it stays where it was made.
struct Bindings {
  Bindings(const Closure& closure, ExportRule rule);

  ExportRule export_rule;
  std::vector<LibraryId> start_order;  // kept libraries included
  std::vector<uint32_t> start_rank;    // by library: its place in that
  SymbolIndex index;
  References references;
  ExportTable exports;
  Imports imports;
  std::vector<LibraryId> needed;
  RunPath run_path;
  // A program's IFUNCs that a kept library binds to. The loader would call the resolver before the
  // program is relocated, so a plain function that jumps to its choice is exported instead.
  std::vector<SymbolRef> thunks;
};

Expected<std::unique_ptr<Bindings>> Resolve(const Closure& closure, const Options& options,
                                            std::vector<std::string> export_list,
                                            Warnings& warnings);

}  // namespace sold
