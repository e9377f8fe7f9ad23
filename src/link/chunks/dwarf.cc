// What debuggers read of the members.
#include "base/path.h"
#include "link/chunks/chunks.h"
#include "link/chunks/tables.h"

namespace sold {
namespace {

// The members' DWARF, which has been joined already, and the link to a file that holds it instead.

// A large section is several of these, so that threads can share it.
class DwarfBytes final : public Chunk {
 public:
  DwarfBytes(Section section, Bytes bytes, uint64_t alignment)
      : Chunk(std::move(section), {Region::kUnloaded, bytes.size(), alignment}), bytes_(bytes) {}

  void Write(const Image& /*image*/, MutableBytes out) const override {
    llvm::copy(bytes_, out.begin());
  }

 private:
  Bytes bytes_;
};

}  // namespace

Error AddDwarf(const Plan& plan, Workers& /*workers*/, Chunks& chunks) {
  constexpr size_t kLargestChunk = 8 << 20;
  for (size_t i = 0; i < dwarf::kSectionCount; ++i) {
    const auto [bytes, compressed] = plan.dwarf[i];
    Section section = SharedSection(dwarf::kSectionNames[i]);
    if (compressed) section.extra_flags = SHF_COMPRESSED;
    for (size_t at = 0; at < bytes.size(); at += kLargestChunk)
      AddChunk<DwarfBytes>(chunks, section, bytes.drop_front(at).take_front(kLargestChunk),
                           compressed ? kWord : 1);
  }
  return Ok();
}

// A name, and that file's checksum. The file has the build id, and so can be written only later.
Error AddDebugLink(const Plan& plan, Workers& /*workers*/, Chunks& chunks) {
  if (plan.output.debug_file.empty()) return Ok();
  Buffer link = BytesOf(FileName(plan.output.debug_file)).vec();
  link.resize(AlignUp(link.size() + 1, sizeof(uint32_t)) + sizeof(uint32_t));
  AddChunk<BytesChunk>(chunks, SharedSection(section::kDebugLink), Region::kUnloaded,
                       std::move(link), sizeof(uint32_t));
  return Ok();
}

}  // namespace sold
