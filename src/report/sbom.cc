#include "report/sbom.h"

#include <llvm/ADT/StringExtras.h>

#include <llvm/Support/SHA1.h>
#include <llvm/Support/SHA256.h>

#include "base/json.h"
#include "formats/elf/notes.h"
#include "formats/manifest/manifest.h"
#include "formats/wheel/wheel.h"
#include "report/packages.h"

namespace sold {
namespace {

using llvm::json::OStream;

constexpr const char* kOutputReference = "output";

// Plugins in different folders may have one name.
std::string ReferenceTo(const Library& member) { return Cat("member-", member.id.index()); }
std::string ReferenceToCarried(size_t index) { return Cat("carried-", index); }

void WriteIfKnown(OStream& json, const char* key, std::string_view value) {
  if (!value.empty()) json.attribute(key, Unicode(value));
}

// CycloneDX has no fields of its own for these.
void WriteProperties(OStream& json, std::string_view build_id, std::string_view package) {
  if (build_id.empty() && package.empty()) return;
  json.attributeArray("properties", [&] {
    for (const auto& [name, value] :
         {std::pair("sold:build_id", build_id), {"sold:package", package}}) {
      if (!value.empty()) json.value(llvm::json::Object{{"name", name}, {"value", Unicode(value)}});
    }
  });
}

const char* TypeOf(const PackagedFile& file) {
  return file.elf == nullptr ? "file" : file.elf->is_program() ? "application" : "library";
}

void WriteComponent(OStream& json, const PackagedFile& file, const std::string& reference,
                    const std::string& sha256) {
  const SystemPackage& package = file.package;
  json.attribute("type", TypeOf(file));
  json.attribute("bom-ref", reference);
  json.attribute("name", Unicode(file.name));
  WriteIfKnown(json, "version", package.version);
  WriteIfKnown(json, "purl", package.url);
  json.attributeArray("hashes", [&] {
    json.value(llvm::json::Object{{"alg", "SHA-256"}, {"content", sha256}});
  });
  // Packages do not all use SPDX's identifiers, and only a name may be anything.
  if (!package.licence.empty()) {
    json.attributeArray("licenses", [&] {
      json.value(
          llvm::json::Object{{"license", llvm::json::Object{{"name", Unicode(package.licence)}}}});
    });
  }
  WriteProperties(json, file.elf != nullptr ? BuildId(*file.elf) : "", package.name);
  if (file.elf == nullptr) return;

  const std::vector<InnerMember> inner = InnerMembers(*file.elf);
  if (inner.empty()) return;
  json.attributeArray("components", [&] {
    for (const InnerMember& one : inner) {
      json.object([&] {
        json.attribute("type", "library");
        json.attribute("name", Unicode(one.name));
        WriteProperties(json, one.build_id, "");
      });
    }
  });
}

void WriteDependencies(OStream& json, const Closure& closure, ArrayRef<std::string> carried) {
  const auto write = [&](const std::string& user, ArrayRef<LibraryId> used,
                         std::vector<std::string> references) {
    for (const LibraryId id : used) {
      if (closure[id].is_member()) AppendOnce(references, ReferenceTo(closure[id]));
    }
    json.value(llvm::json::Object{{"ref", user}, {"dependsOn", references}});
  };
  std::vector<LibraryId> roots;  // a bundle has many
  for (const Library& member : closure.members()) {
    if (member.is_root()) roots.push_back(member.id);
  }
  llvm::append_range(roots, closure.plugins);
  write(kOutputReference, roots, carried.vec());
  for (const Library& member : closure.members()) write(ReferenceTo(member), member.needs, {});
}

// As pkg:pypi/NAME@VERSION?file_name=FILE.
std::string UrlOfWheel(const WheelName& wheel) {
  const auto escaped = [](const std::string& text) {
    return Join(Split(Join(Split(text, "+"), "%2B"), "!"), "%21");
  };
  const std::string name = Join(Split(llvm::StringRef(wheel.distribution).lower(), "_"), "-");
  return Cat("pkg:pypi/", name, "@", escaped(Split(wheel.version, "-").front()),
             "?file_name=", escaped(wheel.Text()));
}

void WriteOutput(OStream& json, const Closure& closure, const std::string& name) {
  json.attribute("type", closure.size() != 0 && closure.is_program() ? "application" : "library");
  json.attribute("bom-ref", kOutputReference);
  json.attribute("name", Unicode(name));
  Expected<WheelName> wheel = WheelName::Parse(name);
  if (!llvm::errorToBool(wheel.takeError())) json.attribute("purl", Unicode(UrlOfWheel(*wheel)));
}

// A name-based UUID, of version 5.
std::string SerialNumberOf(const std::string& text) {
  std::array<uint8_t, 20> bytes = llvm::SHA1::hash(BytesOf(text));
  bytes[6] = (bytes[6] & 0x0f) | 0x50;
  bytes[8] = (bytes[8] & 0x3f) | 0x80;
  std::string digits = llvm::toHex(ArrayRef<uint8_t>(bytes).take_front(16), /*LowerCase=*/true);
  for (const size_t dash : {8, 13, 18, 23}) digits.insert(dash, "-");
  return "urn:uuid:" + digits;
}

}  // namespace

std::string FormatSbom(const Inventory& inventory, const std::string& output_name,
                       Workers& workers) {
  const Closure& closure = inventory.closure;
  const std::vector<PackagedFile>& files = inventory.files;
  const size_t carried = files.size() - closure.member_list.size();
  std::vector<std::string> references;
  for (const Library& member : closure.members()) references.push_back(ReferenceTo(member));
  for (size_t i = 0; i < carried; ++i) references.push_back(ReferenceToCarried(i));

  std::vector<std::string> hashes(files.size());
  llvm::cantFail(workers.ForEach(files.size(), [&](size_t i) {
    hashes[i] = llvm::toHex(llvm::SHA256::hash(files[i].mapping->bytes()), /*LowerCase=*/true);
    return Ok();
  }));

  const auto format = [&](const std::string& serial_number) {
    std::string text;
    llvm::raw_string_ostream stream(text);
    OStream json(stream, 2);
    json.object([&] {
      json.attribute("bomFormat", "CycloneDX");
      json.attribute("specVersion", "1.5");
      WriteIfKnown(json, "serialNumber", serial_number);
      json.attribute("version", 1);
      json.attributeObject("metadata", [&] {
        json.attributeObject("component", [&] { WriteOutput(json, closure, output_name); });
      });
      json.attributeArray("components", [&] {
        for (size_t i = 0; i < files.size(); ++i)
          json.object([&] { WriteComponent(json, files[i], references[i], hashes[i]); });
      });
      json.attributeArray("dependencies", [&] {
        WriteDependencies(json, closure, ArrayRef(references).take_back(carried));
      });
    });
    return text + "\n";
  };
  return format(SerialNumberOf(format("")));
}

}  // namespace sold
