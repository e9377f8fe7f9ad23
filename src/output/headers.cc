#include "output/headers.h"

namespace sold {
namespace {

Phdr StackHeader(const Closure& closure) {
  Phdr stack = {PT_GNU_STACK, PF_R | PF_W, 0, 0, 0, 0, 0, 16};
  for (const LibraryId id : closure.members) {
    if (WantsExecutableStack(*closure.target, *closure[id].file)) stack.p_flags |= PF_X;
  }
  // musl makes the largest size among the files that it loads at start the default for threads.
  for (const LibraryId id : closure.members) {
    if (id == kRoot || (closure.libc == Libc::kMusl && closure[id].loaded_at_start())) {
      stack.p_memsz = std::max(stack.p_memsz, closure[id].file->RangeOf(PT_GNU_STACK).size());
    }
  }
  return stack;
}

}  // namespace

bool WantsExecutableStack(const Target& target, const ElfFile& file) {
  const Phdr* stack = file.Find(PT_GNU_STACK);
  return stack != nullptr ? (stack->p_flags & PF_X) != 0 : target.stack_executable_by_default;
}

std::vector<Phdr> BuildProgramHeaders(const Plan& plan, uint64_t head_size, ArrayRef<Segment> tail,
                                      Range manifest) {
  const Layout& layout = plan.layout;
  const Head& head = layout.head;
  std::vector<Phdr> headers;
  const auto add = [&](uint32_t type, uint32_t flags, Range memory, uint64_t offset,
                       uint64_t alignment) {
    if (memory.empty()) return;
    headers.push_back(
        {type, flags, offset, memory.begin, memory.begin, memory.size(), memory.size(), alignment});
  };
  const auto add_in_head = [&](uint32_t type, Range offsets, uint64_t alignment) {
    add(type, PF_R, offsets.Shifted(layout.base), offsets.begin, alignment);
  };

  const bool runs = !head.interpreter.empty();
  if (runs) add_in_head(PT_PHDR, Range::Sized(sizeof(Ehdr), sizeof(Phdr)), kWord);
  add_in_head(PT_INTERP, head.interpreter, 1);
  // valgrind looks for code only where the loader's first mapping, which spans the file, is
  // executable; so the runtime is in the first segment.
  // The loader aligns the whole file to the largest alignment that it sees. Asking for that here,
  // at offset zero, costs no padding.
  add(PT_LOAD, PF_R | PF_X, Range::Sized(layout.base, head_size), 0,
      layout.fixed ? layout.page : layout.alignment);
  for (const ArrayRef<Segment> segments : {ArrayRef(layout.segments), tail}) {
    for (const Segment& segment : segments) {
      add(PT_LOAD, segment.flags, segment.memory, segment.offset, layout.page);
      headers.back().p_filesz = segment.file_size;
    }
  }

  const TailAddresses& addresses = plan.linkage.addresses;
  const Segment& data = tail.front();
  add(PT_DYNAMIC, PF_R | PF_W, addresses.dynamic, data.OffsetOf(addresses.dynamic.begin), kWord);
  add_in_head(PT_NOTE, head.wide_notes, kWord);
  add_in_head(PT_NOTE, head.notes, 4);
  add(PT_NOTE, PF_R, manifest, tail.back().OffsetOf(manifest.begin), 4);
  if (const TlsLayout& tls = layout.tls; tls.size != 0) {
    add(PT_TLS, PF_R, Range::Sized(tls.address, tls.size), data.OffsetOf(tls.address),
        tls.alignment);
    headers.back().p_filesz = tls.image_size;
  }
  add_in_head(PT_GNU_PROPERTY, head.property_note, kWord);
  add(PT_GNU_EH_FRAME, PF_R, layout.unwind_index.memory, layout.unwind_index.offset, 4);
  headers.push_back(StackHeader(plan.closure));
  add(PT_GNU_RELRO, PF_R, addresses.relro, data.OffsetOf(addresses.relro.begin), 1);
  if (runs) headers[0].p_filesz = headers[0].p_memsz = headers.size() * sizeof(Phdr);
  return headers;
}

Ehdr BlankElfHeader(uint16_t machine, size_t program_headers) {
  Ehdr header{};
  std::memcpy(header.e_ident, ElfMagic, 4);
  header.e_ident[EI_CLASS] = ELFCLASS64;
  header.e_ident[EI_DATA] = ELFDATA2LSB;
  header.e_ident[EI_VERSION] = header.e_version = EV_CURRENT;
  header.e_type = ET_DYN;
  header.e_machine = machine;
  header.e_ehsize = header.e_phoff = sizeof(Ehdr);
  header.e_phentsize = sizeof(Phdr);
  header.e_phnum = program_headers;
  return header;
}

Ehdr BuildElfHeader(const Plan& plan, size_t program_headers) {
  const Ehdr& root = plan.closure.root().header();
  Ehdr header = BlankElfHeader(root.e_machine, program_headers);
  // Tools recognise IFUNC and unique symbols only under the GNU ABI.
  for (const LibraryId id : plan.closure.members) {
    if (plan.closure[id].file->header().e_ident[EI_OSABI] == ELFOSABI_GNU)
      header.e_ident[EI_OSABI] = ELFOSABI_GNU;
  }
  if (plan.layout.fixed) header.e_type = ET_EXEC;
  header.e_flags = root.e_flags;
  if (plan.layout.packed) {
    header.e_entry = plan.layout.Mark(kSoldEntry);
  } else if (root.e_entry != 0) {
    header.e_entry = root.e_entry + plan.layout.bias[kRoot];
  }
  return header;
}

}  // namespace sold
