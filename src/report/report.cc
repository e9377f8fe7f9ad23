#include "report/report.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>

#include "elf/dynamic.h"
#include "elf/notes.h"
#include "elf/sections.h"
#include "manifest/manifest.h"

namespace sold {
namespace {

std::string Reason(const Closure& closure, const Library& library) {
  if (!library.is_member()) return library.kept_because;
  if (library.is_root()) return "the input";
  if (library.plugin == library.id) return "a plugin, by " + library.asked_for_by;
  if (llvm::is_contained(closure.added, library.requests.front())) return "added by --add-so";
  return "needed by " + library.loader()->name;
}

// A GLIBC_ABI_ version has no symbols. It marks a feature or a fix that the file relies on, and
// distributions may add it to older releases than this. Empty for a mark that is newer than sold.
llvm::StringRef FirstReleaseWith(std::string_view mark) {
  return llvm::StringSwitch<llvm::StringRef>(mark)
      .Case("GLIBC_ABI_DT_RELR", "2.36")
      .Cases("GLIBC_ABI_DT_X86_64_PLT", "GLIBC_ABI_GNU2_TLS", "GLIBC_ABI_GNU_TLS", "2.43")
      .Default("");
}

// What members ask of kept libraries is what the output asks.
void NoteNewestVersions(const Closure& closure, const ElfFile& member, MergeReport& report) {
  for (const VersionNeed& need : member.dynamic().version_needs) {
    const Library* source = closure.Named(need.file);
    auto [family, number] = llvm::StringRef(need.name).split('_');
    if (StartsWith(need.name, "GLIBC_ABI_") && source != nullptr) {
      report.glibc_abi.emplace(need.name);
      number = FirstReleaseWith(need.name);
    }
    const char* key = family == "GLIBC"     ? "glibc"
                      : family == "GLIBCXX" ? "libstdc++"
                      : family == "CXXABI"  ? "cxxabi"
                                            : nullptr;
    if (key == nullptr || source == nullptr || source->is_member() || number.empty() ||
        !llvm::isDigit(number[0]))
      continue;
    std::string& newest = report.versions[key];
    if (number.compare_numeric(newest) > 0) newest = number;
  }
}

void CountGpuCodeIn(ArrayRef<InputSection> sections, Range addresses, GpuCode& counts) {
  for (const InputSection& section : sections) {
    if (section.occupies_memory() && addresses.Contains(section.header.sh_addr))
      CountGpuCode(section.name, section.contents, counts);
  }
}

}  // namespace

Expected<MergeReport> BuildReport(const Closure& closure, const ElfFile* merged) {
  MergeReport report;
  Manifest manifest;
  std::vector<InputSection> sections;
  if (merged != nullptr) {
    ASSIGN_OR_RETURN(manifest, ReadManifest(*merged));
    report.output_size = merged->bytes().size();
    sections = ReadSections(*merged);
    llvm::erase_if(sections,
                   [](const InputSection& section) { return !EndsWith(section.name, "_fatbin"); });
  }
  auto claim = manifest.members.begin();
  for (const Library& library : closure.libraries) {
    LibraryReport& entry = report.libraries[report.libraries.Add({})];
    entry.library = &library;
    entry.reason = Reason(closure, library);
    if (!library.file) continue;
    const ElfFile& file = *library.file;
    entry.build_id = BuildId(file);
    entry.size = file.bytes().size();
    if (!library.is_member()) continue;
    const DynamicTables& dynamic = file.dynamic();
    entry.symbols = dynamic.symbols.size() - 1;
    entry.relocations = dynamic.relative_rela.size() + dynamic.rela.size() +
                        dynamic.plt_rela.size() + UnpackRelr(dynamic.relr).size();
    NoteNewestVersions(closure, file, report);
    if (claim == manifest.members.end()) {
      CountGpuCodeIn(ReadSections(file), file.extent(), entry.gpu_code);
    } else {
      entry.addresses = (claim++)->addresses;
      CountGpuCodeIn(sections, entry.addresses, entry.gpu_code);
    }
  }
  return report;
}

}  // namespace sold
