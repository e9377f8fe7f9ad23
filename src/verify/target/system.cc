#include "verify/target/system.h"

#include <sys/stat.h>

#include "base/path.h"
#include "formats/elf/identify.h"
#include "loader/payload/glibc.h"
#include "loader/search.h"

namespace sold::check {
namespace {

const char* NameOf(Libc libc) { return libc == Libc::kGlibc ? "glibc" : "musl"; }

}  // namespace

TargetSystem::TargetSystem(const std::string& folder) : sysroot_(AsSysroot(folder)) {}

bool TargetSystem::HasOnlyMusl(const Arch& arch) const {
  const auto has = [&](std::string_view path) { return InodeOf(Resolve(path)).has_value(); };
  return has(UsualLoader(arch, Libc::kMusl)) && !has(UsualLoader(arch, Libc::kGlibc)) &&
         !has("/etc/ld.so.cache");
}

bool TargetSystem::Has(const std::string& real_path) const {
  return sysroot_.empty() || IsWithin(real_path, sysroot_);
}

std::string TargetSystem::Resolve(std::string_view path) const {
  return ResolveInSysroot(Cat(sysroot_, "/", path), sysroot_);
}

std::vector<std::string> TargetSystem::Kinds(const Arch* only) const {
  std::vector<std::string> kinds;
  for (const Arch* arch : AllArchs()) {
    for (const Libc libc : {Libc::kGlibc, Libc::kMusl}) {
      if ((only == nullptr || only == arch) && StampOf(Resolve(UsualLoader(*arch, libc))))
        kinds.push_back(Cat(NameOf(libc), " on ", arch->name));
    }
  }
  return kinds;
}

Error TargetSystem::CheckMachine(const Arch& arch) const {
  if (!Kinds(&arch).empty() || Kinds().empty()) return Ok();
  return Fail("it is for another machine than ", arch.name, Detail("it has", Join(Kinds(), ", ")));
}

Expected<std::shared_ptr<const ElfFile>> TargetSystem::OpenLoader(std::string_view path,
                                                                  const Arch& arch,
                                                                  Libc libc) const {
  const std::string wanted = Cat("the loader of ", NameOf(libc), " on ", arch.name);
  if (!StampOf(Resolve(path))) {
    return Fail("it lacks ", path, ", ", wanted,
                Kinds().empty() ? "" : Detail("it has", Join(Kinds(), ", ")));
  }
  ASSIGN_OR_RETURN(const std::shared_ptr<const ElfFile> loader, ElfFile::Open(Resolve(path)));
  // Alpine's compatibility packages put musl under the name of glibc's loader.
  const bool is_glibcs = !loader->dynamic().version_definitions.empty();
  if (loader->header().e_machine != arch.machine || is_glibcs != (libc == Libc::kGlibc))
    return Fail("its ", path, " is not ", wanted);
  if ((loader->mapping().mode() & (S_IXUSR | S_IXGRP | S_IXOTH)) == 0)
    return Fail("its ", path, " is not executable");
  return loader;
}

GlibcLoaderTraits GlibcLoaderTraits::Of(const ElfFile& loader) {
  GlibcLoaderTraits traits;
  const std::string_view text = TextOf(loader.bytes());
  traits.default_folders = DefaultFoldersOf(loader);
  traits.insists_on_versions = Contains(text, "version->filename == NULL");
  return traits;
}

}  // namespace sold::check
