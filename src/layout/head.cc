#include "layout/head.h"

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

}  // namespace

Buffer MergedPropertyNote(const Closure& closure) {
  const Target& target = *closure.target;
  uint32_t all = UINT32_MAX;
  uint32_t any = 0;
  for (const LibraryId id : closure.members) {
    Properties properties = ReadProperties(*closure[id].file);
    all &= properties[target.and_property];
    if (target.or_property != 0) any |= properties[target.or_property];
  }
  Buffer contents;
  for (const auto& [type, bits] :
       {std::pair(target.and_property, all), {target.or_property, any}}) {
    if (bits != 0) Append(contents, std::array<uint32_t, 4>{type, sizeof bits, bits, 0});
  }
  Buffer note;
  if (!contents.empty()) AppendNote(note, "GNU", NT_GNU_PROPERTY_TYPE_0, contents, kWord);
  return note;
}

Head PlanHead(const Closure& closure, size_t program_headers) {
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
  return head;
}

}  // namespace sold
