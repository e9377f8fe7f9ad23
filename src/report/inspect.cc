#include "report/inspect.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/Format.h>
#include <sys/stat.h>

#include "formats/elf/notes.h"
#include "formats/elf/sections.h"
#include "formats/manifest/stored_payload.h"

namespace sold {
namespace {

struct Merged {
  std::shared_ptr<const ElfFile> file;
  Manifest manifest;
};

Expected<Merged> OpenMerged(const std::string& path) {
  ASSIGN_OR_RETURN(std::unique_ptr<ElfFile> file, ElfFile::Open(path));
  auto manifest = ReadManifest(*file);
  if (!manifest) return About(path, manifest.takeError());
  return Merged{std::move(file), std::move(*manifest)};
}

std::vector<std::string> Flags(const Manifest& manifest) {
  const ManifestOptions& options = manifest.options;
  std::vector<std::string> flags;
  const auto each = [&](std::string_view flag, const std::vector<std::string>& values) {
    for (const std::string& value : values) flags.push_back(Cat(flag, " ", value));
  };
  if (options.exports != "list") flags.push_back("--export=" + options.exports);
  if (!options.export_list.empty() || options.exports == "list")
    flags.push_back(Cat("--export-list (", Join(options.export_list, " "), ")"));
  for (size_t i = 0; i < options.rename_from.size(); ++i)
    flags.push_back(Cat("renamed ", options.rename_from[i], " to ", options.rename_to[i]));
  each("--exclude-so", options.exclude_so);
  each("--include-so", options.include_so);
  each("--only-so", options.only_so);
  each("--add-so", options.add_so);
  each("--add-plugin", options.add_plugins);
  if (!options.soname.empty()) flags.push_back("--soname " + options.soname);
  if (options.runpath_edited) flags.emplace_back("an edited run path");
  if (options.bind_functions) flags.emplace_back("--bind-functions");
  if (options.fixed_address) flags.emplace_back("--fixed-address");
  if (options.no_member_names) flags.emplace_back("--no-member-names");
  if (options.no_execstack) flags.emplace_back("--no-execstack");
  if (options.standalone) flags.emplace_back("--standalone");
  if (!options.gpu_archs.empty()) flags.push_back("--gpu-arch " + Join(options.gpu_archs, ","));
  for (const ManifestMember& member : manifest.members) {
    if (!member.starts) flags.push_back("--exclude-from-init " + member.name);
    if (!member.stops) flags.push_back("--exclude-from-fini " + member.name);
  }
  return flags;
}

std::optional<uint64_t> ParseAddress(llvm::StringRef word) {
  word.consume_front_insensitive("0x");
  uint64_t address = 0;
  return word.getAsInteger(16, address) ? std::nullopt : std::optional(address);
}

class SymbolsByAddress {
 public:
  explicit SymbolsByAddress(const ElfFile& file) {
    const StaticSymbols tables[] = {{file.dynamic().symbols, file.dynamic().strings},
                                    ReadStaticSymbols(ReadSections(file))};
    for (const StaticSymbols& table : tables) {
      for (const Sym& symbol : table.symbols) {
        // AArch64 marks where code and data begin with symbols such as $x.
        if (symbol.st_shndx != SHN_UNDEF && symbol.st_shndx != SHN_ABS &&
            symbol.getType() != STT_TLS && !StartsWith(table.Name(symbol), "$"))
          entries_.push_back({symbol.st_value, symbol.st_size, table.Name(symbol)});
      }
    }
    // Of several at one address, the largest comes last, and of those the first in the file.
    std::reverse(entries_.begin(), entries_.end());
    llvm::stable_sort(entries_, [](const Entry& a, const Entry& b) {
      return std::pair(a.address, a.size) < std::pair(b.address, b.size);
    });
  }

  // The last symbol from `first` on that starts at or before `address`.
  std::string Nearest(uint64_t first, uint64_t address) const {
    const auto after =
        llvm::partition_point(entries_, [&](const Entry& one) { return one.address <= address; });
    if (after == entries_.begin() || std::prev(after)->address < first) return "??";
    return Cat(Demangle(std::prev(after)->name), "+", Hex(address - std::prev(after)->address));
  }

 private:
  struct Entry {
    uint64_t address;
    uint64_t size;
    std::string_view name;
  };
  std::vector<Entry> entries_;
};

Error InNoMember(const ElfFile& file, uint64_t address) {
  if (file.extent().Contains(address))
    return Fail(Hex(address), " is in no member, but in what sold added");
  return Fail(Hex(address), " is outside the file, which ends at ", Hex(file.extent().end),
              Detail("hint", "subtract the address that the file was loaded at"));
}

// There are hundreds of character sets, so each folder gets one row.
std::string ListPayload(const StoredPayload& stored) {
  std::string out = Cat("carried:\n  ", llvm::right_justify("size", 10), "  ",
                        llvm::left_justify("build id", 42), "name\n");
  const auto add_row = [&](uint64_t size, const std::string& build_id, const std::string& name) {
    out += Cat("  ", llvm::format_decimal(static_cast<int64_t>(size), 10), "  ",
               llvm::left_justify(build_id + " ", 42), Printable(name), "\n");
  };
  std::map<std::string, std::pair<uint64_t, size_t>> folders;  // bytes and files
  for (const PayloadFile& file : stored.files) {
    const std::string name = stored.String(file.name);
    if (file.kind != kPayloadLibrary) {
      auto& [size, count] = folders[name.substr(0, name.find('/'))];
      size += file.size;
      ++count;
      continue;
    }
    const size_t patches = llvm::count_if(stored.patches, [&](const PayloadPatch& patch) {
      return &stored.files[patch.file] == &file;
    });
    add_row(file.size, stored.BuildIdOf(file),
            Cat(name, stored.IsFallback(file) ? " (fallback)" : "",
                patches == 0 ? "" : Cat(" (", Count(patches, "patch", "patches"), ")")));
  }
  for (const auto& [name, sum] : folders)
    add_row(sum.first, "", Cat(name, "/ (", Count(sum.second, "file", "files"), ")"));
  const std::vector<std::string> paths = stored.PathsOfNodes();
  for (size_t i = 0; i < paths.size(); ++i) {
    const PayloadNode& node = stored.nodes[i];
    if ((node.flags & kNodeIsPassage) != 0) continue;
    add_row(stored.Contents(node).size(), "",
            Cat(paths[i], S_ISDIR(node.mode) ? "/" : "",
                S_ISLNK(node.mode) ? " -> " + stored.String(node.target) : "",
                node.member != 0 ? " (merged)" : "",
                (node.flags & kNodeIsFallback) != 0 ? " (fallback)" : ""));
  }
  for (const PayloadPatch& patch : stored.patches) {
    out += Printable(Cat("patch: ", stored.String(stored.files[patch.file].name), "+",
                         Hex(patch.offset), ", ", patch.size, " bytes, ",
                         patch.trampoline != 0 ? "a system call" : "an alignment")) +
           "\n";
  }
  const std::vector<std::string> outside = stored.Strings(stored.outside);
  return out + "from the host: " + Printable(outside.empty() ? "nothing" : Join(outside, ", ")) +
         "\n";
}

}  // namespace

Expected<std::string> ListManifest(const std::string& path) {
  ASSIGN_OR_RETURN(const Merged merged, OpenMerged(path));
  std::string out = Cat(Printable(path), ": manifest format ", merged.manifest.format,
                        ", build id ", BuildId(*merged.file), "\n");
  out += Cat("merged:\n  ", llvm::left_justify("addresses", 24), llvm::left_justify("bias", 13),
             llvm::right_justify("size", 10), "  ", llvm::left_justify("build id", 42), "name\n");
  const auto add_row = [&](const std::string& addresses, const std::string& bias,
                           const auto& member, std::string_view remark) {
    out += Cat(
        "  ", llvm::left_justify(addresses + " ", 24), llvm::left_justify(bias, 13),
        llvm::format_decimal(static_cast<int64_t>(member.size), 10), "  ",
        llvm::left_justify(Printable(member.build_id.empty() ? "none" : member.build_id) + " ", 42),
        Printable(Cat(member.name, remark)), "\n");
  };
  for (const ManifestMember& member : merged.manifest.members) {
    add_row(Cat(Hex(member.addresses.begin), "-", Hex(member.addresses.end)), Hex(member.bias),
            member, member.plugin ? " (plugin)" : "");
    for (const InnerMember& inner : member.holds)
      add_row("", "", inner, Cat(" (within ", member.name, ")"));
  }
  out += "kept: " + Printable(Join(merged.manifest.kept, ", ")) + "\n";
  out += "options: " + Printable(Join(Flags(merged.manifest), ", ")) + "\n";
  if (!IsStandalone(*merged.file)) return out;
  Expected<StoredPayload> stored = StoredPayload::Read(*merged.file);
  if (!stored) return About(path, stored.takeError());
  return out + ListPayload(*stored);
}

Expected<MergeReport> ReportFromManifest(const std::string& path) {
  ASSIGN_OR_RETURN(const Merged merged, OpenMerged(path));
  ASSIGN_OR_RETURN(MergeReport report, BuildReport(merged.file, merged.manifest));
  report.output = path;
  return report;
}

bool IsHexadecimal(std::string_view word) { return ParseAddress(word).has_value(); }

Expected<std::string> Locate(const std::vector<std::string>& addresses, const std::string& path) {
  for (const std::string& word : addresses) {
    if (!IsHexadecimal(word)) return Fail("--locate: '", word, "' is not a hexadecimal address");
  }
  ASSIGN_OR_RETURN(const std::unique_ptr<ElfFile> file, ElfFile::Open(path));
  Expected<Manifest> manifest = ReadManifest(*file);
  if (!manifest) return About(path, manifest.takeError());
  std::vector<ManifestMember>& members = manifest->members;
  llvm::sort(members,
             [](const auto& a, const auto& b) { return a.addresses.end < b.addresses.end; });
  const SymbolsByAddress symbols(*file);
  std::string lines;
  for (const std::string& word : addresses) {
    const uint64_t address = *ParseAddress(word);
    const auto member = llvm::partition_point(
        members, [&](const ManifestMember& one) { return one.addresses.end <= address; });
    if (member != members.end() && member->addresses.Contains(address)) {
      lines += Printable(Cat(member->name, " ", Hex(address - member->bias), " ",
                             symbols.Nearest(member->addresses.begin, address))) +
               "\n";
    } else if (addresses.size() > 1) {
      lines += Cat("?? ", Hex(address), " ??\n");
    } else {
      return About(path, InNoMember(*file, address));
    }
  }
  return lines;
}

}  // namespace sold
