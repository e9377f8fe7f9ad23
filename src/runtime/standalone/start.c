// SPDX-License-Identifier: 0BSD
// Starts the carried loader as the kernel would have, had the program named it in PT_INTERP.
#include "runtime/standalone/launcher.h"

enum { kAtPhdr = 3, kAtPhnum = 5, kAtPagesz = 6, kAtBase = 7, kAtEntry = 9 };
enum { kLoader = 0 };

struct AuxiliaryEntry {
  uint64_t type;
  uint64_t value;
};

static const char* const* Environment(uint64_t* stack) {
  const uint64_t argc = stack[0];
  return (const char* const*)(stack + 1 + argc + 1);
}

static struct AuxiliaryEntry* AuxiliaryVector(uint64_t* stack) {
  const char* const* variable = Environment(stack);
  while (*variable != NULL) ++variable;
  return (struct AuxiliaryEntry*)(variable + 1);
}

// glibc loads a C library for an auditor before the program's, and only the first is patched.
static bool IsAudited(uint64_t* stack) {
  const bool is_glibc = *String(Header()->locales) != '\0';
  for (const char* const* variable = Environment(stack); *variable != NULL; ++variable) {
    const char* auditors = After(*variable, "LD_AUDIT=");
    if (auditors != NULL && *auditors != '\0') return is_glibc;
  }
  return false;
}

static void DescribeProgram(struct AuxiliaryEntry* vector) {
  for (struct AuxiliaryEntry* entry = vector; entry->type != 0; ++entry) {
    if (entry->type == kAtPagesz) State()->page_size = entry->value;
    if (entry->type == kAtPhdr) entry->value = Loaded(Header()->program_headers);
    if (entry->type == kAtPhnum) entry->value = Header()->program_header_count;
    if (entry->type == kAtBase) entry->value = Loaded(File(kLoader)->reserved);
    if (entry->type == kAtEntry) entry->value = Loaded(Header()->program_entry);
  }
}

static void Die(const char* message) {
  WriteAll(2, message, Length(message));
  SystemCall(kSysExitGroup, 127, 0, 0, 0, 0);
}

// Returns where to go on.
uint64_t Start(uint64_t* stack) {
  // Run as "ld.so program", it has been loaded already, with the host's C library. Every loader
  // leaves its mark in DT_DEBUG.
  if (*(const uint64_t*)Loaded(Header()->debug_word) != 0) {
    if (Header()->nodes.count != 0)
      Die("sold launcher: run this program itself; under another loader it lacks its files\n");
    return Loaded(Header()->program_entry);
  }

  if (Header()->nodes.count != 0 && IsAudited(stack))
    Die("sold launcher: unset LD_AUDIT; under an auditor this program lacks its files\n");

  DescribeProgram(AuxiliaryVector(stack));
  const uint64_t entry = LoadIntoReservedRange(kLoader);
  if (entry == 0) Die("sold launcher: cannot map the carried loader\n");
  return entry;
}

ASSEMBLY_FUNCTION(launcher_entry, LAUNCHER_ENTRY_CODE);
