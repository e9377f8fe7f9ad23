#include <set>

#include "base/output_file.h"
#include "base/path.h"
#include "formats/wheel/archive.h"
#include "package/writing.h"

namespace sold {
namespace {

// Native code belongs in platlib, where that is another folder.
std::string RetagWheelFile(llvm::StringRef text, const WheelName& name) {
  const bool is_native = name.platform != "any";
  std::string result;
  for (const WheelField& field : ReadWheelFields(text)) {
    if (field.key != "tag" && !(is_native && field.key == "root-is-purelib"))
      result += field.text + "\n";
  }
  if (is_native) result += "Root-Is-Purelib: false\n";
  for (const std::string& tag : name.Tags()) result += "Tag: " + tag + "\n";
  return result;
}

class WheelWriter {
 public:
  WheelWriter(const Repacking& repacking, std::string scratch)
      : repacking_(repacking), original_(repacking.original), scratch_(std::move(scratch)) {}

  // The .dist-info folder comes last, so that tools can read it from the archive's end.
  Error Write(const std::string& path, Workers& workers) {
    AddOriginalEntries(/*of_dist_info=*/false);
    for (const TreeEntry& entry : repacking_.bundle.entries) {
      if (entry.is_file() && original_.tree.Find(entry.path) == nullptr)
        entries_.push_back({entry.path, nullptr, repacking_.bundle.PathOf(entry.path)});
    }
    AddOriginalEntries(/*of_dist_info=*/true);
    for (const auto& [name, text] : repacking_.licences) RETURN_IF_ERROR(AddText(name, text));
    RETURN_IF_ERROR(AddText(original_.InDistInfo(kSbomFile), repacking_.sbom));
    const std::string& wheel_file = original_.set_aside.at(original_.InDistInfo(kWheelFile));
    RETURN_IF_ERROR(
        AddText(original_.InDistInfo(kWheelFile), RetagWheelFile(wheel_file, repacking_.name)));
    ASSIGN_OR_RETURN(const std::string record, MakeRecord(workers));
    RETURN_IF_ERROR(AddText(original_.InDistInfo(kRecordFile), record));
    return WriteArchive(path, original_.archive, entries_, repacking_.time, scratch_, workers);
  }

 private:
  void AddOriginalEntries(bool of_dist_info) {
    std::set<std::string> rewritten;
    for (const BundleFile& file : repacking_.placement.files) {
      if (!file.is_copy()) rewritten.insert(file.path);
    }
    for (const ArchiveEntry& entry : original_.archive.entries()) {
      const auto path = original_.paths.find(entry.name);
      if (path == original_.paths.end() ||
          IsWithin(entry.name, original_.dist_info) != of_dist_info)
        continue;
      entries_.push_back({entry.name, &entry,
                          entry.is_folder ? "" : repacking_.bundle.PathOf(path->second),
                          /*is_unchanged=*/rewritten.count(path->second) == 0});
    }
  }

  Error AddText(const std::string& name, const std::string& text) {
    const std::string path = JoinPath(scratch_, Cat("text-", entries_.size()));
    entries_.push_back({name, nullptr, path});
    ASSIGN_OR_RETURN(const std::unique_ptr<OutputFile> staged,
                     StageFile(path, BytesOf(text), 0644));
    return staged->CloseAs(path);
  }

  Expected<std::string> MakeRecord(Workers& workers) const {
    std::vector<std::string> lines(entries_.size());
    RETURN_IF_ERROR(workers.ForEach(entries_.size(), [&](size_t i) -> Error {
      const NewEntry& entry = entries_[i];
      if (entry.contents_at.empty()) return Ok();
      ASSIGN_OR_RETURN(const std::unique_ptr<MappedFile> file, MappedFile::Open(entry.contents_at));
      lines[i] = RecordLine(entry.earlier != nullptr ? entry.earlier->full_name : entry.name,
                            file->bytes()) +
                 "\n";
      return Ok();
    }));
    return Join(lines, "") + original_.InDistInfo(kRecordFile) + ",,\n";
  }

  const Repacking& repacking_;
  const Wheel& original_;
  std::string scratch_;
  std::vector<NewEntry> entries_;
};

}  // namespace

Error WriteWheel(const Repacking& repacking, const std::string& path, const std::string& scratch,
                 Workers& workers) {
  return WheelWriter(repacking, scratch).Write(path, workers);
}

}  // namespace sold
