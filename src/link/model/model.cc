#include "link/model/model.h"

#include <glog/logging.h>

#include "base/path.h"
#include "loader/identity.h"
#include "runtime/merged/image.h"

namespace sold {
namespace {

// Linux before 6.17 refuses a program with more than 73, and patchelf may add a few.
constexpr size_t kMostHeadersInProgram = 70;
constexpr size_t kMostHeadersInLibrary = 65000;
constexpr size_t kHeadersForPayload = 2;  // a standalone program gains four, and loses at least two

std::string SonameOfOutput(const Closure& closure, const OutputSettings& output) {
  if (!output.soname.empty()) return output.soname;
  const std::string_view own = closure.root().dynamic().soname;
  // A program needs a soname for stand-ins to name it by.
  if (own.empty() && closure.is_program() && !output.stub_dir.empty()) return closure.root().name;
  return std::string(own);
}

// The runtime lies in the front, so it is chosen before symbols are resolved. Going by names alone
// errs on the safe side. A root alone has nothing inside it for dlopen and its kin to find.
bool MayNeedWrappers(const Closure& closure) {
  if (closure.is_program() || !closure.plugins.empty()) return true;
  const auto wrapped = ArrayRef<std::string_view>(kLandmarkNames).drop_front(kSoldDlopen);
  const auto names_one = [&](const Library& member) {
    for (uint32_t i = 1; i < member.dynamic().symbols.size(); ++i) {
      member.file->PrefetchSymbolName(i + kPrefetchDistance);
      if (llvm::is_contained(wrapped, closure.SymbolName(member, i))) return true;
    }
    return false;
  };
  return closure.member_list.size() > 1 && llvm::any_of(closure.members(), names_one);
}

}  // namespace

Expected<Model> DecideModel(const Closure& closure, const OutputSettings& output) {
  Model model;
  model.rules = LoaderRules::Of(closure.libc);
  model.has_host = !closure.is_program();
  if (output.fixed_address && model.has_host) {
    return Fail(closure.root().path, ": is a library, and --fixed-address is for programs");
  }
  model.fixed_address = closure.root().file->is_fixed() || output.fixed_address;
  model.most_program_headers = model.has_host ? kMostHeadersInLibrary : kMostHeadersInProgram;
  model.has_launcher = output.standalone;
  if (model.has_launcher) model.most_program_headers -= kHeadersForPayload;
  if (model.is_program() && model.rules.has_ifunc) {
    model.entry = StartsFrom::kEntryPoint;
    model.relocator = Relocator::kRuntime;
  }
  model.is_for_archive = output.is_for_wheel;
  model.runtime = (MayNeedWrappers(closure) ? RuntimeImage : SmallRuntimeImage)(closure.arch->name);
  model.soname = SonameOfOutput(closure, output);
  if (!output.stub_dir.empty()) {
    model.way_to_stand_ins =
        WayFromOrigin(RealPath(output.stub_dir), RealPath(FolderOf(output.path)));
  }
  model.gpus = output.gpus;
  VLOG(1) << "the output is a " << (model.has_host ? "library" : "program")
          << (model.fixed_address ? " at a fixed address" : "") << ", relocated by the "
          << (model.relocator == Relocator::kRuntime ? "runtime" : "loader");
  return model;
}

}  // namespace sold
