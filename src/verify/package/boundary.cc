#include "base/path.h"
#include "loader/known_libraries.h"
#include "loader/platform_tags.h"
#include "verify/merge/checks.h"
#include "verify/package/pairs.h"

namespace sold::check {

WheelBoundary::WheelBoundary(const BundleToVerify& bundle, const Binaries& output)
    : bundle_(bundle) {
  for (const Binary& binary : llvm::concat<const Binary>(output.roots, output.left_alone)) {
    for (const std::string_view name : binary.file->dynamic().needed)
      needs_python_ |= IsKnownAs(name, KnownLibrary::kPython);
    const TreeEntry* before = bundle.input.Find(binary.paths.front());
    if (before == nullptr) inside_.insert(FileName(binary.paths.front()));
    if (before != nullptr && before->size == binary.file->bytes().size()) continue;
    // A file that should have a manifest is asked for it later.
    Expected<Manifest> manifest = ReadManifest(*binary.file);
    if (llvm::errorToBool(manifest.takeError())) continue;
    is_of_format_2_ |= manifest->format <= 2 && bundle.intent == nullptr;
    for (const ManifestMember& member : manifest->members) inside_.insert(member.name);
  }
}

bool WheelBoundary::Excuses(const Library& library, const Binaries& input) const {
  return IsKeptOutright(bundle_.settings.selection, input.libc, library) ||
         (bundle_.wheel != nullptr && (IsInSomeTag(library.name, *input.arch, input.libc) ||
                                       IsKnownAs(library.name, KnownLibrary::kPython)));
}

bool WheelBoundary::SeesDataAsOutside(const std::string& root) const {
  return bundle_.wheel != nullptr && !is_of_format_2_ && bundle_.input.SchemeOf(root) == 0;
}

bool WheelBoundary::IsData(const std::string& path) const {
  return llvm::any_of(
      ArrayRef<const Tree*>{&bundle_.input, &bundle_.output}, [&](const Tree* tree) {
        return tree->SchemeOf(tree->Within(path).value_or("")) == Wheel::kDataScheme;
      });
}

// Which needs count under `root`. Those of an outside library do not. --check-only is not given the
// merge's -e again, so there a library counts as outside whenever the wheel does not hold it.
Follows WheelBoundary::FollowsUnder(const std::string& root, const Binaries& input,
                                    bool is_program) const {
  if (bundle_.wheel == nullptr || is_of_format_2_) return {};
  return [this, root, &input, is_program](const Library& user, std::string_view name) {
    if (IsKnownAs(name, KnownLibrary::kPython) && !is_program && !needs_python_) return false;
    if (user.is_root() || IsPartOfLibc(name) ||
        IsKnownAs(user.name, KnownLibrary::kLibc | KnownLibrary::kCompilerRuntime))
      return true;
    if (bundle_.input.Within(user.path) || bundle_.output.Within(user.path))
      return !SeesDataAsOutside(root) || !IsData(user.path);
    return inside_.contains(user.name) || (bundle_.intent != nullptr && !Excuses(user, input));
  };
}

}  // namespace sold::check
