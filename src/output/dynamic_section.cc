#include "output/dynamic_section.h"

#include <llvm/ADT/STLExtras.h>

namespace sold {
namespace {

// The loader never unloads a file whose unique symbol it has bound, and no longer sees those that
// were bound at merge time.
bool BindsUniqueSymbolItself(const Plan& plan) {
  const ArrayRef<Reference> references = plan.bindings.references.all();
  for (size_t i = 0; i < references.size(); ++i) {
    if (references[i].rule == Rule::kUnique && plan.bindings.imports.routes[i].symbol == 0 &&
        InMember(plan.closure, references[i].symbol) &&
        InMember(plan.closure, references[i].winner)) {
      return true;
    }
  }
  return false;
}

// musl binds everything at once. But unless a file forbids it, dlopen with RTLD_LAZY puts off the
// symbols that nothing defines yet.
bool BindsNow(const Plan& plan) {
  if (plan.closure.libc == Libc::kGlibc) return plan.linkage.plt.empty();
  return llvm::all_of(plan.closure.members, [&](LibraryId id) {
    return (plan.closure[id].file->dynamic().flags & DF_BIND_NOW) != 0;
  });
}

void AppendFlags(const Plan& plan, std::vector<Dyn>& entries) {
  const DynamicTables& root = plan.closure.root().dynamic();
  uint64_t flags = root.flags & DF_ORIGIN;
  uint64_t flags_1 = root.flags_1 & ~uint64_t{DF_1_NOW | DF_1_PIE | DF_1_NODEFLIB};
  for (const LibraryId id : plan.closure.members) {
    const DynamicTables& own = plan.closure[id].file->dynamic();
    flags |= own.flags & DF_STATIC_TLS;
    flags_1 |= own.flags_1 & DF_1_NODELETE;
    // dlopen fails if any library that it has to load forbids it.
    if (plan.closure[id].loaded_at_start()) flags_1 |= own.flags_1 & DF_1_NOOPEN;
  }
  if (plan.bindings.run_path.no_default_folders) flags_1 |= DF_1_NODEFLIB;
  if (BindsNow(plan)) {
    flags |= DF_BIND_NOW;
    flags_1 |= DF_1_NOW;
  }
  if (plan.closure.is_program() && !plan.layout.fixed) flags_1 |= DF_1_PIE;
  if (!plan.closure.is_program() && BindsUniqueSymbolItself(plan)) flags_1 |= DF_1_NODELETE;
  if (flags != 0) entries.push_back({DT_FLAGS, flags});
  if (flags_1 != 0) entries.push_back({DT_FLAGS_1, flags_1});
}

}  // namespace

std::vector<Dyn> NameEntries(const Plan& plan, StringTable& strings) {
  std::vector<Dyn> entries;
  const auto add = [&](int64_t tag, std::string_view text) {
    if (!text.empty()) entries.push_back({tag, strings.Intern(text)});
  };
  const RunPath& run_path = plan.bindings.run_path;
  for (const std::string& name : run_path.needed) add(DT_NEEDED, name);
  add(DT_SONAME, plan.Soname());
  add(run_path.inherited ? DT_RPATH : DT_RUNPATH, run_path.path);
  for (const int64_t tag : {kDtAudit, kDtDepAudit}) add(tag, plan.closure.root().StringTag(tag));
  return entries;
}

void AppendTableEntries(const Plan& plan, const TableAddresses& tables, std::vector<Dyn>& entries) {
  const auto add = [&](int64_t tag, uint64_t value) { entries.push_back({tag, value}); };
  const auto add_table = [&](Range table, int64_t address_tag, int64_t size_tag, uint64_t size) {
    if (table.empty()) return;
    add(address_tag, table.begin);
    if (size_tag != DT_NULL) add(size_tag, size);
  };
  const auto add_array = [&](Range array, int64_t address_tag, int64_t size_tag) {
    add_table(array, address_tag, size_tag, array.size());
  };
  const TailAddresses& tail = plan.linkage.addresses;
  const DynamicTables& root = plan.closure.root().dynamic();
  const uint64_t root_bias = plan.layout.bias[kRoot];

  if (plan.Starts(plan.closure[kRoot])) {
    add_array(root.preinit_array.Shifted(root_bias), DT_PREINIT_ARRAY, DT_PREINIT_ARRAYSZ);
    if (plan.layout.packed) {
      if (root.init != 0) add(DT_INIT, root.init + root_bias);
      add_array(root.init_array.Shifted(root_bias), DT_INIT_ARRAY, DT_INIT_ARRAYSZ);
    }
  }
  add_array(tail.init_array, DT_INIT_ARRAY, DT_INIT_ARRAYSZ);
  add_array(tail.fini_array, DT_FINI_ARRAY, DT_FINI_ARRAYSZ);

  add(DT_GNU_HASH, tables.hash.begin);
  add_array(tables.strings, DT_STRTAB, DT_STRSZ);
  add_table(tables.symbols, DT_SYMTAB, DT_SYMENT, sizeof(Sym));
  add_table(tables.symbol_versions, DT_VERSYM, DT_NULL, 0);
  add_table(tables.version_definitions, DT_VERDEF, DT_VERDEFNUM, tables.definition_count);
  add_table(tables.version_needs, DT_VERNEED, DT_VERNEEDNUM, tables.need_count);

  add_array(tables.rela, DT_RELA, DT_RELASZ);
  if (!tables.rela.empty()) add(DT_RELAENT, sizeof(Rela));
  if (tables.relative_count != 0) add(DT_RELACOUNT, tables.relative_count);
  add_array(tables.plt_rela, DT_JMPREL, DT_PLTRELSZ);
  if (!tables.plt_rela.empty()) {
    add(DT_PLTREL, DT_RELA);
    add(DT_PLTGOT, tail.got.begin);
  }
  if (plan.closure.is_program()) add(DT_DEBUG, 0);
  AppendFlags(plan, entries);
}

}  // namespace sold
