#include "resolve/string_room.h"

#include "resolve/run_path.h"

namespace sold {
namespace {

// For the runtime's imports, the placeholder version, and the table's first byte.
constexpr uint64_t kOwnNames = 256;

// Every symbol of the output has the name of some member's symbol. Where only the root is exported,
// another member's definition is named only if a kept library has that name too, or a member refers
// to it without defining it.
uint64_t SymbolNames(const Closure& closure, bool only_root_exports) {
  uint64_t of_members = 0;
  uint64_t of_those_that_remain = 0;
  for (const Library& library : closure.libraries) {
    if (!library.file || (!library.is_member() && !only_root_exports)) continue;
    const ArrayRef<Sym> symbols = library.file->dynamic().symbols;
    for (uint32_t i = 1; i < symbols.size(); ++i) {
      const uint64_t size = closure.SymbolName(library, i).size() + 1;
      const bool is_private = only_root_exports && library.is_member() && library.id != kRoot &&
                              symbols[i].st_shndx != SHN_UNDEF;
      if (library.is_member()) of_members += size;
      if (!is_private) of_those_that_remain += size;
    }
  }
  return std::min(of_members, of_those_that_remain);
}

}  // namespace

uint64_t StringRoom(const Closure& closure, const Options& options) {
  if (closure.is_program()) return 0;
  uint64_t room =
      kOwnNames + options.soname.size() + LongestSearchEntries(closure, options) +
      SymbolNames(closure, options.exports == Exports::kRoot && options.export_list.empty());
  for (const int64_t tag : {int64_t{DT_SONAME}, kDtAudit, kDtDepAudit}) {
    room += closure.root().StringTag(tag).size() + 1;
  }
  for (const Library& library : closure.libraries) {
    room += library.name.size() + 1;
    if (!library.file) continue;
    const DynamicTables& dynamic = library.file->dynamic();
    for (const VersionDefinition& version : dynamic.version_definitions)
      room += version.name.size() + 1;
    for (const VersionNeed& need : dynamic.version_needs) room += need.name.size() + 1;
  }
  return room;
}

}  // namespace sold
