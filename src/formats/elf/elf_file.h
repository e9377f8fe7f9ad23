// One ELF library or program, read as the loader reads it: through the program headers.
//
// Everything here is checked when the file is opened. Afterwards, each symbol's name and version,
// each relocation's symbol and each hash chain can be followed without further tests. Addresses
// are the file's own, before any bias.
#pragma once

#include <memory>
#include <optional>
#include <string_view>
#include <vector>

#include "base/mapped_file.h"
#include "base/prefetch.h"
#include "formats/elf/types.h"

namespace sold {

// Addresses and sizes are below this, so that sums of them cannot wrap.
constexpr uint64_t kAddressLimit = uint64_t{1} << 46;

struct VersionDefinition {
  std::string_view name;
  uint16_t index;
  uint16_t flags;
  uint32_t hash;
};

struct VersionNeed {
  std::string_view file;
  std::string_view name;
  uint16_t index;
  uint16_t flags;
  uint32_t hash;
};

struct GnuHashTable {
  GnuHashHeader header;
  ArrayRef<uint64_t> bloom;
  ArrayRef<uint32_t> buckets;
  ArrayRef<uint32_t> chains;  // for the symbols from header.first_symbol on
};

struct SysvHashTable {
  ArrayRef<uint32_t> buckets;
  ArrayRef<uint32_t> chains;
};

struct DynamicTables {
  ArrayRef<Dyn> entries;  // without DT_NULL
  Bytes strings;
  std::string_view soname;
  std::vector<std::string_view> needed;
  std::vector<std::string_view> filtees;
  std::optional<std::string_view> rpath;  // absent if there is a DT_RUNPATH, which overrides it
  std::optional<std::string_view> runpath;
  uint64_t flags = 0;    // DT_FLAGS, with the older tags that mean the same folded in
  uint64_t flags_1 = 0;  // DT_FLAGS_1

  ArrayRef<Sym> symbols;
  Range hashed;  // the indices of those that a lookup can find
  std::optional<GnuHashTable> gnu_hash;
  std::optional<SysvHashTable> sysv_hash;

  ArrayRef<uint16_t> versym;  // empty, or one for each symbol
  std::vector<VersionDefinition> version_definitions;
  std::vector<VersionNeed> version_needs;
  std::vector<std::string_view> version_names;  // by index; empty for the base version

  ArrayRef<Rela> relative_rela;  // the first DT_RELACOUNT of DT_RELA
  ArrayRef<Rela> rela;           // the rest
  ArrayRef<Rela> plt_rela;
  ArrayRef<uint64_t> relr;

  uint64_t init = 0;
  uint64_t fini = 0;
  Range init_array;
  Range fini_array;
  Range preinit_array;

  // Where the symbol, string, hash, version and relocation tables lie, sorted. Only the loader
  // reads those, so they are dead once the file is a member.
  std::vector<Range> extents;

  std::string_view run_path() const { return runpath.value_or(rpath.value_or("")); }
};

class ElfFile {
 public:
  // Errors begin with `name`.
  static Expected<std::unique_ptr<ElfFile>> Read(std::unique_ptr<MappedFile> mapping,
                                                 std::string_view name);
  static Expected<std::unique_ptr<ElfFile>> Open(const std::string& path);

  const MappedFile& mapping() const { return *mapping_; }
  Bytes bytes() const { return mapping_->bytes(); }
  const Ehdr& header() const { return header_; }
  ArrayRef<Phdr> program_headers() const { return program_headers_; }
  const DynamicTables& dynamic() const { return dynamic_; }
  std::string_view interpreter() const { return interpreter_; }

  bool is_fixed() const { return header_.e_type == ET_EXEC; }
  bool is_program() const { return is_program_; }
  // Whether the loader looks in another library first. Some libraries have a filter tag that names
  // nothing, and that means nothing to the loader either.
  bool is_filter() const {
    return llvm::any_of(dynamic_.filtees,
                        [](std::string_view name) { return Contains(name, ".so"); });
  }

  // The last header of a type, as the loader takes it; null if there is none or it is empty.
  const Phdr* Find(uint32_t type) const;
  Range RangeOf(uint32_t type) const;
  std::optional<uint64_t> Tag(int64_t tag) const;
  // The value of a tag that names something, such as DT_AUDIT; empty if there is none.
  std::string_view StringTag(int64_t tag) const;

  // The PT_LOAD segments that are not empty, in ascending order and without overlaps. A page that
  // two headers claim is in the later segment alone, as it is once the file is loaded.
  ArrayRef<Phdr> loads() const { return loads_; }
  Range extent() const { return {loads_.front().p_vaddr, MemoryRange(loads_.back()).end}; }
  const Phdr* LoadAt(uint64_t address, uint64_t size) const;
  Bytes Contents(const Phdr& load) const { return bytes().slice(load.p_offset, load.p_filesz); }
  // The bytes from `address` to the end of its segment's file part.
  Bytes BytesFrom(uint64_t address) const;
  // The number that `size` bytes of memory hold before relocation; zero past the file part.
  uint64_t InitialValue(uint64_t address, uint64_t size = kWord) const;

  template <typename T>
  Expected<ArrayRef<T>> TableAt(uint64_t address, uint64_t count, std::string_view what) const {
    return TableIn<T>(BytesFrom(address), 0, count, what);
  }

  std::string_view SymbolName(uint32_t index) const {
    return reinterpret_cast<const char*>(dynamic_.strings.data()) + dynamic_.symbols[index].st_name;
  }
  void PrefetchSymbol(uint32_t index) const {
    FetchAhead(&dynamic_.symbols[index]);
    if (!dynamic_.versym.empty()) FetchAhead(&dynamic_.versym[index]);
  }
  // `index` may be past the end.
  void PrefetchSymbolName(uint64_t index) const {
    if (index < dynamic_.symbols.size())
      PrefetchName(dynamic_.strings.data() + dynamic_.symbols[index].st_name);
  }
  uint16_t VersionIndex(uint32_t index) const {
    return dynamic_.versym.empty() ? 0 : dynamic_.versym[index] & VERSYM_VERSION;
  }
  std::string_view VersionName(uint32_t index) const {
    return dynamic_.version_names[VersionIndex(index)];
  }
  bool IsHiddenVersion(uint32_t index) const {
    return !dynamic_.versym.empty() && (dynamic_.versym[index] & VERSYM_HIDDEN) != 0;
  }
  // GNU ld gives each version an absolute symbol of its name, which nothing refers to.
  bool IsNameOfVersion(uint32_t index) const {
    return dynamic_.symbols[index].st_shndx == SHN_ABS && SymbolName(index) == VersionName(index);
  }
  bool Imports(std::string_view name) const;

 private:
  Error ReadHeaders();
  Error CheckLoad(const Phdr& load) const;
  Error AddLoad(Phdr load);
  Error CheckOtherSegments();
  bool LooksLikeProgram() const;

  std::unique_ptr<MappedFile> mapping_;
  Ehdr header_{};
  ArrayRef<Phdr> program_headers_;
  std::vector<Phdr> loads_;
  std::string_view interpreter_;
  DynamicTables dynamic_;
  bool is_program_ = false;
};

}  // namespace sold
