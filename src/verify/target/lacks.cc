#include "verify/target/lacks.h"

#include "loader/known_libraries.h"

namespace sold::check {
namespace {

constexpr char kBuildForIt[] = "build it for that system";

std::string Either(const std::string& first, const std::string& second) {
  return first.empty() ? second : Cat(first, ", or ", second);
}

}  // namespace

std::string Lacks::WayToCarry(const ShippedRoot& root, const std::string& library) const {
  if (IsPartOfLibc(library)) {
    const bool may_stand_alone =
        root.built.is_program() && root.payload == nullptr && settings_.Accepts("standalone");
    return may_stand_alone ? "carry the C library with --standalone" : "";
  }
  const Library* built = root.built.Named(library);
  if (built == nullptr || !built->file || built->is_member() || built->file->is_filter()) return "";
  switch (built->kept->reason) {
    case KeptBecause::kExcludeSo:
    case KeptBecause::kExcludeDir:
    case KeptBecause::kOnlySo:
      return Cat("merge it; it is ", built->kept->Describe());
    case KeptBecause::kNeededByKept:
    case KeptBecause::kAsStored:
      return "";
    default:
      return "merge it with --include-so " + library;
  }
}

Lacks::Lack& Lacks::Add(const ShippedRoot& root, const std::string& cause, const Users& users) {
  Lack& lack = by_cause_[cause];
  lack.users.insert(users.begin(), users.end());
  if (!root.name.empty()) lack.roots.insert(root.name);
  return lack;
}

void Lacks::AddObstacle(const ShippedRoot& root, Error cause) {
  Add(root, llvm::toString(std::move(cause)), {}).hint = kBuildForIt;
}

void Lacks::AddLoader(const ShippedRoot& root, Error cause) {
  Add(root, llvm::toString(std::move(cause)), {}).hint =
      Either(WayToCarry(root, "libc.so"), kBuildForIt);
}

void Lacks::AddLibrary(const ShippedRoot& root, const Library& missing, const Users& users) {
  const std::string& name = missing.name;
  std::string cause = "it lacks " + name;
  for (const std::string& file : missing.skipped) cause += Detail("unfit", file);
  Add(root, cause, users).hint = Either(
      WayToCarry(root, name),
      IsPartOfLibc(name) ? "install it there"
                         : Cat("install it there; if it is there only at run time, say so with ",
                               "--assume-present ", name));
}

void Lacks::AddVersion(const ShippedRoot& root, const std::string& library,
                       std::string_view version, const Users& users) {
  Lack& lack = Add(root, Cat("its ", library, " lacks versions"), users);
  lack.missing.insert(std::string(version));
  lack.hint = Either(WayToCarry(root, library), "build against that system's " + library);
}

void Lacks::AddSymbol(const ShippedRoot& root, const std::string& library,
                      const std::string& symbol, const Users& users) {
  Lack& lack = Add(
      root, library.empty() ? "it lacks symbols" : Cat("its ", library, " lacks symbols"), users);
  lack.missing.insert(symbol);
  lack.hint = Either(WayToCarry(root, library),
                     "build against that system's libraries; --allow-undefined accepts a symbol");
}

std::vector<std::string> Lacks::Messages() const {
  std::vector<std::string> messages;
  for (const auto& [cause, lack] : by_cause_) {
    const auto line = [](std::string_view label, const Names& names) {
      return names.empty() ? "" : Detail(label, JoinSome(names.getArrayRef(), 8));
    };
    messages.push_back(Cat("the output will not run on ", system_, ": ", cause,
                           line("missing", lack.missing), line("needed by", lack.users),
                           line("under", lack.roots), Detail("hint", lack.hint)));
  }
  return messages;
}

}  // namespace sold::check
