// The interpreter's name, and the notes at the start of the file. Notes are aligned to 4 or 8
// bytes, and each kind has a PT_NOTE of its own.
#include "elf/notes.h"

#include <set>

#include "chunks/chunks.h"
#include "image/properties.h"
#include "manifest/manifest.h"

namespace sold {
namespace {

// The root's notes are the output's, except for those that describe the root alone.
Buffer RootNotes(const ElfFile& root, uint64_t alignment) {
  Buffer notes;
  for (const Note& note : ReadNotes(root)) {
    const bool replaced = note.owner == kNoteOwner ||
                          (note.owner == "GNU" &&
                           (note.type == NT_GNU_BUILD_ID || note.type == NT_GNU_PROPERTY_TYPE_0));
    if (!replaced && !IsPackagingNote(note) && note.alignment == alignment)
      AppendNote(notes, note.owner, note.type, note.contents, alignment);
  }
  return notes;
}

// The root's come first, since some tools read only one. Libraries of one package have the same.
Buffer PackagingNotes(const Closure& closure, uint32_t type) {
  Buffer notes;
  std::set<std::string_view> seen;
  for (const Library& member : closure.members()) {
    for (const Note& note : ReadNotes(*member.file)) {
      if (IsPackagingNote(note) && note.type == type && seen.insert(TextOf(note.contents)).second)
        AppendNote(notes, note.owner, type, note.contents, 4);
    }
  }
  return notes;
}

// The writer fills the id in, once it has seen all the other chunks.
Buffer BlankBuildId() {
  Buffer note;
  AppendNote(note, "GNU", NT_GNU_BUILD_ID, Buffer(kBuildIdSize), 4);
  return note;
}

}  // namespace

void AddInterpreterAndNotes(const FrontPlan& plan, Chunks& chunks) {
  const ElfFile& root = *plan.closure.root().file;
  if (!root.interpreter().empty()) {
    AddChunk<BytesChunk>(chunks, Section{section::kInterpreter}, Region::kHead,
                         BytesOf(Cat(root.interpreter(), '\0')).vec(), 1);
  }
  const auto add_notes = [&](const char* name, Buffer notes, uint64_t alignment) {
    AddChunk<BytesChunk>(chunks, Section{name, SHT_NOTE}, Region::kHead, std::move(notes),
                         alignment);
  };
  add_notes(section::kPropertyNote, MergedPropertyNote(plan.closure, plan.model), kWord);
  add_notes(section::kWideRootNotes, RootNotes(root, kWord), kWord);
  add_notes(section::kBuildId, BlankBuildId(), 4);
  add_notes(section::kPackageNotes, PackagingNotes(plan.closure, kPackageNoteType), 4);
  add_notes(section::kDlopenNotes, PackagingNotes(plan.closure, kDlopenNoteType), 4);
  add_notes(section::kRootNotes, RootNotes(root, 4), 4);
}

}  // namespace sold
