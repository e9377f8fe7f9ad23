#include "report/gpu_code.h"

namespace sold {
namespace {

struct FatbinHeader {
  uint32_t magic;
  uint16_t version, header_size;
  uint64_t size;
};

struct FatbinEntry {
  uint16_t kind, version;
  uint32_t header_size;
  uint64_t size;
  uint32_t unused[3];
  uint32_t architecture;
  uint64_t name, flags;
};

// Each returns the size of the container that starts `bytes`.
Expected<uint64_t> CountFatbin(Bytes bytes, GpuCode& counts) {
  constexpr uint16_t kMachineCode = 2;
  constexpr uint64_t kThisArchitectureOnly = 1 << 20;
  constexpr uint64_t kThisFamilyOnly = 1 << 21;
  ASSIGN_OR_RETURN(const auto header, ValueIn<FatbinHeader>(bytes, 0, "a fatbin"));
  ASSIGN_OR_RETURN(Bytes rest,
                   TableIn<uint8_t>(bytes, header.header_size, header.size, "a fatbin"));
  while (!rest.empty()) {
    ASSIGN_OR_RETURN(const auto entry, ValueIn<FatbinEntry>(rest, 0, "an entry"));
    if (entry.header_size < sizeof entry ||
        !Range{0, rest.size()}.Contains(entry.header_size, entry.size)) {
      return Fail("a damaged entry");
    }
    const char* suffix = (entry.flags & kThisArchitectureOnly) != 0 ? "a"
                         : (entry.flags & kThisFamilyOnly) != 0     ? "f"
                                                                    : "";
    ++counts[Cat(entry.kind == kMachineCode ? "sm_"
                 : entry.kind == 1          ? "compute_"
                                            : "lto_",
                 entry.architecture, suffix)];
    rest = rest.drop_front(entry.header_size + entry.size);
  }
  return header.header_size + header.size;
}

constexpr std::string_view kBundleMagic = "__CLANG_OFFLOAD_BUNDLE__";

Expected<uint64_t> CountBundle(Bytes bytes, GpuCode& counts) {
  struct Entry {
    uint64_t offset, size, name_size;
  };
  ASSIGN_OR_RETURN(uint64_t left, ValueIn<uint64_t>(bytes, kBundleMagic.size(), "a bundle"));
  uint64_t at = kBundleMagic.size() + sizeof left;
  uint64_t end = at;
  for (; left > 0; --left) {
    ASSIGN_OR_RETURN(const auto entry, ValueIn<Entry>(bytes, at, "an entry"));
    ASSIGN_OR_RETURN(const Bytes name,
                     TableIn<uint8_t>(bytes, at + sizeof entry, entry.name_size, "a name"));
    RETURN_IF_ERROR(TableIn<uint8_t>(bytes, entry.offset, entry.size, "an object").takeError());
    at += sizeof entry + name.size();
    end = std::max({end, at, entry.size == 0 ? 0 : entry.offset + entry.size});
    // As in hipv4-amdgcn-amd-amdhsa--gfx90a:xnack-
    const std::string_view target =
        TextOf(name).substr(std::min(TextOf(name).find("gfx"), name.size()));
    if (!target.empty()) ++counts[std::string(target.substr(0, target.find(':')))];
  }
  return end;
}

}  // namespace

void CountGpuCode(std::string_view section, Bytes contents, GpuCode& counts) {
  const bool nvidia = section == ".nv_fatbin";
  if (!nvidia && section != ".hip_fatbin") return;
  // A compressed bundle does not say what it holds. Bundles start on pages.
  for (uint64_t at = 0; !nvidia && at < contents.size(); at += kSmallestPage) {
    if (StartsWith(TextOf(contents.drop_front(at)), "CCOB")) ++counts["compressed"];
  }
  const std::string_view magic = nvidia ? "\x50\xed\x55\xba" : kBundleMagic;
  for (size_t at = TextOf(contents).find(magic); at != std::string_view::npos;) {
    Expected<uint64_t> size = (nvidia ? CountFatbin : CountBundle)(contents.drop_front(at), counts);
    if (!size) return llvm::consumeError(size.takeError());
    at = TextOf(contents).find(magic, at + std::max<uint64_t>(*size, 1));
  }
}

}  // namespace sold
