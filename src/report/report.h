// What was merged and what was kept, for people and for machines.
#pragma once

#include <set>

#include "closure/closure.h"
#include "report/gpu_code.h"

namespace sold {

struct LibraryReport {
  const Library* library = nullptr;
  std::string reason;
  std::string build_id;
  uint64_t size = 0;
  // For members:
  Range addresses;
  size_t symbols = 0;
  size_t relocations = 0;
  GpuCode gpu_code;
};

struct MergeReport {
  std::string output;
  uint64_t output_size = 0;  // 0 if it has not been written
  bool verified = false;
  ByLibrary<LibraryReport> libraries;
  std::map<std::string, std::string> versions;  // the newest that it needs of glibc, libstdc++, …
  std::set<std::string> glibc_abi;              // the GLIBC_ABI_ marks that it needs
  Warnings warnings;
};

// Without `merged`, there are no addresses, and GPU code is counted in the inputs.
Expected<MergeReport> BuildReport(const Closure& closure, const ElfFile* merged);

std::string FormatTree(const MergeReport& report);
std::string FormatJson(const MergeReport& report);
std::string FormatCsv(const MergeReport& report);

}  // namespace sold
