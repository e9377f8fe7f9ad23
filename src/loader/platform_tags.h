// Platform tags: what a wheel may expect of the systems that pip installs it on.
//
// manylinux_2_28_x86_64 promises to work on every mainstream Linux with glibc 2.28 or later (PEP
// 600). Such a system has a few libraries for certain, and none of them older than the oldest that
// any distribution shipped with that glibc. So a wheel that needs GLIBC_2.14 and GLIBCXX_3.4.21 is
// manylinux_2_24. musllinux_1_2 promises nothing but musl 1.2 and zlib (PEP 656).
#pragma once

#include "loader/requirements.h"
#include "settings/settings.h"

namespace sold {

// The N of the first manylinux_2_N whose systems have this library; nothing if no tag's do.
std::optional<unsigned> FirstManylinuxWith(std::string_view library, const Arch& arch);

// Whether any manylinux tag, or for musl any musllinux tag, lets a wheel leave the library outside.
bool IsInSomeTag(std::string_view library, const Arch& arch, Libc libc);
// Whether the binaries need more of the library than `tag` promises, or without one, than any does.
bool AsksTooMuchOf(std::string_view library, const Requirements& all,
                   const std::optional<PlatformTag>& tag);

// Those of the needed libraries that no tag allows.
std::vector<std::string> ForeignLibraries(const Requirements& all);

// Fails with all that makes the tag untrue. The libraries whose names begin with one of `vouched`
// are the user's affair.
Error CheckTag(const PlatformTag& tag, const Requirements& all,
               const std::vector<std::string>& vouched);
// The tag of --plat, or else the lowest that is true but for the libraries that it warns of.
Expected<std::string> ChooseTag(const Requirements& all, const Settings& settings,
                                Warnings& warnings);

}  // namespace sold
