#include "output/image.h"

#include <glog/logging.h>

#include <llvm/Support/SHA1.h>

#include "elf/notes.h"
#include "output/describe.h"
#include "output/dynamic_section.h"
#include "output/dynamic_symbols.h"
#include "output/headers.h"
#include "output/library_tables.h"
#include "output/protections.h"
#include "output/relocation_tables.h"
#include "output/static_symbols.h"
#include "output/unwind_tables.h"

namespace sold {
namespace {

constexpr uint64_t kAllocWrite = SHF_ALLOC | SHF_WRITE;

// Lays the generated parts down in the order of the file.
class ImageBuilder {
 public:
  ImageBuilder(const Plan& plan, Workers& workers)
      : plan_(plan), layout_(plan.layout), addresses_(plan.linkage.addresses), workers_(workers) {}

  Expected<Image> Build() {
    inputs_.resize(plan_.closure.size());
    for (const LibraryId id : plan_.closure.members)
      inputs_[id] = ReadSections(*plan_.closure[id].file);
    AddHeadSections();
    sections_.AddMembers(plan_.closure, layout_, inputs_);
    Put(layout_.unwind_index.offset, BuildUnwindIndex(plan_.closure, layout_));
    AddDataAndStubs();
    RETURN_IF_ERROR(AddLoaderTables());
    AddManifest();
    RETURN_IF_ERROR(AddRuntimeTables());
    PutData();
    const size_t loaded_chunks = image_.chunks.size();

    image_.size = tables().offset + tables().file_size;
    AddPayloads();
    if (!plan_.options.strip) RETURN_IF_ERROR(AddDebuggersTables());
    if (sections_.size() >= SHN_LORESERVE - 1) {
      return Fail(plan_.closure[kRoot].path, ": the output would have ", sections_.size(),
                  " sections; the limit is ", SHN_LORESERVE - 1,
                  Detail("hint", "keep some libraries outside with -e"));
    }
    PutHeaders(loaded_chunks);
    return std::move(image_);
  }

 private:
  const Segment& data() const { return tail_.front(); }
  Segment& tables() { return tail_.back(); }

  void Put(uint64_t offset, Buffer bytes) {
    if (!bytes.empty()) image_.chunks.push_back({offset, std::move(bytes)});
  }

  void AddHeadSections() {
    const Head& head = layout_.head;
    const auto add = [&](std::string_view name, uint32_t type, uint64_t flags, Range offsets,
                         uint64_t alignment) {
      return sections_.Add(name, type, flags, offsets.Shifted(layout_.base), offsets.begin,
                           alignment);
    };
    add(".interp", SHT_PROGBITS, SHF_ALLOC, head.interpreter, 1);
    add(".note.gnu.property", SHT_NOTE, SHF_ALLOC, head.property_note, kWord);
    add(".note.root.wide", SHT_NOTE, SHF_ALLOC, {head.property_note.end, head.wide_notes.end},
        kWord);
    add(".note.gnu.build-id", SHT_NOTE, SHF_ALLOC, head.build_id_note, 4);
    add(".note.root", SHT_NOTE, SHF_ALLOC, {head.build_id_note.end, head.notes.end}, 4);
    runtime_section_ = add(".text", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR,
                           {head.runtime.begin, head.runtime_tables.end}, kRuntimeAlignment);
    strings_section_ = add(".dynstr", SHT_STRTAB, SHF_ALLOC, head.strings, 1);
  }

  Range PutStringsInHead(Buffer strings) {
    const Range room = layout_.head.strings;
    CHECK_LE(strings.size(), room.size());
    sections_[strings_section_].sh_size = strings.size();
    head_size_ = room.begin + strings.size();
    Put(room.begin, std::move(strings));
    return Range{room.begin, head_size_}.Shifted(layout_.base);
  }

  void StartSegment(Range memory, uint32_t flags) {
    const uint64_t end =
        tail_.empty() ? layout_.file_end : tail_.back().offset + tail_.back().file_size;
    // The TLS image is congruent to its offset in its own alignment, which may exceed a page.
    const uint64_t alignment =
        tail_.empty() ? std::max(layout_.page, layout_.tls.alignment) : layout_.page;
    tail_.push_back({memory, AlignLike(end, memory.begin, alignment), memory.size(), flags, {}});
  }

  void AddDataAndStubs() {
    StartSegment({addresses_.relro.begin, addresses_.state.end}, PF_R | PF_W);
    const auto add = [&](std::string_view name, uint32_t type, Range memory,
                         uint64_t entry_size = 0) {
      return sections_.Add(name, type, kAllocWrite, memory, data().OffsetOf(memory.begin), kWord,
                           entry_size);
    };
    const TlsLayout& tls = layout_.tls;
    const auto add_tls = [&](std::string_view name, uint32_t type, Range offsets) {
      const Range memory = offsets.Shifted(tls.address);
      return sections_.Add(name, type, kAllocWrite | SHF_TLS, memory, data().OffsetOf(memory.begin),
                           llvm::MinAlign(memory.begin, tls.alignment));
    };
    image_.tls_image_offset = data().OffsetOf(tls.address);
    const uint32_t tls_data = add_tls(".tdata", SHT_PROGBITS, {0, tls.image_size});
    sections_.SetTlsSections(tls_data, add_tls(".tbss", SHT_NOBITS, {tls.image_size, tls.size}));
    dynamic_section_ = add(".dynamic", SHT_DYNAMIC, addresses_.dynamic, sizeof(Dyn));
    add(".init_array", SHT_INIT_ARRAY, addresses_.init_array, kWord);
    add(".fini_array", SHT_FINI_ARRAY, addresses_.fini_array, kWord);
    add(".got", SHT_PROGBITS, {addresses_.runtime_imports.begin, addresses_.relro.end}, kWord);
    add(".got.plt", SHT_PROGBITS, addresses_.got, kWord);
    add(".data", SHT_PROGBITS, addresses_.state);

    if (!addresses_.stubs.empty()) {
      StartSegment(addresses_.stubs, PF_R | PF_X);
      stub_section_ = sections_.Add(".sold.stubs", SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR,
                                    addresses_.stubs, tail_.back().offset, 16);
      Put(tail_.back().offset, plan_.linkage.stubs);
    }
    StartSegment(Range::Sized(AlignUp(addresses_.end, kWord) + layout_.page, 0), PF_R);
  }

  // Appends to the segment of tables.
  Range Place(Buffer bytes, uint64_t alignment = kWord) {
    if (bytes.empty()) return {};
    const Range memory = Range::Sized(AlignUp(tables().memory.end, alignment), bytes.size());
    tables().memory.end = memory.end;
    tables().file_size = tables().memory.size();
    Put(tables().OffsetOf(memory.begin), std::move(bytes));
    return memory;
  }

  uint32_t AddTableSection(std::string_view name, uint32_t type, Range memory, uint64_t alignment,
                           uint64_t entry_size = 0, uint32_t link = 0, uint32_t info = 0) {
    const uint32_t index = sections_.Add(name, type, SHF_ALLOC, memory,
                                         tables().OffsetOf(memory.begin), alignment, entry_size);
    if (index != 0)
      std::tie(sections_[index].sh_link, sections_[index].sh_info) = std::pair(link, info);
    return index;
  }

  Error AddLoaderTables() {
    StringTable strings;
    dynamic_ = NameEntries(plan_, strings);
    const std::string soname = plan_.Soname();
    ASSIGN_OR_RETURN(
        VersionTables versions,
        VersionTables::Build(plan_.closure, plan_.bindings,
                             soname.empty() ? plan_.closure[kRoot].name : soname, strings));
    DynamicSymbols symbols =
        BuildDynamicSymbols(plan_, versions, sections_, stub_section_, strings);
    if (strings.overflowed())
      return Fail(plan_.closure[kRoot].path, ": the symbols' names exceed 4 GiB");
    RelocationTables relocations = BuildRelocationTables(plan_, symbols.index);

    TableAddresses at;
    at.strings = strings_in_head_ ? PutStringsInHead(strings.Take()) : Place(strings.Take());
    at.symbols = Place(std::move(symbols.symbols));
    at.hash = Place(std::move(symbols.hash));
    at.symbol_versions = Place(std::move(symbols.versions));
    at.version_definitions = Place(std::move(versions.definitions));
    at.version_needs = Place(std::move(versions.needs));
    at.rela = Place(std::move(relocations.eager));
    at.plt_rela = Place(std::move(relocations.plt));
    at.definition_count = versions.definition_count;
    at.need_count = versions.need_count;
    at.relative_count = relocations.relative_count;
    AppendTableEntries(plan_, at, dynamic_);

    const uint32_t dynstr =
        strings_in_head_ ? strings_section_ : AddTableSection(".dynstr", SHT_STRTAB, at.strings, 1);
    const uint32_t dynsym =
        AddTableSection(".dynsym", SHT_DYNSYM, at.symbols, kWord, sizeof(Sym), dynstr, 1);
    AddTableSection(".gnu.hash", SHT_GNU_HASH, at.hash, kWord, 0, dynsym);
    AddTableSection(".gnu.version", SHT_GNU_versym, at.symbol_versions, 2, 2, dynsym);
    AddTableSection(".gnu.version_d", SHT_GNU_verdef, at.version_definitions, kWord, 0, dynstr,
                    at.definition_count);
    AddTableSection(".gnu.version_r", SHT_GNU_verneed, at.version_needs, kWord, 0, dynstr,
                    at.need_count);
    AddTableSection(".rela.dyn", SHT_RELA, at.rela, kWord, sizeof(Rela), dynsym);
    AddTableSection(".rela.plt", SHT_RELA, at.plt_rela, kWord, sizeof(Rela), dynsym);
    sections_[dynamic_section_].sh_link = dynstr;
    return Ok();
  }

  void AddManifest() {
    Buffer note;
    AppendNote(note, kNoteOwner, kManifestNoteType,
               BytesOf(SerializeManifest(DescribeMerge(plan_))), 4);
    manifest_ = Place(std::move(note));
    AddTableSection(".note.sold", SHT_NOTE, manifest_, 4);
  }

  template <typename Container>
  SoldArray PlaceArray(const Container& items) {
    Buffer bytes;
    AppendBytes(bytes, BytesOf(items));
    return {Place(std::move(bytes)).begin, items.size()};
  }

  Error AddRuntimeTables() {
    const uint64_t start = AlignUp(tables().memory.end, kWord);
    const Linkage& linkage = plan_.linkage;
    ASSIGN_OR_RETURN(LibraryTables closure, BuildLibraryTables(plan_, workers_));
    record_.self = layout_.Mark(kSoldTables);
    record_.flags = (plan_.closure.is_program() ? kSoldIsProgram : 0) |
                    (plan_.closure.libc == Libc::kMusl ? kSoldIsMusl : 0);
    record_.image = layout_.base;
    if (layout_.packed) record_.entry = plan_.closure.root().header().e_entry + layout_.bias[kRoot];
    record_.imports = addresses_.runtime_imports.begin;
    record_.state = addresses_.state.begin;
    record_.protections = PlaceArray(PlanProtections(layout_));
    record_.written_pages = PlaceArray(linkage.written_pages);
    record_.relative = PlaceArray(linkage.relative);
    record_.import_copies = PlaceArray(linkage.import_copies);
    record_.steps = PlaceArray(linkage.steps);
    record_.seals = PlaceArray(PlanSeals(plan_.closure, layout_));
    std::vector<SoldThreadWord> thread_words;
    for (const MemberFixups& member : plan_.fixups)
      llvm::append_range(thread_words, member.thread_words);
    record_.thread_words = PlaceArray(thread_words);
    record_.libraries = PlaceArray(closure.libraries);
    record_.start_order = PlaceArray(closure.start_order);
    record_.needs = PlaceArray(closure.needs);
    record_.strings = PlaceArray(closure.strings);
    record_.symbols.count = closure.symbols.size() / sizeof(SoldSymbol);
    record_.symbols.address = Place(std::move(closure.symbols)).begin;
    // The true segments come last, and so do not cover themselves.
    ASSIGN_OR_RETURN(const std::vector<Phdr> truth,
                     TrueSegments(plan_.closure, layout_,
                                  BuildProgramHeaders(plan_, head_size_, tail_, manifest_)));
    record_.segments = PlaceArray(truth);
    AddTableSection(".sold.tables", SHT_PROGBITS, {start, tables().memory.end}, kWord);
    return Ok();
  }

  void PutData() {
    const Range memory = {addresses_.dynamic.begin, addresses_.state.begin};
    CHECK_LT(BytesOf(dynamic_).size(), addresses_.dynamic.size());
    Buffer bytes = BytesOf(dynamic_).vec();
    bytes.resize(memory.size());
    for (const Patch& patch : plan_.linkage.patches) {
      if (memory.Contains(patch.place)) Store(&bytes[patch.place - memory.begin], patch.value);
    }
    Put(data().OffsetOf(memory.begin), std::move(bytes));
  }

  // Appends a section that is not loaded.
  uint32_t AddUnloaded(std::string_view name, uint32_t type, std::vector<Buffer> parts,
                       uint64_t alignment, uint64_t entry_size = 0, uint64_t flags = 0) {
    const uint64_t start = image_.size = AlignUp(image_.size, alignment);
    for (Buffer& part : parts) {
      const uint64_t offset = std::exchange(image_.size, image_.size + part.size());
      Put(offset, std::move(part));
    }
    return sections_.Add(name, type, flags, {0, image_.size - start}, start, alignment, entry_size);
  }

  static std::vector<Buffer> One(Buffer bytes) {
    std::vector<Buffer> parts;
    parts.push_back(std::move(bytes));
    return parts;
  }

  void AddPayloads() {
    uint64_t budget = plan_.closure.root().bytes().size();  // sections may overlap
    for (const InputSection& section : inputs_[kRoot]) {
      if (!IsPayload(section) || section.contents.size() > budget) continue;
      budget -= section.contents.size();
      AddUnloaded(section.name, SHT_PROGBITS, One(section.contents.vec()), kWord, 0,
                  section.header.sh_flags & SHF_COMPRESSED);
    }
  }

  Error AddDebuggersTables() {
    ASSIGN_OR_RETURN(std::vector<Buffer> frames,
                     BuildDebugFrames(plan_.closure, layout_, workers_));
    ASSIGN_OR_RETURN(StaticSymbolTable table,
                     BuildStaticSymbols(plan_, inputs_, sections_, runtime_section_));
    AddUnloaded(".debug_frame", SHT_PROGBITS, std::move(frames), kWord);
    const uint32_t symtab =
        AddUnloaded(".symtab", SHT_SYMTAB, One(std::move(table.symbols)), kWord, sizeof(Sym));
    const uint32_t strtab = AddUnloaded(".strtab", SHT_STRTAB, One(std::move(table.strings)), 1);
    sections_[symtab].sh_link = strtab;
    sections_[symtab].sh_info = table.first_global;
    return Ok();
  }

  // Hashing the members would cost as much as copying them. The manifest identifies them instead.
  void PutHeaders(size_t loaded_chunks) {
    const std::vector<Phdr> segments = BuildProgramHeaders(plan_, head_size_, tail_, manifest_);
    const Head& head = layout_.head;
    Buffer bytes = head.bytes;
    CHECK_LE(sizeof(Ehdr) + BytesOf(segments).size(),
             std::min(head.wide_notes.begin, head.runtime.begin));
    llvm::copy(BytesOf(segments), &bytes[sizeof(Ehdr)]);
    Store(&bytes[head.runtime_tables.begin], record_);
    std::string digests = Digest(bytes);
    for (size_t i = 0; i < loaded_chunks; ++i) digests += Digest(image_.chunks[i].bytes);
    const std::array<uint8_t, kBuildIdSize> id = llvm::SHA1::hash(BytesOf(digests));
    Store(&bytes[head.build_id_note.end - id.size()], id);

    Ehdr header = BuildElfHeader(plan_, segments.size());
    Put(image_.size, sections_.Finish(image_.size, header));
    image_.size += image_.chunks.back().bytes.size();
    Store(bytes.data(), header);
    Put(0, std::move(bytes));
  }

  const Plan& plan_;
  const Layout& layout_;
  const TailAddresses& addresses_;
  Workers& workers_;
  SectionsByLibrary inputs_;
  SectionTable sections_;
  std::vector<Segment> tail_;
  std::vector<Dyn> dynamic_;
  SoldTables record_{};
  Range manifest_;
  uint32_t runtime_section_ = 0;
  const bool strings_in_head_ = !layout_.head.strings.empty();
  uint64_t head_size_ = layout_.head.bytes.size();
  uint32_t strings_section_ = 0;
  uint32_t dynamic_section_ = 0;
  uint32_t stub_section_ = 0;
  Image image_;
};

}  // namespace

Expected<Image> BuildImage(const Plan& plan, Workers& workers) {
  return ImageBuilder(plan, workers).Build();
}

}  // namespace sold
