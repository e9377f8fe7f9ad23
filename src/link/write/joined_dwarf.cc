#include "link/write/joined_dwarf.h"

#include <glog/logging.h>
#include <llvm/Support/Endian.h>
#include <zlib.h>

#include <map>

#include "base/compression.h"
#include "formats/dwarf/move.h"
#include "formats/elf/types.h"
#include "link/resolve/bindings.h"

namespace sold {
namespace {

// One file's share of the sections: a member's, or a supplementary file's.
struct Part {
  const DebugFile* file = nullptr;
  const Library* member = nullptr;
  const Part* supplement = nullptr;
  dwarf::BySection<dwarf::StoredSection> stored;
  dwarf::Places places;
  std::string problem;  // why it is left out

  const std::string& Problem() const {
    return problem.empty() && supplement != nullptr ? supplement->problem : problem;
  }
  void LeaveOut(Error error) { problem = llvm::toString(About(file->path, std::move(error))); }
};

std::vector<Range> CodeAndData(const DebugFile& file) {
  std::vector<Range> ranges;
  for (const InputSection& section : file.sections) {
    // In a separate file they all have the type of zeros, so these go by name.
    const bool is_for_loader =
        StartsWithAny(section.name, {".interp", ".note", ".hash", ".gnu.", ".dyn", ".rel"});
    if (section.occupies_memory() && !is_for_loader) ranges.push_back(section.range());
  }
  llvm::sort(ranges);
  for (size_t i = 1; i < ranges.size(); ++i)
    ranges[i].end = std::max(ranges[i].end, ranges[i - 1].end);
  return ranges;
}

class DwarfJoiner {
 public:
  DwarfJoiner(const Closure& closure, const DebugSources& sources, const Layout& layout,
              const Bindings& bindings, Workers& workers)
      : closure_(closure), layout_(layout), bindings_(bindings), workers_(workers) {
    std::map<const DebugFile*, const Part*> supplements;
    for (const Library& member : closure.members()) {
      const auto& [file, supplement] = sources.of[member.id];
      if (!file || !dwarf::HasDwarf(file->sections)) continue;
      Part& part = AddPart(*file);
      part.member = &member;
      if (!supplement) continue;
      const Part*& shared = supplements[supplement.get()];
      if (shared == nullptr) shared = &AddPart(*supplement);
      part.supplement = shared;
    }
  }

  const std::deque<Part>& parts() const { return parts_; }

  // Returns where each section is in `scratch`.
  Expected<dwarf::Places> Join(const OutputFile& scratch) {
    while (true) {
      const dwarf::Places sections = Place();
      std::vector<Part*> parts;
      for (Part& part : parts_) {
        if (part.Problem().empty()) parts.push_back(&part);
      }
      // The largest go first, so that no thread is left with one of them at the end.
      llvm::stable_sort(parts, [](const Part* a, const Part* b) {
        return a->stored[dwarf::kInfo].size > b->stored[dwarf::kInfo].size;
      });
      RETURN_IF_ERROR(workers_.ForEach(
          parts.size(), [&](size_t i) { return Write(*parts[i], sections, scratch); }));
      if (llvm::all_of(parts, [](const Part* part) { return part->problem.empty(); }))
        return sections;
    }
  }

 private:
  Part& AddPart(const DebugFile& file) {
    Part& part = parts_.emplace_back();
    part.file = &file;
    if (Error error = dwarf::FindSections(file.sections).moveInto(part.stored))
      part.LeaveOut(std::move(error));
    return part;
  }

  dwarf::Places Place() {
    dwarf::BySection<uint64_t> sizes = {};
    for (Part& part : parts_) {
      for (size_t i = 0; i < dwarf::kSectionCount && part.Problem().empty(); ++i) {
        part.places[i] = Range::Sized(sizes[i], part.stored[i].size);
        if (part.places[i].end > UINT32_MAX)
          part.LeaveOut(Fail("it would take ", dwarf::kSectionNames[i], " past 4 GiB"));
      }
      for (size_t i = 0; i < dwarf::kSectionCount && part.Problem().empty(); ++i)
        sizes[i] = part.places[i].end;
    }
    dwarf::Places sections;
    for (size_t i = 0; i < dwarf::kSectionCount; ++i)
      sections[i] = Range::Sized(i == 0 ? 0 : sections[i - 1].end, sizes[i]);
    return sections;
  }

  dwarf::Move MoveOf(const Part& part) const {
    dwarf::Move move;
    move.places = part.places;
    if (part.supplement != nullptr) move.supplement = &part.supplement->places;
    if (part.member == nullptr) return move;  // what several files share has no addresses
    move.addresses = part.member->file->extent();
    move.bias = layout_.biases[part.member->id].value();
    move.tls_offset = layout_.tls.offsets[part.member->id];
    move.tls_size = part.member->file->RangeOf(PT_TLS).size();
    move.contents = CodeAndData(*part.file);
    for (const auto& [own, instance] : FindDisplacedVariables(closure_, bindings_, *part.member)) {
      const InputAddress address(SymbolOf(closure_, instance).st_value);
      move.variables.push_back({own, layout_.Move(instance.library, address).value()});
    }
    return move;
  }

  // Only a failure to write is an error.
  Error Write(Part& part, const dwarf::Places& sections, const OutputFile& scratch) {
    Expected<dwarf::Contents> contents = dwarf::Unpack(part.stored, workers_);
    Expected<dwarf::BySection<Buffer>> moved =
        contents ? dwarf::MoveDwarf(contents->bytes, MoveOf(part)) : contents.takeError();
    if (!moved) {
      part.LeaveOut(moved.takeError());
      return Ok();
    }
    VLOG(1) << "the units of " << Printable(part.file->path) << " start at "
            << Hex(part.places[dwarf::kInfo].begin);
    return workers_.ForEach(dwarf::kSectionCount, [&](size_t i) {
      return scratch.Write(sections[i].begin + part.places[i].begin,
                           (*moved)[i].empty() ? contents->bytes[i] : Bytes((*moved)[i]));
    });
  }

  const Closure& closure_;
  const Layout& layout_;
  const Bindings& bindings_;
  Workers& workers_;
  std::deque<Part> parts_;
};

// Writes the section, with its header, to the end of `file`. Returns where it is there.
Expected<Range> AppendCompressedSection(Bytes section, const OutputFile& file, Workers& workers) {
  Range place = Range::Sized(file.Size(), 0);
  const auto append = [&](Bytes bytes) {
    return file.Write(std::exchange(place.end, place.end + bytes.size()), bytes);
  };
  Buffer header;
  Append(header, Elf64_Chdr{ELFCOMPRESS_ZLIB, 0, section.size(), 1});
  AppendBytes(header, {0x78, 0x01});  // zlib's own: the fastest level
  RETURN_IF_ERROR(append(header));

  RETURN_IF_ERROR(Deflate(section, /*level=*/1, workers, append));
  Buffer checksum;
  Append(checksum, llvm::support::ubig32_t(adler32_z(1, section.data(), section.size())));
  RETURN_IF_ERROR(append(checksum));
  return place;
}

// Appends the compressed sections to `scratch`, and changes `places` to them. The frames that sold
// adds for every member go into the same section as the members' own, so that one stays as it is.
Error CompressAll(const OutputFile& scratch, Workers& workers, dwarf::Places& places,
                  JoinedDwarf& joined) {
  ASSIGN_OR_RETURN(const std::unique_ptr<MappedFile> plain,
                   MappedFile::Open(scratch.temporary_path()));
  for (size_t i = 0; i < dwarf::kSectionCount; ++i) {
    if (i == dwarf::kFrame || places[i].empty()) continue;
    ASSIGN_OR_RETURN(
        places[i], AppendCompressedSection(plain->bytes().slice(places[i].begin, places[i].size()),
                                           scratch, workers));
    joined.sections[i].compressed = true;
  }
  return Ok();
}

}  // namespace

Expected<JoinedDwarf> JoinDwarf(const OutputSettings& output, const std::string& scratch_beside,
                                const Closure& closure, const DebugSources& sources,
                                const Layout& layout, const Bindings& bindings, Workers& workers,
                                Warnings& warnings) {
  JoinedDwarf joined;
  joined.units.resize(closure.size());
  DwarfJoiner joiner(closure, sources, layout, bindings, workers);
  if (joiner.parts().empty()) return joined;

  ASSIGN_OR_RETURN(const std::unique_ptr<OutputFile> scratch,
                   OutputFile::Create(scratch_beside, 0600));
  ASSIGN_OR_RETURN(dwarf::Places places, joiner.Join(*scratch));
  for (const Part& part : joiner.parts()) {
    if (part.member == nullptr) continue;
    if (part.Problem().empty()) {
      joined.units[part.member->id] = part.places[dwarf::kInfo];
    } else {
      WarnOfLostDwarf(*part.member, part.Problem(), warnings);
    }
  }
  if (places[dwarf::kInfo].empty()) return joined;
  if (output.compresses_dwarf) RETURN_IF_ERROR(CompressAll(*scratch, workers, places, joined));
  ASSIGN_OR_RETURN(joined.scratch, MappedFile::Open(scratch->temporary_path()));
  for (size_t i = 0; i < dwarf::kSectionCount; ++i)
    joined.sections[i].bytes = joined.scratch->bytes().slice(places[i].begin, places[i].size());
  return joined;
}

}  // namespace sold
