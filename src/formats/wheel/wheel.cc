#include "formats/wheel/wheel.h"

#include <llvm/Support/Regex.h>

#include <llvm/Support/Base64.h>
#include <llvm/Support/SHA256.h>

#include "base/output_file.h"
#include "base/path.h"

namespace sold {
namespace {

constexpr std::pair<const char*, unsigned> kLegacyTags[] = {
    {"manylinux1", 5}, {"manylinux2010", 12}, {"manylinux2014", 17}};

Expected<std::string> FindDistInfo(const Archive& archive) {
  std::vector<std::string> found;
  for (const ArchiveEntry& entry : archive.entries()) {
    const auto [top, rest] = llvm::StringRef(entry.name).split('/');
    if (EndsWith(top, ".dist-info") && rest == kWheelFile) found.push_back(top.str());
  }
  if (found.empty()) return Fail("it has no .dist-info/WHEEL, so it is not a wheel");
  if (found.size() > 1) return Fail("it has several .dist-info folders: ", JoinSome(found, 4));
  return found.front();
}

// A signature of the old RECORD would be a wrong one.
bool IsRewritten(const Wheel& wheel, const std::string& name) {
  return llvm::any_of(
      ArrayRef<const char*>{kRecordFile, "RECORD.jws", "RECORD.p7s", kWheelFile, kSbomFile},
      [&](const char* file) { return name == wheel.InDistInfo(file); });
}

struct Destination {
  std::string path;
  std::string scheme = {};  // its folder, unless it is site-packages
};

Destination DestinationOf(const std::string& data_folder, const ArchiveEntry& entry) {
  const auto [top, within] = llvm::StringRef(entry.name).split('/');
  const auto [scheme, rest] = within.split('/');
  if (!EndsWith(top, ".data") || rest.empty()) return {entry.name};
  if (scheme == "purelib" || scheme == "platlib") return {rest.str()};
  if (scheme == "scripts") return {Cat(data_folder, "/data/bin/", rest), data_folder + "/data"};
  return {entry.name, Cat(top, "/", scheme)};
}

// Its name should be that of .dist-info, but installers go by its ending alone.
std::string FindDataFolder(const Wheel& wheel) {
  for (const ArchiveEntry& entry : wheel.archive.entries()) {
    const auto [top, rest] = llvm::StringRef(entry.name).split('/');
    if (EndsWith(top, ".data") && !rest.empty()) return top.str();
  }
  return wheel.dist_info.substr(0, wheel.dist_info.rfind('.')) + ".data";
}

Error Extract(const Archive& archive, const ArchiveEntry& entry, const std::string& path) {
  const std::string which = "the entry " + entry.name;
  RETURN_IF_ERROR(About(which, MakeFolders(entry.is_folder ? path : FolderOf(path))));
  if (entry.is_folder) return Ok();
  if (InodeOf(path)) return Fail(which, " would be installed where another is");
  auto file = OutputFile::Create(path, entry.is_executable ? 0755 : 0644);
  if (!file) return About(which, file.takeError());
  uint64_t offset = 0;
  RETURN_IF_ERROR(archive.Read(entry, [&](Bytes piece) {
    return (*file)->Write(std::exchange(offset, offset + piece.size()), piece);
  }));
  return About(which, (*file)->CloseAs(path));
}

}  // namespace

Expected<WheelName> WheelName::Parse(const std::string& file_name) {
  llvm::StringRef stem = file_name;
  const bool has_extension = stem.consume_back(".whl");
  const std::vector<std::string> parts = Split(stem, "-");
  if (!has_extension || parts.size() < 5 || parts.size() > 6 || llvm::is_contained(parts, ""))
    return Fail("it is not named like a wheel: NAME-VERSION-PYTHON-ABI-PLATFORM.whl");
  const auto tags = parts.end() - 3;
  return WheelName{parts[0], Join({parts.begin() + 1, tags}, "-"), tags[0], tags[1], tags[2]};
}

WheelName WheelName::ForPlatform(const std::string& tag) const {
  return {distribution, version, python, abi, tag};
}

std::string WheelName::Text() const {
  return Join({distribution, version, python, abi, platform}, "-") + ".whl";
}

std::vector<std::string> WheelName::Tags() const {
  std::vector<std::string> tags;
  for (const std::string& one_python : Split(python, ".")) {
    for (const std::string& one_abi : Split(abi, ".")) {
      for (const std::string& one_platform : Split(platform, "."))
        tags.push_back(Join({one_python, one_abi, one_platform}, "-"));
    }
  }
  return tags;
}

Expected<PlatformTag> PlatformTag::Parse(const std::string& text) {
  llvm::SmallVector<llvm::StringRef> parts;
  if (!llvm::Regex(
           "^(linux|manylinux(1|2010|2014)|(manylinux_2|musllinux_1)_([0-9]{1,3}))_[a-z0-9_]+$")
           .match(text, &parts))
    return Fail("'", text, "' is not a tag such as manylinux_2_28_", AllArchs()[0]->name);
  PlatformTag tag = {text};
  ASSIGN_OR_RETURN(tag.arch, ArchOfPlatform(text));
  if (parts[1] != "linux") tag.family = StartsWith(text, "musl") ? kMusllinux : kManylinux;
  for (const auto& [name, minor] : kLegacyTags) {
    if (parts[1] == name) tag.minor = minor;
  }
  if (!parts[4].empty()) parts[4].getAsInteger(10, tag.minor);
  return tag;
}

std::string PlatformTag::WithAlias() const {
  for (const auto& [name, its_minor] : kLegacyTags) {
    if (family == kManylinux && minor == its_minor)
      return Cat(name, "_", arch->name, ".manylinux_2_", minor, "_", arch->name);
  }
  return text;
}

Expected<const Arch*> ArchOfPlatform(const std::string& platform) {
  if (platform == "any") return nullptr;
  for (const Arch* arch : AllArchs()) {
    if (Contains(platform, "linux") && EndsWith(platform, Cat("_", arch->name))) return arch;
  }
  return Fail("'", platform, "' is not the tag of Linux on ", KnownArchs());
}

Expected<Wheel> Wheel::Unpack(const std::string& path, const std::string& file_name,
                              const std::string& folder, llvm::function_ref<Error()> go_on) {
  Wheel wheel;
  ASSIGN_OR_RETURN(wheel.name, WheelName::Parse(file_name));
  ASSIGN_OR_RETURN(wheel.archive, Archive::Open(path));
  ASSIGN_OR_RETURN(wheel.dist_info, FindDistInfo(wheel.archive));
  RETURN_IF_ERROR(MakeFolders(JoinPath(folder, wheel.InDistInfo(FolderOf(kSbomFile)))));
  const std::string data_folder = FindDataFolder(wheel);
  const std::string data = data_folder + "/data";
  std::vector<std::string> other_schemes = {data};
  for (const ArchiveEntry& entry : wheel.archive.entries()) {
    RETURN_IF_ERROR(go_on());
    if (IsRewritten(wheel, entry.name)) {
      std::string& contents = wheel.set_aside[entry.name];
      RETURN_IF_ERROR(wheel.archive.Read(entry, [&](Bytes piece) {
        contents += TextOf(piece);
        return Ok();
      }));
      continue;
    }
    const auto [to, scheme] = DestinationOf(data_folder, entry);
    RETURN_IF_ERROR(Extract(wheel.archive, entry, JoinPath(folder, to)));
    wheel.paths[entry.name] = to;
    if (!scheme.empty()) AppendOnce(other_schemes, scheme);
  }
  ASSIGN_OR_RETURN(wheel.tree, Tree::List(folder));
  // With --target, folders of the same name in two schemes would collide.
  wheel.tree.schemes = {{"", wheel.name.distribution + ".libs"}};
  for (const std::string& scheme : other_schemes)
    wheel.tree.schemes.push_back(
        {scheme, Cat(scheme, "/", wheel.name.distribution, ".", FileName(scheme), "-libs")});
  // The last is for a wheel that has only been unpacked.
  wheel.tree.other_places = {
      {data, "../../.."}, {data, "."}, {data + "/bin", data_folder + "/scripts"}};
  return wheel;
}

std::optional<std::string> Wheel::FolderNamed(const std::string& folder) const {
  const std::string start = NormalPath(folder + "/");
  const auto first = paths.lower_bound(start);
  if (first == paths.end() || !StartsWith(first->first, start)) return std::nullopt;
  const size_t rest = first->first.size() - start.size();
  return llvm::StringRef(first->second).drop_back(rest).rtrim('/').str();
}

std::vector<WheelField> ReadWheelFields(llvm::StringRef text) {
  text.consume_front("\xEF\xBB\xBF");
  const llvm::Regex starts_field("^[!-9;-~]+:");
  std::vector<WheelField> fields;
  for (const std::string& line : Split(text, "\r\n")) {
    if (starts_field.match(line)) {
      fields.push_back({llvm::StringRef(line).split(':').first.lower(), line});
    } else if (!fields.empty() && StartsWithAny(line, {" ", "\t"})) {
      fields.back().text += "\n" + line;
    }
  }
  return fields;
}

std::string RecordLine(const std::string& name, Bytes contents) {
  std::string digest = llvm::encodeBase64(llvm::SHA256::hash(contents));
  std::replace(digest.begin(), digest.end(), '+', '-');
  std::replace(digest.begin(), digest.end(), '/', '_');
  const bool needs_quotes = name.find_first_of(",\"\r\n") != std::string::npos;
  return Cat(needs_quotes ? Cat('"', Join(Split(name, "\""), "\"\""), '"') : name,
             ",sha256=", llvm::StringRef(digest).rtrim('='), ",", contents.size());
}

}  // namespace sold
