// The fuzz target. An input is a line of flags and a few files, which it reads, merges, verifies
// and reports on. Errors are fine; crashes, hangs and undefined behaviour are not.
#include <glog/logging.h>
#include <sys/resource.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "driver/driver.h"
#include "elf/notes.h"
#include "elf/sections.h"
#include "elf/unwind.h"
#include "report/gpu_code.h"
#include "report/inspect.h"

namespace sold {
namespace {

constexpr std::string_view kSeparator = "\n--next-file--\n";
constexpr const char* kFiles[] = {"root", "liba.so", "libb.so", "libkept.so", "merged"};

template <typename T>
bool Succeeds(Expected<T> result) {
  if (result) return true;
  CHECK(!llvm::toString(result.takeError()).empty());
  return false;
}

class Scratch {
 public:
  Scratch() : path_(std::filesystem::temp_directory_path() / Cat("sold-fuzz-", getpid())) {
    std::filesystem::create_directories(path_);
    // A valid input may ask for gigabytes of padding, which would only be slow.
    constexpr rlim_t kLargestOutput = 64 << 20;
    const rlimit limit = {kLargestOutput, kLargestOutput};
    setrlimit(RLIMIT_FSIZE, &limit);
  }
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;
  ~Scratch() { std::filesystem::remove_all(path_); }

  std::string operator/(const char* name) const { return path_ / name; }

 private:
  std::filesystem::path path_;
};

// From the heap, where the sanitizer sees every stray byte; it cannot in a mapped file.
void ReadFromHeap(std::string_view contents) {
  const Buffer copy(contents.begin(), contents.end());
  auto file = ElfFile::Read(std::make_unique<MappedFile>(copy), "input");
  if (!file) return llvm::consumeError(file.takeError());
  ReadProperties(**file);
  Succeeds(ReadUnwindIndex(**file));
  const std::vector<InputSection> sections = ReadSections(**file);
  const StaticSymbols table = ReadStaticSymbols(sections);
  for (const Sym& symbol : table.symbols) table.Name(symbol);
  GpuCodeOfInput(**file);
}

Options OptionsFor(std::string_view flags, const Scratch& folder) {
  Options options;
  options.input_file = folder / "root";
  options.output_file = folder / "output";
  options.sysroot = folder / "";
  options.library_paths = {folder / ""};
  options.exclude_so = {"libkept"};
  options.threads = 1;
  options.check_output = true;
  options.report = folder / "report.json";
  if (Contains(flags, "r")) options.exports = Exports::kRoot;
  if (Contains(flags, "p")) options.add_plugins = {"libb.so"};
  if (Contains(flags, "g")) options.gpu_archs = {"sm_86,gfx90a"};
  options.bind_functions = Contains(flags, "b");
  options.fixed_address = Contains(flags, "f");
  options.no_undefined = Contains(flags, "u");
  return options;
}

void Run(std::string_view input) {
  static const Scratch kFolder;
  const auto next = [&] {
    const std::string_view part = input.substr(0, input.find(kSeparator));
    input.remove_prefix(std::min(input.size(), part.size() + kSeparator.size()));
    return part;
  };
  Options options = OptionsFor(next(), kFolder);
  for (const char* name : kFiles) {
    const std::string_view contents = next();
    std::ofstream(kFolder / name, std::ios::binary) << contents;
    ReadFromHeap(contents);
  }
  Session session;
  Succeeds(RunMerge(options, session));
  Succeeds(RunExplain(options, "shared", session));
  options.output_file = kFolder / "merged";
  Succeeds(RunCheck(options, session));
  Succeeds(ListManifest(options.output_file));
  Succeeds(Locate("0x5000", options.output_file));
}

}  // namespace
}  // namespace sold

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  sold::Run(sold::TextOf({data, size}));
  return 0;
}
