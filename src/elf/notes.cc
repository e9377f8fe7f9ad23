#include "elf/notes.h"

#include <llvm/ADT/StringExtras.h>

namespace sold {

std::vector<Note> ReadNotes(const ElfFile& file) {
  std::vector<Note> notes;
  uint64_t budget = file.bytes().size();  // segments may name the same bytes over and over
  for (const Phdr& segment : file.program_headers()) {
    if (segment.p_type != PT_NOTE) continue;
    const uint64_t alignment = segment.p_align == 8 ? 8 : 4;
    const Bytes bytes = file.BytesFrom(segment.p_vaddr).take_front(segment.p_filesz);
    if (bytes.size() > budget) break;
    budget -= bytes.size();
    for (uint64_t at = 0; at + sizeof(Nhdr) <= bytes.size();) {
      const auto header = Load<Nhdr>(bytes.data() + at);
      const uint64_t contents = AlignUp(at + sizeof header + header.n_namesz, alignment);
      if (contents + header.n_descsz > bytes.size()) break;
      const std::string_view owner = TextOf(bytes.slice(at + sizeof header, header.n_namesz));
      const uint64_t end = AlignUp(contents + header.n_descsz, alignment);
      notes.push_back({owner.substr(0, owner.find('\0')), header.n_type,
                       bytes.slice(contents, header.n_descsz), alignment,
                       Range{at, end}.Shifted(segment.p_vaddr)});
      at = end;
    }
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

Properties ReadProperties(const ElfFile& file) {
  Properties properties;
  const std::optional<Note> note = FindNote(file, "GNU", NT_GNU_PROPERTY_TYPE_0);
  const Bytes bytes = note ? note->contents : Bytes();
  for (uint64_t at = 0; at + 12 <= bytes.size();) {
    const auto size = Load<uint32_t>(&bytes[at + 4]);
    if (size == 4) properties[Load<uint32_t>(&bytes[at])] = Load<uint32_t>(&bytes[at + 8]);
    at += 8 + AlignUp(size, 8);
  }
  return properties;
}

}  // namespace sold
