// Runs the fuzz target without libFuzzer: on each file named, and on seeded mutations of it.
#include <cstdint>
#include <fstream>
#include <iostream>
#include <iterator>
#include <random>
#include <vector>

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size);

int main(int argc, char** argv) {
  constexpr int kMutations = 150;
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): the same ones each time
  for (int i = 1; i < argc; ++i) {
    std::ifstream file(argv[i], std::ios::binary);
    const std::vector<uint8_t> input(std::istreambuf_iterator<char>(file), {});
    if (input.empty()) {
      std::cerr << argv[i] << ": cannot read\n";
      return 1;
    }
    LLVMFuzzerTestOneInput(input.data(), input.size());
    for (int round = 0; round < kMutations; ++round) {
      std::vector<uint8_t> mutant = input;
      // Most of an ELF file is padding, so this aims just after a byte that is not.
      for (int changes = 0; changes < 3;) {
        const size_t at = random() % input.size();
        if (input[at] == 0) continue;
        mutant[(at + random() % 4) % input.size()] = random();
        ++changes;
      }
      LLVMFuzzerTestOneInput(mutant.data(), mutant.size());
    }
  }
  return argc > 1 ? 0 : 1;
}
