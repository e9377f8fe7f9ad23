// SPDX-License-Identifier: 0BSD
// Maps a carried file without a descriptor. Without /proc, a program cannot open itself. But the
// kernel has mapped all its bytes already, and there are three ways to get them into place:
//
//   move    mremap takes pages from the movable store. They stay backed by the program's file and
//           shared among processes, and code never has to become executable. It works only once.
//   memfd   for code that cannot be moved. Hardened services may not make memory executable, but
//           they may map a file so.
//   copy    for data that is written to, and as the last resort.
#include "runtime/standalone/launcher.h"

enum { kRemapToFixedAddress = 3 };  // MREMAP_MAYMOVE and MREMAP_FIXED
enum { kPtLoad = 1 };
enum { kPfX = 1, kPfW = 2, kPfR = 4 };

struct ElfHeader {
  char identification[16];
  uint16_t type, machine;
  uint32_t version;
  uint64_t entry, program_headers, section_headers;
  uint32_t flags;
  uint16_t size, program_header_size, program_header_count;
};

struct Segment {
  uint32_t type, flags;
  uint64_t offset, address, physical_address, file_size, memory_size, alignment;
};

// Some whole pages of a file, and where they are wanted.
struct Mapping {
  uint32_t file;
  uint64_t offset;
  uint64_t size;
  uint64_t address;
  uint64_t protection;
};

// The compiler calls these two to copy and clear records.
void* memcpy(void* to, const void* from, size_t size) {
  Copy(to, from, size);
  return to;
}

void* memset(void* to, int byte, size_t size) {
  for (size_t i = 0; i < size; ++i) ((char*)to)[i] = (char)byte;
  return to;
}

long CreateMemoryFile(const char* name, uint64_t size, bool closes_on_exec) {
  enum { kFileSizeLimit = 1, kMemfdCloseOnExec = 1, kMemfdAllowSealing = 2 };
  uint64_t limits[2] = {UINT64_MAX, UINT64_MAX};
  if (size != 0) SystemCall(kSysPrlimit, 0, kFileSizeLimit, 0, (uint64_t)limits, 0);
  if (size > limits[0]) return kTooLarge;
  return SystemCall(kSysMemfdCreate, (uint64_t)name,
                    kMemfdAllowSealing | (closes_on_exec ? kMemfdCloseOnExec : 0), 0, 0, 0);
}

bool WriteAll(long descriptor, const char* bytes, uint64_t size) {
  for (const char* end = bytes + size; bytes < end;) {
    const long written = SystemCall(kSysWrite, descriptor, (uint64_t)bytes, end - bytes, 0, 0);
    if (written <= 0) return false;
    bytes += written;
  }
  return true;
}

static uint64_t PageBegin(uint64_t position) { return position & -State()->page_size; }
static uint64_t PageEnd(uint64_t position) { return PageBegin(position + State()->page_size - 1); }

static const struct ElfHeader* ElfHeaderOf(uint32_t file) {
  return (const struct ElfHeader*)Contents(file);
}

// The next PT_LOAD after `segment`, or the first if that is null. Null past the last.
static const struct Segment* NextLoad(uint32_t file, const struct Segment* segment) {
  const struct Segment* table = (const void*)(Contents(file) + ElfHeaderOf(file)->program_headers);
  for (segment = segment != NULL ? segment + 1 : table;
       segment < table + ElfHeaderOf(file)->program_header_count; ++segment) {
    if (segment->type == kPtLoad) return segment;
  }
  return NULL;
}

static uint64_t ProtectionOf(const struct Segment* segment) {
  return ((segment->flags & kPfR) != 0 ? kRead : 0) | ((segment->flags & kPfW) != 0 ? kWrite : 0) |
         ((segment->flags & kPfX) != 0 ? kExecute : 0);
}

static bool IsInReservedRange(const struct Mapping* mapping) {
  const struct PayloadFile* file = File(mapping->file);
  return mapping->address - Loaded(file->reserved) < file->reserved_size;
}

// A linker may let constants and code share a page of the file. It is the code that needs it.
static bool HoldsCode(const struct Mapping* mapping) {
  for (const struct Segment* load = NULL; (load = NextLoad(mapping->file, load)) != NULL;) {
    if ((load->flags & kPfX) != 0 && load->offset < mapping->offset + mapping->size &&
        mapping->offset < load->offset + load->file_size)
      return true;
  }
  return false;
}

static bool CanMove(const struct Mapping* mapping) {
  const struct PayloadFile* file = File(mapping->file);
  return file->kind == kPayloadLibrary && mapping->offset >= StateOf(mapping->file)->moved_end &&
         (file->reserved == 0 || IsInReservedRange(mapping)) &&
         (mapping->protection & kWrite) == 0 &&
         ((mapping->protection & kExecute) != 0 || !HoldsCode(mapping));
}

static bool ChangeProtection(const struct Mapping* mapping, uint64_t present) {
  return mapping->protection == present ||
         SystemCall(kSysMprotect, mapping->address, mapping->size, mapping->protection, 0, 0) == 0;
}

static bool Move(const struct Mapping* mapping) {
  const uint64_t source =
      Loaded(Header()->movable_store + File(mapping->file)->position + mapping->offset);
  StateOf(mapping->file)->moved_end = mapping->offset + mapping->size;
  return !Failed(SystemCall(kSysMremap, source, mapping->size, mapping->size, kRemapToFixedAddress,
                            mapping->address)) &&
         ChangeProtection(mapping, kRead | kExecute);
}

// The last page may reach past the end of the file.
static uint64_t StoredSize(const struct Mapping* mapping) {
  return Least(mapping->size, File(mapping->file)->size - mapping->offset);
}

// A redirected call jumps by a fixed distance, which is right only from the reserved range. A
// second copy of the file, as dlmopen makes, gets the original instructions.
static const struct PayloadPatch* NextPatchToUndo(const struct Mapping* mapping,
                                                  const struct PayloadPatch* patch) {
  if (IsInReservedRange(mapping)) return NULL;
  const struct PayloadPatch* all = Items(Header()->patches);
  for (patch = patch != NULL ? patch + 1 : all; patch < all + Header()->patches.count; ++patch) {
    if (patch->file == mapping->file && patch->offset - mapping->offset < mapping->size)
      return patch;
  }
  return NULL;
}

static bool MapThroughMemfd(const struct Mapping* mapping) {
  const long memfd = CreateMemoryFile(String(File(mapping->file)->name), mapping->size, true);
  if (Failed(memfd)) return false;
  bool ok = WriteAll(memfd, Contents(mapping->file) + mapping->offset, StoredSize(mapping));
  for (const struct PayloadPatch* patch = NULL;
       (patch = NextPatchToUndo(mapping, patch)) != NULL;) {
    SystemCall(kSysLseek, memfd, patch->offset - mapping->offset, 0, 0, 0);
    ok = ok && WriteAll(memfd, (const char*)patch->original, patch->size);
  }
  ok = ok && !Failed(SystemCall(kSysMmap, mapping->address, mapping->size, mapping->protection,
                                kMapPrivate | kMapFixed, memfd));
  SystemCall(kSysClose, memfd, 0, 0, 0, 0);
  return ok;
}

static bool MapCopy(const struct Mapping* mapping) {
  if (Failed(SystemCall(kSysMmap, mapping->address, mapping->size, kRead | kWrite,
                        kMapPrivate | kMapFixed | kMapAnonymous | kMapPopulate, -1)))
    return false;
  char* copy = (char*)mapping->address;
  Copy(copy, Contents(mapping->file) + mapping->offset, StoredSize(mapping));
  for (const struct PayloadPatch* patch = NULL; (patch = NextPatchToUndo(mapping, patch)) != NULL;)
    Copy(copy + (patch->offset - mapping->offset), patch->original, patch->size);
  return ChangeProtection(mapping, kRead | kWrite);
}

static bool Map(const struct Mapping* mapping) {
  return mapping->size == 0 || (CanMove(mapping) && Move(mapping)) ||
         ((mapping->protection & kExecute) != 0 && MapThroughMemfd(mapping)) || MapCopy(mapping);
}

// The loader's first call maps the first segment at the length of the whole library, in order to
// reserve the rest. Only that segment's own pages are needed.
static uint64_t SizeOfSegmentAt(uint32_t file, uint64_t offset) {
  uint64_t size = 0;
  for (const struct Segment* load = NULL; (load = NextLoad(file, load)) != NULL;) {
    if (PageBegin(load->offset) == offset) size = PageEnd(load->offset + load->file_size) - offset;
  }
  return size;
}

static long Reserve(uint32_t file, uint64_t hint, uint64_t size) {
  if (size <= File(file)->reserved_size && !StateOf(file)->is_range_taken) {
    StateOf(file)->is_range_taken = true;
    return (long)Loaded(File(file)->reserved);
  }
  return SystemCall(kSysMmap, hint, size, 0, kMapPrivate | kMapAnonymous, -1);
}

long MapFile(uint32_t file, uint64_t address, uint64_t size, uint64_t protection, uint64_t flags,
             uint64_t offset) {
  const long place = (flags & kMapFixed) != 0 ? (long)address : Reserve(file, address, size);
  if (Failed(place)) return place;
  const struct Mapping mapping = {file, offset, Least(PageEnd(size), SizeOfSegmentAt(file, offset)),
                                  place, protection};
  return Map(&mapping) ? place : kNoMemory;
}

// A reserved range is writable zeros to begin with, so only the end of the last stored page needs
// clearing.
uint64_t LoadIntoReservedRange(uint32_t file) {
  const uint64_t reserved = Reserve(file, 0, File(file)->reserved_size);
  for (const struct Segment* load = NULL; (load = NextLoad(file, load)) != NULL;) {
    const uint64_t begin = reserved + load->address;
    const uint64_t end = begin + load->file_size;
    const struct Mapping mapping = {file, PageBegin(load->offset), PageEnd(end) - PageBegin(begin),
                                    PageBegin(begin), ProtectionOf(load)};
    if (!Map(&mapping)) return 0;
    if (load->memory_size == load->file_size) continue;
    for (char* zero = (char*)end; zero < (char*)PageEnd(end); ++zero) *zero = 0;
  }
  return reserved + ElfHeaderOf(file)->entry;
}
