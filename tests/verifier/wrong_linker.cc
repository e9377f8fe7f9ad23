// sold with a fault built in, to test the verifier on outputs that are consistent but wrong.
//
//   sold_wrong_linker FAULT FLAG... [--and FLAG...]
//
// The fault `unannounced-bundle` verifies a bundle that exists as if it had just been written with
// those flags, and with no warning.
//
// With any other, it runs the linker's phases, lets FAULT change the result of one of them, and
// verifies the file. The flags after --and are given to the verifier alone, as if the linker had
// ignored them.
#include <llvm/ADT/STLExtras.h>

#include <iostream>
#include <map>

#include "cli/command_line.h"
#include "link/chunks/chunks.h"
#include "link/link.h"
#include "loader/selection.h"
#include "verify/package/verify.h"

namespace sold {
namespace {

// The phases' results so far, and all else that a fault may change.
struct Results : Link {
  Results(Closure& closure, const Payload* payload, Settings& settings)
      : Link(closure, payload, settings), libraries(closure.libraries), settings(settings) {}

  std::deque<Library>& libraries;
  Settings& settings;
  std::unique_ptr<OutputFile> out;
  std::unique_ptr<OutputFile> debug_file;
  Intent intent;

  LibraryId Id(std::string_view name) const { return closure.Named(name)->id; }
  NameId Name(std::string_view name) const { return *bindings.index.Find(name); }
};

// A fault that is applied after the last phase finds the file written.
using After = Phase;
constexpr After kAfterWriting = Phase::kImage;

struct Fault {
  After when;
  void (*apply)(Results&);
};

void BindToSecondDefinition(Results& so_far) {
  const NameId name = so_far.Name("contested");
  for (Reference& reference : so_far.bindings.references.all) {
    if (so_far.bindings.index.NameOf(reference.symbol) != name) continue;
    reference.winner = so_far.bindings.index.Definitions(name)[1].symbol;
  }
}

void ExportSecondDefinition(Results& so_far) {
  const NameId name = so_far.Name("contested");
  ExportTable& exports = so_far.bindings.exports;
  exports.all[exports.first_of_name[name.index()]].symbol =
      so_far.bindings.index.Definitions(name)[1].symbol;
}

void ExportAtNextVersion(Results& so_far) {
  ExportTable& exports = so_far.bindings.exports;
  VersionId& version =
      exports.all[exports.first_of_name[so_far.Name("getpagesize").index()]].version;
  version = VersionId(version.index() + 1);
}

void SwapStartOrder(Results& so_far) {
  std::vector<LibraryId> order = so_far.bindings.start_order.libraries();
  std::iter_swap(llvm::find(order, so_far.Id("libfirst.so")),
                 llvm::find(order, so_far.Id("libsecond.so")));
  so_far.bindings.start_order = StartOrder(order);
}

void NeedAMember(Results& so_far) {
  so_far.libraries[so_far.bindings.needed.front().index()].identity.needed_as = "libfirst.so";
}

void ForgetUniqueBindings(Results& so_far) {
  for (Reference& reference : so_far.bindings.references.all) {
    if (reference.rule == Rule::kUnique) reference.rule = Rule::kGlobalScope;
  }
}

void LeaveTlsPointersToRuntime(Results& so_far) {
  for (MemberFixups& member : so_far.fixups) {
    llvm::erase_if(member.fixups, [&](const Fixup& fixup) {
      if (fixup.kind != RelocKind::kRelative) return false;
      member.pointers.push_back({fixup.place, std::get<OwnAddress>(fixup.value).address});
      return true;
    });
  }
}

void ReverseResolvers(Results& so_far) {
  for (MemberFixups& member : so_far.fixups) {
    for (Fixup& fixup : member.fixups) {
      if (fixup.rank != 0) fixup.rank = UINT32_MAX - fixup.rank;
    }
  }
}

void SwapUnwindRecords(Results& so_far) {
  UnwindIndex& index = so_far.layout.frames.members[so_far.Id("libfirst.so")].index;
  std::vector<UnwindRow> rows = index.rows;
  std::swap(rows.front().fde, rows.back().fde);
  index.ReplaceRows(rows);
}

// Flips a bit in the last word of the first chunk that passes `test`.
template <typename Test>
void FlipBitIn(Results& so_far, Test test) {
  const Chunk& chunk =
      **llvm::find_if(so_far.layout.front.chunks, [&](const auto& one) { return test(*one); });
  const uint64_t offset = chunk.offset.value() + chunk.file_size() - kWord;
  uint8_t byte = 0;
  llvm::cantFail(so_far.out->Read(offset, byte));
  byte ^= 2;
  llvm::cantFail(so_far.out->Write(offset, byte));
}

void AlterRuntime(Results& so_far) {
  FlipBitIn(so_far, [](const Chunk& chunk) { return chunk.section.name == section::kRuntime; });
}

void AlterProperty(Results& so_far) {
  FlipBitIn(so_far,
            [](const Chunk& chunk) { return chunk.section.name == section::kPropertyNote; });
}

void PatchCode(Results& so_far) {
  FlipBitIn(so_far, [](const Chunk& chunk) {
    return chunk.shape.piece && (chunk.permissions() & PF_X) != 0;
  });
}

void AddOneAt(Results& so_far, uint64_t offset) {
  uint8_t byte = 0;
  llvm::cantFail(so_far.out->Read(offset, byte));
  ++byte;
  llvm::cantFail(so_far.out->Write(offset, byte));
}

// Adds one to the byte at `offset` in one of the runtime's tables.
template <SoldArray SoldTables::*kTable, size_t kOffset>
void AlterTable(Results& so_far) {
  SoldTables record{};
  for (const Chunk* chunk : so_far.image->chunks())
    chunk->AddToRuntimeRecord(*so_far.image, record);
  const OutputAddress address((record.*kTable).address + kOffset);
  const Chunk& chunk = **llvm::find_if(
      so_far.image->chunks(), [&](const Chunk* one) { return one->memory.Contains(address); });
  AddOneAt(so_far, chunk.offset.value() + (address - chunk.memory.begin));
}

void AlterPlaceOfDebugEntry(Results& so_far) {
  const uint64_t record = so_far.layout.Landmark(kSoldTables) - so_far.layout.base;
  AddOneAt(so_far, record + offsetof(SoldTables, roots_debug_value));
}

GpuShare& FirstGpuShare(Results& so_far) {
  return so_far.layout.gpu.members[so_far.Id("libkernels.so")].shares[0];
}

void AlterGpuCode(Results& so_far) {
  FlipBitIn(so_far, [](const Chunk& chunk) { return chunk.section.name == ".nv_fatbin"; });
}

void AlterPackageNote(Results& so_far) {
  FlipBitIn(so_far,
            [](const Chunk& chunk) { return chunk.section.name == section::kPackageNotes; });
}

// The code is pruned for another device, and the manifest then names the right one.
void PruneForAnotherDevice(Results& so_far) {
  Model other = so_far.model;
  other.gpus = llvm::cantFail(GpuDevices::Parse({"sm_86"}));
  Workers workers(1);
  so_far.geometry.gpu = llvm::cantFail(PlanGpuCode(so_far.closure, other, workers));
}

// The root is the only member, and one section is left as it was there.
template <dwarf::Section kSection>
void LeaveDwarfUnmoved(Results& so_far) {
  const DebugFile& source = *so_far.debug_sources.of[so_far.closure.root().id].file;
  so_far.joined_dwarf.sections[kSection].bytes =
      llvm::cantFail(dwarf::FindSections(source.sections))[kSection].bytes;
}

// The DWARF is moved as if the root's copies of variables were outside the output.
void ForgetCopies(Results& so_far) {
  Library& root = so_far.libraries[0];
  root.kept = {KeptBecause::kAsStored};
  Workers workers(1);
  Warnings warnings;
  so_far.joined_dwarf = llvm::cantFail(JoinDwarf(so_far.output, so_far.output.path, so_far.closure,
                                                 so_far.debug_sources, so_far.layout,
                                                 so_far.bindings, workers, warnings));
  root.kept.reset();
}

void ForgetDwarfOfRoot(Results& so_far) {
  so_far.joined_dwarf.sections = {};
  so_far.intent.dwarf_units[so_far.closure.root().id].reset();
}

// Adds one to the byte at `offset` in the first chunk of a section.
void AlterSection(Results& so_far, std::string_view name, uint64_t offset) {
  const Chunk& chunk = **llvm::find_if(so_far.image->chunks(),
                                       [&](const Chunk* one) { return one->section.name == name; });
  AddOneAt(so_far, chunk.offset.value() + offset);
}

void AlterDebugFile(Results& so_far) {
  llvm::cantFail(so_far.debug_file->Write(so_far.debug_file->Size(), uint8_t{1}));
}

void SwapWitnesses(Results& so_far) {
  std::vector<Witness>& witnesses = so_far.bindings.public_members.witnesses;
  std::swap(witnesses[0].export_index, witnesses[1].export_index);
}

void SwapLateImports(Results& so_far) {
  std::vector<ReferenceId>& imports = so_far.linkage.deferred[so_far.Id("libplug.so")].imports;
  std::swap(imports.front(), imports.back());
}

const std::map<std::string, Fault>& Faults() {
  static const std::map<std::string, Fault> kFaults = {
      {"none", {kAfterWriting, [](Results&) {}}},
      {"slack-in-writable-pages",
       {After::kModel, [](Results& r) { r.model.rules.gives_slack_to_malloc = false; }}},
      {"strings-in-tail", {After::kFront, [](Results& r) { r.front.head_room = 0; }}},
      {"overlapping-tls",
       {After::kLayout,
        [](Results& r) {
          r.layout.tls.offsets[r.Id("libsecond.so")] = r.layout.tls.offsets[r.Id("libfirst.so")];
        }}},
      {"swapped-unwind-records", {After::kLayout, SwapUnwindRecords}},
      {"another-winner", {After::kResolve, BindToSecondDefinition}},
      {"another-export", {After::kResolve, ExportSecondDefinition}},
      {"next-version", {After::kResolve, ExportAtNextVersion}},
      {"swapped-order", {After::kResolve, SwapStartOrder}},
      {"dropped-import",
       {After::kResolve,
        [](Results& r) { r.bindings.imports.for_runtime[kSoldRealIteratePhdr] = {}; }}},
      {"needs-a-member", {After::kResolve, NeedAMember}},
      {"spread-nodeflib",
       {After::kResolve, [](Results& r) { r.bindings.run_path.no_default_folders = true; }}},
      {"not-symbolic",
       {After::kLinkage, [](Results& r) { r.model.rules.binds_files_to_themselves = false; }}},
      {"unloadable", {After::kResolve, ForgetUniqueBindings}},
      {"binding-only-claimed",
       {After::kResolve, [](Results& r) { r.settings.output.bind_functions = true; }}},
      {"tls-left-to-runtime", {After::kRelocate, LeaveTlsPointersToRuntime}},
      {"stale-thread-word",
       {After::kRelocate, [](Results& r) { r.fixups[r.Id("libsecond.so")].thread_words.clear(); }}},
      {"reversed-resolvers", {After::kRelocate, ReverseResolvers}},
      {"swapped-lazy-calls",
       {After::kLinkage,
        [](Results& r) {
          std::swap(r.linkage.stub_pointers[0].stub, r.linkage.stub_pointers[1].stub);
        }}},
      {"small-runtime",
       {After::kModel,
        [](Results& r) { r.model.runtime = SmallRuntimeImage(r.closure.arch->name); }}},
      {"misplaced-frames",
       {After::kGeometry,
        [](Results& r) {
          for (MemberFrames& frames : r.geometry.frames.members)
            frames.records.begin += frames.fate == MemberFrames::kNamed ? 4 : 0;
        }}},
      {"other-runtime", {kAfterWriting, AlterRuntime}},
      {"other-property", {kAfterWriting, AlterProperty}},
      {"patched-code", {kAfterWriting, PatchCode}},
      {"unnamed-member",
       {After::kResolve,
        [](Results& r) { r.bindings.public_members.loader_names[r.Id("libfirst.so")].clear(); }}},
      {"misspelt-name", {kAfterWriting, AlterTable<&SoldTables::loader_names, 0>}},
      {"dropped-witness",
       {After::kResolve, [](Results& r) { r.bindings.public_members.witnesses.pop_back(); }}},
      {"swapped-witnesses", {After::kResolve, SwapWitnesses}},
      {"other-home",
       {After::kModel, [](Results& r) { r.libraries[1].identity.home = "libother.so"; }}},
      {"lost-run-path",
       {After::kResolve,
        [](Results& r) { r.bindings.run_path.for_runtime[r.Id("libtop.so")] = ""; }}},
      {"other-file",
       {kAfterWriting, AlterTable<&SoldTables::identities, offsetof(SoldIdentity, file_size)>}},
      {"other-header",
       {kAfterWriting, AlterTable<&SoldTables::member_headers, offsetof(Phdr, p_flags)>}},
      {"other-mark",
       {kAfterWriting, AlterTable<&SoldTables::late_libraries, offsetof(SoldLateLibrary, flags)>}},
      {"other-protection",
       {kAfterWriting,
        AlterTable<&SoldTables::late_protections, offsetof(SoldProtection, protection)>}},
      {"other-waiting-call",
       {kAfterWriting, AlterTable<&SoldTables::waiting_calls, offsetof(SoldWaitingCall, name)>}},
      {"swapped-late-imports", {After::kLinkage, SwapLateImports}},
      {"dropped-late-write",
       {After::kLinkage,
        [](Results& r) { r.linkage.deferred[r.Id("libplug.so")].writes.pop_back(); }}},
      {"settled-unique-symbols",
       {After::kResolve, [](Results& r) { r.bindings.plugins.unique_names.clear(); }}},
      {"pruned-for-another", {After::kGeometry, PruneForAnotherDevice}},
      {"patched-gpu-code", {kAfterWriting, AlterGpuCode}},
      {"stale-wrapper", {After::kLayout, [](Results& r) { FirstGpuShare(r).wrappers.pop_back(); }}},
      {"swapped-wrappers",
       {After::kLayout,
        [](Results& r) {
          std::swap(FirstGpuShare(r).wrappers[0].offset, FirstGpuShare(r).wrappers[1].offset);
        }}},
      {"hidden-gpu-code", {After::kLayout, [](Results& r) { r.layout.gpu.gathers = false; }}},
      {"other-package-note", {kAfterWriting, AlterPackageNote}},
      {"dropped-root-note", {After::kLayout, [](Results& r) { r.layout.root_notes.pop_back(); }}},
      {"swapped-root-notes",
       {After::kLayout,
        [](Results& r) { std::swap(r.layout.root_notes.front(), r.layout.root_notes.back()); }}},
      {"changed-comment", {kAfterWriting, [](Results& r) { AlterSection(r, ".comment", 0); }}},
      {"moved-probe", {kAfterWriting, [](Results& r) { AlterSection(r, ".note.stapsdt", 20); }}},
      {"other-filter", {kAfterWriting, AlterTable<&SoldTables::filters, 0>}},
      {"other-label", {kAfterWriting, AlterTable<&SoldTables::labels, 0>}},
      {"other-unexported",
       {kAfterWriting, AlterTable<&SoldTables::unexported, offsetof(Sym, st_size)>}},
      {"other-debug-entry", {kAfterWriting, AlterPlaceOfDebugEntry}},
      {"stale-variable", {After::kDwarf, ForgetCopies}},
      {"forgotten-dwarf", {After::kDwarf, ForgetDwarfOfRoot}},
      {"unmoved-lines", {After::kDwarf, LeaveDwarfUnmoved<dwarf::kLine>}},
      {"unmoved-entries", {After::kDwarf, LeaveDwarfUnmoved<dwarf::kInfo>}},
      {"unmoved-index", {After::kDwarf, LeaveDwarfUnmoved<dwarf::kAranges>}},
      {"dropped-dwarf", {After::kDwarf, [](Results& r) { r.joined_dwarf.sections = {}; }}},
      {"changed-debug-file", {kAfterWriting, AlterDebugFile}},
      {"dropped-stand-in", {kAfterWriting, [](Results& r) { r.intent.stand_ins.pop_back(); }}},
      {"swapped-stand-ins",
       {kAfterWriting,
        [](Results& r) { std::swap(r.intent.stand_ins[0].path, r.intent.stand_ins[1].path); }}},
      {"misled-stand-in",
       {kAfterWriting, [](Results& r) { r.intent.stand_ins[0].link_target = "elsewhere.so"; }}},
  };
  return kFaults;
}

Error LinkWrongly(const Fault& fault, Results& r, Workers& workers) {
  const OutputSettings& output = r.settings.output;
  Warnings warnings;
  ASSIGN_OR_RETURN(r.out, OutputFile::Create(output.path, 0600));
  if (!output.debug_file.empty())
    RETURN_IF_ERROR(OutputFile::Create(output.debug_file, 0600).moveInto(r.debug_file));
  RETURN_IF_ERROR(PlanMerge(r, output.path, workers, warnings, [&](Phase phase) {
    if (phase == Phase::kDwarf) r.intent.dwarf_units = r.joined_dwarf.units;
    if (phase == fault.when && phase != kAfterWriting) fault.apply(r);
    return Ok();
  }));
  RETURN_IF_ERROR(WriteMerge(r, StartCopying(r.layout, *r.out, workers, [](double) {}), *r.out,
                             r.debug_file.get(), workers));
  r.intent.file = r.out->temporary_path();
  if (r.debug_file) r.intent.debug_file = r.debug_file->temporary_path();
  r.intent.stand_ins = r.stand_ins;
  r.intent.payload = r.payload;
  if (fault.when == kAfterWriting) fault.apply(r);
  return Ok();
}

Expected<Settings> SettingsOf(const std::vector<std::string>& flags) {
  ASSIGN_OR_RETURN(const CommandLine line, ParseCommandLine(flags));
  return Settings::Parse(line.options, Settings::kToMerge);
}

Error VerifyAsNew(const std::vector<std::string>& flags) {
  ASSIGN_OR_RETURN(const Settings settings, SettingsOf(flags));
  ASSIGN_OR_RETURN(Tree input, Tree::List(settings.input));
  ASSIGN_OR_RETURN(const Tree output, Tree::List(settings.output.path));
  input.schemes = {{"", "sold.libs"}};
  const BundleIntent intent;
  Workers workers(1);
  Warnings warnings;
  Notes notes;
  return VerifyBundle({settings, input, output, settings.output.path, nullptr, nullptr, &intent},
                      workers, warnings, notes);
}

Error LinkAndVerify(const Fault& fault, std::vector<std::string> flags) {
  ASSIGN_OR_RETURN(Settings heeded, SettingsOf({flags.begin(), llvm::find(flags, "--and")}));
  llvm::erase_value(flags, "--and");
  ASSIGN_OR_RETURN(const Settings given, SettingsOf(flags));
  Workers workers(1);
  Warnings warnings;
  Notes notes;
  ASSIGN_OR_RETURN(Closure closure, SelectClosure(heeded, warnings));
  Results results(closure, nullptr, heeded);
  RETURN_IF_ERROR(About("the linker fails", LinkWrongly(fault, results, workers)));
  return VerifyMerge(given, &results.intent, {}, workers, warnings, notes).takeError();
}

}  // namespace
}  // namespace sold

int main(int argc, char** argv) {
  if (argc < 2) return 2;
  const std::string fault = argv[1];
  const std::vector<std::string> flags(argv + 2, argv + argc);
  llvm::Error error = fault == "unannounced-bundle"
                          ? sold::VerifyAsNew(flags)
                          : sold::LinkAndVerify(sold::Faults().at(fault), flags);
  if (!error) return 0;
  std::cerr << llvm::toString(std::move(error)) << "\n";
  return 1;
}
