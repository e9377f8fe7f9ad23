#include "formats/manifest/manifest.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Format.h>
#include <llvm/Support/xxhash.h>

#include "base/json.h"
#include "formats/elf/notes.h"

namespace sold {
namespace {

namespace json = llvm::json;

// The stored fields of each record, listed once for both directions.
template <typename Io, typename Code>
void GpuCodeFields(Io& io, Code& code) {
  io("section", code.section);
  io("begin", code.addresses.begin);
  io("end", code.addresses.end);
}

template <typename Io, typename Inner>
void InnerMemberFields(Io& io, Inner& inner) {
  io("name", inner.name);
  io("build_id", inner.build_id);
  io("size", inner.size);
}

template <typename Io, typename Member>
void MemberFields(Io& io, Member& member) {
  io("name", member.name);
  io("build_id", member.build_id);
  io("digest", member.digest);
  io("size", member.size);
  io("bias", member.bias);
  io("begin", member.addresses.begin);
  io("end", member.addresses.end);
  io("tls_offset", member.tls_offset);
  io("aliases", member.aliases);
  io("plugin", member.plugin);
  io("starts", member.starts);
  io("stops", member.stops);
  if (io.format() == 1) return;
  io("loader_names", member.loader_names);
  io("home", member.home);
  io("run_path", member.run_path);
  io("gpu_code", member.gpu_code);
  io("holds", member.holds);
  if (io.format() == 2) return;
  io("frames_begin", member.frames.begin);
  io("frames_end", member.frames.end);
}

template <typename Io, typename Stored>
void OptionFields(Io& io, Stored& options) {
  io("export", options.exports);
  io("export_list", options.export_list);
  io("rename_from", options.rename_from);
  io("rename_to", options.rename_to);
  io("add_so", options.add_so);
  io("add_plugin", options.add_plugins);
  io("exclude_so", options.exclude_so);
  io("include_so", options.include_so);
  io("only_so", options.only_so);
  io("soname", options.soname);
  io("runpath_edited", options.runpath_edited);
  io("bind_functions", options.bind_functions);
  io("fixed_address", options.fixed_address);
  if (io.format() == 1) return;
  io("no_member_names", options.no_member_names);
  io("no_execstack", options.no_execstack);
  io("standalone", options.standalone);
  io("gpu_arch", options.gpu_archs);
}

template <typename Io, typename Whole>
void ManifestFields(Io& io, Whole& manifest) {
  io("members", manifest.members);
  io("kept", manifest.kept);
  io("options", manifest.options);
  io("runtime_address", manifest.runtime_address);
  io("runtime_size", manifest.runtime_size);
  io("runtime_digest", manifest.runtime_digest);
  io("run_path_digest", manifest.run_path_digest);
  if (io.format() == 1) return;
  io("defers_plugins", manifest.defers_plugins);
  io("kept_folders", manifest.kept_folders);
}

// JSON holds only Unicode, and names are any bytes.
std::string PercentEncode(std::string_view text) {
  std::string encoded;
  for (const uint8_t byte : BytesOf(text)) {
    const bool plain = byte >= 0x20 && byte < 0x7f && byte != '%';
    encoded += plain ? std::string(1, static_cast<char>(byte)) : Cat(llvm::format("%%%02x", byte));
  }
  return encoded;
}

std::string PercentDecode(std::string_view text) {
  std::string decoded;
  for (size_t i = 0; i < text.size(); ++i) {
    uint8_t byte = text[i];
    if (byte == '%' && i + 2 < text.size() &&
        llvm::tryGetHexFromNibbles(text[i + 1], text[i + 2], byte))
      i += 2;
    decoded += static_cast<char>(byte);
  }
  return decoded;
}

class Writer {
 public:
  Writer(json::OStream& out, uint64_t format) : out_(out), format_(format) {}

  uint64_t format() const { return format_; }

  template <typename T>
  void operator()(const char* key, const T& value) {
    out_.attributeBegin(key);
    Write(value);
    out_.attributeEnd();
  }

 private:
  void Write(bool value) { out_.value(value); }
  void Write(uint64_t value) { out_.value(static_cast<int64_t>(value)); }
  void Write(const std::string& value) { out_.value(PercentEncode(value)); }
  void Write(const ManifestMember& value) {
    out_.object([&] { MemberFields(*this, value); });
  }
  void Write(const ManifestGpuCode& value) {
    out_.object([&] { GpuCodeFields(*this, value); });
  }
  void Write(const InnerMember& value) {
    out_.object([&] { InnerMemberFields(*this, value); });
  }
  void Write(const ManifestOptions& value) {
    out_.object([&] { OptionFields(*this, value); });
  }
  template <typename T>
  void Write(const std::vector<T>& values) {
    out_.array([&] {
      for (const T& value : values) Write(value);
    });
  }

  json::OStream& out_;
  uint64_t format_;
};

class Reader {
 public:
  Reader(const json::Value& object, const uint64_t& format, std::string& bad_field)
      : object_(object.getAsObject()), format_(format), bad_field_(bad_field) {}

  uint64_t format() const { return format_; }

  template <typename T>
  void operator()(const char* key, T& value) {
    const json::Value* stored = object_ != nullptr ? object_->get(key) : nullptr;
    if ((stored == nullptr || !Read(*stored, value)) && bad_field_.empty()) bad_field_ = key;
  }

 private:
  static bool Read(const json::Value& stored, bool& value) {
    const auto boolean = stored.getAsBoolean();
    value = boolean && *boolean;
    return static_cast<bool>(boolean);
  }
  static bool Read(const json::Value& stored, uint64_t& value) {
    const auto number = stored.getAsNumber();
    if (!number || !(std::abs(*number) < static_cast<double>(kAddressLimit))) return false;
    value = static_cast<int64_t>(*number);
    return true;
  }
  static bool Read(const json::Value& stored, std::string& value) {
    const auto text = stored.getAsString();
    if (text) value = PercentDecode(*text);
    return static_cast<bool>(text);
  }
  bool Read(const json::Value& stored, ManifestMember& value) {
    Reader inner(stored, format_, bad_field_);
    MemberFields(inner, value);
    return true;
  }
  bool Read(const json::Value& stored, ManifestGpuCode& value) {
    Reader inner(stored, format_, bad_field_);
    GpuCodeFields(inner, value);
    return true;
  }
  bool Read(const json::Value& stored, InnerMember& value) {
    Reader inner(stored, format_, bad_field_);
    InnerMemberFields(inner, value);
    return true;
  }
  bool Read(const json::Value& stored, ManifestOptions& value) {
    Reader inner(stored, format_, bad_field_);
    OptionFields(inner, value);
    return true;
  }
  template <typename T>
  bool Read(const json::Value& stored, std::vector<T>& values) {
    const json::Array* array = stored.getAsArray();
    return array != nullptr && llvm::all_of(*array, [&](const json::Value& item) {
             return Read(item, values.emplace_back());
           });
  }

  const json::Object* object_;
  const uint64_t& format_;
  std::string& bad_field_;
};

}  // namespace

std::string SerializeManifest(const Manifest& manifest) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  json::OStream out(stream);
  Writer writer(out, manifest.format);
  out.object([&] {
    writer("format", manifest.format);
    ManifestFields(writer, manifest);
  });
  return text;
}

Expected<Manifest> ParseManifest(std::string_view text) {
  auto parsed = ParseJson(text);
  if (!parsed) return Fail("the manifest is damaged: ", llvm::toString(parsed.takeError()));
  std::string bad_field;
  Manifest manifest;
  Reader reader(*parsed, manifest.format, bad_field);
  reader("format", manifest.format);
  if (bad_field.empty() && (manifest.format < 1 || manifest.format > kNewestFormat)) {
    return Fail("the manifest has format ", manifest.format, ", which this sold does not know",
                Detail("hint", "use a newer sold"));
  }
  ManifestFields(reader, manifest);
  if (bad_field.empty() && manifest.members.empty()) bad_field = "members";
  const ManifestOptions& options = manifest.options;
  if (options.rename_from.size() != options.rename_to.size()) bad_field = "rename_to";
  if (manifest.format > 1 && manifest.kept_folders.size() != manifest.kept.size() &&
      bad_field.empty())
    bad_field = "kept_folders";
  if (options.exports != "all" && options.exports != "root" && options.exports != "list") {
    bad_field = "export";
  }
  if (!bad_field.empty()) return Fail("the manifest is damaged: bad field '", bad_field, "'");
  return manifest;
}

bool IsMerged(const ElfFile& file) {
  return FindNote(file, kNoteOwner, kManifestNoteType).has_value();
}

Expected<Manifest> ReadManifest(const ElfFile& file) {
  const std::optional<Note> note = FindNote(file, kNoteOwner, kManifestNoteType);
  if (!note) return Fail("has no manifest: it was not merged by sold");
  return ParseManifest(TextOf(note->contents));
}

std::vector<std::string> InnerLoaderNames(const ElfFile& file) {
  std::vector<std::string> names;
  Expected<Manifest> manifest = ReadManifest(file);
  if (!manifest) {
    llvm::consumeError(manifest.takeError());
    return names;
  }
  for (const ManifestMember& member : manifest->members)
    llvm::append_range(names, member.loader_names);
  return names;
}

std::vector<InnerMember> InnerMembers(const ElfFile& file) {
  std::vector<InnerMember> all;
  Expected<Manifest> manifest = ReadManifest(file);
  if (!manifest) {
    llvm::consumeError(manifest.takeError());
    return all;
  }
  for (const ManifestMember& member : manifest->members) {
    all.push_back({member.name, member.build_id, member.size});
    llvm::append_range(all, member.holds);
  }
  return all;
}

std::string DigestOf(const ElfFile& file) {
  return Cat(llvm::format_hex_no_prefix(file.mapping().Digest(), 16));
}

std::string Digest(Bytes bytes) {
  return Cat(llvm::format_hex_no_prefix(llvm::xxHash64(bytes), 16));
}

}  // namespace sold
