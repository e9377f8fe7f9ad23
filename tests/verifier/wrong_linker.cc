// sold with a fault built in, to test the verifier on outputs that are consistent but wrong.
//
//   sold_wrong_linker FAULT FLAG... [--and FLAG...]
//
// It runs the linker's phases, lets FAULT change the result of one of them, and verifies the file.
// The flags after --and are given to the verifier alone, as if the linker had ignored them.
#include <llvm/ADT/STLExtras.h>

#include <iostream>
#include <map>

#include "check/verify.h"
#include "cli/command_line.h"
#include "closure/name_lists.h"
#include "closure/selection.h"
#include "output/stand_ins.h"
#include "output/writer.h"
#include "resolve/string_room.h"

namespace sold {
namespace {

// The phases' results so far.
struct Results {
  Options options;
  Closure closure;
  uint64_t string_room = 0;
  Layout layout;
  std::unique_ptr<Bindings> bindings;
  Fixups fixups;
  Linkage linkage;
  std::unique_ptr<OutputFile> out;
  Intent intent;

  LibraryId Id(std::string_view name) const { return closure.Named(name)->id; }
  NameId Name(std::string_view name) const { return *bindings->index.Find(name); }
};

template <typename T>
llvm::MutableArrayRef<T> Editable(ArrayRef<T> items) {
  return {const_cast<T*>(items.data()), items.size()};
}

enum class After { kClosure, kLayout, kResolve, kRelocate, kLinkage, kWriting };

struct Fault {
  After when;
  void (*apply)(Results&);
};

void BindToSecondDefinition(Results& so_far) {
  const NameId name = so_far.Name("contested");
  for (Reference& reference : Editable(so_far.bindings->references.all())) {
    if (so_far.bindings->index.NameOf(reference.symbol) != name) continue;
    reference.winner = so_far.bindings->index.Offers(name)[1].definition;
  }
}

void ExportSecondDefinition(Results& so_far) {
  const NameId name = so_far.Name("contested");
  Editable(so_far.bindings->exports.Of(name))[0].definition =
      so_far.bindings->index.Offers(name)[1].definition;
}

void SwapStartOrder(Results& so_far) {
  std::vector<LibraryId>& order = so_far.bindings->start_order;
  std::iter_swap(llvm::find(order, so_far.Id("libfirst.so")),
                 llvm::find(order, so_far.Id("libsecond.so")));
}

void ForgetUniqueBindings(Results& so_far) {
  for (Reference& reference : Editable(so_far.bindings->references.all())) {
    if (reference.rule == Rule::kUnique) reference.rule = Rule::kGlobalScope;
  }
}

void LeaveTlsPointersToRuntime(Results& so_far) {
  for (MemberFixups& member : so_far.fixups) {
    llvm::erase_if(member.fixups, [&](const Fixup& fixup) {
      if (fixup.kind == RelocKind::kRelative)
        member.pointers.push_back(MakePatch(fixup.place, fixup.addend));
      return fixup.kind == RelocKind::kRelative;
    });
  }
}

void ReverseResolvers(Results& so_far) {
  for (MemberFixups& member : so_far.fixups) {
    for (Fixup& fixup : member.fixups) {
      if (fixup.turn != 0) fixup.turn = UINT32_MAX - fixup.turn;
    }
  }
}

void LeaveSlackInWritablePages(Results& so_far) {
  for (Segment& segment : so_far.layout.segments) {
    const Piece& piece = segment.pieces.front();
    segment = {piece.memory, piece.offset, piece.file_size, segment.flags, segment.pieces};
  }
}

void SwapUnwindRecords(Results& so_far) {
  std::vector<UnwindRow>& rows = so_far.layout.unwind[so_far.Id("libfirst.so")].rows;
  std::swap(rows.front().fde, rows.back().fde);
}

void MislabelPropertyNote(Results& so_far) {
  Head& head = so_far.layout.head;
  constexpr size_t kFirstValue = 24;
  head.bytes[head.property_note.begin + kFirstValue] ^= 2;
}

void PatchCode(Results& so_far) {
  for (const Segment& segment : so_far.layout.segments) {
    const Piece& piece = segment.pieces.front();
    if ((piece.permissions & PF_X) == 0) continue;
    return llvm::cantFail(
        so_far.out->Write(piece.offset + piece.file_size - kWord, BytesOf(Cat("patched!"))));
  }
}

const std::map<std::string, Fault>& Faults() {
  static const std::map<std::string, Fault> kFaults = {
      {"none", {After::kWriting, [](Results&) {}}},
      {"strings-in-tail", {After::kClosure, [](Results& r) { r.string_room = 0; }}},
      {"overlapping-tls",
       {After::kLayout,
        [](Results& r) {
          r.layout.tls.offsets[r.Id("libsecond.so")] = r.layout.tls.offsets[r.Id("libfirst.so")];
        }}},
      {"other-runtime",
       {After::kLayout,
        [](Results& r) { ++r.layout.head.bytes[r.layout.Mark(kSoldStop) - r.layout.base]; }}},
      {"other-property", {After::kLayout, MislabelPropertyNote}},
      {"swapped-unwind-records", {After::kLayout, SwapUnwindRecords}},
      {"slack-in-writable-pages", {After::kLayout, LeaveSlackInWritablePages}},
      {"another-winner", {After::kResolve, BindToSecondDefinition}},
      {"another-export", {After::kResolve, ExportSecondDefinition}},
      {"swapped-order", {After::kResolve, SwapStartOrder}},
      {"dropped-import",
       {After::kResolve,
        [](Results& r) { r.bindings->imports.for_runtime[kSoldRealIteratePhdr] = 0; }}},
      {"needs-a-member",
       {After::kResolve,
        [](Results& r) { r.bindings->run_path.needed.emplace_back("libfirst.so"); }}},
      {"spread-nodeflib",
       {After::kResolve, [](Results& r) { r.bindings->run_path.no_default_folders = true; }}},
      {"unloadable", {After::kResolve, ForgetUniqueBindings}},
      {"binding-only-claimed",
       {After::kResolve, [](Results& r) { r.options.bind_functions = true; }}},
      {"tls-left-to-runtime", {After::kRelocate, LeaveTlsPointersToRuntime}},
      {"stale-thread-word",
       {After::kRelocate, [](Results& r) { r.fixups[r.Id("libsecond.so")].thread_words.clear(); }}},
      {"reversed-resolvers", {After::kRelocate, ReverseResolvers}},
      {"swapped-lazy-calls",
       {After::kLinkage, [](Results& r) { std::swap(r.linkage.plt[0], r.linkage.plt[1]); }}},
      {"patched-code", {After::kWriting, PatchCode}},
      {"dropped-stand-in", {After::kWriting, [](Results& r) { r.intent.stand_ins.pop_back(); }}},
      {"swapped-stand-ins",
       {After::kWriting,
        [](Results& r) { std::swap(r.intent.stand_ins[0].path, r.intent.stand_ins[1].path); }}},
      {"misled-stand-in",
       {After::kWriting, [](Results& r) { r.intent.stand_ins[0].link_target = "elsewhere.so"; }}},
  };
  return kFaults;
}

Error LinkWrongly(const Fault& fault, Results& r, Workers& workers) {
  const auto reach = [&](After phase) {
    if (phase == fault.when) fault.apply(r);
  };
  Warnings warnings;
  ASSIGN_OR_RETURN(Renames renames, ReadRenames(r.options.rename_mapping_file));
  ASSIGN_OR_RETURN(const auto export_list, ReadExportList(r.options.export_list));
  ASSIGN_OR_RETURN(r.closure, SelectClosure(r.options, std::move(renames), warnings));
  r.string_room = StringRoom(r.closure, r.options);
  reach(After::kClosure);
  ASSIGN_OR_RETURN(r.layout, PlanLayout(r.closure, r.options, r.string_room, workers));
  reach(After::kLayout);
  ASSIGN_OR_RETURN(r.bindings, Resolve(r.closure, r.options, export_list, warnings));
  reach(After::kResolve);
  ASSIGN_OR_RETURN(r.fixups, Relocate(r.closure, *r.bindings, r.layout, workers));
  reach(After::kRelocate);
  ASSIGN_OR_RETURN(r.linkage, PlanLinkage(r.closure, *r.bindings, r.layout, r.fixups));
  reach(After::kLinkage);
  const Plan plan = {r.options, r.closure, *r.bindings, r.layout, r.fixups, r.linkage};
  ASSIGN_OR_RETURN(const Image image, BuildImage(plan, workers));
  ASSIGN_OR_RETURN(r.out, OutputFile::Create(r.options.output_file, 0600));
  RETURN_IF_ERROR(CopyMembers(r.closure, r.layout, *r.out, [](uint64_t) {}));
  RETURN_IF_ERROR(WriteTheRest(plan, image, *r.out));
  ASSIGN_OR_RETURN(r.intent.stand_ins, PlanStandIns(plan));
  reach(After::kWriting);
  return Ok();
}

Error LinkAndVerify(const Fault& fault, std::vector<std::string> flags) {
  ASSIGN_OR_RETURN(const CommandLine heeded,
                   ParseCommandLine({flags.begin(), llvm::find(flags, "--and")}));
  llvm::erase_value(flags, "--and");
  ASSIGN_OR_RETURN(const CommandLine given, ParseCommandLine(flags));
  Workers workers(1);
  Results results;
  results.options = heeded.options;
  RETURN_IF_ERROR(About("the linker fails", LinkWrongly(fault, results, workers)));
  ASSIGN_OR_RETURN(results.intent.export_list, ReadExportList(given.options.export_list));
  ASSIGN_OR_RETURN(results.intent.renames, ReadRenames(given.options.rename_mapping_file));
  std::vector<std::string> notes;
  return VerifyMerge(given.options, results.intent, results.out->temporary_path(), workers, notes);
}

}  // namespace
}  // namespace sold

int main(int argc, char** argv) {
  const auto fault = argc > 1 ? sold::Faults().find(argv[1]) : sold::Faults().end();
  if (fault == sold::Faults().end()) return 2;
  llvm::Error error = sold::LinkAndVerify(fault->second, {argv + 2, argv + argc});
  if (!error) return 0;
  std::cerr << llvm::toString(std::move(error)) << "\n";
  return 1;
}
