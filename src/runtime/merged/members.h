// SPDX-License-Identifier: 0BSD
// Who each member is: its home and its names, the file that it came from, and its errors.
#pragma once

#include "runtime/merged/loader.h"

#pragma GCC visibility push(hidden)

static inline const struct ProgramHeader* HeadersOf(uint32_t member) {
  return (const struct ProgramHeader*)At(sold_tables.member_headers.address) +
         IdentityOf(member)->headers.first;
}

// As glibc has it, in messages and for dladdr.
static inline const char* ProgramName(void) {
  const char* name = State()->argv != NULL ? State()->argv[0] : NULL;
  return name != NULL ? name : "<program name unknown>";
}

// disk_files.c

// The start of struct stat, which is the same on every machine, and room for the rest.
struct FileStatus {
  uint64_t device;
  uint64_t inode;
  uint64_t unused[4];
  uint64_t size;
  uint64_t rest[11];
};
bool Stat(const char* path, struct FileStatus* status);
bool Exists(const char* path);
// Whether --add-file has the say on a path. If so, `member` is the one that is there, or
// kSoldNoLibrary.
bool IsCarriedPath(const char* path, uint32_t* member);
bool AreOneFile(const char* a, const char* b);

enum DiskFileKind { kNoLibraryThere, kStandIn, kLibrary };
struct DiskFile {
  enum DiskFileKind kind;
  const char* bytes;
  uint64_t size;
  struct Note build_id;
  uint64_t digest;
  bool has_digest;
};
struct DiskFile OpenDiskFile(const char* path);
void CloseDiskFile(const struct DiskFile* file);
bool IsLoadable(const char* path);
// Whether it is the file that was merged as this member.
bool IsOriginalOf(struct DiskFile* file, uint32_t member);

// homes.c
void FindOwnHome(void);
const char* HomeOf(uint32_t number);
void SetHome(uint32_t number, const char* name);
struct SoldLibraryState* HandleOf(uint32_t number);
struct SoldLinkMap* LinkMapOf(uint32_t number, struct SoldLinkMap* real);
void AppendOrigin(struct Path* path, uint32_t number);
// Appends `size` bytes of a path in which $ORIGIN is `owner`'s folder. False if that is not
// allowed.
bool AppendExpanded(struct Path* path, const char* text, size_t size, uint32_t owner);

// search.c. `asker` may be kSoldNoLibrary.
bool SearchAs(uint32_t asker, const char* name, bool (*accept)(const char* path),
              struct Path* found);
// Tries the folder in which the merge found a kept library.
bool SearchWhereFound(uint32_t number, const char* name, struct Path* found);
// What to give the loader for an outside file that is loaded under `name`; null if none is.
const char* NameOfLoadedFile(const char* name);
void* OpenFileAs(uint32_t asker, const char* name, int mode, DlopenFunction open);

// which.c. These give kSoldNoLibrary for what belongs to the loader.

// A library of the tables that is loaded under this name or path. If there is none, `has_namesake`
// is set if some member has that file name. This makes no system call.
uint32_t LibraryLoadedAs(const char* name, bool* has_namesake);
void LearnName(uint32_t number, const char* name);
uint32_t MemberAtPath(const char* path);
uint32_t MemberNamed(uint32_t asker, const char* name);

// errors.c
void ClearError(void);
void SetError(uint32_t number, const char* problem);
void SetUndefinedError(uint32_t number, const struct Query* query);
__attribute__((noreturn)) void DieOfUndefinedSymbol(uint32_t number, const struct Query* query);

// dladdr.c. This is dladdr1.
enum Asker { kMemberAsks, kRuntimeAsks };
int DescribeAddress(const void* address, struct AddressInfo* info, void** extra, int request,
                    enum Asker asker);

#pragma GCC visibility pop
