// Our table of the tags against auditwheel's, which scripts/fetch-loaders fetches.
#include "loader/platform_tags.h"

#include <gtest/gtest.h>

#include <set>

#include "base/json.h"
#include "base/path.h"
#include "loader/known_libraries.h"

namespace sold {
namespace {

using llvm::json::Object;

std::set<std::string> TextsIn(const llvm::json::Value& array) {
  std::set<std::string> texts;
  for (const llvm::json::Value& text : *array.getAsArray()) texts.insert(text.getAsString()->str());
  return texts;
}

class AuditwheelsPolicies : public testing::Test {
 protected:
  void SetUp() override {
    auto file = MappedFile::Open(SOLD_SOURCE "/../build-loaders/auditwheel/manylinux-policy.json");
    if (llvm::errorToBool(file.takeError())) GTEST_SKIP() << "run scripts/fetch-loaders";
    policies_ = llvm::cantFail(ParseJson(TextOf((*file)->bytes())));
  }

  // With the tag, its policy, and the versions that this allows, as in GLIBCXX_3.4.19.
  template <typename Visit>
  void ForEachPolicy(const Arch& arch, Visit visit) const {
    for (const llvm::json::Value& value : *policies_.getAsArray()) {
      const Object& policy = *value.getAsObject();
      const Object* families = policy.getObject("symbol_versions")->getObject(arch.name);
      if (families == nullptr) continue;
      std::set<std::string> versions;
      for (const auto& [family, numbers] : *families) {
        for (const std::string& number : TextsIn(numbers))
          versions.insert(Cat(family, "_", number));
      }
      visit(llvm::cantFail(PlatformTag::Parse(Cat(*policy.getString("name"), "_", arch.name))),
            policy, versions);
    }
  }

  static bool Allows(const PlatformTag& tag, std::string_view library, const VersionNeed* version) {
    return !AsksTooMuchOf(library, {tag.arch, Libc::kGlibc, 0, {{"", nullptr, library, version}}},
                          tag);
  }

 private:
  llvm::json::Value policies_ = nullptr;
};

TEST_F(AuditwheelsPolicies, AllowTheSameLibraries) {
  ForEachPolicy(*AllArchs()[0], [](const PlatformTag& tag, const Object& policy, const auto&) {
    std::set<std::string> ours;
    for (const KnownLibrary& known : KnownLibraries()) {
      if (Allows(tag, known.soname, nullptr)) ours.emplace(known.soname);
    }
    EXPECT_EQ(ours, TextsIn(*policy.get("lib_whitelist"))) << tag.text;
  });
}

TEST_F(AuditwheelsPolicies, AllowTheSameVersions) {
  for (const Arch* arch : AllArchs()) {
    std::set<std::string> all;
    ForEachPolicy(*arch, [&](const auto&, const auto&, const auto& versions) {
      all.insert(versions.begin(), versions.end());
    });
    ASSERT_GT(all.size(), 100);
    ForEachPolicy(*arch, [&](const PlatformTag& tag, const auto&, const auto& versions) {
      std::vector<std::string> differences;
      for (const std::string& name : all) {
        // CentOS 7 has this one on AArch64, but not every system with glibc 2.17 does.
        if (name == "GLIBC_2.18" && tag.minor == 17) continue;
        const VersionNeed version = {"libc.so.6", name, 0, 0, 0};
        if (Allows(tag, version.file, &version) != (versions.count(name) != 0))
          differences.push_back((versions.count(name) != 0 ? "-" : "+") + name);
      }
      EXPECT_EQ(Join(differences, " "), "") << tag.text;
    });
  }
}

}  // namespace
}  // namespace sold
