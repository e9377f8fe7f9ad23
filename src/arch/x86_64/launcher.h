// SPDX-License-Identifier: 0BSD
// The launcher's machine-specific parts for x86-64.
#pragma once

#include "arch/x86_64/runtime.h"

// arch/x86_64/sites.cc has to redirect each call that serve.c answers.
enum {
  kSysRead = 0,
  kSysOpen = 2,
  kSysStat = 4,
  kSysFstat = 5,
  kSysLseek = 8,
  kSysPread = 17,
  kSysAccess = 21,
  kSysMremap = 25,
  kSysFcntl = 72,
  kSysGeteuid = 107,
  kSysGetegid = 108,
  kSysFaccessat = 269,
  kSysUtimensat = 280,
  kSysPrlimit = 302,
  kSysMemfdCreate = 319,
};

enum { kOpenFolder = 0200000, kOpenNoFollow = 0400000 };

#define FILE_CALLS "arch/x86_64/file_calls.def"
#define GLIBC_LOADER "/lib64/ld-linux-x86-64.so.2"
#define MUSL_LOADER "/lib/ld-musl-x86_64.so.1"

struct Time {
  int64_t seconds;
  uint64_t nanoseconds;
};

// The kernel's struct stat.
struct Status {
  uint64_t device, inode, links;
  uint32_t mode, user, group;
  uint64_t special_device, size, block_size, blocks;
  struct Time accessed, modified, changed;
  uint64_t unused[3];
};

// clang-format off
// The stack holds argc, argv, envp and the auxiliary vector. %rdx is zero if the kernel has started
// the process, and otherwise the exit handler of the loader that has.
#define LAUNCHER_ENTRY_CODE                                                 \
  "  endbr64\n"                                                         \
  "  mov %rdx, %r12\n"                                                  \
  "  mov %rsp, %r13\n"                                                  \
  "  mov %rsp, %rdi\n"                                                  \
  "  and $-16, %rsp\n"                                                  \
  "  call Start\n"                                                      \
  "  mov %r13, %rsp\n"                                                  \
  "  mov %r12, %rdx\n"                                                  \
  "  jmp *%rax\n"

// A trampoline calls this with the registers of a system call. Like the instruction, it changes
// only %rax, %rcx and %r11. %rcx is zero if the call has been answered.
#define LAUNCHER_SERVE_CODE(function)                                       \
  "  pushfq\n"                                                          \
  "  .irp each, r9, r8, r10, rdx, rsi, rdi, rax, rbp\n"                 \
  "  push %\\each\n"                                                    \
  "  .endr\n"                                                           \
  "  mov %rsp, %rbp\n"                                                  \
  "  lea 8(%rbp), %rdi\n"                                               \
  "  and $-16, %rsp\n"                                                  \
  "  call " #function "\n"                                              \
  "  movzbl %al, %ecx\n"                                                \
  "  xor $1, %ecx\n"                                                    \
  "  mov %rbp, %rsp\n"                                                  \
  "  .irp each, rbp, rax, rdi, rsi, rdx, r10, r8, r9\n"                 \
  "  pop %\\each\n"                                                     \
  "  .endr\n"                                                           \
  "  popfq\n"                                                           \
  "  ret\n"

// The same for the arguments of the cancellable routine: a flag, the number, and six more, of which two
// are on the stack, past two return addresses. It keeps all of those. %r11 is zero if it has answered.
#define LAUNCHER_SERVE_CANCELLABLE_CODE                                     \
  "  .irp each, rdi, rsi, rdx, rcx, r8, r9\n"                            \
  "  push %\\each\n"                                                     \
  "  .endr\n"                                                            \
  "  mov %rsi, %rax\n"                                                   \
  "  mov %rdx, %rdi\n"                                                   \
  "  mov %rcx, %rsi\n"                                                   \
  "  mov %r8, %rdx\n"                                                    \
  "  mov %r9, %r10\n"                                                    \
  "  mov 64(%rsp), %r8\n"                                                \
  "  mov 72(%rsp), %r9\n"                                                \
  "  call launcher_serve_files\n"                                        \
  "  mov %rcx, %r11\n"                                                   \
  "  .irp each, r9, r8, rcx, rdx, rsi, rdi\n"                            \
  "  pop %\\each\n"                                                      \
  "  .endr\n"                                                            \
  "  ret\n"
// clang-format on

struct Call {
  union {
    long number;
    long result;
  };
  uint64_t arguments[6];
};

static inline void SetResult(struct Call* call, long result) { call->result = result; }
