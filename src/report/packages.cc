#include "report/packages.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Format.h>

#include "base/path.h"
#include "formats/elf/notes.h"
#include "formats/manifest/manifest.h"
#include "report/package_managers.h"

namespace sold {
namespace {

std::string UrlPart(std::string_view text) {
  std::string encoded;
  for (const char letter : text) {
    const bool plain = llvm::isAlnum(letter) || Contains(".-_~:", {&letter, 1});
    encoded +=
        plain ? std::string(1, letter) : Cat(llvm::format("%%%02X", static_cast<uint8_t>(letter)));
  }
  return encoded;
}

// A merged file has its members' notes too, so those say nothing of the file itself.
SystemPackage PackageInNote(const ElfFile& file) {
  const std::optional<Note> note = FindNote(file, kPackagingOwner, kPackageNoteType);
  if (!note || IsMerged(file)) return {};
  const std::string_view text = TextOf(note->contents);
  const llvm::json::Object fields = ObjectOrNothing(text.substr(0, text.find('\0')));
  SystemPackage package = {TextField(fields, "name"), TextField(fields, "version"),
                           TextField(fields, "license")};
  const std::string type = TextField(fields, "type");
  if (!package.name.empty() && !type.empty())
    package.url = PackageUrl(type, TextField(fields, "os"), package,
                             {{"arch", TextField(fields, "architecture")}});
  return package;
}

}  // namespace

std::string ContentsOrNothing(const std::string& path) {
  const std::unique_ptr<MappedFile> file = OrNothing(MappedFile::Open(path));
  return file ? std::string(TextOf(file->bytes())) : "";
}

llvm::json::Object ObjectOrNothing(std::string_view text) {
  Expected<llvm::json::Value> value = ParseJson(text);
  if (!value) llvm::consumeError(value.takeError());
  return value && value->getAsObject() != nullptr ? std::move(*value->getAsObject())
                                                  : llvm::json::Object();
}

std::string TextField(const llvm::json::Object& object, llvm::StringRef key) {
  const auto text = object.getString(key);
  return text ? text->str() : "";
}

std::string PackageUrl(std::string_view type, std::string_view vendor, const SystemPackage& package,
                       const std::map<std::string, std::string>& qualifiers) {
  std::string url = Cat("pkg:", UrlPart(type), "/", UrlPart(vendor), vendor.empty() ? "" : "/",
                        UrlPart(package.name));
  if (!package.version.empty()) url += "@" + UrlPart(package.version);
  char separator = '?';
  for (const auto& [key, value] : qualifiers) {
    if (!value.empty()) url += Cat(std::exchange(separator, '&'), key, "=", UrlPart(value));
  }
  return url;
}

// A package's name comes from a database, and must not lead out of the folder of licences.
void AddLicenceTexts(const std::string& path, SystemPackage& package) {
  const auto add = [&](const std::string& name, const std::string& file) {
    const std::string& owner = package.source.empty() ? package.name : package.source;
    const std::string folder = StartsWith(owner, ".") ? "_" + owner : owner;
    if (!ContentsOrNothing(file).empty())
      package.licence_texts.emplace(Unicode(JoinPath(Join(Split(folder, "/"), "_"), name)), file);
  };
  if (!IsFolder(path)) return add(FileName(path), path);
  for (const std::string& file : OrNothing(PathsUnder(path)))
    add(file.substr(path.size() + 1), file);
}

PackagedSystem::PackagedSystem(std::string sysroot, llvm::MutableArrayRef<PackagedFile> files)
    : sysroot_(std::move(sysroot)), files_(files) {
  for (PackagedFile& file : files) {
    file_names_.insert(FileName(RealPathOf(file)));
    by_inode_.emplace(file.mapping->inode(), &file);
  }
  for (const std::string& line : Split(Read("/etc/os-release"), "\n")) {
    const auto [key, value] = llvm::StringRef(line).split('=');
    if (key == "ID") distribution_ = value.trim("\"' \r");
    if (key == "VERSION_ID") release_ = value.trim("\"' \r");
  }
}

std::string PackagedSystem::OnHost(const std::string& path) const {
  return ResolveInSysroot(sysroot_ + path, sysroot_);
}

std::string PackagedSystem::Read(const std::string& path) const {
  return ContentsOrNothing(OnHost(path));
}

std::string PackagedSystem::RealPathOf(const PackagedFile& file) const {
  return RealPath(ResolveInSysroot(file.path, sysroot_));
}

void PackagedSystem::AddFilesAt(llvm::StringRef path, std::vector<PackagedFile*>& owned) const {
  const llvm::StringRef name = path.rsplit('/').second;
  if (!file_names_.contains(name)) return;
  // A -dev package has a link to the library, which may have the same name.
  const std::string entry = JoinPath(OnHost(FolderOf(path)), name);
  const std::optional<Inode> inode = ReadLink(entry) ? std::nullopt : InodeOf(entry);
  if (inode)
    llvm::append_range(owned,
                       llvm::make_second_range(llvm::make_range(by_inode_.equal_range(*inode))));
}

std::string PackagedSystem::UrlOf(std::string_view type, const SystemPackage& package,
                                  std::map<std::string, std::string> qualifiers) const {
  if (!distribution_.empty() && !release_.empty())
    qualifiers["distro"] = Cat(distribution_, "-", release_);
  return PackageUrl(type, distribution_, package, qualifiers);
}

Inventory Inventory::Of(const Closure& closure, const Payload* payload, const std::string& sysroot,
                        Notes& notes) {
  std::vector<PackagedFile> files;
  for (const Library& member : closure.members())
    files.push_back({member.name, member.path, &member.file->mapping(), member.file.get()});
  for (const CarriedFile& file : FilesOf(payload))
    files.push_back({file.name, file.path, &file.mapping(), file.elf.get()});
  for (const CarriedNode& node : NodesOf(payload)) {
    if (node.contents) files.push_back({node.path, node.source, node.contents.get()});
  }

  const PackagedSystem system(sysroot, files);
  AskRpm(system, notes);
  AskApk(system);
  AskDpkg(system);
  AskConda(system);
  for (PackagedFile& file : files) {
    const SystemPackage noted = file.elf != nullptr ? PackageInNote(*file.elf) : SystemPackage();
    if (file.package.name.empty()) file.package = noted;
    if (file.package.licence.empty()) file.package.licence = noted.licence;
  }
  return {closure, std::move(files)};
}

}  // namespace sold
