// SPDX-License-Identifier: 0BSD
// Tells what lies at a path: a member's original, a stand-in, another library, or nothing that the
// loader could load. The file is only read.
#include "runtime/merged/members.h"

enum { kWorkingFolder = -100 };                 // AT_FDCWD
enum { kOpenFlags = 02000000 | 04000 | 0400 };  // O_CLOEXEC, O_NONBLOCK and O_NOCTTY
enum { kRead = 1, kPrivate = 2 };

struct ElfHeader {
  char identification[16];
  uint16_t type, machine;
  uint32_t version;
  uint64_t entry, program_headers, section_headers;
  uint32_t flags;
  uint16_t size, program_header_size, program_header_count;
};

// If this program has been merged again, its old runtime is a mere member, and the launcher that
// `look_up` points to is gone. Every path is then the host's.
static int32_t LookUp(const char* path, struct FileStatus* status) {
  if (sold_tables.look_up == 0 || !IsLoadedAsFile()) return kSoldPathIsHosts;
  return ((SoldLookUp)At(sold_tables.look_up))(path, status);
}

bool IsCarriedPath(const char* path, uint32_t* member) {
  struct FileStatus status;
  int32_t place = LookUp(path, &status);
  const bool is_carried = place != kSoldPathIsHosts;
  *member = kSoldNoLibrary;
  for (uint32_t i = 1; place > 0 && i < LibraryCount(); ++i) {
    if (IsMember(i) && --place == 0) *member = i;
  }
  return is_carried;
}

bool Stat(const char* path, struct FileStatus* status) {
  const int32_t answer = LookUp(path, status);
  if (answer != kSoldPathIsHosts) return answer != kSoldPathIsHidden;
  return SystemCall(kSysFstatat, kWorkingFolder, (uint64_t)path, (uint64_t)status, 0, 0) == 0;
}

bool Exists(const char* path) {
  struct FileStatus status;
  return Stat(path, &status);
}

bool AreOneFile(const char* a, const char* b) {
  struct FileStatus first;
  struct FileStatus second;
  return Stat(a, &first) && Stat(b, &second) && first.device == second.device &&
         first.inode == second.inode;
}

static bool Fits(const struct DiskFile* file, uint64_t offset, uint64_t size) {
  return offset <= file->size && size <= file->size - offset;
}

static void Identify(struct DiskFile* file) {
  const struct ElfHeader* elf = (const struct ElfHeader*)file->bytes;
  if (!Fits(file, 0, sizeof *elf) || After(elf->identification, "\177ELF\2\1") == NULL ||
      elf->machine != kMachine ||
      !Fits(file, elf->program_headers, elf->program_header_count * sizeof(struct ProgramHeader))) {
    return;
  }
  file->kind = kLibrary;
  for (uint32_t i = 0; i < elf->program_header_count; ++i) {
    struct ProgramHeader header;
    Copy(&header, file->bytes + elf->program_headers + i * sizeof header, sizeof header);
    if (header.type != kPtNote || !Fits(file, header.offset, header.file_size)) continue;
    const char* notes = file->bytes + header.offset;
    if (FindNote(notes, &header, "sold", kStandInNote).contents != NULL) file->kind = kStandIn;
    if (file->build_id.size == 0) file->build_id = FindNote(notes, &header, "GNU", kBuildIdNote);
  }
}

struct DiskFile OpenDiskFile(const char* path) {
  struct DiskFile file = {.kind = kNoLibraryThere};
  struct FileStatus status;
  uint32_t member = kSoldNoLibrary;
  if (IsCarriedPath(path, &member) && member != kSoldNoLibrary) file.kind = kStandIn;
  if (!Stat(path, &status) || status.size == 0) return file;
  const long descriptor = SystemCall(kSysOpenat, kWorkingFolder, (uint64_t)path, kOpenFlags, 0, 0);
  if (descriptor < 0) return file;
  const long start = SystemCall(kSysMmap, 0, status.size, kRead, kPrivate, descriptor);
  SystemCall(kSysClose, descriptor, 0, 0, 0, 0);
  if (start < 0) return file;
  file.bytes = (const char*)start;
  file.size = status.size;
  Identify(&file);
  return file;
}

void CloseDiskFile(const struct DiskFile* file) {
  if (file->bytes != NULL) Unmap(file->bytes, file->size);
}

bool IsLoadable(const char* path) {
  const struct DiskFile file = OpenDiskFile(path);
  CloseDiskFile(&file);
  return file.kind != kNoLibraryThere;
}

// xxHash64 with the seed 0, as its specification has it.
#define PRIME_1 0x9e3779b185ebca87
#define PRIME_2 0xc2b2ae3d27d4eb4f
#define PRIME_3 0x165667b19e3779f9
#define PRIME_4 0x85ebca77c2b2ae63
#define PRIME_5 0x27d4eb2f165667c5
#define ROTATE __builtin_rotateleft64

static uint64_t Mix(uint64_t lane, uint64_t word) {
  return ROTATE(lane + word * PRIME_2, 31) * PRIME_1;
}

// `bytes` are aligned, and at least 32.
static uint64_t Digest(const char* bytes, uint64_t size) {
  const uint64_t* word = (const uint64_t*)bytes;
  uint64_t lanes[] = {PRIME_1 + PRIME_2, PRIME_2, 0, 0 - PRIME_1};
  for (uint64_t i = 0; i < size / 32 * 4; ++i) lanes[i % 4] = Mix(lanes[i % 4], *word++);
  uint64_t hash =
      ROTATE(lanes[0], 1) + ROTATE(lanes[1], 7) + ROTATE(lanes[2], 12) + ROTATE(lanes[3], 18);
  for (int i = 0; i < 4; ++i) hash = (hash ^ Mix(0, lanes[i])) * PRIME_1 + PRIME_4;
  hash += size;
  for (uint64_t i = 0; i < size % 32 / 8; ++i)
    hash = ROTATE(hash ^ Mix(0, *word++), 27) * PRIME_1 + PRIME_4;
  if (size % 8 >= 4) hash = ROTATE(hash ^ *(const uint32_t*)word * PRIME_1, 23) * PRIME_2 + PRIME_3;
  for (uint64_t i = size - size % 4; i < size; ++i)
    hash = ROTATE(hash ^ (uint8_t)bytes[i] * (uint64_t)PRIME_5, 11) * PRIME_1;
  hash = (hash ^ hash >> 33) * PRIME_2;
  hash = (hash ^ hash >> 29) * PRIME_3;
  return hash ^ hash >> 32;
}

static uint64_t DigestOf(struct DiskFile* file) {
  if (!file->has_digest) file->digest = Digest(file->bytes, file->size);
  file->has_digest = true;
  return file->digest;
}

bool IsOriginalOf(struct DiskFile* file, uint32_t member) {
  if (file->kind != kLibrary) return false;
  const struct SoldIdentity* identity = IdentityOf(member);
  const char* digits = String(identity->build_id);
  if (*digits == '\0')
    return file->size == identity->file_size && DigestOf(file) == identity->digest;
  if (Length(digits) != 2 * file->build_id.size) return false;
  for (uint64_t i = 0; digits[i] != '\0'; ++i) {
    const uint8_t byte = (uint8_t)file->build_id.contents[i / 2];
    if (digits[i] != "0123456789abcdef"[i % 2 == 0 ? byte >> 4 : byte & 15]) return false;
  }
  return true;
}
