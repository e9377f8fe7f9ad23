// What dpkg's database says of some files. It has a list of files for each package, and one file
// with a paragraph of fields for each.
#include <map>

#include "base/path.h"
#include "report/packages.h"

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

class DpkgDatabase {
 public:
  explicit DpkgDatabase(std::string sysroot) : sysroot_(std::move(sysroot)) {}

  // By the name of its list, "zlib1g:amd64" or "curl", the files that a package has installed.
  // A list may reach a file by another path than ours, as through /lib for /usr/lib.
  std::map<std::string, std::vector<size_t>> FindOwners(ArrayRef<PackagedFile> files) const {
    std::multimap<std::string, size_t> by_file_name;
    for (size_t i = 0; i < files.size(); ++i)
      by_file_name.emplace(FileName(RealPath(ResolveInSysroot(files[i].path, sysroot_))), i);
    std::map<std::string, std::vector<size_t>> owners;
    for (const std::string& list : FileNamesIn(OnHost("/var/lib/dpkg/info"))) {
      if (!EndsWith(list, ".list")) continue;
      for (const std::string& path : Split(Read("/var/lib/dpkg/info/" + list), "\n")) {
        for (const auto& [name, file] :
             llvm::make_range(by_file_name.equal_range(FileName(path)))) {
          // A -dev package has a link to the library, which may have the same name.
          const std::string folder = OnHost(FolderOf(path));
          if (!ReadLink(JoinPath(folder, name)) &&
              InodeOf(JoinPath(folder, name)) == files[file].mapping->inode())
            owners[list.substr(0, list.rfind('.'))].push_back(file);
        }
      }
    }
    return owners;
  }

  std::vector<Paragraph> Status() const { return ReadParagraphs(Read("/var/lib/dpkg/status")); }

  // Only a copyright file in the machine-readable form says this in a way that can be relied on.
  std::string LicenceOf(const std::string& package) const {
    std::vector<Paragraph> paragraphs =
        ReadParagraphs(Read(Cat("/usr/share/doc/", package, "/copyright")));
    if (paragraphs[0].count("Format") == 0) return "";
    for (Paragraph& paragraph : paragraphs) {
      if (paragraph["Files"] == "*") return paragraph["License"];
    }
    return "";
  }

  std::string Distribution() const {
    for (const std::string& line : Split(Read("/etc/os-release"), "\n")) {
      if (StartsWith(line, "ID=")) return llvm::StringRef(line).drop_front(3).trim("\"' \r").str();
    }
    return "";
  }

 private:
  std::string OnHost(const std::string& path) const {
    return ResolveInSysroot(sysroot_ + path, sysroot_);
  }
  std::string Read(const std::string& path) const { return ContentsOrNothing(OnHost(path)); }

  std::string sysroot_;
};

}  // namespace

void AskDpkg(ArrayRef<PackagedFile> files, const std::string& sysroot,
             std::vector<Package>& packages) {
  const DpkgDatabase database(sysroot);
  const std::map<std::string, std::vector<size_t>> owners = database.FindOwners(files);
  if (owners.empty()) return;
  const std::string distribution = database.Distribution();
  for (Paragraph& status : database.Status()) {
    auto owned = owners.find(Cat(status["Package"], ":", status["Architecture"]));
    if (owned == owners.end()) owned = owners.find(status["Package"]);
    if (owned == owners.end() || EndsWith(status["Status"], "config-files")) continue;
    Package package = {status["Package"], status["Version"], database.LicenceOf(status["Package"]),
                       ""};
    package.url = PackageUrl("deb", distribution, package, {{"arch", status["Architecture"]}});
    for (const size_t file : owned->second) packages[file] = package;
  }
}

}  // namespace sold
