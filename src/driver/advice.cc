#include "driver/advice.h"

#include <llvm/ADT/STLExtras.h>

#include <map>
#include <set>

#include "closure/kept.h"
#include "elf/sections.h"
#include "output/headers.h"

namespace sold {
namespace {

class Adviser {
 public:
  Adviser(const Options& options, const Closure& closure, const Bindings& bindings,
          const Layout& layout, Warnings& warnings)
      : options_(options),
        closure_(closure),
        bindings_(bindings),
        index_(bindings.index),
        layout_(layout),
        warnings_(warnings) {}

  void Run() {
    ExportListEntries();
    AppendedData();
    ExecutableStack();
    if (closure_.members.size() > 1) StaticTls();
    DataBesideMembers();
    MisledCollectors();
    PluginsKeptNeeds();
    ExportsThatMoveAhead();
    RootAgainstLibc();
    KeptCallersOfMembers();
    CycleThroughRoot();
    UnderlinkedDestructors();
    StandInsWithoutExports();
    StandInsUnderMusl();
  }

 private:
  template <typename... Parts>
  void Warn(const Parts&... parts) {
    warnings_.push_back(Cat(parts...));
  }

  template <typename Predicate>
  std::vector<std::string> NamesOf(Predicate predicate) const {
    std::vector<std::string> names;
    for (const Library& library : closure_.libraries) {
      if (library.file && predicate(library)) names.push_back(library.name);
    }
    return names;
  }

  bool StartsBefore(LibraryId a, LibraryId b) const {
    return bindings_.start_rank[a] < bindings_.start_rank[b];
  }

  void ExportListEntries() {
    const std::vector<std::string>& list = bindings_.export_rule.list;
    std::vector<bool> matched(list.size());
    for (const Offer& offer : list.empty() ? ArrayRef<Offer>() : bindings_.exports.all())
      bindings_.export_rule.globs.MarkMatches(index_.Name(index_.NameOf(offer.definition)),
                                              matched);
    std::vector<std::string> idle;
    for (size_t i = 0; i < list.size(); ++i)
      if (!matched[i]) idle.push_back(list[i]);
    if (!idle.empty())
      Warn(options_.export_list, ": nothing to export matches ", JoinSome(idle, 8));
    if (!options_.export_list.empty() && bindings_.export_rule.list.empty())
      Warn(options_.export_list, " lists no symbol");
  }

  // Self-extracting programs and signed libraries keep data after the ELF file proper.
  void AppendedData() {
    for (const LibraryId id : closure_.members) {
      const Bytes appended = AppendedBytes(*closure_[id].file);
      if (AllZero(appended)) continue;
      Warn(closure_[id].name, " has ", HumanSize(appended.size()),
           " of data appended to it, which the output lacks",
           Detail("hint", id == kRoot ? "merge first, and append it afterwards"
                                      : "if it reads that data, keep it outside with -e"));
    }
  }

  // One initial-exec access makes the whole block static, and dlopen has little room for that.
  void StaticTls() {
    constexpr uint64_t kRoom = 1660;
    const uint64_t most_alignment = closure_.target->thread_alignment;
    if (closure_.is_program() ||
        (layout_.tls.size <= kRoom && layout_.tls.alignment <= most_alignment))
      return;
    std::set<LibraryId> eager;
    for (const LibraryId id : closure_.members) {
      for (const Rela& rela : closure_[id].file->dynamic().rela) {
        if (closure_.target->Kind(rela.getType()) != RelocKind::kTlsStatic) continue;
        const SymbolRef winner =
            bindings_.references
                .all()[bindings_.references.Position({id, rela.getSymbol()}, Use::kCall)]
                .winner;
        if (InMember(closure_, winner)) eager.insert(winner.library);
      }
    }
    if (eager.empty()) return;
    const std::vector<std::string> names =
        NamesOf([&](const Library& library) { return eager.count(library.id) != 0; });
    Warn("dlopen of the output may fail: it needs ", layout_.tls.size,
         " bytes of static TLS, aligned to ", layout_.tls.alignment,
         Detail("cause", "initial-exec TLS in ", JoinSome(names, 5),
                " makes all members' TLS static"),
         Detail("limit", "about ", kRoom, " bytes, aligned to ", most_alignment,
                "; linking against the output is not affected"),
         Detail("hint", "keep it outside with -e ", names.back(),
                ", or raise glibc.rtld.optional_static_tls in GLIBC_TUNABLES"));
  }

  void ExecutableStack() {
    const std::vector<std::string> names = NamesOf([&](const Library& library) {
      return library.is_member() && WantsExecutableStack(*closure_.target, *library.file);
    });
    if (names.empty()) return;
    Warn(JoinSome(names, 5), " asks for an executable stack, and so does the output",
         closure_.is_program() ? "" : Detail("effect", "glibc 2.41 and later refuse to dlopen it"),
         Detail("hint", "relink with -z noexecstack, or keep it outside with -e"));
  }

  void DataBesideMembers() {
    constexpr std::pair<std::string_view, std::string_view> kKnown[] = {
        {"librocblas.so", "ROCBLAS_TENSILE_LIBPATH"},
        {"libhipblaslt.so", "HIPBLASLT_TENSILE_LIBPATH"}};
    for (const LibraryId id : llvm::drop_begin(closure_.members)) {
      for (const auto& [name, variable] : kKnown) {
        if (!StartsWith(closure_[id].name, name)) continue;
        Warn(closure_[id].name,
             " looks for its kernels beside its own file, which is now the output",
             Detail("hint", "set ", variable,
                    ", put their folder beside the output, or keep it outside with -e"));
      }
    }
  }

  // Unwinders call dl_iterate_phdr too, but only for the unwind index; drivers, for their own
  // notes.
  void MisledCollectors() {
    if (llvm::none_of(layout_.segments,
                      [](const Segment& segment) { return segment.pieces.size() > 1; }))
      return;
    const std::vector<std::string> names = NamesOf([&](const Library& library) {
      const KeptFamily* family = FamilyOf(library.name);
      const bool sanitizer = Contains(library.name, "san.") || Contains(library.name, "san-");
      const bool chosen = family == nullptr && !library.kept_for_another;
      return !library.is_member() && (chosen || sanitizer || StartsWith(library.name, "libgc.")) &&
             !StartsWith(library.name, "libunwind") && library.file->Imports("dl_iterate_phdr");
    });
    if (names.empty()) return;
    Warn(
        JoinSome(names, 5),
        " is kept, and dl_iterate_phdr will not show it the members' data as writable",
        Detail("effect",
               "a garbage collector would free live objects, and a leak checker report them"),
        Detail(
            "hint",
            "merge it too, or keep more libraries outside with -e so that no segments are packed"));
  }

  void PluginsKeptNeeds() {
    for (const LibraryId id : bindings_.needed) {
      const Library& library = closure_[id];
      if (library.loaded_at_start() || IsPartOfLibc(library.name)) continue;
      Warn(library.name, " was needed only by a plugin, and is now needed at start-up",
           Detail("needed by", library.loader()->Ancestry()),
           Detail("hint", "accept that with --add-so ", library.name, ", or drop --add-plugin ",
                  closure_[library.plugin].name));
    }
  }

  static bool IsStrong(const Sym& symbol) {
    return symbol.getBinding() == STB_GLOBAL && symbol.st_size != 0 && symbol.st_shndx != SHN_UNDEF;
  }

  // A host that loaded the kept library before the member now finds the member's definition first.
  void ExportsThatMoveAhead() {
    std::map<std::pair<LibraryId, LibraryId>, std::vector<std::string>> clashes;
    for (const Offer& entry : closure_.is_program() ? ArrayRef<Offer>() : bindings_.exports.all()) {
      const NameId name = index_.NameOf(entry.definition);
      if (index_.Offers(name).size() < 2 || entry.definition.library == kRoot ||
          !IsStrong(SymbolOf(closure_, entry.definition)))
        continue;
      for (const Offer& other : index_.Offers(name)) {
        if (closure_[other.file].is_member() || IsPartOfLibc(closure_[other.file].name) ||
            !Winner(entry, {other.version}))
          continue;
        clashes[{entry.definition.library, other.file}].push_back(Demangle(index_.Name(name)));
      }
    }
    for (const auto& [pair, symbols] : clashes) {
      Warn(closure_[pair.first].name, " and the kept ", closure_[pair.second].name,
           " define the same symbols; in a host that loads both, the merged ones may now win",
           Detail("symbols", JoinSome(symbols, 5)),
           Detail("hint", "make them private with --export=root or --export-list"));
    }
  }

  // Which of the two won was the host's choice: libc under dlopen, and the root if it was linked.
  void RootAgainstLibc() {
    if (closure_.is_program()) return;
    std::vector<std::string> symbols;
    const ArrayRef<Reference> references = bindings_.references.all();
    for (size_t i = 0; i < references.size(); ++i) {
      const Reference& reference = references[i];
      if (reference.winner.library != kRoot || reference.binds_to_self() ||
          !InMember(closure_, reference.symbol) || bindings_.imports.routes[i].symbol != 0)
        continue;
      const NameId name = index_.NameOf(reference.symbol);
      if (llvm::any_of(index_.Offers(name),
                       [&](const Offer& offer) { return closure_[offer.file].is_libc(); }))
        AppendOnce(symbols, index_.Name(name));
    }
    if (symbols.empty()) return;
    Warn(closure_[kRoot].name,
         " and the C library define the same symbols; members now use the root's even under dlopen",
         Detail("symbols", JoinSome(symbols, 5)),
         Detail("hint", "export them, and do without --bind-functions"));
  }

  // Kept libraries all start before any member.
  void KeptCallersOfMembers() {
    std::set<LibraryId> told;
    for (const Reference& reference : bindings_.references.all()) {
      const LibraryId user = reference.symbol.library;
      if (InMember(closure_, reference.symbol) || !InMember(closure_, reference.winner) ||
          StartsBefore(user, reference.winner.library) ||
          FamilyOf(closure_[user].name) != nullptr ||
          !IsStrong(SymbolOf(closure_, reference.winner)) || !told.insert(user).second) {
        continue;
      }
      const std::string& member = closure_[reference.winner.library].name;
      Warn("the kept ", closure_[user].name, " uses ", member,
           ", and will now start before it and stop after it",
           Detail("symbol", Demangle(index_.Name(index_.NameOf(reference.symbol)))),
           Detail("hint", "if its constructors depend on that, keep ", member, " outside with -e"));
    }
  }

  void CycleThroughRoot() {
    const std::vector<std::string> names = NamesOf([&](const Library& library) {
      return library.loaded_at_start() && llvm::is_contained(library.needs, kRoot);
    });
    if (names.empty() || closure_.is_program()) return;
    Warn(JoinSome(names, 5),
         " needs the root, so the order in which they start depended on the host",
         Detail("effect", closure_[kRoot].name, " now starts last, as it does under dlopen"));
  }

  // Under dlopen, glibc stops a library before one that it has bound to, even if it does not need
  // it. Every library has one destructor from the compiler; this is about those with more.
  void UnderlinkedDestructors() {
    if (closure_.is_program()) return;
    const auto has_destructors = [&](SymbolRef symbol) {
      return InMember(closure_, symbol) &&
             closure_[symbol.library].file->dynamic().fini_array.size() > kWord;
    };
    for (const Reference& reference : bindings_.references.all()) {
      const LibraryId user = reference.symbol.library;
      const LibraryId owner = reference.winner.library;
      if (owner == kRoot || !has_destructors(reference.symbol) ||
          !has_destructors(reference.winner) || !StartsBefore(user, owner) ||
          index_.Offers(index_.NameOf(reference.symbol)).size() != 1 ||
          !closure_[user].loaded_at_start() || llvm::is_contained(closure_[user].needs, owner)) {
        continue;
      }
      return Warn(closure_[user].name, " uses ", closure_[owner].name,
                  " without needing it, and will stop after it even under dlopen",
                  Detail("symbol", Demangle(index_.Name(index_.NameOf(reference.symbol)))),
                  Detail("hint", "if its destructors depend on that, link it against ",
                         closure_[owner].name));
    }
  }

  void StandInsWithoutExports() {
    if (options_.stub_dir.empty() || bindings_.export_rule.others) return;
    Warn("--stub-dir's stand-ins lead only to symbols that are exported",
         Detail("hint", "use --export=all"));
  }

  void StandInsUnderMusl() {
    if (options_.stub_dir.empty() || !closure_.is_program() || closure_.libc != Libc::kMusl) return;
    Warn("under musl, dlsym on an outside file's handle will not find the members' symbols",
         Detail("cause",
                "musl does not know a program by its soname, so stand-ins cannot lead to it"),
         Detail("hint",
                "the file's own references work; if it matters, merge it with --add-plugin"));
  }

  const Options& options_;
  const Closure& closure_;
  const Bindings& bindings_;
  const SymbolIndex& index_;
  const Layout& layout_;
  Warnings& warnings_;
};

}  // namespace

Error Advise(const Options& options, const Closure& closure, const Bindings& bindings,
             const Layout& layout, Warnings& warnings) {
  ASSIGN_OR_RETURN(const std::vector<const Reference*> undefined,
                   FindUndefined(options, closure, bindings));
  RETURN_IF_ERROR(CheckUndefined(options, closure, bindings, undefined, warnings));
  RETURN_IF_ERROR(CheckLoaderWouldAccept(closure, bindings, undefined, warnings));
  WarnOfLostMarks(closure, bindings, warnings);
  Adviser(options, closure, bindings, layout, warnings).Run();
  SuggestPlugins(options, closure, warnings);
  return Ok();
}

}  // namespace sold
