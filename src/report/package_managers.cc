#include "report/package_managers.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/FileSystem.h>
#include <llvm/Support/FileUtilities.h>
#include <llvm/Support/Program.h>

#include "base/path.h"

namespace sold {
namespace {

using Paragraph = std::map<std::string, std::string>;

// Only the first line of each field.
std::vector<Paragraph> ReadParagraphs(std::string_view text) {
  std::vector<Paragraph> paragraphs(1);
  for (const std::string& line : Split(text, "\n")) {
    const auto [name, value] = llvm::StringRef(line).split(':');
    if (llvm::StringRef(line).trim().empty()) {
      paragraphs.emplace_back();
    } else if (!StartsWithAny(line, {" ", "\t"})) {
      paragraphs.back()[name.str()] = value.trim().str();
    }
  }
  return paragraphs;
}

// Only a copyright file in the machine-readable form says this in a way that can be relied on.
std::string LicenceIn(const std::string& copyright) {
  std::vector<Paragraph> paragraphs = ReadParagraphs(copyright);
  if (paragraphs[0].count("Format") == 0) return "";
  for (Paragraph& paragraph : paragraphs) {
    if (paragraph["Files"] == "*") return paragraph["License"];
  }
  return "";
}

// A copyright file leaves out the text of a well-known licence, and names the system's copy of it.
void AddCommonLicences(const PackagedSystem& system, llvm::StringRef copyright,
                       SystemPackage& package) {
  constexpr llvm::StringLiteral kFolder = "/usr/share/common-licenses/";
  for (llvm::StringRef rest = copyright.split(kFolder).second; !rest.empty();
       rest = rest.split(kFolder).second) {
    const llvm::StringRef name =
        rest.take_while(
                [](char letter) { return llvm::isAlnum(letter) || letter == '-' || letter == '.'; })
            .rtrim('.');
    const std::string file = RealPath(system.OnHost(Cat(kFolder, name)));  // GPL is a link to GPL-3
    // The GFDL is for manuals, which do not travel, and CC0 asks for nothing.
    if (!StartsWithAny(name, {"GFDL", "CC0"}) && !ContentsOrNothing(file).empty())
      AppendOnce(package.common_licences, file);
  }
}

SystemPackage DescribeDeb(const PackagedSystem& system, Paragraph& status) {
  const std::string path = system.OnHost(Cat("/usr/share/doc/", status["Package"], "/copyright"));
  const std::string copyright = ContentsOrNothing(path);
  SystemPackage package = {status["Package"], status["Version"], LicenceIn(copyright)};
  // The field is "libzstd", or "gcc-12 (12.2.0-14)" if the source has another version.
  const auto [source, version] = llvm::StringRef(status["Source"]).split(" (");
  package.source = source;
  package.url =
      system.UrlOf("deb", package,
                   {{"arch", status["Architecture"]},
                    {"upstream", Cat(source, version.empty() ? "" : "@", version.rtrim(')'))}});
  AddLicenceTexts(path, package);
  AddCommonLicences(system, copyright, package);
  return package;
}

void Assign(const SystemPackage& package, ArrayRef<PackagedFile*> owned) {
  for (PackagedFile* file : owned) file->package = package;
}

// rpm's database has had three formats, and the build images use two. Only rpm reads them all.
Expected<std::string> ListRpmPackages(const std::string& database) {
  const llvm::ErrorOr<std::string> rpm = llvm::sys::findProgramByName("rpm");
  if (!rpm) return Fail("there is no rpm on the PATH");
  llvm::SmallString<128> listing;
  if (const std::error_code error = llvm::sys::fs::createTemporaryFile("sold-rpm", "", listing))
    return Fail("cannot make a temporary file: ", error.message());
  const llvm::FileRemover remover(listing);
  constexpr const char* kFormat =
      "\\f%{NAME}\\t%{VERSION}-%{RELEASE}\\t%{LICENSE}\\t%{ARCH}\\t%|EPOCH?{%{EPOCH}}|\\t%{"
      "SOURCERPM}"
      "[\\n%{FILEFLAGS} %{FILENAMES}]";
  const llvm::StringRef nothing = "";
  if (llvm::sys::ExecuteAndWait(*rpm,
                                {"rpm", "--dbpath", database, "-qa", "--queryformat", kFormat}, {},
                                {nothing, listing.str(), nothing}) != 0)
    return Fail("rpm -qa fails");
  return ContentsOrNothing(listing.str().str());
}

// Older packages mark their licences only as documentation.
bool IsRpmLicence(unsigned flags, llvm::StringRef path) {
  constexpr unsigned kDocumentation = 1 << 1;
  constexpr unsigned kLicence = 1 << 7;
  return (flags & kLicence) != 0 || StartsWith(path, "/usr/share/licenses/") ||
         ((flags & kDocumentation) != 0 &&
          StartsWithAny(path.rsplit('/').second.upper(),
                        {"COPYING", "COPYRIGHT", "LICENSE", "LICENCE"}));
}

// The environment that a real path lies in; empty if there is none.
std::string CondaPrefixOf(std::string path) {
  while (path != "/") {
    path = FolderOf(path);
    if (InodeOf(JoinPath(path, "conda-meta"))) return path;
  }
  return "";
}

}  // namespace

// It has a list of files for each package, and one file with a paragraph of fields for each.
void AskDpkg(const PackagedSystem& system) {
  std::map<std::string, std::vector<PackagedFile*>> owners;  // by "zlib1g:amd64" or "curl"
  for (const std::string& list : FileNamesIn(system.OnHost("/var/lib/dpkg/info"))) {
    if (!EndsWith(list, ".list")) continue;
    std::vector<PackagedFile*> owned;
    const std::string paths = system.Read("/var/lib/dpkg/info/" + list);
    for (const llvm::StringRef path : llvm::split(paths, '\n')) system.AddFilesAt(path, owned);
    if (!owned.empty()) owners[list.substr(0, list.rfind('.'))] = std::move(owned);
  }
  if (owners.empty()) return;
  for (Paragraph& status : ReadParagraphs(system.Read("/var/lib/dpkg/status"))) {
    auto owned = owners.find(Cat(status["Package"], ":", status["Architecture"]));
    if (owned == owners.end()) owned = owners.find(status["Package"]);
    if (owned != owners.end() && !EndsWith(status["Status"], "config-files"))
      Assign(DescribeDeb(system, status), owned->second);
  }
}

// One file has a paragraph for each package. In it, each F: line names a folder, and the R: lines
// after that name its files. Texts come only with the -doc package of a library's origin.
void AskApk(const PackagedSystem& system) {
  const std::string database = system.Read("/lib/apk/db/installed");
  for (const llvm::StringRef paragraph : llvm::split(database, "\n\n")) {
    Paragraph fields;
    std::vector<PackagedFile*> owned;
    for (const llvm::StringRef line : llvm::split(paragraph, '\n')) {
      const auto [key, value] = line.split(':');
      fields[key.str()] = value;
      if (key == "R") system.AddFilesAt(Cat("/", fields["F"], "/", value), owned);
    }
    if (owned.empty() || fields["P"].empty()) continue;
    SystemPackage package = {fields["P"], fields["V"], fields["L"]};
    package.url = system.UrlOf(
        "apk", package,
        {{"arch", fields["A"]}, {"upstream", fields["o"] != package.name ? fields["o"] : ""}});
    for (const std::string& name : {package.name, fields["o"]}) {
      if (!name.empty())
        AddLicenceTexts(system.OnHost("/usr/share/licenses/" + FileName(name)), package);
    }
    Assign(package, owned);
  }
}

// A library's package may leave the texts to another that is built from the same source.
void AskRpm(const PackagedSystem& system, Notes& notes) {
  std::string database;
  for (const char* folder : {"/var/lib/rpm", "/usr/lib/sysimage/rpm"}) {
    if (!FileNamesIn(system.OnHost(folder)).empty()) database = RealPath(system.OnHost(folder));
  }
  if (database.empty()) return;
  Expected<std::string> listing = ListRpmPackages(database);
  if (!listing) {
    return AppendOnce(notes, Cat("the packages in ", database, " are not known",
                                 Detail("cause", llvm::toString(listing.takeError()))));
  }
  struct Record {
    std::vector<std::string> fields;
    std::vector<PackagedFile*> owned = {};
    std::vector<std::string> texts = {};
  };
  enum { kName, kVersion, kLicence, kArch, kEpoch, kSource, kFieldCount };
  std::vector<Record> records;
  for (const llvm::StringRef lines : llvm::split(*listing, '\f')) {
    Record record = {Split(lines.split('\n').first, "\t")};
    for (const llvm::StringRef line : llvm::split(lines.split('\n').second, '\n')) {
      const auto [number, path] = line.split(' ');
      unsigned flags = 0;
      if (number.getAsInteger(10, flags)) continue;
      system.AddFilesAt(path, record.owned);
      if (IsRpmLicence(flags, path)) record.texts.push_back(path.str());
    }
    if (record.fields.size() == kFieldCount) records.push_back(std::move(record));
  }
  llvm::sort(records, [](const Record& a, const Record& b) { return a.fields < b.fields; });
  for (const Record& record : records) {
    if (record.owned.empty()) continue;
    const std::vector<std::string>& fields = record.fields;
    SystemPackage package = {fields[kName], fields[kVersion], fields[kLicence]};
    package.url = system.UrlOf(
        "rpm", package,
        {{"arch", fields[kArch]}, {"epoch", fields[kEpoch]}, {"upstream", fields[kSource]}});
    for (const Record& other : records) {
      if (record.texts.empty() ? other.fields[kSource] != fields[kSource] : &other != &record)
        continue;
      for (const std::string& text : other.texts) AddLicenceTexts(system.OnHost(text), package);
    }
    Assign(package, record.owned);
  }
}

// An environment has a record for each package, which lists its files. The texts are not installed,
// and stay in the cache that the package was unpacked into.
void AskConda(const PackagedSystem& system) {
  std::map<std::string, std::multimap<std::string, PackagedFile*>> by_prefix;
  for (PackagedFile& file : system.files()) {
    const std::string path = system.RealPathOf(file);
    const std::string prefix = CondaPrefixOf(path);
    if (!prefix.empty()) by_prefix[prefix].emplace(RelativePath(path, prefix), &file);
  }
  for (const auto& [prefix, ours] : by_prefix) {
    const std::string folder = JoinPath(prefix, "conda-meta");
    for (const std::string& name : FileNamesIn(folder)) {
      const llvm::json::Object record = ObjectOrNothing(ContentsOrNothing(JoinPath(folder, name)));
      const llvm::json::Array* installed = record.getArray("files");
      SystemPackage package = {TextField(record, "name"), TextField(record, "version"),
                               TextField(record, "license")};
      if (installed == nullptr || package.name.empty()) continue;
      std::vector<PackagedFile*> owned;
      for (const llvm::json::Value& file : *installed) {
        if (const auto path = file.getAsString())
          llvm::append_range(
              owned, llvm::make_second_range(llvm::make_range(ours.equal_range(path->str()))));
      }
      if (owned.empty()) continue;
      package.url = PackageUrl(
          "conda", "", package,
          {{"build", TextField(record, "build")}, {"subdir", TextField(record, "subdir")}});
      const llvm::json::Object* link = record.getObject("link");
      for (const std::string& cache : {TextField(record, "extracted_package_dir"),
                                       link != nullptr ? TextField(*link, "source") : ""}) {
        if (!cache.empty()) AddLicenceTexts(system.OnHost(cache + "/info/licenses"), package);
      }
      Assign(package, owned);
    }
  }
}

}  // namespace sold
