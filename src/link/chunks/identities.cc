// Who each library is, for the runtime's dladdr, dl_iterate_phdr and dlopen.
#include "formats/elf/notes.h"
#include "link/chunks/tables.h"

namespace sold {
namespace {

// A member's program headers, less those that lead to its dead tables or to a TLS block of its own.
// The segments come in pieces, since pages that held only dead tables may not be mapped.
void AppendHeaders(const Library& member, ArrayRef<Piece> pieces, const MemberFrames& frames,
                   std::vector<Phdr>& headers) {
  for (const Piece& piece : pieces) {
    Phdr load = *piece.load;
    load.p_offset += piece.source.begin.value() - load.p_vaddr;
    load.p_vaddr = load.p_paddr = piece.source.begin.value();
    load.p_filesz = piece.file_size;
    load.p_memsz = piece.source.size();
    headers.push_back(load);
  }
  for (const Phdr& header : member.file->program_headers()) {
    const bool is_live =
        header.p_type == PT_NOTE || header.p_type == PT_GNU_RELRO ||
        (header.p_type == PT_GNU_EH_FRAME && frames.fate != MemberFrames::kGathered);
    if (is_live) headers.push_back(header);
  }
}

// dlopen does not pass its caller's DT_RPATH on, but a program's serves every library.
uint32_t InheritsFrom(const Plan& plan, const Library& member) {
  if (member.is_root()) return kSoldNoLibrary;
  if (member.plugin != member.id) return member.loader()->id.index();
  return plan.model.is_program() ? 0 : uint32_t{kSoldNoLibrary};
}

SoldIdentity DescribeMember(const Plan& plan, const Library& member, StringTable& strings) {
  const std::string build_id = BuildId(*member.file);
  SoldIdentity entry{};
  entry.file_size = member.file->bytes().size();
  entry.digest = build_id.empty() ? member.file->mapping().Digest() : 0;
  entry.tls_offset = plan.layout.tls.offsets[member.id];
  entry.tls_size = member.file->RangeOf(PT_TLS).size();
  entry.build_id = strings.Intern(build_id);
  entry.home = strings.Intern(member.identity.home);
  entry.run_path_kind = member.runpath ? kSoldRunPath : member.rpath ? kSoldRpath : 0;
  entry.loader = InheritsFrom(plan, member);
  return entry;
}

// The symbols that dladdr gives for each member's addresses.
//
// Nearly all are in the output's own symbol table, so a label is only an index there. Say libA and
// libB both define f, and libB also defines g. libA has a label for the export f, and libB one for
// the export g. libB's f lost, and gets a record in `unexported` whose name is the export's. A
// private symbol gets no label, so that its name stays out of the file.

bool HasAddress(const Sym& symbol) {
  return symbol.getType() != STT_TLS && symbol.st_shndx != SHN_ABS;
}

// By library and symbol: its index in the output's table, or 0.
ByLibrary<std::vector<uint32_t>> IndicesOfExports(const Plan& plan) {
  ByLibrary<std::vector<uint32_t>> indices(plan.closure.size());
  for (const Library& member : plan.closure.members())
    indices[member.id].resize(member.dynamic().symbols.size());
  const std::vector<Definition>& exports = plan.bindings.exports.all;
  for (size_t i = 0; i < exports.size(); ++i)
    indices[exports[i].symbol.library][exports[i].symbol.index] =
        plan.symbols.IndexOf(OutputSymbolId(i));
  return indices;
}

// What dladdr calls each member's addresses. Notes in `identities` which part is whose.
void AddLabels(const Plan& plan, std::vector<SoldIdentity>& identities, StringTable& strings,
               Chunks& chunks) {
  const SymbolIndex& index = plan.bindings.index;
  const ByLibrary<std::vector<uint32_t>> exported = IndicesOfExports(plan);
  std::vector<uint32_t> labels;
  std::vector<Sym> unexported;
  const auto add_unexported = [&](const Library& member, SymbolRef definition) {
    if (!index.AsDefinition(definition) ||
        !plan.bindings.export_rule.Covers(member, index.Name(definition)))
      return;
    Sym symbol = SymbolOf(plan.closure, definition);
    const uint32_t shared_name = plan.symbols.name_offsets[index.NameOf(definition)];
    symbol.st_name = shared_name != 0 ? shared_name : strings.Intern(index.Name(definition));
    symbol.st_value = plan.layout.Move(member.id, InputAddress(symbol.st_value)).value();
    labels.push_back(unexported.size() | kSoldLabelUnexported |
                     (shared_name != 0 ? 0 : uint32_t{kSoldLabelNamedInStrings}));
    unexported.push_back(symbol);
  };
  for (const Library& library : plan.closure.libraries) {
    identities[library.id.index()].first_label = labels.size();
    const Range hashed = library.is_member() ? library.dynamic().hashed : Range();
    for (uint32_t i = hashed.begin; i < hashed.end; ++i) {
      if (!HasAddress(library.dynamic().symbols[i])) continue;
      if (exported[library.id][i] != 0) {
        labels.push_back(exported[library.id][i]);
      } else {
        add_unexported(library, {library.id, i});
      }
    }
  }
  AddRuntimeTable(chunks, &SoldTables::labels, std::move(labels));
  AddRuntimeTable(chunks, &SoldTables::unexported, std::move(unexported));
}

}  // namespace

void AddIdentityTables(const Plan& plan, StringTable& strings, Chunks& chunks) {
  const Bindings& bindings = plan.bindings;
  std::vector<SoldIdentity> identities;
  std::vector<Phdr> headers;
  ArrayRef<Piece> pieces = plan.layout.pieces;
  for (const Library& library : plan.closure.libraries) {
    SoldIdentity entry{};
    if (library.is_member()) {
      entry = DescribeMember(plan, library, strings);
      const ArrayRef<Piece> own =
          pieces.take_while([&](const Piece& piece) { return piece.member == &library; });
      pieces = pieces.drop_front(own.size());
      entry.headers.first = headers.size();
      AppendHeaders(library, own, plan.layout.frames.members[library.id], headers);
      entry.headers.count = headers.size() - entry.headers.first;
    } else {
      entry.home = strings.Intern(library.identity.needed_as);
    }
    entry.run_path = strings.Intern(bindings.run_path.for_runtime[library.id]);
    identities.push_back(entry);
  }
  AddLabels(plan, identities, strings, chunks);
  AddRuntimeTable(chunks, &SoldTables::identities, std::move(identities));
  AddRuntimeTable(chunks, &SoldTables::member_headers, std::move(headers));

  // With --runpath the members have none of their own, and the loader is left to search that one.
  const std::optional<NameId> probe = bindings.public_members.probe;
  const SoldOutput output = {strings.Intern(plan.output.runpath ? "" : bindings.run_path.path),
                             bindings.run_path.inherited ? kSoldRpath : kSoldRunPath,
                             probe ? strings.Intern(bindings.index.Name(*probe)) : 0};
  AddRuntimeTable(chunks, &SoldTables::output, std::vector{output});
}

}  // namespace sold
