#include "formats/manifest/stored_payload.h"

#include <llvm/ADT/STLExtras.h>
#include <sys/stat.h>

#include "base/path.h"
#include "formats/elf/notes.h"
#include "formats/manifest/format2.h"
#include "formats/manifest/manifest.h"

namespace sold {
namespace {

template <typename T>
Error ReadArray(Bytes tables, PayloadArray array, ArrayRef<T>& items) {
  return TableIn<T>(tables, array.offset, array.count, "a table of carried files").moveInto(items);
}

bool IsWithinBounds(const StoredPayload& payload) {
  const uint64_t store_size = payload.program->BytesFrom(payload.header.store).size();
  const auto fits_store = [&](const PayloadFile& file) {
    return Range{0, store_size}.Contains(file.position, file.size) && file.position % kWord == 0;
  };
  const auto has_file = [&](const PayloadKey& key) { return key.file < payload.files.size(); };
  const auto fits_file = [&](const PayloadPatch& patch) {
    return patch.file < payload.files.size() && patch.size <= sizeof patch.original &&
           Range{0, payload.files[patch.file].size}.Contains(patch.offset, patch.size);
  };
  return llvm::all_of(payload.files, fits_store) && llvm::all_of(payload.keys, has_file) &&
         llvm::all_of(payload.patches, fits_file);
}

// --extract writes what this has passed, so no node may lie under a link, or name another place.
bool NodesMakeTree(const StoredPayload& payload) {
  const ArrayRef<PayloadNode> nodes = payload.nodes;
  const Range store = {0, payload.program->BytesFrom(payload.header.store).size()};
  uint64_t children = 0;
  std::vector<size_t> lengths;
  for (uint32_t i = 0; i < nodes.size(); ++i) {
    const PayloadNode& node = nodes[i];
    const std::string name = payload.String(node.name);
    children += node.child_count;
    if ((S_ISREG(node.mode) && !store.Contains(node.position, node.size)) ||
        (node.child_count != 0 && !S_ISDIR(node.mode)))
      return false;
    if (i == 0 ? node.parent != 0 || !name.empty() || !S_ISDIR(node.mode) : node.parent >= i)
      return false;
    lengths.push_back(i == 0 ? 0 : lengths[node.parent] + 1 + name.size());
    if (i == 0) continue;
    const PayloadNode& parent = nodes[node.parent];
    if (!Range::Sized(parent.first_child, parent.child_count).Contains(i) || name.empty() ||
        name == "." || name == ".." || Contains(name, "/") || lengths.back() > 2 * PATH_MAX ||
        (i != parent.first_child && payload.String(nodes[i - 1].name) >= name))
      return false;
  }
  return nodes.empty() || children == nodes.size() - 1;
}

// strip may have moved the segments within the file, and has then kept only the kernel's table up
// to date.
std::vector<Phdr> InnerProgramHeaders(const StoredPayload& payload) {
  const ElfFile& outer = *payload.program;
  const uint64_t base = outer.extent().begin;
  std::vector<Phdr> headers;
  llvm::copy_if(payload.loaders_headers, std::back_inserter(headers), IsForLoaderAlone);
  for (Phdr& header : headers) {
    if (header.p_type == PT_PHDR) header.p_vaddr = header.p_paddr = base + sizeof(Ehdr);
    header.p_offset = header.p_vaddr - base;  // all three are in the first segment
  }
  llvm::copy_if(outer.program_headers(), std::back_inserter(headers),
                [&](const Phdr& header) { return header.p_vaddr < payload.header.store; });
  return headers;
}

}  // namespace

bool IsStandalone(const ElfFile& file) {
  return FindNote(file, kNoteOwner, kPayloadNoteType).has_value();
}

Expected<StoredPayload> StoredPayload::Read(const ElfFile& program) {
  // The manifest's format number covers the payload's tables too.
  ASSIGN_OR_RETURN(const Manifest manifest, ReadManifest(program));
  const std::optional<Note> note = FindNote(program, kNoteOwner, kPayloadNoteType);
  if (!note) return Fail("carries no files: it was not merged with --standalone");
  StoredPayload payload;
  payload.program = &program;
  payload.note = note->extent;
  const Bytes tables = note->contents;
  payload.format = manifest.format;
  ASSIGN_OR_RETURN(
      const Bytes stored_header,
      TableIn<uint8_t>(tables, 0,
                       manifest.format <= 2 ? format2::kPayloadHeaderSize : sizeof(PayloadHeader),
                       "the list of carried files"));
  std::memcpy(&payload.header, stored_header.data(), stored_header.size());
  const PayloadHeader& header = payload.header;
  RETURN_IF_ERROR(ReadArray(tables, header.files, payload.files));
  RETURN_IF_ERROR(ReadArray(tables, header.keys, payload.keys));
  RETURN_IF_ERROR(ReadArray(tables, header.patches, payload.patches));
  RETURN_IF_ERROR(ReadArray(tables, header.hidden_paths, payload.hidden_paths));
  RETURN_IF_ERROR(ReadArray(tables, header.hidden_names, payload.hidden_names));
  RETURN_IF_ERROR(ReadArray(tables, header.outside, payload.outside));
  RETURN_IF_ERROR(ReadArray(tables, header.fallbacks, payload.fallbacks));
  RETURN_IF_ERROR(ReadArray(tables, header.nodes, payload.nodes));
  RETURN_IF_ERROR(ReadArray(tables, header.passages, payload.passages));
  RETURN_IF_ERROR(ReadArray(tables, header.requests, payload.requests));
  RETURN_IF_ERROR(ReadArray(tables, header.strings, payload.strings));
  ASSIGN_OR_RETURN(payload.loaders_headers,
                   program.TableAt<Phdr>(header.program_headers, header.program_header_count,
                                         "the loader's program header table"));
  if (!IsWithinBounds(payload) || !NodesMakeTree(payload))
    return Fail("the list of carried files is corrupt");
  return payload;
}

std::string StoredPayload::String(uint64_t offset) const {
  const llvm::StringRef rest = llvm::StringRef(TextOf(strings)).substr(offset);
  const size_t end = rest.find('\0');
  return end != llvm::StringRef::npos ? rest.take_front(end).str() : "(outside the table)";
}

std::vector<std::string> StoredPayload::Strings(ArrayRef<uint32_t> offsets) const {
  std::vector<std::string> texts;
  for (const uint32_t offset : offsets) texts.push_back(String(offset));
  return texts;
}

Bytes StoredPayload::Contents(const PayloadFile& file) const {
  return program->BytesFrom(header.store).slice(file.position, file.size);
}

Bytes StoredPayload::Contents(const PayloadNode& node) const {
  return S_ISREG(node.mode) ? program->BytesFrom(header.store).slice(node.position, node.size)
                            : Bytes();
}

std::vector<std::string> StoredPayload::PathsOfNodes() const {
  std::vector<std::string> paths;
  for (const PayloadNode& node : nodes)
    paths.push_back(paths.empty() ? "/" : JoinPath(paths[node.parent], String(node.name)));
  return paths;
}

std::string StoredPayload::BuildIdOf(const PayloadFile& file) const {
  return file.kind != kPayloadData ? BuildId(ReadSections(Contents(file))) : "";
}

Buffer StoredPayload::WithoutPatches(const PayloadFile& file) const {
  Buffer bytes = Contents(file).vec();
  for (const PayloadPatch& patch : patches) {
    if (&files[patch.file] == &file)
      std::copy_n(patch.original, patch.size, bytes.data() + patch.offset);
  }
  return bytes;
}

Expected<std::shared_ptr<const ElfFile>> InnerProgramOf(std::shared_ptr<const ElfFile> file) {
  if (!IsStandalone(*file)) return file;
  ASSIGN_OR_RETURN(const StoredPayload payload, StoredPayload::Read(*file));
  const std::vector<Phdr> headers = InnerProgramHeaders(payload);
  if (headers.size() > file->program_headers().size())
    return Fail("the loader's program header table is corrupt");
  Ehdr header = file->header();
  header.e_entry = payload.header.program_entry;
  header.e_phnum = headers.size();
  Buffer table = BytesOf(headers).vec();
  table.resize(BytesOf(file->program_headers()).size());

  ASSIGN_OR_RETURN(std::unique_ptr<MappedFile> view, MappedFile::Open(file->mapping().path()));
  RETURN_IF_ERROR(view->Overlay(0, BytesOf(ArrayRef(header))));
  RETURN_IF_ERROR(view->Overlay(header.e_phoff, table));
  uint64_t offset = header.e_shoff;
  for (const InputSection& section : ReadSections(*file)) {
    // The payload's sections become nameless, and only say that those bytes of the file are in use.
    Shdr unloaded{};
    unloaded.sh_offset = section.header.sh_offset;
    unloaded.sh_size = section.contents.size();
    if (section.occupies_memory() && section.header.sh_addr >= payload.header.store)
      RETURN_IF_ERROR(view->Overlay(offset, BytesOf(ArrayRef(unloaded))));
    offset += sizeof(Shdr);
  }
  return ElfFile::Read(std::move(view), "the program within");
}

}  // namespace sold
