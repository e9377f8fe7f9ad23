// How each member's reference is made in the output: bound at merge time, sent to the runtime, or
// left to the loader through a dynamic symbol that is known to find the same definition.
#pragma once

#include <array>
#include <optional>

#include "resolve/exports.h"
#include "runtime/tables.h"

namespace sold {

// Numbers the output's symbols before they are sorted: 0 is none, then exports, then imports.
using SymbolNumber = uint32_t;

struct Import {
  NameId name;
  VersionId version = kNoVersion;
  LibraryId version_source = kNoLibrary;
  bool weak = false;
  SymbolRef model;  // an input symbol to take the type from; none for the runtime's

  bool wants_own_version() const { return version != kNoVersion && version_source == kNoLibrary; }
};

struct Route {
  SymbolNumber symbol = 0;
  std::optional<SoldMark> wrapper;
};

struct Imports {
  std::vector<Import> symbols;
  std::vector<Route> routes;  // one for each reference; kept libraries' are unused
  bool wraps_dlopen = false;
  bool reaches_tls = false;  // whether the runtime looks for a thread's copy of the TLS block
  std::array<SymbolNumber, kSoldTlsModule> for_runtime{};  // by SoldImport
};

Expected<Imports> PlanImports(const Closure& closure, const SymbolIndex& index,
                              const References& references, const ExportTable& exports,
                              bool bind_functions);

}  // namespace sold
