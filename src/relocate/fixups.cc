#include "relocate/fixups.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/MathExtras.h>

#include "elf/dynamic.h"

namespace sold {
namespace {

// Which bytes of a member's data have a relocation.
class Occupancy {
 public:
  explicit Occupancy(const ElfFile& file) : file_(file), bits_(file.loads().size()) {}

  // Null unless the bytes are all in one writable segment's file part.
  const Phdr* Find(uint64_t place, uint64_t size) {
    if (load_ == nullptr || !FileBackedRange(*load_).Contains(place, size)) {
      load_ = file_.LoadAt(place, size);
      if (load_ == nullptr) return nullptr;
      if ((load_->p_flags & PF_W) == 0 || !FileBackedRange(*load_).Contains(place, size)) {
        return load_ = nullptr;
      }
    }
    return load_;
  }

  // After Find. False if any of the bytes was taken already.
  bool Take(uint64_t place, uint64_t size) {
    Buffer& bits = bits_[load_ - file_.loads().data()];
    const uint64_t at = place - load_->p_vaddr;
    if (bits.size() < at / 8 + 4) bits.resize(at / 8 + kSmallestPage);
    const auto before = Load<uint32_t>(&bits[at / 8]);
    const uint32_t mask = ((1U << size) - 1) << at % 8;
    if ((before & mask) != 0) return false;
    Store(&bits[at / 8], before | mask);
    return true;
  }

 private:
  const ElfFile& file_;
  const Phdr* load_ = nullptr;
  std::vector<Buffer> bits_;
};

struct Context {
  const Closure& closure;
  const Bindings& bindings;
  const Layout& layout;
  std::vector<bool> binds_now;  // by library
};

// Within one member's turn: what it copies, then its resolvers for itself, then for symbols.
enum Stage : uint32_t { kCopies = 1, kOwnResolvers, kSymbolResolvers, kStages };

class MemberRelocator {
 public:
  MemberRelocator(const Context& context, const Library& member)
      : context_(context),
        target_(*context.closure.target),
        layout_(context.layout),
        member_(member),
        file_(*member.file),
        bias_(layout_.bias[member.id]),
        occupancy_(file_) {}

  Expected<MemberFixups> Run() {
    const DynamicTables& dynamic = file_.dynamic();
    const std::vector<uint64_t> packed = UnpackRelr(dynamic.relr);
    result_.pointers.reserve(packed.size() + dynamic.relative_rela.size() + dynamic.rela.size() +
                             dynamic.plt_rela.size());
    for (const uint64_t place : packed) {
      RETURN_IF_ERROR(AddRelative(place, file_.InitialValue(place)));
    }
    for (const Rela& rela : dynamic.relative_rela) {
      if (target_.Kind(rela.getType()) != RelocKind::kRelative) {
        return Fail("DT_RELACOUNT counts a relocation that is not relative");
      }
      RETURN_IF_ERROR(AddRelative(rela.r_offset, rela.r_addend));
    }
    for (const Rela& rela : dynamic.rela) RETURN_IF_ERROR(Add(rela, /*is_plt=*/false));
    for (const Rela& rela : dynamic.plt_rela) RETURN_IF_ERROR(Add(rela, /*is_plt=*/true));
    if (member_.id == kRoot) {
      for (const Rela& rela : context_.closure.earlier_merge.tls_relocations) {
        RETURN_IF_ERROR(Add(rela, /*is_plt=*/false));
      }
    }
    MoveFixedTlsOffsets();
    RETURN_IF_ERROR(RepeatInTlsImage());
    if (layout_.packed && !layout_.fixed) LeaveUnalignedPointersToTheLoader();
    SortPatches(result_.pointers);
    SortPatches(result_.constants);
    return std::move(result_);
  }

 private:
  // Linkers sort the relative relocations, which come first and are most of them.
  static void SortPatches(std::vector<Patch>& patches) {
    const auto middle = std::is_sorted_until(patches.begin(), patches.end());
    std::sort(middle, patches.end());
    std::inplace_merge(patches.begin(), middle, patches.end());
  }

  // The runtime's packed form has only whole words.
  void LeaveUnalignedPointersToTheLoader() {
    llvm::erase_if(result_.pointers, [&](const Patch& pointer) {
      if (pointer.place % kWord == 0) return false;
      result_.fixups.push_back({pointer.place, Plus(0, pointer.value), 0, RelocKind::kAbsolute});
      return true;
    });
  }

  Error Misplaced(uint64_t place, uint64_t size) const {
    const Phdr* load = file_.LoadAt(place, size);
    if (load == nullptr) return Fail("a relocation at ", Hex(place), " lies outside the segments");
    if ((load->p_flags & PF_W) != 0) {
      return Fail("a relocation at ", Hex(place), " lies in memory that the file does not hold");
    }
    return Fail("has a text relocation (DT_TEXTREL) at ", Hex(place),
                ", and sold never patches code",
                Detail("hint", "rebuild it with -fPIC",
                       member_.id == kRoot ? "" : ", or keep it outside with -e " + member_.name));
  }

  Error Occupy(uint64_t place, uint64_t size) {
    if (occupancy_.Find(place, size) == nullptr) return Misplaced(place, size);
    return occupancy_.Take(place, size) ? Ok() : Fail("relocations overlap at ", Hex(place));
  }

  Error AddRelative(uint64_t place, uint64_t addend) {
    RETURN_IF_ERROR(Occupy(place, kWord));
    result_.pointers.push_back(MakePatch(place + bias_, addend + bias_));
    return Ok();
  }

  uint32_t Turn(LibraryId id, Stage stage) const {
    return context_.bindings.start_rank[id] * kStages + stage;
  }

  Error Add(const Rela& rela, bool is_plt) {
    const RelocKind kind = target_.Kind(rela.getType());
    if (kind == RelocKind::kNone) return Ok();
    if (kind == RelocKind::kRelative) return AddRelative(rela.r_offset, rela.r_addend);
    if (kind == RelocKind::kUnknown) {
      return Fail("has a relocation that the loader does not know: ",
                  target_.TypeName(rela.getType()));
    }
    if (kind != RelocKind::kCopy) RETURN_IF_ERROR(Occupy(rela.r_offset, Width(kind)));
    Fixup fixup = {rela.r_offset + bias_, target_.Addend(rela, kind), 0, kind};
    if (kind == RelocKind::kIndirect) {
      fixup.addend = Plus(fixup.addend, bias_);
      fixup.turn = Turn(member_.id, kOwnResolvers);
      result_.fixups.push_back(fixup);
      return Ok();
    }

    const Bindings& bindings = context_.bindings;
    const uint32_t position =
        bindings.references.Position({member_.id, rela.getSymbol()}, UseOf(kind));
    const Reference& reference = bindings.references.all()[position];
    const Route& route = bindings.imports.routes[position];
    fixup.symbol = route.symbol;
    if (kind == RelocKind::kCopy) return AddCopy(rela, fixup, reference.winner);
    if (kind == RelocKind::kTlsModule && InMember(context_.closure, reference.winner)) {
      tls_modules_.emplace_back(rela.r_offset, reference.winner.library);
    }
    if (route.wrapper) return AddAddress(rela, fixup, layout_.Mark(*route.wrapper));
    if (route.symbol == 0) return AddDirect(rela, fixup, reference.winner);

    fixup.lazy = is_plt && fixup.place % kWord == 0 &&
                 IsLazy(context_.closure, member_, rela, kind) &&
                 !(context_.binds_now[member_.id] && reference.winner);
    if (InMember(context_.closure, reference.winner) &&
        SymbolOf(context_.closure, reference.winner).getType() == STT_GNU_IFUNC) {
      fixup.turn = Turn(reference.winner.library, kSymbolResolvers);
    }
    result_.fixups.push_back(fixup);
    return Ok();
  }

  // The loader's arithmetic wraps.
  static int64_t Plus(int64_t addend, uint64_t more) { return static_cast<int64_t>(more + addend); }

  Error Inexpressible(const Rela& rela) const {
    return Fail(target_.TypeName(rela.getType()), " against ",
                Demangle(file_.SymbolName(rela.getSymbol())), " at ", Hex(rela.r_offset),
                " cannot be expressed in the merged file", Detail("hint", "rebuild it with -fPIC"));
  }

  Error AddDirect(const Rela& rela, Fixup fixup, SymbolRef winner) {
    if (!winner) return IsTls(fixup.kind) ? Inexpressible(rela) : AddConstant(rela, fixup, 0);
    const Sym& symbol = SymbolOf(context_.closure, winner);
    const uint64_t address = layout_.bias[winner.library] + symbol.st_value;
    if (IsTls(fixup.kind)) {
      // Even a known offset stays a relocation, for a further merge to find.
      const uint64_t offset = layout_.tls.offsets[winner.library] + symbol.st_value;
      fixup.addend = fixup.kind == RelocKind::kTlsModule ? 0 : Plus(fixup.addend, offset);
      result_.fixups.push_back(fixup);
      return Ok();
    }
    if (fixup.kind == RelocKind::kSize32 || fixup.kind == RelocKind::kSize64) {
      return AddConstant(rela, fixup, symbol.st_size);
    }
    if (symbol.st_shndx == SHN_ABS) return AddConstant(rela, fixup, symbol.st_value);
    if (symbol.getType() != STT_GNU_IFUNC || symbol.st_shndx == SHN_UNDEF) {
      return AddAddress(rela, fixup, address);
    }
    const bool addend_fits = layout_.packed ? llvm::isInt<32>(fixup.addend) : fixup.addend == 0;
    if (Width(fixup.kind) != kWord || !addend_fits) return Inexpressible(rela);
    result_.fixups.push_back({fixup.place, Plus(0, address), 0, RelocKind::kIndirect, false,
                              static_cast<int32_t>(fixup.addend),
                              Turn(winner.library, kSymbolResolvers)});
    return Ok();
  }

  Error AddConstant(const Rela& rela, const Fixup& fixup, uint64_t value) {
    if (fixup.kind == RelocKind::kPcRelative32) {
      return layout_.fixed ? AddAddress(rela, fixup, value) : Inexpressible(rela);
    }
    result_.constants.push_back(MakePatch(fixup.place, value + fixup.addend, Width(fixup.kind)));
    return Ok();
  }

  Error AddAddress(const Rela& rela, Fixup fixup, uint64_t address) {
    address += fixup.addend;
    if (Width(fixup.kind) == kWord) {
      result_.pointers.push_back(MakePatch(fixup.place, address));
    } else if (fixup.kind == RelocKind::kPcRelative32) {
      if (!llvm::isInt<32>(Plus(0, address - fixup.place))) return Inexpressible(rela);
      result_.constants.push_back(MakePatch(fixup.place, address - fixup.place, 4));
    } else {
      fixup.addend = Plus(0, address);
      result_.fixups.push_back(fixup);
    }
    return Ok();
  }

  Error AddCopy(const Rela& rela, Fixup fixup, SymbolRef source) {
    const uint64_t room = file_.dynamic().symbols[rela.getSymbol()].st_size;
    const Phdr* load = file_.LoadAt(rela.r_offset, room);
    if (member_.id != kRoot || !file_.is_program()) return Fail("a library has a copy relocation");
    if (load == nullptr || (load->p_flags & PF_W) == 0) return Misplaced(rela.r_offset, room);
    if (room > INT32_MAX) return Fail("a copied variable exceeds 2 GiB");
    fixup.amount = static_cast<int32_t>(room);
    if (fixup.symbol == 0) {
      if (!source) return Ok();
      const Sym& symbol = SymbolOf(context_.closure, source);
      fixup.amount = static_cast<int32_t>(std::min(room, symbol.st_size));
      if (context_.closure[source.library].file->LoadAt(symbol.st_value, fixup.amount) == nullptr) {
        return Fail("the copied variable ", Demangle(file_.SymbolName(rela.getSymbol())),
                    " lies outside ", context_.closure[source.library].name);
      }
      fixup.addend = Plus(0, layout_.bias[source.library] + symbol.st_value);
      fixup.turn = Turn(kRoot, kCopies);
    }
    result_.fixups.push_back(fixup);
    return Ok();
  }

  // The word after a module number is an offset in that module's block. Where the linker knew the
  // offset, the word has no relocation, and yet the block has moved.
  void MoveFixedTlsOffsets() {
    for (const auto& [module_place, library] : tls_modules_) {
      const uint64_t place = module_place + kWord;
      if (occupancy_.Find(place, kWord) == nullptr || !occupancy_.Take(place, kWord)) continue;
      const uint64_t offset = file_.InitialValue(place) + layout_.tls.offsets[library];
      result_.fixups.push_back({place + bias_, Plus(0, offset), 0, RelocKind::kTlsOffset});
    }
  }

  // New threads start from the merged image, which needs whatever the member's own image gets.
  Error RepeatInTlsImage() {
    const Phdr* block = file_.Find(PT_TLS);
    if (block == nullptr) return Ok();
    const Range image = FileBackedRange(*block).Shifted(bias_);
    const uint64_t shift = layout_.tls.address + layout_.tls.offsets[member_.id] - image.begin;
    bool straddles = false;
    const auto repeat = [&](auto& list, const auto& size_of) {
      for (size_t i = 0, count = list.size(); i < count; ++i) {
        if (!image.Contains(list[i].place)) continue;
        straddles |= !image.Contains(list[i].place, size_of(list[i]));
        auto copy = list[i];
        copy.place += shift;
        list.push_back(copy);
      }
    };
    const size_t original_pointers = result_.pointers.size();
    repeat(result_.pointers, [](const Patch& patch) { return patch.size; });
    repeat(result_.constants, [](const Patch& patch) { return patch.size; });
    const size_t originals = result_.fixups.size();
    repeat(result_.fixups, [](const Fixup& fixup) {
      return fixup.kind == RelocKind::kCopy ? fixup.amount : Width(fixup.kind);
    });
    for (Fixup& fixup : llvm::drop_begin(result_.fixups, originals)) {
      if (fixup.kind == RelocKind::kPcRelative32) fixup.addend = Plus(fixup.addend, shift);
      fixup.lazy = false;
      if (fixup.turn != 0 && fixup.kind != RelocKind::kCopy) {
        result_.thread_words.push_back({fixup.place - layout_.tls.address, fixup.place,
                                        file_.InitialValue(fixup.place - shift - bias_)});
      }
    }
    // The runtime would add the bias too late: glibc 2.44 has copied the image by then.
    if (layout_.packed && !layout_.fixed) {
      for (const Patch& pointer : llvm::drop_begin(result_.pointers, original_pointers)) {
        result_.fixups.push_back({pointer.place, Plus(0, pointer.value), 0, RelocKind::kRelative});
      }
      result_.pointers.resize(original_pointers);
    }
    return straddles ? Fail("a relocation overlaps the end of the TLS image") : Ok();
  }

  const Context& context_;
  const Target& target_;
  const Layout& layout_;
  const Library& member_;
  const ElfFile& file_;
  uint64_t bias_;
  Occupancy occupancy_;
  std::vector<std::pair<uint64_t, LibraryId>> tls_modules_;
  MemberFixups result_;
};

// An eager reference to an IFUNC that a library exports runs the resolver from DT_RELA, before the
// loader has set up any lazy slot. So the calls that such a resolver could make are bound at once.
std::vector<bool> MembersThatBindNow(const Closure& closure, const Bindings& bindings) {
  std::vector<bool> binds_now(closure.size());
  const ArrayRef<Reference> references = bindings.references.all();
  for (size_t i = 0; i < references.size(); ++i) {
    const SymbolRef winner = references[i].winner;
    if (references[i].lazy || bindings.imports.routes[i].symbol == 0 ||
        !InMember(closure, winner) || binds_now[winner.library] ||
        SymbolOf(closure, winner).getType() != STT_GNU_IFUNC) {
      continue;
    }
    for (const LibraryId id : closure.BreadthFirst(winner.library)) binds_now[id] = true;
  }
  return binds_now;
}

}  // namespace

Expected<Fixups> Relocate(const Closure& closure, const Bindings& bindings, const Layout& layout,
                          Workers& workers) {
  const Context context = {closure, bindings, layout, MembersThatBindNow(closure, bindings)};
  Fixups fixups(closure.size());
  RETURN_IF_ERROR(workers.ForEach(closure.members.size(), [&](size_t i) {
    const Library& member = closure[closure.members[i]];
    auto own = MemberRelocator(context, member).Run();
    if (!own) return About(member.path, own.takeError());
    fixups[member.id] = std::move(*own);
    return Ok();
  }));
  return fixups;
}

}  // namespace sold
