// SPDX-License-Identifier: 0BSD
// The launcher is the first code of a standalone program to run, and has no C library. It does the
// kernel's job of loading the loader, and then stands in for the disk:
//
//   kernel      maps the file, which has no PT_INTERP, and jumps to launcher_entry
//   start.c     puts the loader in its reserved range, describes the program to it, and jumps there
//   loader      openat("/lib/x86_64-linux-gnu/libc.so.6"), through a trampoline
//   serve.c     knows that name, and answers with a made-up descriptor; and so for read and fstat
//   loader      mmap of each segment
//   map.c       moves those pages out of the program's own mapping, or copies them
//   loader      relocates everything, and jumps to the merged program's entry point
//
//   libc        opens a character set or a locale, and with --add-file, any path at all
//   own_files.c, files.c   answer with a copy in memory, if tree.c finds that the file is carried
//
// The loader makes all its calls under its own lock, so the state here needs none. What libc asks
// for touches no state.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "runtime/merged/text.h"
#include "runtime/standalone/tables.h"

#include SOLD_MACHINE_HEADER

#pragma GCC visibility push(hidden)

#define ASSEMBLY_FUNCTION(name, code) \
  __asm__(".text\n.balign 4\n.globl " #name "\n.hidden " #name "\n" #name ":\n" code)

enum { kRead = 1, kWrite = 2, kExecute = 4 };
enum { kMapPrivate = 2, kMapFixed = 0x10, kMapAnonymous = 0x20, kMapPopulate = 0x8000 };

enum { kWorkingFolder = -100 };  // AT_FDCWD
enum { kNoFollow = 0x100 };      // AT_SYMLINK_NOFOLLOW
enum { kCloseOnExec = 02000000 };
enum { kTypeBits = 0170000, kFolder = 0040000, kRegularFile = 0100000, kLink = 0120000 };
// The kernel has no devices of these numbers.
enum { kDeviceOfLibraries = 0x7fff0000, kDeviceOfNodes };

// Linux's numbers for errors, as system calls return them.
enum {
  kNoEntry = -2,
  kNoMemory = -12,
  kNoAccess = -13,
  kExists = -17,
  kOtherDevice = -18,
  kNotFolder = -20,
  kIsFolder = -21,
  kInvalid = -22,
  kTooLarge = -27,
  kNoSpace = -28,
  kReadOnly = -30,
  kNameTooLong = -36,
  kNoSuchCall = -38,
  kTooManyLinks = -40,
  kNoData = -61,
};

extern const char launcher_note[];

static inline const struct PayloadHeader* Header(void) {
  return (const struct PayloadHeader*)(launcher_note + kPayloadNoteHeaderSize);
}
static inline uint64_t Loaded(uint64_t address) {
  return (uint64_t)Header() - Header()->address + address;
}
static inline const void* Items(struct PayloadArray array) {
  return (const char*)Header() + array.offset;
}
static inline const char* String(uint32_t offset) {
  return (const char*)Items(Header()->strings) + offset;
}
static inline const struct PayloadFile* File(uint32_t file) {
  return (const struct PayloadFile*)Items(Header()->files) + file;
}
static inline const char* Contents(uint32_t file) {
  return (const char*)Loaded(Header()->store + File(file)->position);
}
static inline struct PayloadState* State(void) {
  return (struct PayloadState*)Loaded(Header()->state);
}
static inline struct PayloadFileState* StateOf(uint32_t file) {
  return (struct PayloadFileState*)(State() + 1) + file;
}

static inline bool Failed(long result) { return (unsigned long)result > -4096UL; }
static inline uint64_t Least(uint64_t a, uint64_t b) { return a < b ? a : b; }

static inline bool Answer(struct Call* call, long result) {
  SetResult(call, result);
  return true;
}

static inline long StatOnHost(const char* path, struct Status* status, uint64_t flags) {
  return SystemCall(kSysFstatat, kWorkingFolder, (uint64_t)path, (uint64_t)status, flags, 0);
}

// Each function that is named Serve returns whether it has answered. If not, the trampoline makes
// the real call.

// own_files.c
bool IsHiddenPath(const char* path);
bool BeginsWithAny(const char* text, struct PayloadArray prefixes);

// files.c
bool ServeFiles(struct Call* call);
int32_t launcher_look_up(const char* path, void* status);

// map.c
bool WriteAll(long descriptor, const char* bytes, uint64_t size);
// A file in memory that may grow to `size`. `ulimit -f` applies to those too, and the kernel kills
// a process that passes it, so that is an error here.
long CreateMemoryFile(const char* name, uint64_t size, bool closes_on_exec);
// Does what mmap would do with a descriptor for the file.
long MapFile(uint32_t file, uint64_t address, uint64_t size, uint64_t protection, uint64_t flags,
             uint64_t offset);
// Does what the kernel does with an interpreter. Returns its entry point, or 0.
uint64_t LoadIntoReservedRange(uint32_t file);
