// The fuzz target. An input is a line of flags and a few files, which it reads, merges, verifies
// and reports on. Errors are fine; crashes, hangs and undefined behaviour are not.
#include <glog/logging.h>
#include <sys/resource.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

#include "driver/driver.h"
#include "formats/dwarf/move.h"
#include "formats/elf/notes.h"
#include "formats/elf/sections.h"
#include "formats/elf/unwind.h"
#include "formats/gpu/kpack.h"
#include "report/inspect.h"
#include "report/report.h"

namespace sold {
namespace {

constexpr std::string_view kSeparator = "\n--next-file--\n";
constexpr const char* kFiles[] = {
    "root", "liba.so", "libb.so", "libkept.so", "merged", "libc.so.6", "ld-linux-x86-64.so.2"};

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
  GpuCodeInSections(**file);
  EmbeddedGpuCode(**file, (*file)->extent());
  if (UsesKpack(**file)) KpackArchives(**file);
}

// A whole merge is slow, and most changes to a file miss its DWARF. So there are also inputs that
// consist of those sections alone.
void MoveBareDwarf(const dwarf::BySection<Buffer>& sections) {
  dwarf::BySection<Bytes> bytes;
  dwarf::Move move = {{},   &move.places, {0, 0x5000},        0x10000,
                      0x40, 0x20,         {{0x1000, 0x5000}}, {{{0x4000, 0x4010}, 0x8000}}};
  for (size_t i = 0; i < dwarf::kSectionCount; ++i) {
    bytes[i] = sections[i];
    move.places[i] = Range::Sized(0x100, sections[i].size());
  }
  Succeeds(dwarf::MoveDwarf(bytes, move));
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
  if (Contains(flags, "d")) options.debug_file = folder / "output.debug";
  if (Contains(flags, "z")) options.compress_debug_sections = "zlib";
  options.bind_functions = Contains(flags, "b");
  options.fixed_address = Contains(flags, "f");
  options.no_undefined = Contains(flags, "u");
  options.standalone = Contains(flags, "s");
  if (Contains(flags, "a")) {
    options.add_files = {"/opt/app/kept=" + folder / "libkept.so"};
    options.add_fallbacks = {"/etc/b=" + folder / "libb.so"};
  }
  return options;
}

void RunInput(std::string_view input) {
  static const Scratch kFolder;
  const auto next = [&] {
    const std::string_view part = input.substr(0, input.find(kSeparator));
    input.remove_prefix(std::min(input.size(), part.size() + kSeparator.size()));
    return part;
  };
  const std::string_view flags = next();
  if (Contains(flags, "w")) {
    dwarf::BySection<Buffer> sections;
    for (Buffer& section : sections) section = BytesOf(next()).vec();
    return MoveBareDwarf(sections);
  }
  Options options = OptionsFor(flags, kFolder);
  for (const char* name : kFiles) {
    const std::string_view contents = next();
    std::filesystem::remove(kFolder / name);
    if (!contents.empty()) std::ofstream(kFolder / name, std::ios::binary) << contents;
    ReadFromHeap(contents);
  }
  Session session;
  Succeeds(Run(Command::kMerge, options, session));
  Succeeds(RunExplain(options, "shared", session));
  options.output_file = kFolder / "merged";
  Succeeds(Run(Command::kCheck, options, session));
  Succeeds(ListManifest(options.output_file));
  Succeeds(Locate({"0x5000"}, options.output_file));
  options.input_file = std::exchange(options.output_file, kFolder / "extracted");
  llvm::consumeError(RunExtract(options));
  std::filesystem::remove_all(kFolder / "extracted");
}

}  // namespace
}  // namespace sold

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  sold::RunInput(sold::TextOf({data, size}));
  return 0;
}
