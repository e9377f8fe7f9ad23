// The output is a list of chunks. A chunk says how large it is and in which region it belongs, is
// given a place by the Placer, and then writes itself there. src/chunks has one file for each kind,
// and chunks.def lists them.
#pragma once

#include <memory>

#include "link/layout/geometry.h"
#include "runtime/merged/tables.h"

namespace sold {

class Chunk;
class Image;
using Chunks = std::vector<std::unique_ptr<Chunk>>;

// In the order of the file.
enum class Region : uint8_t {
  kHead,     // the first segment, r-x: headers, notes and the runtime
  kMembers,  // as many segments as it takes
  kRelro,    // writable until the loader has relocated it; one segment with the next
  kData,     // writable
  kStubs,    // r-x
  kTables,   // r--
  // A standalone program's own; see link/chunks/payload.cc.
  kStore,     // r--
  kMovable,   // r-x
  kReserved,  // writable zeros
  kUnloaded,  // only in the file
};

// What a chunk needs of its place.
struct Shape {
  Region region;
  uint64_t size = 0;
  uint64_t alignment = kWord;
  uint64_t skew = 0;           // its address is congruent to this, modulo the alignment
  uint64_t end_alignment = 1;  // it is padded so that it ends on such a boundary
  bool keep_if_empty = false;  // otherwise an empty chunk is left out altogether
  std::optional<Piece> piece = std::nullopt;  // if it has to move with the rest of a member
  const Chunk* second_view_of = nullptr;      // if it is those bytes of the file, mapped once more
};

// How a chunk appears in the section headers. Its flags follow from its region.
struct Section {
  std::string name;  // empty for a chunk that has no section
  uint32_t type = SHT_PROGBITS;
  uint64_t entry_size = 0;
  std::string_view link = {};  // a section's name
  uint32_t info = 0;
  uint64_t extra_flags = 0;
  bool shared = false;  // neighbouring chunks with this name make up one section
};

inline Section SharedSection(const char* name, uint32_t type = SHT_PROGBITS) {
  Section section = {name, type};
  section.shared = true;
  return section;
}

// The sections that other chunks, or the program headers, refer to.
namespace section {
constexpr const char* kInterpreter = ".interp";
// gdb would take .interp for the name of the loader that runs, and set its breakpoints by that.
constexpr const char* kStandaloneInterpreter = ".sold.interp";
constexpr const char* kPropertyNote = ".note.gnu.property";
constexpr const char* kBuildId = ".note.gnu.build-id";
constexpr const char* kPackageNotes = ".note.package";
constexpr const char* kDlopenNotes = ".note.dlopen";
constexpr const char* kRuntime = ".text";
constexpr const char* kFrames = ".eh_frame";
constexpr const char* kUnwindIndex = ".eh_frame_hdr";
constexpr const char* kTlsImage = ".tdata";
constexpr const char* kTlsZeros = ".tbss";
constexpr const char* kDynamic = ".dynamic";
constexpr const char* kInitArray = ".init_array";
constexpr const char* kFiniArray = ".fini_array";
constexpr const char* kGot = ".got";
constexpr const char* kLazyGot = ".got.plt";
constexpr const char* kRuntimeState = ".bss";
constexpr const char* kStubs = ".sold.stubs";
constexpr const char* kDynamicStrings = ".dynstr";
constexpr const char* kDynamicSymbols = ".dynsym";
constexpr const char* kProbesBase = ".stapsdt.base";
constexpr const char* kManifest = ".note.sold";
constexpr const char* kPayloadNote = ".note.sold.cargo";
constexpr const char* kDebugLink = ".gnu_debuglink";
}  // namespace section

class Chunk {
 public:
  Chunk(Section section, Shape shape) : section(std::move(section)), shape(shape) {}
  Chunk(const Chunk&) = delete;
  Chunk& operator=(const Chunk&) = delete;
  virtual ~Chunk() = default;

  // For a chunk whose size depends on the others. It is called before any of the tail is placed.
  virtual void Measure(const Chunks& /*tail*/) {}

  // `out` is the chunk's place in the file. It holds the InputBytes, and zeros elsewhere. Chunks
  // are written in any order, and several at once.
  virtual void Write(const Image& image, MutableBytes out) const = 0;
  virtual std::vector<InputBytes> FromInputs() const { return {}; }

  // Whether it is made of InputBytes. Unless it is writable, those are all that it needs.
  virtual bool is_copied() const { return false; }

  // For a chunk that has had to leave something out.
  virtual void AddWarnings(Warnings& /*warnings*/) const {}

  // How the loader and the runtime find the chunk. These are not called for an empty one.
  virtual void AddDynamicEntries(std::vector<Dyn>& /*entries*/) const {}
  virtual void AddToRuntimeRecord(const Image& /*image*/, SoldTables& /*record*/) const {}

  bool is_left_out() const { return shape.size == 0 && !shape.keep_if_empty; }
  uint32_t permissions() const;
  // A chunk of zeros has to be the last of its segment.
  bool is_zeros() const { return section.type == SHT_NOBITS; }
  uint64_t file_size() const {
    return shape.piece ? shape.piece->file_size : is_zeros() ? 0 : memory.size();
  }
  OutputRange file_backed() const { return OutputRange::Sized(memory.begin, file_size()); }
  uint64_t address() const { return memory.begin.value(); }  // as ELF's tables hold it

  const Section section;
  Shape shape;

  // The Placer sets these. A chunk that is not loaded has its memory at address 0.
  OutputRange memory;
  FileOffset offset;
};

}  // namespace sold
