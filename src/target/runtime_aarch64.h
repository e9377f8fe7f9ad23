// SPDX-License-Identifier: 0BSD
// The runtime's machine-specific parts for AArch64.
#pragma once

#include <stdint.h>

enum {
  kSysWrite = 64,
  kSysExitGroup = 94,
  kSysFutex = 98,
  kSysGetpid = 172,
  kSysMprotect = 226,
  kSysMadvise = 233,
};

enum { kLargestPage = 65536 };

static inline long SystemCall(long number, uint64_t a, uint64_t b, uint64_t c, uint64_t d) {
  register long x8 __asm__("x8") = number;
  register uint64_t x0 __asm__("x0") = a;
  register uint64_t x1 __asm__("x1") = b;
  register uint64_t x2 __asm__("x2") = c;
  register uint64_t x3 __asm__("x3") = d;
  __asm__ volatile("svc 0" : "+r"(x0) : "r"(x8), "r"(x1), "r"(x2), "r"(x3) : "memory");
  return (long)x0;
}

static inline uint64_t ThreadPointer(void) { return (uint64_t)__builtin_thread_pointer(); }

// An IFUNC resolver gets AT_HWCAP, with a bit that announces a second argument with more.
static inline void* CallResolver(void* resolver, uint64_t (*getauxval)(uint64_t)) {
  enum { kAtHwcap = 16, kAtHwcap2 = 26 };
  const uint64_t more[] = {3 * sizeof(uint64_t), getauxval(kAtHwcap), getauxval(kAtHwcap2)};
  return ((void* (*)(uint64_t, const uint64_t*))resolver)(more[1] | 1UL << 62, more);
}

// A program's entry point. The stack holds argc, argv and envp, and x0 the loader's exit handler.
#define SOLD_ENTRY_CODE    \
  "  .cfi_undefined x30\n" \
  "  bti c\n"              \
  "  mov x29, #0\n"        \
  "  mov x19, x0\n"        \
  "  mov x0, sp\n"         \
  "  bl sold_enter\n"      \
  "  mov x16, x0\n"        \
  "  mov x0, x19\n"        \
  "  br x16\n"
