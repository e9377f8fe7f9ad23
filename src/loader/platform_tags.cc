#include "loader/platform_tags.h"

#include <llvm/ADT/StringExtras.h>

#include "base/path.h"
#include "loader/known_libraries.h"

namespace sold {
namespace {

// The facts are those of PEP 513, 571, 599 and 600, and of the distributions.
constexpr ManylinuxVersions kVersions[] = {
    {5, "GLIBCXX_3.4.8 CXXABI_1.3.1 GCC_4.2.0"},
    {12, "GLIBCXX_3.4.13 CXXABI_1.3.3 GCC_4.3.0 ZLIB_1.2.2.4"},
    {17, "GLIBCXX_3.4.19 CXXABI_1.3.7 CXXABI_TM_1 GCC_4.8.0 ZLIB_1.2.5.2"},
    {24, "GLIBCXX_3.4.22 CXXABI_1.3.10 CXXABI_FLOAT128 LIBATOMIC_1.2"},
    {27, "GLIBCXX_3.4.24 CXXABI_1.3.11 GCC_7.0.0 ZLIB_1.2.9"},
    {31, "GLIBCXX_3.4.28 CXXABI_1.3.12"},
    {34, "GLIBCXX_3.4.29 CXXABI_1.3.13 GCC_11.0"},
    {35, "GLIBCXX_3.4.30 GCC_12.0.0"},
    {37, "ZLIB_1.2.12"},
    {39, "GLIBCXX_3.4.33 CXXABI_1.3.15 GCC_14.0.0"},
};

// zlib's symbols that not every system has, though they have no version to tell of it: some that
// were added late, and its own affairs, which a few distributions export.
constexpr unsigned kInNoTag = UINT_MAX;
constexpr std::pair<unsigned, std::string_view> kRareZlibSymbols[] = {
    {34, "uncompress2"},
    {37, "crc32_combine_gen crc32_combine_gen64 crc32_combine_op"},
    {kInNoTag,
     "_dist_code _length_code _tr_align _tr_flush_block _tr_init _tr_stored_block _tr_tally "
     "adler32_default bi_windup crc32_acle crc32_le_vgfm_16 crc32_neon crc32_vpmsum "
     "crc32_z_default "
     "crc_fold_512to32 crc_fold_copy crc_fold_init deflate_copyright deflate_medium fill_window "
     "flush_pending gzflags inflate_copyright inflate_fast inflate_table longest_match "
     "slide_hash_sse sse2_slide_hash static_ltree x86_check_features x86_cpu_has_pclmul "
     "x86_cpu_has_sse2 x86_cpu_has_sse42 z_errmsg z_vstring zcalloc zcfree"},
};

// The rarest of those that the user imports, with the first manylinux_2_N that has it.
std::pair<unsigned, std::string> RarestSymbolOf(const OutsideNeed& need) {
  if (need.library != "libz.so.1" || need.version != nullptr || !need.file) return {};
  for (const auto& [minor, symbols] : llvm::reverse(kRareZlibSymbols)) {
    for (const std::string& symbol : Split(symbols, " ")) {
      if (need.file->Imports(symbol)) return {minor, symbol};
    }
  }
  return {};
}

bool Covers(llvm::StringRef newest, llvm::StringRef version) {
  const auto [family, release] = version.rsplit('_');
  const auto [newest_family, newest_release] = newest.rsplit('_');
  const bool are_numbered =
      !release.empty() && llvm::isDigit(release[0]) && llvm::isDigit(newest_release[0]);
  return newest == version ||
         (are_numbered && family == newest_family && !IsNewer(release, newest_release));
}

std::optional<unsigned> FirstManylinuxWithVersion(std::string_view version, const Arch& arch) {
  const std::optional<Release> release = ReleaseNamedBy(version);
  if (release && release->of == "glibc") {
    llvm::StringRef number = release->number;
    unsigned minor = 0;
    if (!number.consume_front("2.") || number.consumeInteger(10, minor)) return std::nullopt;
    return minor;
  }
  std::optional<unsigned> first;
  for (const ArrayRef<ManylinuxVersions> table : {ArrayRef(kVersions), arch.manylinux_versions}) {
    for (const auto& [minor, versions] : table) {
      const auto covers_it = [&](const std::string& newest) { return Covers(newest, version); };
      if (llvm::any_of(Split(versions, " "), covers_it))
        first = std::min(minor, first.value_or(minor));
    }
  }
  return first;
}

// The loader does without a weak version. Python has loaded its own library, if it has one, before
// any module asks.
bool IsExcused(const OutsideNeed& need, const std::vector<std::string>& vouched) {
  return (need.version != nullptr && (need.version->flags & VER_FLG_WEAK) != 0) ||
         IsKnownAs(need.library, KnownLibrary::kPython) ||
         (!IsPartOfLibc(need.library) && AnyNamesLibrary(vouched, need.library));
}

// The lowest minor release of the C library whose tag allows this, if any does.
std::optional<unsigned> LowestMinorFor(const OutsideNeed& need, const Requirements& all) {
  const unsigned of_symbols = RarestSymbolOf(need).first;
  if (all.libc == Libc::kMusl) {
    const bool is_allowed =
        IsPartOfLibc(need.library) || (need.library == "libz.so.1" && of_symbols == 0);
    return is_allowed ? std::optional(all.musl_minor) : std::nullopt;
  }
  const std::optional<unsigned> minor = FirstManylinuxWith(need.library, *all.arch);
  if (!minor || of_symbols == kInNoTag) return std::nullopt;
  return need.version != nullptr ? FirstManylinuxWithVersion(need.version->name, *all.arch)
                                 : std::max(*minor, of_symbols);
}

std::string Describe(const OutsideNeed& need) {
  const std::string symbol =
      need.version != nullptr ? need.Symbols().front() : RarestSymbolOf(need).second;
  return Cat(need.user, " needs ", symbol, symbol.empty() ? "" : " of ", need.library);
}

bool IsForeignLibrary(const OutsideNeed& need, const Requirements& all) {
  return !LowestMinorFor({need.user, nullptr, need.library}, all);
}

std::string TagText(Libc libc, unsigned minor, const Arch& arch) {
  return Cat(libc == Libc::kMusl ? "musllinux_1_" : "manylinux_2_", minor, "_", arch.name);
}

std::string DetailsOf(const std::vector<std::string>& causes) {
  constexpr size_t kMost = 12;
  std::string details;
  for (const std::string& cause : ArrayRef(causes).take_front(kMost))
    details += Detail("cause", cause);
  return causes.size() > kMost ? details + Detail("and", causes.size() - kMost, " more") : details;
}

void WarnOfForeignLibraries(const Requirements& all, const std::vector<std::string>& vouched,
                            Warnings& warnings) {
  std::map<std::string, std::vector<std::string>> users;
  for (const OutsideNeed& need : all.needs) {
    if (IsForeignLibrary(need, all) && !AnyNamesLibrary(vouched, need.library))
      AppendOnce(users[Cat(need.library)], need.user);
  }
  for (const auto& [library, names] : users) {
    Warn(warnings, Warning::kOutsideTag,
         Cat("the wheel needs ", library, " from the system, which its tag does not promise",
             Detail("needed by", JoinSome(names, 5)),
             Detail("hint", "--dry-run shows why it is kept; accept this with -e ", library)));
  }
}

}  // namespace

std::optional<unsigned> FirstManylinuxWith(std::string_view library, const Arch& arch) {
  if (library == FileName(arch.glibc_loader)) return kVersions[0].minor;
  for (const KnownLibrary& known : KnownLibraries()) {
    if (known.first_manylinux != 0 && known.soname == library) return known.first_manylinux;
  }
  return std::nullopt;
}

std::vector<std::string> ForeignLibraries(const Requirements& all) {
  std::vector<std::string> names;
  for (const OutsideNeed& need : all.needs) {
    if (IsForeignLibrary(need, all)) AppendOnce(names, need.library);
  }
  return names;
}

bool IsInSomeTag(std::string_view library, const Arch& arch, Libc libc) {
  return LowestMinorFor({"", nullptr, library}, {&arch, libc, 0, {}}).has_value();
}

bool AsksTooMuchOf(std::string_view library, const Requirements& all,
                   const std::optional<PlatformTag>& tag) {
  const unsigned most = tag && tag->family == PlatformTag::kManylinux ? tag->minor : kInNoTag - 1;
  return llvm::any_of(all.needs, [&](const OutsideNeed& need) {
    return need.library == library && LowestMinorFor(need, all).value_or(kInNoTag) > most;
  });
}

Error CheckTag(const PlatformTag& tag, const Requirements& all,
               const std::vector<std::string>& vouched) {
  if (tag.arch != all.arch) return Fail("the wheel's code is for ", all.arch->name);
  if (tag.family == PlatformTag::kLinux) return Ok();
  if ((tag.family == PlatformTag::kMusllinux) != (all.libc == Libc::kMusl))
    return Fail("the wheel's code is for ", all.libc == Libc::kMusl ? "musl" : "glibc");

  std::vector<std::pair<unsigned, std::string>> by_minor;
  for (const OutsideNeed& need : all.needs) {
    const unsigned minor = LowestMinorFor(need, all).value_or(UINT_MAX);
    const bool is_repeat = need.version != nullptr && IsForeignLibrary(need, all);
    if (minor > tag.minor && !IsExcused(need, vouched) && !is_repeat)
      by_minor.emplace_back(minor, Describe(need));
  }
  if (by_minor.empty()) return Ok();
  llvm::stable_sort(by_minor, [](const auto& a, const auto& b) { return a.first > b.first; });
  std::vector<std::string> causes;
  llvm::append_range(causes, llvm::make_second_range(by_minor));
  const unsigned lowest = by_minor.front().first;
  return Fail("the wheel needs more than that tag promises", DetailsOf(causes),
              lowest != UINT_MAX ? Detail("lowest", TagText(all.libc, lowest, *all.arch)) : "",
              Detail("hint",
                     "build on an older system, carry a library with --include-so, or "
                     "vouch for one with -e"));
}

Expected<std::string> ChooseTag(const Requirements& all, const Settings& settings,
                                Warnings& warnings) {
  const std::vector<std::string>& vouched = settings.selection.exclude_so;
  if (const std::optional<PlatformTag>& tag = settings.gates.plat) {
    RETURN_IF_ERROR(About("--plat " + tag->text, CheckTag(*tag, all, vouched)));
    if (tag->family != PlatformTag::kLinux) WarnOfForeignLibraries(all, vouched, warnings);
    return tag->text;
  }
  WarnOfForeignLibraries(all, vouched, warnings);
  unsigned lowest = all.libc == Libc::kMusl ? all.musl_minor : all.arch->first_manylinux;
  std::vector<std::string> beyond_all;
  for (const OutsideNeed& need : all.needs) {
    if (IsForeignLibrary(need, all) || IsExcused(need, vouched)) continue;
    const std::optional<unsigned> minor = LowestMinorFor(need, all);
    lowest = std::max(lowest, minor.value_or(0));
    if (!minor) beyond_all.push_back(Describe(need));
  }
  if (beyond_all.empty()) return TagText(all.libc, lowest, *all.arch);
  Warn(warnings, Warning::kOutsideTag,
       Cat("no manylinux tag that sold knows is true of the wheel, so it has a plain linux one",
           DetailsOf(beyond_all),
           Detail("hint", "build on an older system, or carry that library with --include-so")));
  return Cat("linux_", all.arch->name);
}

}  // namespace sold
