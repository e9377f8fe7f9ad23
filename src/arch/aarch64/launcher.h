// SPDX-License-Identifier: 0BSD
// The launcher's machine-specific parts for AArch64.
#pragma once

#include "arch/aarch64/runtime.h"

enum {
  kSysFcntl = 25,
  kSysFaccessat = 48,
  kSysLseek = 62,
  kSysRead = 63,
  kSysPread = 67,
  kSysFstat = 80,
  kSysUtimensat = 88,
  kSysGeteuid = 175,
  kSysGetegid = 177,
  kSysMremap = 216,
  kSysPrlimit = 261,
  kSysMemfdCreate = 279,
  // This machine has only the forms that take a folder.
  kSysOpen = -1,
  kSysStat = -2,
  kSysAccess = -3,
};

enum { kOpenFolder = 040000, kOpenNoFollow = 0100000 };

#define FILE_CALLS "arch/aarch64/file_calls.def"
#define GLIBC_LOADER "/lib/ld-linux-aarch64.so.1"
#define MUSL_LOADER "/lib/ld-musl-aarch64.so.1"

struct Time {
  int64_t seconds;
  uint64_t nanoseconds;
};

// The kernel's struct stat.
struct Status {
  uint64_t device, inode;
  uint32_t mode, links, user, group;
  uint64_t special_device, padding, size, block_size, blocks;
  struct Time accessed, modified, changed;
  uint64_t unused;
};

// clang-format off
// The stack holds argc, argv, envp and the auxiliary vector. x0 is zero if the kernel has started
// the process, and otherwise the exit handler of the loader that has.
#define LAUNCHER_ENTRY_CODE                                                 \
  "  bti jc\n"                                                          \
  "  mov x19, x0\n"                                                     \
  "  mov x0, sp\n"                                                      \
  "  bl Start\n"                                                        \
  "  mov x16, x0\n"                                                     \
  "  mov x0, x19\n"                                                     \
  "  mov x30, xzr\n"                                                    \
  "  br x16\n"

// A trampoline calls this with the registers of a system call, and has saved x16 and x30. It
// changes no other but x0. x16 is zero if the call has been answered.
#define LAUNCHER_SERVE_CODE(function)                                       \
  "  stp x8, x0, [sp, #-160]!\n"                                        \
  "  stp x1, x2, [sp, #16]\n"                                           \
  "  stp x3, x4, [sp, #32]\n"                                           \
  "  stp x5, x6, [sp, #48]\n"                                           \
  "  stp x7, x9, [sp, #64]\n"                                           \
  "  stp x10, x11, [sp, #80]\n"                                         \
  "  stp x12, x13, [sp, #96]\n"                                         \
  "  stp x14, x15, [sp, #112]\n"                                        \
  "  stp x17, x18, [sp, #128]\n"                                        \
  "  mrs x9, nzcv\n"                                                    \
  "  stp x9, x30, [sp, #144]\n"                                         \
  "  mov x0, sp\n"                                                      \
  "  bl " #function "\n"                                                \
  "  and w16, w0, #1\n"                                                 \
  "  eor w16, w16, #1\n"                                                \
  "  ldp x9, x30, [sp, #144]\n"                                         \
  "  msr nzcv, x9\n"                                                    \
  "  ldp x17, x18, [sp, #128]\n"                                        \
  "  ldp x14, x15, [sp, #112]\n"                                        \
  "  ldp x12, x13, [sp, #96]\n"                                         \
  "  ldp x10, x11, [sp, #80]\n"                                         \
  "  ldp x7, x9, [sp, #64]\n"                                           \
  "  ldp x5, x6, [sp, #48]\n"                                           \
  "  ldp x3, x4, [sp, #32]\n"                                           \
  "  ldp x1, x2, [sp, #16]\n"                                           \
  "  ldp x8, x0, [sp], #160\n"                                          \
  "  ret\n"

// The same for the arguments of the cancellable routine: a flag, the number, and six more. It keeps all
// of those, unless it has answered.
#define LAUNCHER_SERVE_CANCELLABLE_CODE                                     \
  "  stp x0, x1, [sp, #-80]!\n"                                          \
  "  stp x2, x3, [sp, #16]\n"                                            \
  "  stp x4, x5, [sp, #32]\n"                                            \
  "  stp x6, x7, [sp, #48]\n"                                            \
  "  str x30, [sp, #64]\n"                                               \
  "  mov x8, x1\n"                                                       \
  "  ldp x0, x1, [sp, #16]\n"                                            \
  "  ldp x2, x3, [sp, #32]\n"                                            \
  "  ldp x4, x5, [sp, #48]\n"                                            \
  "  bl launcher_serve_files\n"                                          \
  "  cbz x16, 1f\n"                                                      \
  "  ldp x0, x1, [sp]\n"                                                 \
  "  ldp x2, x3, [sp, #16]\n"                                            \
  "  ldp x4, x5, [sp, #32]\n"                                            \
  "  1: ldr x30, [sp, #64]\n"                                            \
  "  add sp, sp, #80\n"                                                  \
  "  ret\n"
// clang-format on

struct Call {
  long number;
  uint64_t arguments[6];
};

static inline void SetResult(struct Call* call, long result) { call->arguments[0] = result; }
