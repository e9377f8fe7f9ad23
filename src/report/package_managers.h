// Reading the package managers' records. Each function fills in the files that it knows.
#pragma once

#include <llvm/ADT/StringSet.h>

#include "base/json.h"
#include "report/packages.h"

namespace sold {

// The system that the files were found on: this machine, or a sysroot.
class PackagedSystem {
 public:
  PackagedSystem(std::string sysroot, llvm::MutableArrayRef<PackagedFile> files);

  llvm::MutableArrayRef<PackagedFile> files() const { return files_; }
  // These take a path of that system. A file that cannot be read is empty.
  std::string OnHost(const std::string& path) const;
  std::string Read(const std::string& path) const;
  std::string RealPathOf(const PackagedFile& file) const;

  // Adds the files that a package's entry for `path` stands for. It may reach them by another path
  // than ours, as through /lib for /usr/lib.
  void AddFilesAt(llvm::StringRef path, std::vector<PackagedFile*>& owned) const;
  // As in pkg:deb/debian/libzstd1@1.5.4?arch=amd64&distro=debian-12. Scanners match advisories by
  // the distribution's release, and by the source package, which they call "upstream".
  std::string UrlOf(std::string_view type, const SystemPackage& package,
                    std::map<std::string, std::string> qualifiers) const;

 private:
  std::string sysroot_;
  llvm::MutableArrayRef<PackagedFile> files_;
  llvm::StringSet<> file_names_;
  std::multimap<Inode, PackagedFile*> by_inode_;
  std::string distribution_;
  std::string release_;
};

// Empty qualifiers are left out.
std::string PackageUrl(std::string_view type, std::string_view vendor, const SystemPackage& package,
                       const std::map<std::string, std::string>& qualifiers);
// `path` is one on this machine: a file, or a folder of them. It may be neither.
void AddLicenceTexts(const std::string& path, SystemPackage& package);
std::string ContentsOrNothing(const std::string& path);
llvm::json::Object ObjectOrNothing(std::string_view text);
std::string TextField(const llvm::json::Object& object, llvm::StringRef key);

void AskDpkg(const PackagedSystem& system);
void AskApk(const PackagedSystem& system);
void AskRpm(const PackagedSystem& system, Notes& notes);
void AskConda(const PackagedSystem& system);

}  // namespace sold
