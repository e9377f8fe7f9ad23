#include "output/relocation_tables.h"

#include <glog/logging.h>

namespace sold {
namespace {

class RelaWriter {
 public:
  RelaWriter(const Target& target, ArrayRef<uint32_t> symbol_index, Buffer& out, size_t count)
      : symbol_index_(symbol_index) {
    out.resize(count * sizeof(Rela));
    at_ = out.data();
    end_ = at_ + out.size();
    for (const Target::Relocation& relocation : target.relocations) {
      types_[static_cast<size_t>(relocation.kind)] = target.Type(relocation.kind);
    }
  }
  RelaWriter(const RelaWriter&) = delete;
  RelaWriter& operator=(const RelaWriter&) = delete;
  ~RelaWriter() { CHECK(at_ == end_) << "wrote fewer relocations than were reserved"; }

  void Write(ArrayRef<Patch> pointers) {
    for (const Patch& pointer : pointers) {
      Put(pointer.place, RelocKind::kRelative, 0, static_cast<int64_t>(pointer.value));
    }
  }
  void Write(ArrayRef<Fixup> fixups) {
    for (const Fixup& fixup : fixups)
      Put(fixup.place, fixup.kind, symbol_index_[fixup.symbol], fixup.addend);
  }

 private:
  void Put(uint64_t place, RelocKind kind, uint64_t symbol, int64_t addend) {
    CHECK(at_ != end_) << "wrote more relocations than were reserved";
    Store(at_, Rela{place, symbol << 32 | types_[static_cast<size_t>(kind)], addend});
    at_ += sizeof(Rela);
  }

  ArrayRef<uint32_t> symbol_index_;
  std::array<uint32_t, static_cast<size_t>(RelocKind::kUnknown)> types_{};
  uint8_t* at_;
  uint8_t* end_;
};

}  // namespace

RelocationTables BuildRelocationTables(const Plan& plan, ArrayRef<uint32_t> symbol_index) {
  const Linkage& linkage = plan.linkage;
  std::vector<ArrayRef<Patch>> pointers;
  if (linkage.pointers_are_relocations) {
    for (const MemberFixups& member : plan.fixups) pointers.emplace_back(member.pointers);
  }
  pointers.emplace_back(linkage.pointers);

  RelocationTables tables;
  for (const ArrayRef<Patch> list : pointers) tables.relative_count += list.size();
  const Target& target = *plan.closure.target;
  RelaWriter eager(target, symbol_index, tables.eager,
                   tables.relative_count + linkage.eager.size());
  for (const ArrayRef<Patch> list : pointers) eager.Write(list);
  eager.Write(linkage.eager);
  RelaWriter(target, symbol_index, tables.plt, linkage.plt.size()).Write(linkage.plt);
  return tables;
}

}  // namespace sold
