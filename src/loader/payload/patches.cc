#include "formats/elf/dynamic.h"
#include "formats/elf/sections.h"
#include "loader/payload/payload.h"

namespace sold {
namespace {

constexpr uint64_t kLargestReservedRange = 48 << 20;  // two of them are within reach of any branch
// From this release on, the loader honours a large alignment by choosing the address itself.
constexpr unsigned kFirstGlibcThatAligns = 35;
constexpr unsigned kFirstGlibcWithRoutine = 41;  // for cancellable calls

Error CheckShape(const ElfFile& file) {
  if (file.is_fixed() || file.extent().begin != 0 || file.extent().end > kLargestReservedRange)
    return Fail("its addresses do not begin at 0, or span over ", HumanSize(kLargestReservedRange));
  for (const Phdr& load : file.loads()) {
    if (load.p_memsz != load.p_filesz && (load.p_flags & PF_W) == 0)
      return Fail("it has zero-filled memory that is read-only");
  }
  return Ok();
}

Expected<std::vector<Site>> SitesIn(const ElfFile& file, ArrayRef<Range> ranges, Sweep sweep) {
  std::vector<Code> code;
  for (const Range range : ranges) {
    ASSIGN_OR_RETURN(const Bytes bytes,
                     file.TableAt<uint8_t>(range.begin, range.size(), "its code"));
    code.push_back({range.begin, bytes});
  }
  return FindArch(file.header().e_machine)->find_sites(code, sweep);
}

// An executable segment may hold constants too, so only the sections tell what is code.
Expected<std::vector<Site>> SitesInAllOf(const ElfFile& file, Sweep sweep) {
  std::vector<Range> ranges;
  for (const InputSection& section : ReadSections(file)) {
    if (section.occupies_memory() && (section.header.sh_flags & SHF_EXECINSTR) != 0)
      ranges.push_back(section.range());
  }
  ASSIGN_OR_RETURN(std::vector<Site> sites, SitesIn(file, ranges, sweep));
  if (sites.empty()) return Fail("its sections show no system calls");
  return sites;
}

Patch PatchAt(const Site& site, const ElfFile& file, uint32_t index, LauncherLandmark server) {
  return {index, static_cast<uint64_t>(site.code.data() - file.bytes().data()), site.code, site,
          server};
}

Range FunctionNamed(const ElfFile& file, std::string_view name) {
  for (uint32_t i = 0; i < file.dynamic().symbols.size(); ++i) {
    const Sym& symbol = file.dynamic().symbols[i];
    if (symbol.st_shndx != SHN_UNDEF && file.SymbolName(i) == name)
      return Range::Sized(symbol.st_value, symbol.st_size);
  }
  return {};
}

// A call of the cancellable routine that was missed would reach the host's files. Its address is
// taken to compare with a thread's, but nothing may keep it as a pointer.
Error CheckCancellableRoutine(const ElfFile& file, ArrayRef<Site> sites, bool must_have_one) {
  const Site* call =
      llvm::find_if(sites, [](const Site& site) { return site.kind == Site::kToCancellable; });
  if (call == sites.end())
    return must_have_one ? Fail("its routine for cancellable calls is not as sold knows it") : Ok();
  const DynamicTables& dynamic = file.dynamic();
  const auto has_it = [&](uint64_t place) { return file.InitialValue(place) == call->routine; };
  const auto leads_to_it = [&](const Rela& rela) {
    return rela.r_addend == static_cast<int64_t>(call->routine);
  };
  if (llvm::any_of(llvm::concat<const Rela>(dynamic.relative_rela, dynamic.rela), leads_to_it) ||
      llvm::any_of(UnpackRelr(dynamic.relr), has_it))
    return Fail("it keeps a pointer to its routine for cancellable calls");
  return Ok();
}

// Without nodes, only the open that glibc uses for itself is redirected. musl opens no files of its
// own.
Error RedirectLibc(const Payload& payload, uint32_t index, std::vector<Patch>& patches) {
  const ElfFile& file = *payload.files[index].elf;
  const bool is_glibcs = payload.glibc && index == kLibcFile;
  const Range own_open = is_glibcs ? FunctionNamed(file, "__open_nocancel") : Range();
  std::vector<Site> sites;
  if (!payload.nodes.empty()) {
    ASSIGN_OR_RETURN(sites, SitesInAllOf(file, Sweep::kForFiles));
    RETURN_IF_ERROR(CheckCancellableRoutine(
        file, sites, !payload.glibc || (is_glibcs && *payload.glibc >= kFirstGlibcWithRoutine)));
  } else if (is_glibcs) {
    ASSIGN_OR_RETURN(sites, SitesIn(file, own_open, Sweep::kForLoader));
  }
  const auto is_own = [&](const Site& site) { return own_open.Contains(site.address); };
  if (is_glibcs && llvm::none_of(sites, is_own))
    return Fail("it has no __open_nocancel that makes a system call");
  for (const Site& site : sites) {
    const LauncherLandmark server = site.kind == Site::kToCancellable ? kLauncherServeCancellable
                                    : is_own(site)                    ? kLauncherServeLibc
                                                                      : kLauncherServeFiles;
    patches.push_back(PatchAt(site, file, index, server));
  }
  return Ok();
}

void LowerAlignment(const ElfFile& libc, unsigned release, std::vector<Patch>& patches) {
  for (const Phdr& header : libc.program_headers()) {
    if (header.p_type != PT_LOAD || header.p_align <= kSmallestPage ||
        release < kFirstGlibcThatAligns)
      continue;
    const uint64_t offset = reinterpret_cast<const uint8_t*>(&header.p_align) - libc.bytes().data();
    patches.push_back({kLibcFile, offset, libc.bytes().slice(offset, kWord), std::nullopt});
  }
}

Error PatchFile(const Payload& payload, uint32_t index, std::vector<Patch>& patches) {
  const ElfFile& file = *payload.files[index].elf;
  RETURN_IF_ERROR(CheckShape(file));
  if (payload.glibc && index == kLoaderFile) {
    ASSIGN_OR_RETURN(const std::vector<Site> sites, SitesInAllOf(file, Sweep::kForLoader));
    for (const Site& site : sites)
      patches.push_back(PatchAt(site, file, index, kLauncherServeLoader));
    return Ok();
  }
  RETURN_IF_ERROR(RedirectLibc(payload, index, patches));
  if (index == kLibcFile) LowerAlignment(file, *payload.glibc, patches);
  return Ok();
}

}  // namespace

Expected<std::vector<Patch>> FindPatches(const Payload& payload) {
  std::vector<Patch> patches;
  for (uint32_t index = 0; index < payload.files.size(); ++index) {
    if (!NeedsReservedRange(payload, index)) continue;
    RETURN_IF_ERROR(About(payload.files[index].path + ": cannot be carried",
                          PatchFile(payload, index, patches)));
  }
  return patches;
}

}  // namespace sold
