// What makes a merged program standalone; runtime/standalone/launcher.h says how it runs. Three
// segments follow the program's own:
//
//   the file      the program | data, nodes | libraries | headers, trampolines, launcher, note
//   store, r--                [-------------------------]
//   movable, r-x                            [------------------------------------------------]
//   reserved, rw-             zeros: the launcher's state, and room for the loader and for libc
//
// The libraries are in two segments at once. Their pages leave the movable one when they are first
// loaded, and the store still has them for any later load.
#include <glog/logging.h>
#include <llvm/Support/xxhash.h>

#include "arch/code_writer.h"
#include "base/path.h"
#include "formats/elf/notes.h"
#include "formats/manifest/manifest.h"
#include "formats/manifest/stored_payload.h"
#include "link/chunks/chunks.h"
#include "link/chunks/tables.h"

namespace sold {
namespace {

constexpr const char* kStoreSection = ".sold.store";
constexpr const char* kMovableSection = ".sold.movable";
constexpr const char* kLauncherSection = ".sold.stub";
constexpr const char* kReservedSection = ".sold.berths";
constexpr uint64_t kCodeAlignment = 16;

// Where each part is, from the start of its section.
struct PayloadLayout {
  explicit PayloadLayout(const Plan& plan);

  std::vector<uint64_t> files;        // in the store
  std::vector<uint64_t> nodes;        // the same
  Range libraries;                    // which come last there
  std::vector<uint64_t> trampolines;  // by patch; they follow the headers
  Range launcher;
  std::map<uint32_t, Range> reserved;  // by file; they follow the state
  uint64_t reserved_end = 0;
};

PayloadLayout::PayloadLayout(const Plan& plan) : files(plan.payload->files.size()) {
  const Payload& payload = *plan.payload;
  const Arch& arch = *plan.closure.arch;
  const uint64_t page = plan.layout.page;
  uint64_t end = 0;
  const auto take = [&](uint64_t size, uint64_t alignment) {
    const Range range = Range::Sized(AlignUp(end, alignment), size);
    end = range.end;
    return range;
  };
  const auto place_files = [&](bool are_libraries, uint64_t alignment) {
    for (size_t i = 0; i < files.size(); ++i) {
      if ((payload.files[i].kind == kPayloadLibrary) == are_libraries)
        files[i] = take(payload.files[i].bytes().size(), alignment).begin;
    }
  };
  place_files(/*are_libraries=*/false, kWord);
  for (const CarriedNode& node : payload.nodes)
    nodes.push_back(node.bytes().empty() ? 0 : take(node.bytes().size(), kWord).begin);
  libraries.begin = AlignUp(end, page);
  place_files(/*are_libraries=*/true, page);
  libraries.end = AlignUp(end, page);

  end = sizeof(Ehdr) + plan.model.most_program_headers * sizeof(Phdr);
  for (const Patch& patch : payload.patches) {
    const uint64_t size = patch.site ? arch.code_writer.WriteTrampoline(*patch.site, {}).size() : 0;
    trampolines.push_back(take(size, kCodeAlignment).begin);
  }
  launcher = take(LauncherImage(arch.name).size(), kCodeAlignment);

  end = sizeof(PayloadState) + files.size() * sizeof(PayloadFileState);
  for (uint32_t i = 0; i < files.size(); ++i) {
    if (NeedsReservedRange(payload, i))
      reserved[i] = take(AlignUp(payload.files[i].elf->extent().end, page), page);
  }
  reserved_end = end;
}

// All of the tables that does not depend on addresses.
class PayloadTables {
 public:
  explicit PayloadTables(const Payload& payload) {
    for (const CarriedFile& file : payload.files) {
      for (const std::string& key : file.keys)
        keys_.push_back({AddString(key), static_cast<uint32_t>(files.size())});
      if (file.is_fallback) fallbacks_.push_back(files.size());
      PayloadFile& entry = files.emplace_back();
      entry.name = AddString(file.name);
      entry.kind = file.kind;
      entry.size = file.bytes().size();
      entry.digest = file.mapping().Digest();
    }
    for (const Patch& patch : payload.patches) {
      PayloadPatch& entry = patches.emplace_back();
      entry.file = patch.file;
      entry.size = patch.original.size();
      entry.offset = patch.offset;
      CHECK_LE(entry.size, sizeof entry.original);
      llvm::copy(patch.original, entry.original);
    }
    for (const std::string& path : payload.hidden_paths) hidden_paths_.push_back(AddString(path));
    for (const std::string& name : payload.hidden_names) hidden_names_.push_back(AddString(name));
    for (const std::string& name : payload.outside) outside_.push_back(AddString(name));
    header.gconv = AddString(payload.gconv);
    header.locales = AddString(payload.locales);
    header.last_folder = AddString(payload.last_folder);
    for (const DataRequest& request : payload.requests)
      requests_.push_back({AddString(request.path), request.is_fallback, !request.source.empty()});
    AddNodes(payload.nodes);
  }

  Buffer AsNote() {
    Buffer tables(sizeof header);
    const auto add = [&](const auto& items) {
      const PayloadArray array = {static_cast<uint32_t>(tables.size()),
                                  static_cast<uint32_t>(items.size())};
      AppendBytes(tables, BytesOf(items));
      return array;
    };
    header.files = add(files);
    header.patches = add(patches);
    header.nodes = add(nodes);
    header.keys = add(keys_);
    header.fallbacks = add(fallbacks_);
    header.passages = add(passages_);
    header.requests = add(requests_);
    header.hidden_paths = add(hidden_paths_);
    header.hidden_names = add(hidden_names_);
    header.outside = add(outside_);
    header.strings = add(strings_);
    Store(tables.data(), header);
    Buffer note;
    AppendNote(note, kNoteOwner, kPayloadNoteType, tables, kWord);
    return note;
  }

  PayloadHeader header{};
  std::vector<PayloadFile> files;
  std::vector<PayloadPatch> patches;
  std::vector<PayloadNode> nodes;

 private:
  // Another program's descriptors may be inherited, so the tag has to differ from that one's. It is
  // a time within 30 bits, which any file system can hold.
  void AddNodes(ArrayRef<CarriedNode> all) {
    llvm::StringMap<uint32_t> folders;
    for (const CarriedNode& node : all) {
      const uint32_t number = nodes.size();
      PayloadNode& entry = nodes.emplace_back();
      entry.parent = folders.lookup(FolderOf(node.path));
      entry.name = AddString(FileName(node.path));
      entry.mode = node.mode;
      entry.flags =
          (node.is_passage ? kNodeIsPassage : 0) | (node.is_fallback ? kNodeIsFallback : 0);
      if (all[entry.parent].is_passage) entry.path = AddString(node.path);
      if (!node.target.empty()) entry.target = AddString(node.target);
      entry.member = node.member;
      entry.seconds = node.modified.tv_sec;
      entry.nanoseconds = node.modified.tv_nsec;
      entry.size = node.target.size() + node.bytes().size();
      if (number != 0 && nodes[entry.parent].child_count++ == 0)
        nodes[entry.parent].first_child = number;
      if (node.is_folder()) folders[node.path] = number;
      if (node.is_folder() && node.is_passage) passages_.push_back(number);
    }
    if (!all.empty())
      header.tag = 1 + ((llvm::xxHash64(BytesOf(nodes)) ^ llvm::xxHash64(strings_)) >> 34);
  }

  uint32_t AddString(const std::string& text) {
    const uint32_t offset = strings_.size();
    strings_.append(text).push_back('\0');
    return offset;
  }

  std::vector<PayloadKey> keys_;
  std::vector<uint32_t> hidden_paths_;
  std::vector<uint32_t> hidden_names_;
  std::vector<uint32_t> outside_;
  std::vector<uint32_t> fallbacks_;
  std::vector<uint32_t> passages_;
  std::vector<PayloadRequest> requests_;
  std::string strings_;
};

// The bytes of each section, once the image has placed them all.
class PayloadWriter {
 public:
  PayloadWriter(const Image& image, const PayloadLayout& layout)
      : image_(image),
        layout_(layout),
        payload_(*image.plan().payload),
        arch_(*image.plan().closure.arch) {}

  void WriteData(MutableBytes out) const {
    for (size_t i = 0; i < payload_.files.size(); ++i) {
      if (payload_.files[i].kind != kPayloadLibrary)
        llvm::copy(payload_.files[i].bytes(), out.data() + layout_.files[i]);
    }
    for (size_t i = 0; i < payload_.nodes.size(); ++i)
      llvm::copy(payload_.nodes[i].bytes(), out.data() + layout_.nodes[i]);
  }

  void WriteLibraries(MutableBytes out) const {
    const auto place_of = [&](size_t file) {
      return out.data() + layout_.files[file] - layout_.libraries.begin;
    };
    for (size_t i = 0; i < payload_.files.size(); ++i) {
      if (payload_.files[i].kind == kPayloadLibrary)
        llvm::copy(payload_.files[i].bytes(), place_of(i));
    }
    for (size_t i = 0; i < payload_.patches.size(); ++i) {
      const Patch& patch = payload_.patches[i];
      uint8_t* place = place_of(patch.file) + patch.offset;
      if (patch.site) {
        llvm::copy(arch_.code_writer.WriteJump(*patch.site, WayOf(i)), place);
      } else {
        Store(place, kSmallestPage);
      }
    }
  }

  // The loader learns the load bias from PT_PHDR. Some software takes the ELF header to lie just
  // before AT_PHDR.
  void WriteLauncher(MutableBytes out) const {
    std::vector<Phdr> headers = image_.program_headers().vec();
    headers.front().p_vaddr = headers.front().p_paddr = At(kLauncherSection, sizeof(Ehdr));
    Store(out.data(), HeaderForLoader(image_));
    llvm::copy(BytesOf(headers), &out[sizeof(Ehdr)]);
    for (size_t i = 0; i < payload_.patches.size(); ++i) {
      if (const std::optional<Site>& site = payload_.patches[i].site)
        llvm::copy(arch_.code_writer.WriteTrampoline(*site, WayOf(i)),
                   &out[layout_.trampolines[i]]);
    }
    llvm::copy(LauncherImage(arch_.name), &out[layout_.launcher.begin]);
  }

  void WriteNote(MutableBytes out) const {
    PayloadTables tables(payload_);
    for (size_t i = 0; i < payload_.files.size(); ++i) tables.files[i].position = layout_.files[i];
    for (size_t i = 0; i < payload_.nodes.size(); ++i) tables.nodes[i].position = layout_.nodes[i];
    for (const auto& [file, range] : layout_.reserved) {
      tables.files[file].reserved = At(kReservedSection, range.begin);
      tables.files[file].reserved_size = range.size();
    }
    for (size_t i = 0; i < payload_.patches.size(); ++i)
      tables.patches[i].trampoline = payload_.patches[i].site ? WayOf(i).trampoline : 0;
    PayloadHeader& header = tables.header;
    header.address = At(section::kPayloadNote, kPayloadNoteHeaderSize);
    header.launcher_address = At(kLauncherSection, layout_.launcher.begin);
    header.launcher_digest = llvm::xxHash64(LauncherImage(arch_.name));
    header.store = At(kStoreSection, 0);
    header.movable_store = At(kMovableSection, 0) - layout_.libraries.begin;
    header.state = At(kReservedSection, 0);
    header.program_entry = HeaderForLoader(image_).e_entry;
    header.program_headers = At(kLauncherSection, sizeof(Ehdr));
    header.program_header_count = image_.program_headers().size();
    header.debug_word = AddressOfDebugWord(image_);
    Cursor(out).PutBytes(tables.AsNote());
  }

 private:
  uint64_t At(const char* section, uint64_t offset) const {
    return image_.AddressOf(section).value() + offset;
  }

  Redirection WayOf(size_t patch_number) const {
    const Patch& patch = payload_.patches[patch_number];
    return {At(kReservedSection, layout_.reserved.at(patch.file).begin + patch.site->address),
            At(kLauncherSection, layout_.trampolines[patch_number]),
            AddressInLauncher(image_, patch.server)};
  }

  const Image& image_;
  const PayloadLayout& layout_;
  const Payload& payload_;
  const Arch& arch_;
};

class PayloadPart final : public Chunk {
 public:
  using Filler = void (PayloadWriter::*)(MutableBytes) const;  // null if it has no bytes of its own

  PayloadPart(Section section, Shape shape, PayloadLayout layout, Filler fill)
      : Chunk(std::move(section), shape), layout_(std::move(layout)), fill_(fill) {}

  void Write(const Image& image, MutableBytes out) const override {
    if (fill_ != nullptr) (PayloadWriter(image, layout_).*fill_)(out);
  }

 private:
  PayloadLayout layout_;
  Filler fill_;
};

}  // namespace

// The launcher finds the note by its own end.
uint64_t AddressInLauncher(const Image& image, LauncherLandmark landmark) {
  const Bytes code = LauncherImage(image.plan().closure.arch->name);
  return image.AddressOf(section::kPayloadNote).value() - code.size() +
         Load<uint32_t>(&code[sizeof(uint32_t) * landmark]);
}

Error AddPayload(const Plan& plan, Workers& /*workers*/, Chunks& chunks) {
  if (plan.payload == nullptr) return Ok();
  const PayloadLayout layout(plan);
  const uint64_t page = plan.layout.page;
  const auto add = [&](Section section, Shape shape, PayloadPart::Filler fill) {
    AddChunk<PayloadPart>(chunks, std::move(section), shape, layout, fill);
  };
  add(SharedSection(kStoreSection), {Region::kStore, layout.libraries.begin, page},
      &PayloadWriter::WriteData);
  add(SharedSection(kStoreSection), {Region::kStore, layout.libraries.size(), page},
      &PayloadWriter::WriteLibraries);

  Shape movable = {Region::kMovable, layout.libraries.size(), page};
  movable.second_view_of = chunks.back().get();
  Section code = {kLauncherSection};
  code.extra_flags = SHF_EXECINSTR;
  add({kMovableSection}, movable, nullptr);
  add(code, {Region::kMovable, layout.launcher.end, kCodeAlignment}, &PayloadWriter::WriteLauncher);
  add({section::kPayloadNote, SHT_NOTE},
      {Region::kMovable, PayloadTables(*plan.payload).AsNote().size()}, &PayloadWriter::WriteNote);

  add({kReservedSection, SHT_NOBITS}, {Region::kReserved, layout.reserved_end, page}, nullptr);
  return Ok();
}

}  // namespace sold
