// The root's sections that are not loaded, and that mean something to the program or its users
// rather than to linkers and debuggers: .comment is left out, and a Rust program's
// list of its dependencies is kept.
#include "chunks/chunks.h"
#include "elf/sections.h"

namespace sold {
namespace {

bool IsPayload(const InputSection& section) {
  return section.header.sh_type == SHT_PROGBITS && (section.header.sh_flags & SHF_ALLOC) == 0 &&
         !StartsWithAny(section.name, {".debug", ".zdebug", ".gnu", ".gdb_index", ".stab",
                                       ".comment", ".note", ".ctf", ".BTF"});
}

class Payload final : public Chunk {
 public:
  explicit Payload(const InputSection& input)
      : Chunk({std::string(input.name),
               SHT_PROGBITS,
               0,
               {},
               0,
               input.header.sh_flags & SHF_COMPRESSED},
              {Region::kUnloaded, input.contents.size()}),
        contents_(input.contents) {}

  void Write(const Image& /*image*/, MutableBytes out) const override {
    llvm::copy(contents_, out.begin());
  }

 private:
  Bytes contents_;
};

}  // namespace

Error AddPayloads(const Plan& plan, Workers& /*workers*/, Chunks& chunks) {
  const ElfFile& root = *plan.closure.root().file;
  uint64_t budget = root.bytes().size();  // sections may name the same bytes over and over
  for (const InputSection& section : ReadSections(root)) {
    if (!IsPayload(section) || section.contents.size() > budget) continue;
    budget -= section.contents.size();
    AddChunk<Payload>(chunks, section);
  }
  return Ok();
}

}  // namespace sold
