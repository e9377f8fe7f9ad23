// What differs between machines. No file outside this folder names one.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "formats/elf/elf_file.h"

namespace sold {

// What a dynamic relocation computes. S is the symbol, A the addend and P the place.
enum class RelocKind : uint8_t {
  kNone,
  kRelative,       // bias + A
  kIndirect,       // what the resolver at bias + A returns
  kAbsolute,       // S + A
  kGot,            // S + A, in a GOT slot
  kCall,           // S + A, behind a PLT entry; may be bound at the first call
  kCopy,           // the bytes at S
  kTlsModule,      // the number of S's TLS block
  kTlsOffset,      // S + A within that block
  kTlsStatic,      // S + A from the thread pointer
  kTlsDescriptor,  // two words: a function that finds S + A, and its argument
  kAbsolute32,     // S + A
  kPcRelative32,   // S + A - P
  kSize32,         // the size of S, + A
  kSize64,
  kUnknown,
};

// Whether the loader has to find a symbol for it.
inline bool NamesSymbol(RelocKind kind) {
  return kind > RelocKind::kIndirect && kind != RelocKind::kUnknown;
}

inline bool IsTls(RelocKind kind) {
  return kind >= RelocKind::kTlsModule && kind <= RelocKind::kTlsDescriptor;
}

// How many bytes it writes. For kCopy, that depends on the symbol.
inline uint64_t Width(RelocKind kind) {
  if (kind >= RelocKind::kAbsolute32 && kind <= RelocKind::kSize32) return 4;
  return kind == RelocKind::kTlsDescriptor ? 2 * kWord : kWord;
}

// How a GNU property of the output follows from the members'.
enum class PropertyRule : uint8_t {
  kAll,         // a bit is set if every member sets it: a feature that all the code supports
  kAny,         // if any member does: something that is needed
  kAnyIfKnown,  // the same, unless a member does not say: something that is used
  kForLinkers,  // no loader reads it
  kUnknown,
};

// A standalone program's loader and C library have system calls redirected to the launcher. A
// *site* is the instructions that a jump replaces. The jump leads to a *trampoline* of the site's
// own, which asks the launcher, and goes back. If the launcher declines, the real call is made at
// the stack depth of the original, so it may be one that never returns.
struct Site {
  enum Kind {
    kAroundCall,  // it includes the system call, which the trampoline then makes
    // It ends just before, and the call stays where it is. A thread that blocks in it is then at an
    // address that unwinders know, as cancellation and debuggers need.
    kBeforeCall,
    // It is a branch to the routine that makes all cancellable calls. A signal handler looks at
    // where in that routine a thread is, so none of it may change.
    kToCancellable,
  };

  uint64_t address = 0;    // in its own file
  Bytes code;              // as it was
  size_t call_offset = 0;  // of the system call from there
  Kind kind = kAroundCall;
  uint64_t routine = 0;  // for kToCancellable, that routine's address
};

// Which calls are to be redirected.
enum class Sweep {
  kForLoader,  // those by which libraries are read
  kForFiles,   // those of file_calls.def
};

// Some of a file's code.
struct Code {
  uint64_t address;
  Bytes bytes;
};

// Addresses in the output.
struct Redirection {
  uint64_t site = 0;
  uint64_t trampoline = 0;
  uint64_t server = 0;  // in the launcher
};

// What the systems of the tag manylinux_2_`minor` have: the newest symbol version of each family,
// or a new one without a number.
struct ManylinuxVersions {
  unsigned minor;
  std::string_view versions;
};

class CodeReader;
class CodeWriter;

// The shape of the PLT that sold writes, and of the GOT behind it.
struct PltShape {
  uint64_t header_size;
  uint64_t stub_size;
  uint64_t reserved_got_words;  // for the loader; the slots of lazy calls follow

  uint64_t GotSlotOffset(size_t call) const { return (reserved_got_words + call) * kWord; }
  uint64_t StubOffset(size_t stub) const { return header_size + stub * stub_size; }
};

struct Arch {
  struct Relocation {
    uint32_t type;
    RelocKind kind;
  };

  struct PropertyRange {
    Range types;
    PropertyRule rule;
  };

  uint16_t machine;
  std::string_view name;   // as in multiarch folder names and $PLATFORM
  int32_t ld_cache_flags;  // mark this machine's entries in ld.so.cache
  uint64_t largest_page;   // that a kernel for it may use
  ArrayRef<Relocation> relocations;
  bool slots_take_addends;  // whether kGot and kCall add A
  // TLS blocks lie below the thread pointer, or above it and this many reserved bytes.
  bool tls_below_thread_pointer;
  uint64_t thread_header_size;
  uint64_t thread_alignment;           // the most that dlopen can give to static TLS
  bool stack_executable_by_default;    // without PT_GNU_STACK
  ArrayRef<PropertyRange> properties;  // the machine's own
  uint32_t isa_level_property;      // which of them says what the processor must have; 0 for none
  ArrayRef<int64_t> advisory_tags;  // the machine's dynamic tags that a member can do without
  std::string_view glibc_loader;
  uint8_t no_lazy_binding_mark;  // the bit of st_other for calls that the lazy resolver would spoil
  PltShape plt;
  const CodeWriter& code_writer;
  const CodeReader& code_reader;
  // A call whose number is not plain to see is redirected too.
  Expected<std::vector<Site>> (*find_sites)(ArrayRef<Code> code, Sweep sweep);
  // Whether an .init or .fini section has only the C library's prologue and epilogue. The prologue
  // of glibc's .init also calls the profiler.
  bool (*is_bare_section)(Bytes code, bool calls_profiler);
  unsigned first_manylinux;                        // that pip accepts
  ArrayRef<ManylinuxVersions> manylinux_versions;  // those that came sooner on this machine

  RelocKind Kind(uint32_t type) const {
    for (const Relocation& relocation : relocations) {
      if (relocation.type == type) return relocation.kind;
    }
    return RelocKind::kUnknown;
  }
  int64_t Addend(const Rela& rela, RelocKind kind) const {
    const bool slot = kind == RelocKind::kGot || kind == RelocKind::kCall;
    return slot && !slots_take_addends ? 0 : rela.r_addend;
  }
  // It is a bug to ask for a kind that the machine does not have.
  uint32_t Type(RelocKind kind) const;
  std::string TypeName(uint32_t type) const;
  bool WantsExecutableStack(const ElfFile& file) const;
  uint32_t IsaLevelsNeededBy(const ElfFile& file) const;
  PropertyRule RuleFor(uint32_t property) const;
};

#define MACHINE(name)     \
  namespace name {        \
  const Arch& Describe(); \
  }
#include "arch/machines.def"
#undef MACHINE

ArrayRef<const Arch*> AllArchs();
// Null for a machine that sold does not know.
const Arch* FindArch(uint16_t machine);
std::string KnownArchs();

}  // namespace sold
