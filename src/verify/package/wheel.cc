// What a wheel has besides its tree.
#include <set>

#include "base/json.h"
#include "base/path.h"
#include "loader/platform_tags.h"
#include "loader/search.h"
#include "verify/package/pairs.h"

namespace sold::check {
namespace {

Expected<std::string> TextInDistInfo(const Wheel& wheel, const char* file) {
  const auto found = wheel.set_aside.find(wheel.InDistInfo(file));
  if (found == wheel.set_aside.end()) return Fail("it lacks ", wheel.InDistInfo(file));
  return found->second;
}

Error CheckRecord(const Wheel& wheel, Workers& workers) {
  const std::string own_name = wheel.InDistInfo(kRecordFile);
  const std::vector<ArchiveEntry>& entries = wheel.archive.entries();
  std::vector<std::string> lines(entries.size());
  RETURN_IF_ERROR(workers.ForEach(entries.size(), [&](size_t i) -> Error {
    const std::string& name = entries[i].name;
    if (name == own_name) {
      lines[i] = name + ",,";
    } else if (wheel.set_aside.count(name) != 0) {
      lines[i] = RecordLine(name, BytesOf(wheel.set_aside.at(name)));
    } else if (!entries[i].is_folder) {
      ASSIGN_OR_RETURN(const auto file, MappedFile::Open(wheel.tree.PathOf(wheel.paths.at(name))));
      lines[i] = RecordLine(entries[i].full_name, file->bytes());
    }
    return Ok();
  }));
  ASSIGN_OR_RETURN(const std::string record, TextInDistInfo(wheel, kRecordFile));
  const std::vector<std::string> rows = Split(record, "\r\n");
  std::multiset<std::string> unmatched(rows.begin(), rows.end());
  unmatched.erase("");
  for (size_t i = 0; i < entries.size(); ++i) {
    // A name may have a line end in it.
    for (const std::string& row : Split(lines[i], "\r\n")) {
      const auto listed = unmatched.find(row);
      if (row.empty()) continue;
      if (listed == unmatched.end()) return Fail("its RECORD is wrong about ", entries[i].name);
      unmatched.erase(listed);
    }
  }
  return unmatched.empty() ? Ok() : Fail("its RECORD has a line too many: ", *unmatched.begin());
}

Error CheckStatedTags(const Wheel& wheel) {
  ASSIGN_OR_RETURN(const std::string text, TextInDistInfo(wheel, kWheelFile));
  std::vector<std::string> stated;
  for (const std::string& line : Split(text, "\n")) {
    if (StartsWithAny(line, {" ", "\t"})) continue;
    if (!Contains(line, ":")) break;  // as installers do
    const auto [key, value] = llvm::StringRef(line).split(':');
    if (key == "Tag") stated.push_back(value.trim().str());
  }
  if (stated == wheel.name.Tags()) return Ok();
  return Fail("its WHEEL has other tags than its name: ", Join(stated, ", "));
}

// This goes by all the binaries that the wheel has. Without --plat, the libraries that no tag
// allows were warned of.
Error CheckTagsAreTrue(const BundleToVerify& bundle, const Binaries& binaries, Requirements needs) {
  if (needs.arch == nullptr) return Ok();
  std::set<std::string> inside;
  for (const TreeEntry& entry : bundle.output.entries) inside.insert(FileName(entry.path));
  for (const Binary& binary : llvm::concat<const Binary>(binaries.roots, binaries.left_alone))
    needs.Add(binary.paths.front(), binary.file,
              [&](std::string_view name) { return inside.count(FileName(name)) != 0; });
  std::vector<std::string> vouched = bundle.settings.selection.exclude_so;
  if (!bundle.settings.gates.plat) llvm::append_range(vouched, ForeignLibraries(needs));
  for (const std::string& text : Split(bundle.wheel->name.platform, ".")) {
    ASSIGN_OR_RETURN(const PlatformTag tag, PlatformTag::Parse(text));
    RETURN_IF_ERROR(About(text, CheckTag(tag, needs, vouched)));
  }
  return Ok();
}

Error CheckSbom(const Wheel& wheel, const std::set<std::string>& members) {
  ASSIGN_OR_RETURN(const std::string text, TextInDistInfo(wheel, kSbomFile));
  Expected<llvm::json::Value> sbom = ParseJson(text);
  if (!sbom) return About(kSbomFile, sbom.takeError());
  const llvm::json::Object* top = sbom->getAsObject();
  const llvm::json::Array* components = top != nullptr ? top->getArray("components") : nullptr;
  if (components == nullptr) return Fail("its bill of materials has no components");
  std::set<llvm::StringRef> listed;
  for (const llvm::json::Value& component : *components) {
    const llvm::json::Object* fields = component.getAsObject();
    if (fields != nullptr && fields->getString("name")) listed.insert(*fields->getString("name"));
  }
  for (const std::string& member : members) {
    if (listed.count(Unicode(member)) == 0) return Fail("its bill of materials lacks ", member);
  }
  return Ok();
}

Error CheckLicences(const BundleToVerify& bundle) {
  if (bundle.intent == nullptr) return Ok();
  for (const auto& [name, text] : bundle.intent->licences) {
    if (bundle.output.Find(name) == nullptr) return Fail("it lacks ", name);
    ASSIGN_OR_RETURN(const auto file, MappedFile::Open(bundle.output.PathOf(name)));
    if (TextOf(file->bytes()) != text) return Fail(name, " is not the package's text");
  }
  return Ok();
}

}  // namespace

Error CheckWayToData(const BundleToVerify& bundle, const Library& user, const Library& need) {
  const std::string data = bundle.input.PathOf(bundle.input.schemes[Wheel::kDataScheme].path);
  const std::string wanted = NormalPath(Cat("/top/", RelativePath(FolderOf(need.path), data), "/"));
  const std::string origin =
      "/top/lib-or-lib64/python/site-packages/" + FolderInTree(*bundle.output.Within(user.path));
  for (const std::string& entry : Split(user.run_path(), ":")) {
    const auto way = AfterOrigin(entry);
    if (way && NormalPath(Cat(origin, *way, "/")) == wanted) return Ok();
  }
  return Fail(user.name, " would not find ", need.name, " once the wheel is installed");
}

Error CheckWheel(const BundleToVerify& bundle, const Binaries& binaries, Requirements on_system,
                 const std::set<std::string>& members, Workers& workers) {
  RETURN_IF_ERROR(CheckRecord(*bundle.wheel, workers));
  RETURN_IF_ERROR(CheckStatedTags(*bundle.wheel));
  RETURN_IF_ERROR(CheckTagsAreTrue(bundle, binaries, std::move(on_system)));
  RETURN_IF_ERROR(CheckLicences(bundle));
  return CheckSbom(*bundle.wheel, members);
}

}  // namespace sold::check
