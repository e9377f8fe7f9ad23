#include "layout/head.h"

#include <numeric>

#include "elf/notes.h"
#include "manifest/manifest.h"
#include "runtime/image.h"

namespace sold {
namespace {

// patchelf adds headers in place, and moves whatever is in their way.
constexpr size_t kSpareProgramHeaders = 4;

// The root's notes are the output's, except for those that describe the root alone.
void AppendRootNotes(const ElfFile& root, uint64_t alignment, Buffer& out) {
  for (const Note& note : ReadNotes(root)) {
    const bool replaced = note.owner == kNoteOwner ||
                          (note.owner == "GNU" &&
                           (note.type == NT_GNU_BUILD_ID || note.type == NT_GNU_PROPERTY_TYPE_0));
    if (!replaced && note.alignment == alignment) {
      AppendNote(out, note.owner, note.type, note.contents, alignment);
    }
  }
}

uint32_t Combine(PropertyRule rule, ArrayRef<uint32_t> values, size_t members) {
  const bool everyone = values.size() == members;
  if (rule == PropertyRule::kAll && everyone) {
    return std::accumulate(values.begin(), values.end(), UINT32_MAX, std::bit_and<>());
  }
  if (rule == PropertyRule::kAny || (rule == PropertyRule::kAnyIfKnown && everyone)) {
    return std::accumulate(values.begin(), values.end(), 0U, std::bit_or<>());
  }
  return 0;
}

}  // namespace

Buffer MergedPropertyNote(const Closure& closure) {
  std::map<uint32_t, std::vector<uint32_t>> values;  // by type: those of the members that have it
  for (const LibraryId id : closure.members) {
    for (const auto& [type, bits] : ReadProperties(*closure[id].file)) {
      // On a program, this one describes how the program's own code reaches libraries' symbols.
      if (type != kPropertyNeeded || !closure.is_program() || id == kRoot)
        values[type].push_back(bits);
    }
  }
  Buffer contents;
  for (const auto& [type, each] : values) {
    const uint32_t bits = Combine(closure.target->RuleFor(type), each, closure.members.size());
    if (bits != 0) Append(contents, std::array<uint32_t, 4>{type, sizeof bits, bits, 0});
  }
  Buffer note;
  if (!contents.empty()) AppendNote(note, "GNU", NT_GNU_PROPERTY_TYPE_0, contents, kWord);
  return note;
}

Head PlanHead(const Closure& closure, size_t program_headers, uint64_t string_room) {
  Head head;
  Buffer& bytes = head.bytes;
  const auto add = [&](Bytes part, uint64_t alignment) {
    bytes.resize(AlignUp(bytes.size(), alignment));
    AppendBytes(bytes, part);
    return Range{bytes.size() - part.size(), bytes.size()};
  };
  bytes.resize(sizeof(Ehdr) + (program_headers + kSpareProgramHeaders) * sizeof(Phdr));

  // A library that can be run keeps its interpreter too.
  const std::string_view interpreter = closure.root().interpreter();
  if (!interpreter.empty()) head.interpreter = add(BytesOf(Cat(interpreter, '\0')), 1);

  head.property_note = add(MergedPropertyNote(closure), kWord);
  AppendRootNotes(closure.root(), kWord, bytes);
  head.wide_notes = {head.property_note.begin, bytes.size()};

  AppendNote(bytes, "GNU", NT_GNU_BUILD_ID, Buffer(kBuildIdSize), 4);
  head.build_id_note = {head.wide_notes.end, bytes.size()};
  AppendRootNotes(closure.root(), 4, bytes);
  head.notes = {head.build_id_note.begin, bytes.size()};

  head.runtime = add(RuntimeImage(closure.target->name), kRuntimeAlignment);
  head.runtime_tables = add(Buffer(sizeof(SoldTables)), kWord);
  head.strings = Range::Sized(bytes.size(), string_room);
  return head;
}

}  // namespace sold
