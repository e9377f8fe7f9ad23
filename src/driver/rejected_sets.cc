// Sets that the loader would reject. Merging binds references before the loader sees them, so the
// output might load all the same, or fail with a message that no longer names the library at fault.
#include <llvm/ADT/STLExtras.h>

#include <map>

#include "driver/advice.h"
#include "elf/notes.h"

namespace sold {
namespace {

std::string NameOf(const Bindings& bindings, SymbolRef symbol) {
  const SymbolIndex& index = bindings.index;
  return DescribeSymbol(index.Name(index.NameOf(symbol)),
                        index.VersionName(index.VersionOf(symbol)));
}

// The library that a symbol's version is needed from; null if it has none.
const Library* SupplierOf(const Closure& closure, SymbolRef symbol) {
  if (closure.libc == Libc::kMusl) return nullptr;
  const ElfFile& file = *closure[symbol.library].file;
  for (const VersionNeed& need : file.dynamic().version_needs) {
    if (need.index == file.VersionIndex(symbol.index)) return closure.Named(need.file);
  }
  return nullptr;
}

Error CheckCopies(const Closure& closure, const Bindings& bindings) {
  if (!closure.is_program() || closure.libc != Libc::kGlibc) return Ok();
  for (const Reference& reference : bindings.references.all()) {
    if (reference.symbol.library != kRoot || !reference.winner || reference.winner.library == kRoot)
      continue;
    const Sym& own = SymbolOf(closure, reference.symbol);
    const bool copies = reference.use == Use::kCopy;
    const bool takes_over_address =
        reference.use == Use::kCall && own.st_shndx == SHN_UNDEF && own.st_value != 0;
    const Library& owner = closure[reference.winner.library];
    if ((!copies && !takes_over_address) ||
        Visibility(SymbolOf(closure, reference.winner)) != STV_PROTECTED ||
        !NeedsIndirectExternAccess(*owner.file)) {
      continue;
    }
    return Fail(closure[kRoot].path, copies ? ": copies " : ": gives its own address to ",
                NameOf(bindings, reference.symbol), ", which the loader forbids",
                Detail("cause", "it is protected, and ", owner.name,
                       " is marked for indirect extern access"),
                Detail("hint", "rebuild the program with -fPIC or -mno-direct-extern-access"));
  }
  return Ok();
}

// A symbol that a member was linked against by version, and that the build found now lacks.
Error CheckSuppliers(const Closure& closure, const Bindings& bindings,
                     ArrayRef<const Reference*> undefined, Warnings& warnings) {
  struct Lack {
    std::vector<std::string> symbols;
    bool stops_loading = false;
  };
  std::map<std::pair<LibraryId, LibraryId>, Lack> lacks;  // by supplier and user
  for (const Reference* reference : undefined) {
    const Library* supplier = SupplierOf(closure, reference->symbol);
    if (supplier == nullptr || !supplier->is_member()) continue;
    Lack& lack = lacks[{supplier->id, reference->symbol.library}];
    lack.symbols.push_back(NameOf(bindings, reference->symbol));
    lack.stops_loading |= !reference->lazy;
  }
  for (const auto& [pair, lack] : lacks) {
    const Library& supplier = closure[pair.first];
    const std::string message =
        Cat(supplier.path, " does not define ", JoinSome(lack.symbols, 5),
            Detail("needed by", closure[pair.second].Ancestry()),
            Detail("effect", lack.stops_loading ? "the loader rejects this set"
                                                : "the first call ends the process"),
            Detail("hint", "give the folder of the right build of ", supplier.name,
                   " with -L, or leave it to the host with --allow-undefined"));
    if (lack.stops_loading) return Fail(message);
    warnings.push_back(message);
  }
  return Ok();
}

// A library's host may define what is left, but a program has no host.
void WarnOfProgramThatCannotStart(const Closure& closure, const Bindings& bindings,
                                  ArrayRef<const Reference*> undefined, Warnings& warnings) {
  const auto is_absent = [](const Library& library) { return !library.file; };
  if (!closure.is_program() || llvm::any_of(closure.libraries, is_absent)) return;
  std::vector<std::string> symbols;
  for (const Reference* reference : undefined) {
    const Library& user = closure[reference->symbol.library];
    if (reference->lazy || !user.loaded_at_start()) continue;
    symbols.push_back(Cat(NameOf(bindings, reference->symbol), " in ", user.name));
  }
  if (symbols.empty()) return;
  warnings.push_back(Cat(
      "nothing defines symbols that ", closure[kRoot].name, " needs in order to start",
      Detail("symbols", JoinSome(symbols, 5)),
      Detail("hint", "add their library with --add-so, or accept this with --allow-undefined")));
}

}  // namespace

Error CheckLoaderWouldAccept(const Closure& closure, const Bindings& bindings,
                             ArrayRef<const Reference*> undefined, Warnings& warnings) {
  RETURN_IF_ERROR(CheckCopies(closure, bindings));
  RETURN_IF_ERROR(CheckSuppliers(closure, bindings, undefined, warnings));
  WarnOfProgramThatCannotStart(closure, bindings, undefined, warnings);
  return Ok();
}

}  // namespace sold
