// SPDX-License-Identifier: 0BSD
// Other ELF files: those that the loader has loaded, and those on disk.
#pragma once

#include "runtime/runtime.h"

#pragma GCC visibility push(hidden)

enum { kPtLoad = 1, kPtDynamic = 2, kPtNote = 4, kPtTls = 7, kPtGnuEhFrame = 0x6474e550 };

struct ProgramHeader {
  uint32_t type;
  uint32_t flags;
  uint64_t offset, address, physical_address, file_size, memory_size, alignment;
};

// struct dl_phdr_info
struct ObjectInfo {
  uint64_t bias;
  const char* name;
  const struct ProgramHeader* headers;
  uint16_t header_count;
  uint64_t files_added;
  uint64_t files_removed;
  uint64_t tls_module;
  const char* tls_block;  // the calling thread's; null until it has used it
};
typedef int (*ObjectCallback)(struct ObjectInfo* info, size_t size, void* data);
#define REAL_DL_ITERATE_PHDR ((int (*)(ObjectCallback, void*))Imports()[kSoldRealIteratePhdr])

static inline const struct ProgramHeader* HeadersOf(uint32_t member) {
  return (const struct ProgramHeader*)At(sold_tables.member_headers.address) +
         IdentityOf(member)->headers.first;
}

enum { kBuildIdNote = 3, kManifestNote = 0x444c4f53, kStandInNote = 0x42555453 };
struct Note {
  const char* contents;  // null if there is no such note
  uint64_t size;
};

// loaded_files.c

struct LoadedFile {
  struct ObjectInfo info;
  const char* name;   // empty for a glibc program
  uint32_t position;  // in load order
};

// The first that passes `test`.
bool FindFile(bool (*test)(const struct LoadedFile* file, const void* data), const void* data,
              struct LoadedFile* found);
// The file that has this address in a segment, or in the calling thread's copy of its TLS block.
bool FindFileAt(const void* address, struct LoadedFile* found);
uint32_t CountFiles(void);
bool IsSelf(const struct LoadedFile* file);
// By its soname or its file name.
bool AnswersTo(const struct LoadedFile* file, const char* name);
bool Needs(const struct LoadedFile* file, const struct LoadedFile* other);
enum Versions { kAtAnyVersion, kWithoutVersion };
bool Defines(const struct LoadedFile* file, const char* name, enum Versions versions);
struct Note FindLoadedNote(const struct LoadedFile* file, const char* owner, uint32_t type);

// disk_files.c

// The start of struct stat, which is the same on every target, and room for the rest.
struct FileStatus {
  uint64_t device;
  uint64_t inode;
  uint64_t unused[4];
  uint64_t size;
  uint64_t rest[11];
};
bool Stat(const char* path, struct FileStatus* status);
bool Exists(const char* path);
bool AreOneFile(const char* a, const char* b);

enum DiskFileKind { kNoLibraryThere, kStandIn, kLibrary };
struct DiskFile {
  enum DiskFileKind kind;
  const char* bytes;
  uint64_t size;
  struct Note build_id;
};
struct DiskFile OpenDiskFile(const char* path);
void CloseDiskFile(const struct DiskFile* file);
bool IsLoadable(const char* path);
// Whether it is the file that was merged as this member.
bool IsOriginalOf(const struct DiskFile* file, uint32_t member);
// `notes` are the contents of a PT_NOTE.
struct Note FindNote(const char* notes, const struct ProgramHeader* segment, const char* owner,
                     uint32_t type);

#pragma GCC visibility pop
