// A file that is neither a copy nor merged has to be its original, but for where it finds its
// needs. The pair shows that those are the right ones.
#include "formats/elf/sections.h"
#include "verify/merge/subject.h"
#include "verify/package/pairs.h"

namespace sold::check {
namespace {

Range PlaceOf(Bytes part, const ElfFile& file) {
  return Range::Sized(part.data() - file.bytes().data(), part.size());
}

// The tables between the program headers and the strings have moved, all by one distance.
struct Slide {
  Range offsets;
  uint64_t distance;

  uint64_t At(uint64_t offset) const { return offsets.Contains(offset) ? distance : 0; }
};

// Nothing may lie there that code refers to.
Expected<Slide> FindSlide(const ElfFile& before, const ElfFile& after) {
  const Slide slide = {{PlaceOf(BytesOf(before.program_headers()), before).end,
                        PlaceOf(before.dynamic().strings, before).begin},
                       after.Tag(DT_SYMTAB).value_or(0) - before.Tag(DT_SYMTAB).value_or(0)};
  if (slide.offsets.empty() || slide.distance < sizeof(Phdr) || slide.distance % kWord != 0 ||
      slide.distance > before.dynamic().strings.size())
    return Fail("it is neither a copy, nor merged, nor repointed");
  for (const InputSection& section : ReadSections(before)) {
    if (section.header.sh_type == SHT_PROGBITS && section.name != ".interp" &&
        slide.At(section.header.sh_offset) != 0)
      return Fail("its section ", section.name, " has moved");
  }
  return slide;
}

// There is one more segment, which holds just the strings, and is last in the file.
Error CheckSegments(const ElfFile& before, const ElfFile& after, const Slide& slide) {
  const Phdr& added = after.loads().back();
  uint64_t page = kSmallestPage;
  for (const Phdr& load : before.loads()) page = std::max(page, load.p_align);
  const Range place = {added.p_offset, after.bytes().size()};
  if (added.p_flags != PF_R || added.p_align != page ||
      added.p_vaddr < AlignUp(before.extent().end, page) || place.begin < before.bytes().size() ||
      added.p_filesz != place.size() || added.p_memsz != place.size() ||
      !(PlaceOf(after.dynamic().strings, after) == place))
    return Fail("its new segment is wrong");
  const Phdr& first = after.loads().front();
  if (!after.dynamic().soname.empty() &&
      added.p_vaddr - added.p_offset != first.p_vaddr - first.p_offset)
    return Fail("an older ldconfig would not find its soname");

  std::vector<Phdr> found = after.program_headers().vec();
  llvm::erase_if(found, [&](const Phdr& one) {
    return one.p_type == PT_LOAD && one.p_vaddr == added.p_vaddr;
  });
  std::vector<Phdr> expected = before.program_headers().vec();
  for (Phdr& header : expected) {
    for (uint64_t* field : {&header.p_paddr, &header.p_vaddr, &header.p_offset})
      *field += slide.At(header.p_offset);
    if (header.p_type == PT_PHDR)
      header.p_filesz = header.p_memsz = BytesOf(after.program_headers()).size();
  }
  return BytesOf(expected) == BytesOf(found) ? Ok() : Fail("its program headers have changed");
}

Error CheckDynamicSection(const ElfFile& before, const ElfFile& after, const Slide& slide) {
  const auto lasting_entries = [&](const ElfFile& file) {
    std::vector<Dyn> entries = file.dynamic().entries.vec();
    llvm::erase_if(entries, [&](const Dyn& entry) {
      constexpr int64_t kChanging[] = {DT_NEEDED, DT_RPATH, DT_RUNPATH, DT_STRTAB, DT_STRSZ};
      return llvm::is_contained(kChanging, entry.tag) ||
             (entry.tag == DT_RELACOUNT && !after.Tag(DT_RELACOUNT));
    });
    return entries;
  };
  std::vector<Dyn> expected = lasting_entries(before);
  for (Dyn& entry : expected) {
    constexpr int64_t kAddresses[] = {DT_HASH,    DT_GNU_HASH, DT_SYMTAB, DT_VERSYM, DT_VERDEF,
                                      DT_VERNEED, DT_RELA,     DT_RELR,   DT_JMPREL};
    if (llvm::is_contained(kAddresses, entry.tag))
      entry.value += slide.At(entry.value - before.extent().begin);
  }
  if (BytesOf(expected) != BytesOf(lasting_entries(after)) ||
      BytesOf(after.dynamic().entries).size() >= before.Find(PT_DYNAMIC)->p_filesz)
    return Fail("its dynamic section has changed");
  const Bytes strings = before.dynamic().strings;
  return after.dynamic().strings.take_front(strings.size()) == strings
             ? Ok()
             : Fail("its strings have changed");
}

// Makes the changes that are allowed in a copy of the original, which then has to be the file.
Error CheckOtherBytes(const ElfFile& before, const ElfFile& after, const Slide& slide) {
  Buffer expected = before.bytes().vec();
  expected.resize(after.loads().back().p_offset);
  const auto clear = [&](Range range) { std::fill_n(&expected[range.begin], range.size(), 0); };
  const auto take = [&](Range range) {
    llvm::copy(after.bytes().slice(range.begin, range.size()), &expected[range.begin]);
  };
  clear({slide.offsets.begin, PlaceOf(before.dynamic().strings, before).end});
  llvm::copy(before.bytes().slice(slide.offsets.begin, slide.offsets.size()),
             &expected[slide.offsets.begin + slide.distance]);
  take(Range::Sized(offsetof(Ehdr, e_phnum), sizeof(Ehdr::e_phnum)));
  take({before.header().e_phoff, slide.offsets.begin + sizeof(Phdr)});
  const Range dynamic = PlaceOf(BytesOf(before.dynamic().entries), before);
  clear(dynamic);
  take(Range::Sized(dynamic.begin, BytesOf(after.dynamic().entries).size() + sizeof(Dyn)));
  for (uint64_t at = before.Tag(DT_VERNEED).value_or(0); at != 0;) {
    const Bytes record = before.BytesFrom(at);
    const Range name =
        PlaceOf(record.slice(offsetof(Verneed, file), sizeof(Verneed::file)), before);
    take(name.Shifted(slide.At(name.begin)));
    const uint32_t next = Load<Verneed>(record.data()).next;
    at = next == 0 ? 0 : at + next;
  }
  const std::vector<InputSection> sections = ReadSections(before);
  for (size_t i = 0; i < sections.size(); ++i) {
    Shdr header = sections[i].header;
    const bool is_strings = header.sh_type == SHT_STRTAB && header.sh_offset == slide.offsets.end;
    for (uint64_t* field : {&header.sh_addr, &header.sh_offset})
      *field += slide.At(header.sh_offset);
    if (is_strings) {
      header.sh_addr = after.loads().back().p_vaddr;
      header.sh_offset = after.loads().back().p_offset;
      header.sh_size = after.dynamic().strings.size();
    }
    Store(&expected[before.header().e_shoff + i * sizeof(Shdr)], header);
  }
  const auto [one, other] = std::mismatch(expected.begin(), expected.end(), after.bytes().begin());
  if (one == expected.end()) return Ok();
  return Differs(Cat("the byte at file offset ", Hex(one - expected.begin()), " is wrong"),
                 Hex(*one), Hex(*other));
}

}  // namespace

Error CheckRepointed(const RootPair& pair, LibraryId file) {
  const ElfFile& before = *pair.files[file]->original;
  const ElfFile& after = *pair.after[file].file;
  ASSIGN_OR_RETURN(const Slide slide, FindSlide(before, after));
  RETURN_IF_ERROR(CheckSegments(before, after, slide));
  RETURN_IF_ERROR(CheckDynamicSection(before, after, slide));
  RETURN_IF_ERROR(CheckOtherBytes(before, after, slide));
  // The loader asks for a version the file that has the name in the record.
  for (const auto& [was, is] :
       llvm::zip(before.dynamic().version_needs, after.dynamic().version_needs)) {
    const Library* source = pair.before.Named(was.file);
    const Library* holder = pair.after.Named(is.file);
    const bool is_bundled = source != nullptr && pair.FileOf(source->id) != nullptr;
    if (is_bundled ? holder == nullptr || holder->id != pair.holders[source->id]
                   : is.file != was.file)
      return Differs(Cat("the source of its version ", was.name, " is wrong"), was.file, is.file);
  }
  return Ok();
}

}  // namespace sold::check
