// SPDX-License-Identifier: 0BSD
// The runtime's machine-specific parts for x86-64.
#pragma once

#include <stdint.h>

enum {
  kSysWrite = 1,
  kSysMprotect = 10,
  kSysMadvise = 28,
  kSysGetpid = 39,
  kSysFutex = 202,
  kSysExitGroup = 231,
};

enum { kLargestPage = 4096 };

static inline long SystemCall(long number, uint64_t a, uint64_t b, uint64_t c, uint64_t d) {
  register uint64_t r10 __asm__("r10") = d;
  __asm__ volatile("syscall"
                   : "+a"(number)
                   : "D"(a), "S"(b), "d"(c), "r"(r10)
                   : "rcx", "r11", "memory");
  return number;
}

static inline uint64_t ThreadPointer(void) {
  uint64_t pointer = 0;
  __asm__("mov %%fs:0, %0" : "=r"(pointer));
  return pointer;
}

static inline void* CallResolver(void* resolver, uint64_t (*getauxval)(uint64_t)) {
  (void)getauxval;
  return ((void* (*)(void))resolver)();
}

// A program's entry point. The stack holds argc, argv and envp, and %rdx the loader's exit handler.
// Run as "ld.so program", loaders before glibc 2.36 drop their own argument and so leave the stack
// off by 8. The constructors need it aligned, and the old entry point needs it as it was.
#define SOLD_ENTRY_CODE    \
  "  .cfi_undefined rip\n" \
  "  endbr64\n"            \
  "  xor %ebp, %ebp\n"     \
  "  mov %rdx, %r12\n"     \
  "  mov %rsp, %rdi\n"     \
  "  mov %rsp, %r13\n"     \
  "  and $-16, %rsp\n"     \
  "  call sold_enter\n"    \
  "  mov %r13, %rsp\n"     \
  "  mov %r12, %rdx\n"     \
  "  jmp *%rax\n"
