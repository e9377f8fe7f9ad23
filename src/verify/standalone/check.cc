#include "verify/standalone/check.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/xxhash.h>

#include <set>

#include "arch/code_reader.h"
#include "base/path.h"
#include "formats/elf/sections.h"
#include "loader/payload/payload.h"
#include "runtime/merged/image.h"
#include "verify/merge/subject.h"

namespace sold {
namespace {

constexpr size_t kMostKernelHeaders = 70;

class StandaloneChecker {
 public:
  StandaloneChecker(const StoredPayload& stored, const Payload& payload, const Arch& arch)
      : stored_(stored),
        header_(stored.header),
        program_(*stored.program),
        payload_(payload),
        arch_(arch) {}

  // Each may rely on those before it.
  Error Check(uint64_t look_up, Notes& notes) {
    RETURN_IF_ERROR(CheckKernelsHeaders());
    RETURN_IF_ERROR(CheckLauncher(notes));
    RETURN_IF_ERROR(CheckLoadersHeaders());
    RETURN_IF_ERROR(CheckLists());
    RETURN_IF_ERROR(CheckNeeds());
    RETURN_IF_ERROR(CheckReservedRanges());
    RETURN_IF_ERROR(CheckFiles());
    RETURN_IF_ERROR(CheckPatches());
    RETURN_IF_ERROR(CheckNodes(stored_, payload_, accounted_));
    RETURN_IF_ERROR(check::Compare("the runtime's way to the carried files",
                                   payload_.nodes.empty() ? 0 : Landmark(kLauncherLookUp),
                                   look_up));
    return CheckTheRest();
  }

 private:
  Bytes At(Range range) const { return program_.BytesFrom(range.begin).take_front(range.size()); }
  uint64_t Landmark(LauncherLandmark landmark) const {
    return header_.launcher_address +
           program_.InitialValue(header_.launcher_address + 4 * landmark, 4);
  }

  Error CheckKernelsHeaders() {
    if (llvm::any_of(program_.program_headers(), IsForLoaderAlone))
      return Fail("the kernel is shown a header that is for the loader alone");
    if (program_.program_headers().size() > kMostKernelHeaders)
      return Fail("it has too many program headers for older kernels");
    own_ = program_.loads().drop_until(
        [&](const Phdr& load) { return load.p_vaddr >= header_.store; });
    const auto is = [&](const Phdr& load, uint32_t flags, uint64_t stored) {
      return load.p_flags == flags && load.p_filesz == stored &&
             load.p_vaddr % arch_.largest_page == 0 &&
             (stored == 0 || load.p_offset % arch_.largest_page == 0);
    };
    if (own_.size() != 3 || own_[0].p_vaddr != header_.store ||
        !is(own_[0], PF_R, own_[0].p_memsz) || !is(own_[1], PF_R | PF_X, own_[1].p_memsz) ||
        !is(own_[2], PF_R | PF_W, 0))
      return Fail("the segments of the carried files are wrong");
    return Ok();
  }

  // Another build of sold has another launcher, which only its digest can vouch for.
  Error CheckLauncher(Notes& notes) {
    const Range launcher = {header_.launcher_address, stored_.note.begin};
    if (header_.address != stored_.note.begin + kPayloadNoteHeaderSize ||
        !MemoryRange(own_[1]).Contains(launcher.begin, launcher.size()) ||
        llvm::xxHash64(At(launcher)) != header_.launcher_digest)
      return Fail("the launcher is damaged");
    if (At(launcher) != LauncherImage(arch_.name)) {
      notes.emplace_back(
          "another build of sold wrote this file's launcher; its code was checked only against its "
          "digest");
    }
    if (program_.header().e_entry != Landmark(kLauncherEntry))
      return Fail("the entry point is not the launcher's");
    accounted_.insert(accounted_.end(), {launcher, stored_.note});

    const Range dynamic = program_.RangeOf(PT_DYNAMIC);
    const uint64_t entry = header_.debug_word - offsetof(Dyn, value);
    if (!dynamic.Contains(entry, sizeof(Dyn)) || (entry - dynamic.begin) % sizeof(Dyn) != 0 ||
        program_.InitialValue(entry) != DT_DEBUG || program_.InitialValue(header_.debug_word) != 0)
      return Fail("the launcher cannot tell whether a loader has run");
    return Ok();
  }

  // The inner program has been verified with the kernel's entries. The loader reads no offsets.
  Error CheckLoadersHeaders() {
    const auto as_loaded = [](const Phdr& one) {
      return std::tuple(one.p_type, one.p_flags, one.p_vaddr, one.p_memsz,
                        one.p_type == PT_TLS ? one.p_filesz : 0,
                        one.p_type == PT_TLS ? one.p_align : 0);
    };
    std::vector<decltype(as_loaded({}))> kernels;
    std::vector<decltype(as_loaded({}))> loaders;
    for (const Phdr& one : program_.program_headers()) {
      if (one.p_vaddr < header_.store) kernels.push_back(as_loaded(one));
    }
    for (const Phdr& one : stored_.loaders_headers) {
      if (!IsForLoaderAlone(one)) loaders.push_back(as_loaded(one));
    }
    const Range table =
        Range::Sized(header_.program_headers, BytesOf(stored_.loaders_headers).size());
    if (loaders != kernels || !MemoryRange(own_[1]).Contains(table.begin - sizeof(Ehdr)) ||
        stored_.loaders_headers[0].p_type != PT_PHDR ||
        !(MemoryRange(stored_.loaders_headers[0]) == table))
      return Fail("the loader is shown other program headers than the program has");

    Ehdr expected = program_.header();
    expected.e_entry = header_.program_entry;
    expected.e_phnum = header_.program_header_count;
    expected.e_shoff = expected.e_shnum = expected.e_shstrndx = 0;
    if (At({table.begin - sizeof(Ehdr), table.begin}) != BytesOf(ArrayRef(expected)))
      return Fail("the copy of the ELF header is wrong");
    accounted_.push_back({table.begin - sizeof(Ehdr), table.end});
    return Ok();
  }

  Error CheckLists() const {
    std::vector<std::string> expected;
    for (const CarriedFile& file : payload_.files)
      expected.push_back(Cat(file.name, " of kind ", file.kind, " as ", Join(file.keys, ", ")));
    std::vector<std::vector<std::string>> keys(stored_.files.size());
    for (const PayloadKey& key : stored_.keys) keys[key.file].push_back(stored_.String(key.key));
    std::vector<std::string> found;
    for (const auto& [file, own_keys] : llvm::zip(stored_.files, keys))
      found.push_back(
          Cat(stored_.String(file.name), " of kind ", file.kind, " as ", Join(own_keys, ", ")));

    RETURN_IF_ERROR(check::CompareLists("the list of carried files is wrong", expected, found));
    RETURN_IF_ERROR(check::CompareLists("the list of character sets is wrong", {payload_.gconv},
                                        {stored_.String(header_.gconv)}));
    RETURN_IF_ERROR(check::CompareLists("the list of hidden paths is wrong", payload_.hidden_paths,
                                        stored_.Strings(stored_.hidden_paths)));
    RETURN_IF_ERROR(check::CompareLists("the list of hidden names is wrong", payload_.hidden_names,
                                        stored_.Strings(stored_.hidden_names)));
    RETURN_IF_ERROR(CheckFallbacks());
    return check::CompareLists("the list of host's libraries is wrong", payload_.outside,
                               stored_.Strings(stored_.outside));
  }

  Error CheckFallbacks() const {
    if (stored_.format <= 2) return Ok();
    std::vector<uint32_t> expected;
    for (uint32_t i = 0; i < payload_.files.size(); ++i) {
      if (payload_.files[i].is_fallback) expected.push_back(i);
    }
    if (ArrayRef<uint32_t>(expected) != stored_.fallbacks)
      return Fail("the list of fallbacks is wrong");
    return check::CompareLists(
        "a folder that the launcher knows is wrong", {payload_.locales, payload_.last_folder},
        {stored_.String(header_.locales), stored_.String(header_.last_folder)});
  }

  // This does not trust the gathering. It follows each DT_NEEDED as the launcher will answer it.
  Error CheckNeeds() const {
    std::set<std::string> answered(payload_.outside_as_needed.begin(),
                                   payload_.outside_as_needed.end());
    for (const PayloadKey& key : stored_.keys) answered.insert(FileName(stored_.String(key.key)));
    const auto check = [&](std::string_view name, const ElfFile& user) {
      for (const std::string_view need : user.dynamic().needed) {
        if (answered.count(FileName(need)) == 0)
          return Fail(name, " needs ", need, ", which is neither carried nor left to the host");
      }
      return Ok();
    };
    RETURN_IF_ERROR(check("the program", program_));
    for (const CarriedFile& file : payload_.files) {
      if (file.elf) RETURN_IF_ERROR(check(file.name, *file.elf));
    }
    return Ok();
  }

  Error CheckReservedRanges() const {
    const Range zeros = MemoryRange(own_[2]);
    uint64_t end =
        header_.state + sizeof(PayloadState) + stored_.files.size() * sizeof(PayloadFileState);
    if (header_.state != zeros.begin) return Fail("the launcher's state is misplaced");
    for (uint32_t i = 0; i < stored_.files.size(); ++i) {
      const PayloadFile& file = stored_.files[i];
      const bool is_right =
          NeedsReservedRange(payload_, i)
              ? file.reserved >= end && file.reserved % arch_.largest_page == 0 &&
                    file.reserved_size ==
                        AlignUp(payload_.files[i].elf->extent().end, arch_.largest_page) &&
                    zeros.Contains(file.reserved, file.reserved_size)
              : file.reserved == 0 && file.reserved_size == 0;
      if (!is_right) return Fail("the reserved range of ", payload_.files[i].name, " is wrong");
      end = std::max(end, file.reserved + file.reserved_size);
    }
    return Ok();
  }

  Error CheckFiles() {
    for (const auto& [file, input] : llvm::zip(stored_.files, payload_.files)) {
      if (Bytes(stored_.WithoutPatches(file)) != input.bytes() ||
          file.digest != input.mapping().Digest())
        return Fail("the carried ", input.name, " differs from ", input.path);
      accounted_.push_back(Range::Sized(header_.store + file.position, file.size));
      if (file.kind != kPayloadLibrary) continue;
      // Whole pages leave the movable store, so nothing else may share them.
      const Range movable = Range::Sized(header_.movable_store + file.position, file.size);
      const Range allowed = {own_[1].p_vaddr, header_.program_headers};
      if (movable.begin % arch_.largest_page != 0 ||
          !allowed.Contains(movable.begin, AlignUp(file.size, arch_.largest_page)) ||
          At(movable) != stored_.Contents(file))
        return Fail("the movable copy of ", input.name, " is wrong");
      accounted_.push_back(movable);
    }
    return Ok();
  }

  Error CheckPatches() {
    const std::vector<Patch>& needed = payload_.patches;
    if (needed.size() != stored_.patches.size())
      return Fail("it lists ", stored_.patches.size(), " patches, and needs ", needed.size());
    for (const auto& [patch, listed] : llvm::zip(needed, stored_.patches)) {
      if (!IsApplied(patch, listed))
        return Fail("the patch at ", payload_.files[patch.file].name, "+", Hex(patch.offset),
                    " is wrong");
    }
    return Ok();
  }

  bool IsApplied(const Patch& patch, const PayloadPatch& listed) {
    if (listed.file != patch.file || listed.offset != patch.offset ||
        listed.size != patch.original.size() ||
        !AllZero(Bytes(listed.original).drop_front(listed.size)))
      return false;
    const PayloadFile& file = stored_.files[patch.file];
    const Bytes now = stored_.Contents(file).slice(listed.offset, listed.size);
    if (!patch.site) return Load<uint64_t>(now.data()) == kSmallestPage && listed.trampoline == 0;
    const Redirection way = {file.reserved + patch.site->address, listed.trampoline,
                             Landmark(patch.server)};
    const std::optional<size_t> size = arch_.code_reader.ReadRedirection(
        *patch.site, way, now, program_.BytesFrom(way.trampoline));
    if (size) accounted_.push_back(Range::Sized(way.trampoline, *size));
    return size &&
           Range{header_.program_headers, header_.launcher_address}.Contains(way.trampoline, *size);
  }

  Error CheckTheRest() {
    llvm::sort(accounted_);
    std::vector<Range> sections;
    for (const InputSection& section : ReadSections(program_)) {
      if (section.occupies_memory()) sections.push_back(section.range());
    }
    llvm::sort(sections);
    for (const Phdr& load : own_) {
      for (const Range gap : Subtract(FileBackedRange(load), accounted_)) {
        if (!AllZero(At(gap))) return Fail("nothing accounts for the bytes at ", Hex(gap.begin));
      }
      if (!sections.empty() && !Subtract(MemoryRange(load), sections).empty())
        return Fail("no section covers the segment at ", Hex(load.p_vaddr),
                    ", so strip would drop it");
    }
    return Ok();
  }

  const StoredPayload& stored_;
  const PayloadHeader& header_;
  const ElfFile& program_;
  const Payload& payload_;
  const Arch& arch_;
  ArrayRef<Phdr> own_;  // the store, the movable segment and the zeros
  std::vector<Range> accounted_;
};

}  // namespace

Error CheckStandalone(const StoredPayload& stored, const Payload& payload, const Arch& arch,
                      uint64_t look_up, Notes& notes) {
  return StandaloneChecker(stored, payload, arch).Check(look_up, notes);
}

}  // namespace sold
