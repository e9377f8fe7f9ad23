// The only machine code that sold writes: the pieces of a PLT. Each begins with a landing pad.
#pragma once

#include "target/target.h"

namespace sold {

constexpr uint64_t kStubSize = 16;
constexpr uint64_t kStubHeaderSize = 32;

// The loader fills the second and third word of the GOT; slots for calls follow.
constexpr uint64_t kReservedGotWords = 3;

class StubWriter {
 public:
  virtual ~StubWriter() = default;

  // Enters the loader's lazy resolver.
  virtual void WriteHeader(uint8_t* out, uint64_t address, uint64_t got) const = 0;
  // Goes to the header, naming entry `index` of DT_JMPREL.
  virtual void WriteLazyStub(uint8_t* out, uint64_t address, uint32_t index, uint64_t header,
                             uint64_t got) const = 0;
  // Jumps to the address in `slot`.
  virtual void WriteJumpStub(uint8_t* out, uint64_t address, uint64_t slot) const = 0;
};

const StubWriter& X86_64StubWriter();
const StubWriter& AArch64StubWriter();

inline const StubWriter& StubWriterFor(const Target& target) {
  return &target == &X86_64() ? X86_64StubWriter() : AArch64StubWriter();
}

}  // namespace sold
