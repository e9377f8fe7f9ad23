#include "elf/notes.h"

#include <llvm/ADT/StringExtras.h>

namespace sold {

namespace {

// Appends the notes in `bytes`, taking them to be padded to `alignment`. False if it meets
// something that is not a note.
bool ParseNotes(Bytes bytes, uint64_t address, uint64_t alignment, std::vector<Note>& notes) {
  for (uint64_t at = 0; at + sizeof(Nhdr) <= bytes.size();) {
    const auto header = Load<Nhdr>(bytes.data() + at);
    if (header.n_namesz == 0) {  // padding between sections
      at += alignment;
      continue;
    }
    const uint64_t contents = AlignUp(at + sizeof header + header.n_namesz, alignment);
    if (contents + header.n_descsz > bytes.size()) return false;
    std::string_view owner = TextOf(bytes.slice(at + sizeof header, header.n_namesz));
    if (owner.front() == '\0' || owner.back() != '\0') return false;
    owner = owner.substr(0, owner.find('\0'));
    // Of GNU's notes only the properties are 8-aligned, whatever their segment says.
    const uint64_t own_alignment = owner != "GNU"                            ? alignment
                                   : header.n_type == NT_GNU_PROPERTY_TYPE_0 ? kWord
                                                                             : 4;
    const uint64_t end = AlignUp(contents + header.n_descsz, alignment);
    notes.push_back({owner, header.n_type, bytes.slice(contents, header.n_descsz), own_alignment,
                     Range{at, end}.Shifted(address)});
    at = end;
  }
  return true;
}

}  // namespace

std::vector<Note> ReadNotes(const ElfFile& file) {
  std::vector<Note> notes;
  uint64_t budget = file.bytes().size();  // segments may name the same bytes over and over
  for (const Phdr& segment : file.program_headers()) {
    if (segment.p_type != PT_NOTE) continue;
    const Bytes bytes = file.BytesFrom(segment.p_vaddr).take_front(segment.p_filesz);
    if (bytes.size() > budget) break;
    budget -= bytes.size();
    // gold and mold put 4-aligned notes into one segment with the 8-aligned property note.
    const size_t before = notes.size();
    if (segment.p_align == 8 && ParseNotes(bytes, segment.p_vaddr, 8, notes)) continue;
    notes.resize(before);
    ParseNotes(bytes, segment.p_vaddr, 4, notes);
  }
  return notes;
}

std::optional<Note> FindNote(const ElfFile& file, std::string_view owner, uint32_t type) {
  for (const Note& note : ReadNotes(file)) {
    if (note.owner == owner && note.type == type) return note;
  }
  return std::nullopt;
}

void AppendNote(Buffer& notes, std::string_view owner, uint32_t type, Bytes contents,
                uint64_t alignment) {
  Append(notes, Nhdr{static_cast<uint32_t>(owner.size() + 1),
                     static_cast<uint32_t>(contents.size()), type});
  AppendBytes(notes, BytesOf(owner));
  notes.resize(AlignUp(notes.size() + 1, alignment));
  AppendBytes(notes, contents);
  notes.resize(AlignUp(notes.size(), alignment));
}

std::string BuildId(const ElfFile& file) {
  const std::optional<Note> note = FindNote(file, "GNU", NT_GNU_BUILD_ID);
  return note ? llvm::toHex(note->contents, /*LowerCase=*/true) : "";
}

std::string BuildId(ArrayRef<InputSection> sections) {
  for (const InputSection& section : sections) {
    if (section.header.sh_type != SHT_NOTE || section.name != ".note.gnu.build-id") continue;
    std::vector<Note> notes;
    ParseNotes(section.contents, 0, 4, notes);
    return notes.empty() ? "" : llvm::toHex(notes[0].contents, /*LowerCase=*/true);
  }
  return "";
}

Properties ReadProperties(const ElfFile& file) {
  Properties properties;
  const std::optional<Note> note = FindNote(file, "GNU", NT_GNU_PROPERTY_TYPE_0);
  const Bytes bytes = note ? note->contents : Bytes();
  for (uint64_t at = 0; at + 8 <= bytes.size();) {
    const auto size = Load<uint32_t>(&bytes[at + 4]);
    const bool has_bits = size == 4 && at + 12 <= bytes.size();
    properties[Load<uint32_t>(&bytes[at])] = has_bits ? Load<uint32_t>(&bytes[at + 8]) : 0;
    at += 8 + AlignUp(size, 8);
  }
  return properties;
}

bool NeedsIndirectExternAccess(const ElfFile& file) {
  constexpr uint32_t kIndirectExternAccess = 1;
  return (ReadProperties(file)[kPropertyNeeded] & kIndirectExternAccess) != 0;
}

}  // namespace sold
