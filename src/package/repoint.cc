#include "package/repoint.h"

#include <set>

#include "formats/elf/sections.h"
#include "formats/manifest/manifest.h"

namespace sold {
namespace {

constexpr uint64_t kMostPadding = 1 << 20;
constexpr uint64_t kSlide = 64;  // room for a header, that keeps the tables aligned

// Only headers lead to these. Another note may hold a distance to the code.
bool CanSlide(const InputSection& section) {
  constexpr uint32_t kTables[] = {SHT_HASH,       SHT_GNU_HASH,   SHT_DYNSYM,
                                  SHT_GNU_versym, SHT_GNU_verdef, SHT_GNU_verneed};
  return section.header.sh_addralign <= kSlide &&
         (llvm::is_contained(kTables, section.header.sh_type) ||
          StartsWithAny(section.name, {".interp", ".note.gnu.", ".note.ABI-tag", ".note.package"}));
}

class Repointer {
 public:
  Repointer(const ElfFile& file, const Repointing& repointing)
      : file_(file), repointing_(repointing), strings_(file.dynamic().strings.vec()) {
    old_strings_ = Range::Sized(OffsetOf(file.dynamic().strings.data()), strings_.size());
    sliding_ = {file.header().e_phoff + BytesOf(file.program_headers()).size(), old_strings_.begin};
    ListEntries();
    PlaceSegment();
  }

  // The dynamic section cannot move: the file's code may refer to it as _DYNAMIC.
  bool Fits() const {
    const std::vector<InputSection> sections = ReadSections(file_);
    const auto is_in_the_way = [&](const InputSection& section) {
      return !Range::Sized(section.header.sh_offset, section.contents.size())
                  .Within(sliding_)
                  .empty() &&
             !CanSlide(section);
    };
    const Phdr& first = file_.loads().front();
    return !sections.empty() && llvm::none_of(sections, is_in_the_way) && !sliding_.empty() &&
           first.p_offset == 0 && old_strings_.end <= first.p_filesz &&
           old_strings_.size() >= kSlide &&
           (entries_.size() + 1) * sizeof(Dyn) <= file_.Find(PT_DYNAMIC)->p_filesz &&
           segment_.p_offset - file_.bytes().size() <= kMostPadding;
  }

  Error Write(const OutputFile& out) {
    RETURN_IF_ERROR(
        out.Write(sliding_.begin + kSlide, file_.bytes().slice(sliding_.begin, sliding_.size())));
    RETURN_IF_ERROR(out.Write(old_strings_.end, file_.bytes().drop_front(old_strings_.end)));
    RETURN_IF_ERROR(WriteVersionNeeds(out));
    RETURN_IF_ERROR(WriteDynamicSection(out));
    RETURN_IF_ERROR(WriteProgramHeaders(out));
    RETURN_IF_ERROR(WriteSectionHeaders(out));
    return out.Write(segment_.p_offset, strings_);
  }

 private:
  uint64_t OffsetOf(const uint8_t* byte) const { return byte - file_.bytes().data(); }
  // How far the byte at that offset moves.
  uint64_t SlideAt(uint64_t offset) const { return sliding_.Contains(offset) ? kSlide : 0; }

  uint64_t AddString(const std::string& text) {
    const auto [known, is_new] = added_.emplace(text, strings_.size());
    if (is_new) AppendBytes(strings_, BytesOf(text + '\0'));
    return known->second;
  }

  // Of a needed library's name, given that of its old one. Nothing if it is dropped.
  std::optional<uint64_t> NewOffsetOf(uint64_t offset) {
    const auto change = repointing_.needs.find(reinterpret_cast<const char*>(&strings_[offset]));
    if (change == repointing_.needs.end()) return offset;
    return change->second ? std::optional(AddString(*change->second)) : std::nullopt;
  }

  // GNU ld leaves spare entries. Other linkers do not, but DT_RELACOUNT is only a hint.
  void ListEntries() {
    std::set<uint64_t> needed;
    for (const Dyn& entry : file_.dynamic().entries) {
      if (entry.tag == DT_NEEDED) {
        const std::optional<uint64_t> name = NewOffsetOf(entry.value);
        if (name && needed.insert(*name).second) entries_.push_back({DT_NEEDED, *name});
      } else if (entry.tag != DT_RPATH && entry.tag != DT_RUNPATH) {
        entries_.push_back(entry);
      }
    }
    if (!repointing_.run_path.empty())
      entries_.push_back(
          {repointing_.is_inherited ? DT_RPATH : DT_RUNPATH, AddString(repointing_.run_path)});
    if ((entries_.size() + 1) * sizeof(Dyn) > file_.Find(PT_DYNAMIC)->p_filesz)
      llvm::erase_if(entries_, [](const Dyn& entry) { return entry.tag == DT_RELACOUNT; });
  }

  // ldconfig before glibc 2.31 finds a soname only if DT_STRTAB is mapped like the first segment.
  void PlaceSegment() {
    uint64_t page = kSmallestPage;
    for (const Phdr& load : file_.loads()) page = std::max(page, load.p_align);
    const uint64_t first_free = AlignUp(file_.extent().end, page);
    const uint64_t shift = file_.loads().front().p_vaddr - file_.loads().front().p_offset;
    uint64_t offset = AlignUp(file_.bytes().size(), kWord);
    uint64_t address = first_free + offset % page;
    if (!file_.dynamic().soname.empty()) {
      address = std::max(first_free, offset + shift);
      offset = address - shift;
    }
    segment_ = {PT_LOAD, PF_R, offset, address, address, 0, 0, page};
  }

  Error WriteVersionNeeds(const OutputFile& out) {
    for (uint64_t at = file_.Tag(DT_VERNEED).value_or(0); at != 0;) {
      const uint8_t* stored = file_.BytesFrom(at).data();
      auto record = Load<Verneed>(stored);
      record.file = NewOffsetOf(record.file).value_or(record.file);
      RETURN_IF_ERROR(out.Write(OffsetOf(stored) + SlideAt(OffsetOf(stored)),
                                BytesOf(ArrayRef<Verneed>(record))));
      at = record.next == 0 ? 0 : at + record.next;
    }
    return Ok();
  }

  Error WriteDynamicSection(const OutputFile& out) {
    for (Dyn& entry : entries_) {
      constexpr int64_t kTables[] = {DT_HASH,   DT_GNU_HASH, DT_SYMTAB,
                                     DT_VERSYM, DT_VERDEF,   DT_VERNEED};
      if (llvm::is_contained(kTables, entry.tag))
        entry.value += SlideAt(entry.value - file_.loads().front().p_vaddr);
      if (entry.tag == DT_STRTAB) entry.value = segment_.p_vaddr;
      if (entry.tag == DT_STRSZ) entry.value = strings_.size();
    }
    const ArrayRef<Dyn> old = file_.dynamic().entries;
    entries_.resize(std::max(entries_.size(), old.size()) + 1);
    return out.Write(OffsetOf(BytesOf(old).data()), BytesOf(entries_));
  }

  Error WriteProgramHeaders(const OutputFile& out) {
    std::vector<Phdr> headers = file_.program_headers().vec();
    for (Phdr& header : headers) {
      const uint64_t slide = SlideAt(header.p_offset);
      header.p_offset += slide;
      header.p_vaddr += slide;
      header.p_paddr += slide;
      if (header.p_type == PT_PHDR) header.p_memsz = header.p_filesz += sizeof(Phdr);
    }
    segment_.p_filesz = segment_.p_memsz = strings_.size();
    const auto last_load = llvm::find_if(llvm::reverse(headers),
                                         [](const Phdr& one) { return one.p_type == PT_LOAD; });
    headers.insert(last_load.base(), segment_);

    Buffer head = file_.bytes().take_front(file_.header().e_phoff).vec();
    Store<uint16_t>(&head[offsetof(Ehdr, e_phnum)], headers.size());
    AppendBytes(head, BytesOf(headers));
    return out.Write(0, head);
  }

  Error WriteSectionHeaders(const OutputFile& out) const {
    std::vector<Shdr> headers;
    for (const InputSection& section : ReadSections(file_)) {
      Shdr& header = headers.emplace_back(section.header);
      if (header.sh_type == SHT_STRTAB && header.sh_offset == old_strings_.begin) {
        header.sh_addr = segment_.p_vaddr;
        header.sh_offset = segment_.p_offset;
        header.sh_size = strings_.size();
      }
      header.sh_addr += SlideAt(header.sh_offset);
      header.sh_offset += SlideAt(header.sh_offset);
    }
    return out.Write(file_.header().e_shoff, BytesOf(headers));
  }

  const ElfFile& file_;
  const Repointing& repointing_;
  Buffer strings_;
  Range old_strings_;  // these two are offsets in the file
  Range sliding_;
  std::map<std::string, uint64_t> added_;
  std::vector<Dyn> entries_;
  Phdr segment_{};
};

}  // namespace

// A merged file's manifest and runtime know its needs by their names.
bool CanRepoint(const ElfFile& root, const Repointing& repointing) {
  const auto loses_versions = [&](const VersionNeed& need) {
    const auto change = repointing.needs.find(need.file);
    return change != repointing.needs.end() && !change->second;
  };
  return !IsMerged(root) && llvm::none_of(root.dynamic().version_needs, loses_versions) &&
         Repointer(root, repointing).Fits();
}

Error WriteRepointed(const ElfFile& root, const Repointing& repointing, const OutputFile& out) {
  return Repointer(root, repointing).Write(out);
}

}  // namespace sold
