// Data that belongs to a member and is not part of its ELF file.
#include "advice/topics.h"
#include "elf/sections.h"

namespace sold {
namespace {

// Self-extracting programs and signed libraries keep data after the ELF file proper.
void WarnOfAppendedData(const Library& member, Warnings& warnings) {
  const Bytes appended = AppendedBytes(*member.file);
  if (AllZero(appended)) return;
  warnings.push_back(
      Cat(member.name, " has ", HumanSize(appended.size()),
          " of data appended to it, which the output lacks",
          Detail("hint", member.is_root() ? "merge first, and append it afterwards"
                                          : "if it reads that data, keep it outside with -e")));
}

void WarnOfDataBeside(const Library& member, Warnings& warnings) {
  constexpr std::pair<std::string_view, std::string_view> kKnown[] = {
      {"librocblas.so", "ROCBLAS_TENSILE_LIBPATH"},
      {"libhipblaslt.so", "HIPBLASLT_TENSILE_LIBPATH"}};
  for (const auto& [name, variable] : kKnown) {
    if (member.is_root() || !StartsWith(member.name, name)) continue;
    warnings.push_back(
        Cat(member.name, " looks for its kernels beside its own file, which is now the output",
            Detail("hint", "set ", variable,
                   ", put their folder beside the output, or keep it outside with -e")));
  }
}

}  // namespace

void WarnOfLostData(const Findings& findings, Warnings& warnings) {
  for (const Library& member : findings.closure.members()) {
    WarnOfAppendedData(member, warnings);
    WarnOfDataBeside(member, warnings);
  }
}

}  // namespace sold
