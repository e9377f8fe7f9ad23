// A system that an output is to run on, as a folder holds it: an exported image, or a sysroot.
#pragma once

#include "arch/arch.h"
#include "formats/elf/elf_file.h"
#include "loader/search.h"

namespace sold::check {

class TargetSystem {
 public:
  explicit TargetSystem(const std::string& folder);

  // As SearchSettings has it: a real path, or empty for this machine's own root.
  const std::string& sysroot() const { return sysroot_; }
  // Whether a file of this machine is one of the system's.
  bool Has(const std::string& real_path) const;
  // By the launcher's own test. On such a system, a standalone program takes its fallback libraries
  // without a search.
  bool HasOnlyMusl(const Arch& arch) const;

  // The loader that the kernel would start for `path`. Errors say what is there instead.
  Expected<std::shared_ptr<const ElfFile>> OpenLoader(std::string_view path, const Arch& arch,
                                                      Libc libc) const;
  // Fails if its own loaders are all for other machines. An empty root could be any machine's.
  Error CheckMachine(const Arch& arch) const;

 private:
  std::string Resolve(std::string_view path) const;
  // Each as "musl on MACHINE"; for one machine, unless that is null.
  std::vector<std::string> Kinds(const Arch* only = nullptr) const;

  std::string sysroot_;
};

// What differs between builds of glibc's loader, read from its strings.
struct GlibcLoaderTraits {
  // Debian's searches /usr/lib/TRIPLE and not /usr/lib64, and Red Hat's the reverse.
  std::vector<std::string> default_folders;
  // Older ones end the process if a library that was linked with versions has lost them all.
  bool insists_on_versions = false;

  static GlibcLoaderTraits Of(const ElfFile& loader);
};

}  // namespace sold::check
