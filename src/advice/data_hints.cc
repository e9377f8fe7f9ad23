#include "advice/data_hints.h"

#include <llvm/Support/FileSystem.h>

#include "base/path.h"
#include "loader/search.h"

namespace sold {
namespace {

// Carried, these would tell the program that it runs on the machine that made it.
constexpr std::string_view kOfThisMachine[] = {"/etc/resolv.conf", "/etc/hosts",   "/etc/hostname",
                                               "/etc/machine-id",  "/etc/mtab",    "/etc/fstab",
                                               "/etc/localtime",   "/etc/timezone"};

// Settings, certificates and time zones are the system's to keep up to date, so they are fallbacks.
DataRequest RequestFor(const std::string& path) {
  return {path, "",
          StartsWithAny(path, {"/etc/", "/usr/lib/ssl", "/usr/share/zoneinfo",
                               "/usr/share/ca-certificates", "/usr/lib/os-release"})};
}

}  // namespace

DataHints::DataHints(const Closure& closure, const Payload& payload)
    : search_(*closure.search), program_(closure.root().name) {
  for (const CarriedNode& node : payload.nodes) {
    if (!node.is_passage) carried_.insert(node.path);
  }
}

std::string DataHints::OnThisMachine(const std::string& path) const {
  return RealPath(search_.FileAt(path));
}

bool DataHints::IsCarried(const std::string& path) const {
  for (std::string above = path; above != "/"; above = FolderOf(above)) {
    if (carried_.count(above) != 0) return true;
  }
  return carried_.count(search_.TargetPath(OnThisMachine(path))) != 0;
}

// A flag that names something private would be obeyed, so no hint may.
bool DataHints::MayCarry(const std::string& path) const {
  struct stat status {};
  return stat(OnThisMachine(path).c_str(), &status) == 0 && IsOpenToAll(status.st_mode) &&
         !llvm::errorToBool(ListNodes(RequestFor(path), search_.sysroot()).takeError());
}

// A folder that holds programs, as /usr/lib/jvm does, and is not named after this one.
bool DataHints::IsOtherPackage(const std::string& path) const {
  if (StartsWith(FileName(path), program_)) return false;
  return llvm::any_of(OrNothing(PathsUnder(OnThisMachine(path))), [](const std::string& entry) {
    if (!llvm::sys::fs::can_execute(entry)) return false;
    const std::unique_ptr<ElfFile> file = OrNothing(ElfFile::Open(entry));
    return file && file->is_program();
  });
}

std::optional<std::vector<DataRequest>> DataHints::For(const std::string& path) const {
  if (IsCarried(path)) return std::nullopt;
  std::vector<DataRequest> flags;
  if (llvm::is_contained(kOfThisMachine, path) || IsOtherPackage(path)) return flags;
  if (MayCarry(path)) return {{RequestFor(path)}};

  // A folder that would be refused, as for a link to private keys, gives way to its other parts.
  bool has_carried_part = false;
  for (const std::string& name : FileNamesIn(OnThisMachine(path))) {
    const std::string part = JoinPath(path, name);
    if (IsCarried(part)) {
      has_carried_part = true;
    } else if (MayCarry(part)) {
      flags.push_back(RequestFor(part));
    }
  }
  if (has_carried_part && flags.empty()) return std::nullopt;
  return flags;
}

}  // namespace sold
