// What inputs tell the loader, and one merged file cannot say for them.
#include <llvm/ADT/STLExtras.h>

#include <map>
#include <set>

#include "advice/topics.h"
#include "base/path.h"
#include "formats/elf/notes.h"
#include "formats/elf/sections.h"
#include "formats/manifest/manifest.h"
#include "formats/manifest/stored_payload.h"

namespace sold {
namespace {

bool IsCarriedOver(const Phdr& header) {
  constexpr uint32_t kTypes[] = {PT_NULL,      PT_LOAD,      PT_DYNAMIC,     PT_INTERP,
                                 PT_NOTE,      PT_PHDR,      PT_TLS,         PT_GNU_EH_FRAME,
                                 PT_GNU_STACK, PT_GNU_RELRO, PT_GNU_PROPERTY};
  return llvm::is_contained(kTypes, header.p_type) || (header.p_memsz == 0 && header.p_filesz == 0);
}

bool IsUnderstood(const Arch& arch, int64_t tag) {
  constexpr int64_t kPrelinked = 0x6ffffdf5;
  constexpr int64_t kChecksum = 0x6ffffdf8;
  constexpr int64_t kGnuTags[] = {
      DT_GNU_HASH, DT_TLSDESC_PLT, DT_TLSDESC_GOT, DT_VERSYM,  DT_RELACOUNT,  DT_RELCOUNT,
      DT_FLAGS_1,  DT_VERDEF,      DT_VERDEFNUM,   DT_VERNEED, DT_VERNEEDNUM, DT_AUXILIARY,
      DT_FILTER,   kDtAudit,       kDtDepAudit,    kPrelinked, kChecksum};
  return (tag >= 0 && tag <= DT_RELRENT) || llvm::is_contained(kGnuTags, tag) ||
         llvm::is_contained(arch.advisory_tags, tag);
}

bool HasProtectedSymbol(const ElfFile& file) {
  return llvm::any_of(file.dynamic().symbols, [](const Sym& symbol) {
    return symbol.st_shndx != SHN_UNDEF && Visibility(symbol) == STV_PROTECTED;
  });
}

// Each loss is a description and its effect.
using Loss = std::pair<std::string, std::string>;

std::vector<Loss> LossesOf(const Closure& closure, const Bindings& bindings,
                           const Library& member) {
  const ElfFile& file = *member.file;
  const std::string unknown = "sold does not know what it means";
  std::vector<Loss> losses;
  for (const Phdr& header : file.program_headers()) {
    if (header.p_type == PT_NOTE && header.p_filesz != 0 && !IsLoaded(file, header))
      losses.emplace_back("a PT_NOTE that is not loaded",
                          "tools do not find those notes by their header");
    if (IsCarriedOver(header)) continue;
    if (header.p_type == kPtGnuSframe) {
      losses.emplace_back("PT_GNU_SFRAME", "stack tracers must use .eh_frame, as exceptions do");
    } else {
      losses.emplace_back("the program header of type " + Hex(header.p_type), unknown);
    }
  }
  for (const Dyn& entry : file.dynamic().entries) {
    if (!IsUnderstood(*closure.arch, entry.tag))
      losses.emplace_back("the dynamic tag " + Hex(entry.tag), unknown);
  }
  for (const auto& [type, bits] : ReadProperties(file)) {
    if (closure.arch->RuleFor(type) == PropertyRule::kUnknown) {
      losses.emplace_back("the GNU property " + Hex(type), unknown);
    }
  }
  constexpr uint64_t kKnownFlags =
      DF_ORIGIN | DF_SYMBOLIC | DF_TEXTREL | DF_BIND_NOW | DF_STATIC_TLS;
  if (const uint64_t flags = file.dynamic().flags & ~kKnownFlags; flags != 0)
    losses.emplace_back("the bits " + Hex(flags) + " in DT_FLAGS", unknown);
  if (member.plugin == member.id && !file.dynamic().preinit_array.empty())
    losses.emplace_back("DT_PREINIT_ARRAY", "glibc ran those functions when it opened the plugin");
  if (IsMerged(file)) {
    if (Error error = ReadManifest(file).takeError())
      losses.emplace_back("the list of members",
                          "the loader will not know them by their names: " +
                              Split(llvm::toString(std::move(error)), "\n")[0]);
  }
  if ((file.dynamic().flags_1 & DF_1_INITFIRST) != 0) {
    losses.emplace_back("DF_1_INITFIRST", "it starts in the order of its needs, and not first");
  }
  if (member.no_default_folders && !bindings.run_path.no_default_folders &&
      file.Imports("dlopen")) {
    losses.emplace_back("DF_1_NODEFLIB", "its calls to dlopen now search the system's folders too");
  }
  return losses;
}

// The mark for indirect extern access now covers every member of a library.
void WarnOfSpreadingMark(const Closure& closure, Warnings& warnings) {
  const auto is_marked = [](const Library& member) {
    return NeedsIndirectExternAccess(*member.file);
  };
  const auto members = closure.members();
  const auto marked = llvm::find_if(members, is_marked);
  if (marked == members.end()) return;
  for (const Library& member : members) {
    if (is_marked(member) || !HasProtectedSymbol(*member.file)) continue;
    Warn(warnings, Warning::kChangedMark,
         Cat(marked->name, "'s mark for indirect extern access now covers ", member.name,
             Detail("effect",
                    "the loader refuses a program that copies one of its protected symbols"),
             Detail("hint", "keep one of them outside with -e")));
  }
}

// One member's request for an executable stack is now the whole file's.
void WarnOfExecutableStack(const Findings& findings, Warnings& warnings) {
  const std::vector<std::string> names = NamesOf(findings.closure, [&](const Library& library) {
    return library.is_member() && library.loaded_at_start() &&
           findings.closure.arch->WantsExecutableStack(*library.file);
  });
  if (names.empty() || findings.settings.output.no_execstack) return;
  Warn(warnings, Warning::kExecutableStack,
       Cat(JoinSome(names, 5), " asks for an executable stack, and so does the output",
           findings.model.has_host ? Detail("effect", "glibc 2.41 and later refuse to dlopen it")
                                   : "",
           Detail("hint",
                  "if it runs no code there, add --no-execstack; or keep it outside with -e")));
}

// A library whose TLS no longer fits into the room that dlopen has.
//
// An initial-exec access needs its block at a fixed distance from the thread pointer, and glibc
// sets aside only a little such room for files that are opened later. Before the merge, one small
// block needed it. Now all the members' TLS is one block.

constexpr uint64_t kStaticTlsRoom = 1660;

std::set<LibraryId> OwnersOfStaticTls(const Closure& closure, const References& references) {
  std::set<LibraryId> owners;
  for (const Library& member : closure.members()) {
    for (const Rela& rela : member.dynamic().rela) {
      if (closure.arch->Kind(rela.getType()) != RelocKind::kTlsStatic) continue;
      const SymbolRef winner =
          references.all[references.MadeBy(member.id, rela, RelocKind::kTlsStatic)].winner;
      if (InMember(closure, winner)) owners.insert(winner.library);
    }
  }
  return owners;
}

bool HasInitialExecAccess(const Closure& closure, const Library& library) {
  return library.is_member() && llvm::any_of(library.dynamic().rela, [&](const Rela& rela) {
           return closure.arch->Kind(rela.getType()) == RelocKind::kTlsStatic;
         });
}

// Where there is no such room, a member with these accesses could never be opened, and that is as
// it was. But a plugin's are now the whole file's.
void WarnOfPluginsAccesses(const Closure& closure, Warnings& warnings) {
  const std::vector<std::string> names = NamesOf(closure, [&](const Library& library) {
    return !library.loaded_at_start() && HasInitialExecAccess(closure, library);
  });
  if (names.empty()) return;
  Warn(warnings, Warning::kStaticTls,
       Cat("dlopen of the output will fail: musl has no static TLS for it",
           Detail("cause", "initial-exec TLS in the plugin ", JoinSome(names, 5)),
           Detail("hint", "leave that plugin outside, or link against the output")));
}

// A segment's alignment is often only the largest page size. A section's is what its code relies
// on.
void WarnOfLargeAlignments(const Closure& closure, Warnings& warnings) {
  for (const Library& member : closure.members()) {
    uint64_t alignment = 0;
    for (const InputSection& section : ReadSections(*member.file)) {
      if (section.occupies_memory() && (section.header.sh_flags & (SHF_TLS | SHF_EXECINSTR)) == 0)
        alignment = std::max(alignment, section.header.sh_addralign);
    }
    if (alignment <= kSmallestPage) continue;
    Warn(warnings, Warning::kLargeAlignment,
         Cat(member.name, " has data that is aligned to ", alignment, " bytes",
             Detail("effect", "Linux before 6.10 aligns a standalone program only to a page"),
             Detail("hint", "add --fixed-address")));
  }
}

void WarnThatPayloadIsLeftBehind(const Library& root, Warnings& warnings) {
  Warn(warnings, Warning::kPayloadLeftBehind,
       Cat(root.path, " is standalone, and the output will not be",
           Detail("hint", "add --standalone, which carries this system's C library")));
}

void WarnIfDataIsLeftBehind(const Findings& findings, Warnings& warnings) {
  // The closure has only the program within a standalone root, so the file is opened again.
  const Library& root = findings.closure.root();
  const std::unique_ptr<ElfFile> whole = OrNothing(ElfFile::Open(root.file->mapping().path()));
  if (!whole) return;
  const StoredPayload stored = OrNothing(StoredPayload::Read(*whole));
  std::vector<std::string> flags;
  for (const PayloadRequest& entry : stored.requests) {
    const DataRequest earlier = {stored.String(entry.path), "", entry.is_fallback != 0};
    const auto covers_it = [&](const DataRequest& now) { return IsWithin(earlier.path, now.path); };
    if (llvm::none_of(findings.settings.selection.data, covers_it)) flags.push_back(earlier.Flag());
  }
  if (flags.empty()) return;
  Warn(warnings, Warning::kPayloadLeftBehind,
       Cat(root.path, " carries data, and the output will not", Detail("flags", Join(flags, " ")),
           Detail("hint", "give those again; --extract writes out their files")));
}

// What a shared page holds depends on its size, and the output can have the bytes for one size
// only.
void WarnOfSmallerPages(const Findings& findings, Warnings& warnings) {
  uint64_t page = findings.closure.arch->largest_page;
  for (const Library& member : findings.closure.members()) {
    for (const Phdr& load : member.file->loads()) page = std::min(page, load.p_align);
  }
  if (page <= findings.layout.page) return;
  Warn(warnings, Warning::kChangedMark,
       Cat("the output will not load on a system with ", page / 1024, " KiB pages",
           Detail("cause", "two segments of a member would share such a page"),
           Detail("hint", "if that matters, keep it outside with -e")));
}

}  // namespace

void WarnOfStandalone(const Findings& findings, Warnings& warnings) {
  const Library& root = findings.closure.root();
  const bool was_standalone = OrNothing(ReadManifest(*root.file)).options.standalone;
  if (!findings.model.has_launcher) {
    if (was_standalone) WarnThatPayloadIsLeftBehind(root, warnings);
    return;
  }
  if (was_standalone) WarnIfDataIsLeftBehind(findings, warnings);
  if (!findings.model.fixed_address) WarnOfLargeAlignments(findings.closure, warnings);
}

void WarnOfLostMarks(const Findings& findings, Warnings& warnings) {
  const auto& [settings, closure, model, bindings, layout] = findings;
  std::map<Loss, std::vector<std::string>> owners;
  for (const Library& member : closure.members()) {
    for (const Loss& loss : LossesOf(closure, bindings, member))
      AppendOnce(owners[loss], member.name);
  }
  for (const auto& [loss, names] : owners) {
    Warn(warnings, Warning::kChangedMark,
         Cat("the output lacks ", loss.first, " of ", JoinSome(names, 5),
             Detail("effect", loss.second),
             Detail("hint", "if that matters, keep it outside with -e")));
  }
  if (model.has_host) WarnOfSpreadingMark(closure, warnings);
  WarnOfSmallerPages(findings, warnings);
  WarnOfExecutableStack(findings, warnings);
}

void WarnOfStaticTls(const Findings& findings, Warnings& warnings) {
  const Closure& closure = findings.closure;
  if (!findings.model.has_host) return;
  if (!findings.model.rules.has_spare_static_tls) return WarnOfPluginsAccesses(closure, warnings);
  const TlsLayout& tls = findings.layout.tls;
  const uint64_t most_alignment = closure.arch->thread_alignment;
  const bool fits = tls.size <= kStaticTlsRoom && tls.alignment <= most_alignment;
  if (fits || closure.member_list.size() == 1) return;
  const std::set<LibraryId> owners = OwnersOfStaticTls(closure, findings.bindings.references);
  if (owners.empty()) return;
  const std::vector<std::string> names =
      NamesOf(closure, [&](const Library& library) { return owners.count(library.id) != 0; });
  Warn(warnings, Warning::kStaticTls,
       Cat("dlopen of the output may fail: it needs ", tls.size,
           " bytes of static TLS, aligned to ", tls.alignment,
           Detail("cause", "initial-exec TLS in ", JoinSome(names, 5),
                  " makes all members' TLS static"),
           Detail("limit", "about ", kStaticTlsRoom, " bytes, aligned to ", most_alignment,
                  "; linking against the output is not affected"),
           Detail("hint", "keep it outside with -e ", names.back(),
                  ", or raise glibc.rtld.optional_static_tls in GLIBC_TUNABLES")));
}

}  // namespace sold
