// SPDX-License-Identifier: 0BSD
// The compiled runtime, as the linker and the verifier see it.
#pragma once

#include <iterator>
#include <string_view>

#include "base/bytes.h"
#include "runtime/merged/tables.h"

namespace sold {

// Defined in files that the build generates.
Bytes RuntimeImage(std::string_view arch);
Bytes SmallRuntimeImage(std::string_view arch);  // without the wrappers, whose landmarks are 0
Bytes LauncherImage(std::string_view arch);

constexpr uint64_t kRuntimeAlignment = 64;

inline uint32_t LandmarkOffset(Bytes image, SoldLandmark landmark) {
  return Load<uint32_t>(&image[sizeof(uint32_t) * landmark]);
}

// The names of the landmarks that are functions. From kSoldDlopen on, each stands in for the C
// library's function of that name.
constexpr std::string_view kLandmarkNames[] = {"entry",
                                               "boot",
                                               "start",
                                               "stop",
                                               "dlopen",
                                               "dlsym",
                                               "dlvsym",
                                               "dlclose",
                                               "dlinfo",
                                               "dlerror",
                                               "dladdr",
                                               "dladdr1",
                                               "dl_iterate_phdr",
                                               "backtrace_symbols",
                                               "backtrace_symbols_fd"};
static_assert(std::size(kLandmarkNames) == kSoldUnwindIndex);

// The symbols that fill the SoldImport words.
constexpr std::string_view kImportNames[] = {SOLD_LIBC_FUNCTION_NAMES, SOLD_OTHER_IMPORT_NAMES};
static_assert(std::size(kImportNames) == kSoldTlsModule);

}  // namespace sold
