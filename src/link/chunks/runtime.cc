// The runtime's code, the record that follows it and leads to all its tables, and its variables.
#include "link/chunks/chunks.h"
#include "link/chunks/tables.h"
#include "runtime/merged/state.h"

namespace sold {
namespace {

// Zero if the root has no DT_DEBUG that the loader could have written to.
OutputAddress RootsDebugValue(const Plan& plan) {
  const Library& root = plan.closure.root();
  const ArrayRef<Dyn> entries = root.dynamic().entries;
  const Dyn* entry = llvm::find_if(entries, [](const Dyn& one) { return one.tag == DT_DEBUG; });
  const uint64_t address = root.file->RangeOf(PT_DYNAMIC).begin +
                           (entry - entries.begin()) * sizeof(Dyn) + offsetof(Dyn, value);
  const Phdr* load = root.file->LoadAt(address, kWord);
  if (entry == entries.end() || load == nullptr || (load->p_flags & PF_W) == 0) return {};
  return plan.layout.Move(root.id, InputAddress(address));
}

class RuntimeRecord final : public Chunk {
 public:
  RuntimeRecord() : Chunk(SharedSection(section::kRuntime), {Region::kHead, sizeof(SoldTables)}) {}

  void Write(const Image& image, MutableBytes out) const override {
    const Plan& plan = image.plan();
    SoldTables record{};
    record.self = address();
    record.flags = plan.model.rules.runtime_flags | (plan.model.is_program() ? kSoldIsProgram : 0);
    record.image = plan.layout.base.value();
    if (plan.model.entry == StartsFrom::kEntryPoint) {
      const Library& root = plan.closure.root();
      record.entry = plan.layout.Move(root.id, InputAddress(root.file->header().e_entry)).value();
    }
    if (plan.model.is_program()) record.roots_debug_value = RootsDebugValue(plan).value();
    if (plan.payload != nullptr && !plan.payload->nodes.empty())
      record.look_up = AddressInLauncher(image, kLauncherLookUp);
    for (const Chunk* chunk : image.chunks()) chunk->AddToRuntimeRecord(image, record);
    Store(out.data(), record);
  }
};

class RuntimeState final : public Chunk {
 public:
  explicit RuntimeState(uint64_t size)
      : Chunk({section::kRuntimeState, SHT_NOBITS}, {Region::kData, size}) {}

  void Write(const Image& /*image*/, MutableBytes /*out*/) const override {}  // it starts as zeros
  void AddToRuntimeRecord(const Image& /*image*/, SoldTables& record) const override {
    record.state = address();
  }
};

// The relocations that the runtime applies; link/relocate/packed.cc explains them.
class SlotCopies final : public RuntimeTable {
 public:
  explicit SlotCopies(size_t count)
      : RuntimeTable(&SoldTables::import_copies, count, sizeof(SoldImportCopy)) {}

  void Write(const Image& image, MutableBytes out) const override {
    const auto word = [&](OutputAddress address) {
      return static_cast<uint32_t>((address - image.plan().layout.base) / kWord);
    };
    Cursor cursor(out);
    for (const SlotCopy& copy : image.plan().linkage.slot_copies) {
      cursor.Put(SoldImportCopy{word(copy.place), word(image.AddressOf(copy.slot))});
    }
  }
};

class Steps final : public RuntimeTable {
 public:
  explicit Steps(size_t count) : RuntimeTable(&SoldTables::steps, count, sizeof(SoldStep)) {}

  void Write(const Image& image, MutableBytes out) const override {
    Cursor cursor(out);
    for (const Step& step : image.plan().linkage.steps) {
      cursor.Put(SoldStep{step.kind, image.AddressOf(step.place).value(),
                          image.AddressOf(step.source).value(), step.amount});
    }
  }
};

}  // namespace

void AddRuntime(const FrontPlan& plan, Chunks& chunks) {
  AddChunk<BytesChunk>(chunks, SharedSection(section::kRuntime), Region::kHead,
                       plan.model.runtime.vec(), kRuntimeAlignment);
  AddChunk<RuntimeRecord>(chunks);
}

Error AddRuntimeState(const Plan& plan, Workers& /*workers*/, Chunks& chunks) {
  const Bindings& bindings = plan.bindings;
  const SoldStateLayout state =
      SoldLayOutState(plan.closure.size(), bindings.public_members.name_count(),
                      bindings.imports.wraps_calls, bindings.plugins.unique_names.size());
  AddChunk<RuntimeState>(chunks, state.size);
  return Ok();
}

Error AddRuntimeRelocations(const Plan& plan, Workers& /*workers*/, Chunks& chunks) {
  AddRuntimeTable(chunks, &SoldTables::written_pages, plan.linkage.written_pages);
  AddRuntimeTable(chunks, &SoldTables::relative, plan.linkage.relative);
  AddChunk<SlotCopies>(chunks, plan.linkage.slot_copies.size());
  AddChunk<Steps>(chunks, plan.linkage.steps.size());
  return Ok();
}

Error AddThreadWords(const Plan& plan, Workers& /*workers*/, Chunks& chunks) {
  std::vector<SoldThreadWord> words;
  for (const MemberFixups& member : plan.fixups) llvm::append_range(words, member.thread_words);
  AddRuntimeTable(chunks, &SoldTables::thread_words, std::move(words));
  return Ok();
}

}  // namespace sold
