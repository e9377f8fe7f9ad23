#include <llvm/Support/JSON.h>

#include "report/report.h"

namespace sold {
namespace {

constexpr int kReportVersion = 1;

const char* Status(const Library& library) { return library.is_member() ? "merged" : "kept"; }

void PrintBranch(const MergeReport& report, const ByLibrary<std::vector<LibraryId>>& children,
                 LibraryId id, const std::string& indent, std::string& out) {
  const LibraryReport& entry = report.libraries[id];
  const Library& library = *entry.library;
  const std::string where =
      library.file ? Cat(library.path, " (", HumanSize(entry.size), ")") : "not found";
  out +=
      Printable(Cat(library.name, " => ", where, " ", Status(library), ": ", entry.reason)) + "\n";
  for (const LibraryId child : children[id]) {
    const bool last = child == children[id].back();
    out += indent + (last ? "`- " : "|- ");
    PrintBranch(report, children, child, indent + (last ? "   " : "|  "), out);
  }
}

std::string Unicode(const std::string& text) {
  return llvm::json::isUTF8(text) ? text : llvm::json::fixUTF8(text);
}

void WriteLibrary(const MergeReport& report, const LibraryReport& entry,
                  llvm::json::OStream& json) {
  const Library& library = *entry.library;
  const auto number = [&](const char* key, uint64_t value) {
    json.attribute(key, static_cast<int64_t>(value));
  };
  json.attribute("name", Unicode(library.name));
  json.attribute("path", library.file ? llvm::json::Value(Unicode(library.path)) : nullptr);
  number("size", entry.size);
  json.attribute("status", Status(library));
  json.attribute("reason", Unicode(entry.reason));
  json.attribute("plugin", !library.loaded_at_start());
  json.attribute("build_id", entry.build_id);
  json.attributeArray("needs", [&] {
    for (const LibraryId need : library.needs)
      json.value(Unicode(report.libraries[need].library->name));
  });
  if (!library.is_member()) return;
  if (!entry.addresses.empty()) {
    number("address_begin", entry.addresses.begin);
    number("address_end", entry.addresses.end);
  }
  number("symbols", entry.symbols);
  number("relocations", entry.relocations);
  json.attributeObject("gpu_code", [&] {
    for (const auto& [architecture, count] : entry.gpu_code)
      number(Unicode(architecture).c_str(), count);
  });
}

// A spreadsheet would run a cell that starts like a formula.
std::string Cell(const std::string& text) {
  std::string cell = Printable(text);
  const size_t first = cell.find_first_not_of(' ');
  if (first != std::string::npos && Contains("=+-@", cell.substr(first, 1))) cell = "'" + cell;
  if (cell.find_first_of(",;\"") == std::string::npos) return cell;
  return Cat('"', Join(Split(cell, "\""), "\"\""), '"');
}

}  // namespace

std::string FormatTree(const MergeReport& report) {
  ByLibrary<std::vector<LibraryId>> children(report.libraries.size());
  size_t merged = 0;
  uint64_t size = 0;
  for (const LibraryReport& entry : report.libraries) {
    if (!entry.library->is_root())
      children[entry.library->loader()->id].push_back(entry.library->id);
    merged += entry.library->is_member() ? 1 : 0;
    size += entry.library->is_member() ? entry.size : 0;
  }
  std::string out;
  PrintBranch(report, children, report.libraries.begin()->library->id, "", out);
  out += Cat("would merge ", Count(merged - 1, "library", "libraries"), ", keep ",
             report.libraries.size() - merged, ", ", HumanSize(size), " in all\n");
  std::vector<std::string> needs;
  for (const auto& [key, label] : {std::pair("glibc", "glibc %"),
                                   {"libstdc++", "libstdc++ with GLIBCXX_%"},
                                   {"cxxabi", "CXXABI_%"}}) {
    const auto found = report.versions.find(key);
    if (found != report.versions.end())
      needs.push_back(Join(Split(label, "%"), Printable(found->second)));
  }
  for (const std::string& mark : report.glibc_abi) needs.push_back(Printable(mark));
  return out +
         Cat("needs ",
             needs.empty() ? "no particular version of glibc or libstdc++" : Join(needs, ", "),
             "\n");
}

std::string FormatJson(const MergeReport& report) {
  std::string text;
  llvm::raw_string_ostream stream(text);
  llvm::json::OStream json(stream, 2);
  json.object([&] {
    json.attribute("version", kReportVersion);
    if (report.output_size != 0) {
      json.attributeObject("output", [&] {
        json.attribute("path", Unicode(report.output));
        json.attribute("size", static_cast<int64_t>(report.output_size));
        json.attribute("verified", report.verified);
      });
    }
    json.attributeObject("requires", [&] {
      for (const auto& [key, number] : report.versions) json.attribute(key, Unicode(number));
      if (report.glibc_abi.empty()) return;
      json.attributeArray("glibc_abi", [&] {
        for (const std::string& mark : report.glibc_abi) json.value(Unicode(mark));
      });
    });
    json.attributeArray("libraries", [&] {
      for (const LibraryReport& entry : report.libraries)
        json.object([&] { WriteLibrary(report, entry, json); });
    });
    json.attributeArray("warnings", [&] {
      for (const std::string& warning : report.warnings) json.value(Unicode(warning));
    });
  });
  return text + "\n";
}

std::string FormatCsv(const MergeReport& report) {
  std::string out =
      "name,path,size,status,reason,needed_by,build_id,address_begin,address_end,symbols,"
      "relocations,gpu_code\n";
  for (const LibraryReport& entry : report.libraries) {
    const Library& library = *entry.library;
    std::vector<std::string> gpu_code;
    for (const auto& [architecture, count] : entry.gpu_code)
      gpu_code.push_back(Cat(architecture, ":", count));
    const bool placed = !entry.addresses.empty();
    std::vector<std::string> cells = {library.name,
                                      library.path,
                                      Cat(entry.size),
                                      Status(library),
                                      entry.reason,
                                      library.is_root() ? "" : library.loader()->name,
                                      entry.build_id,
                                      placed ? Hex(entry.addresses.begin) : "",
                                      placed ? Hex(entry.addresses.end) : "",
                                      library.is_member() ? Cat(entry.symbols) : "",
                                      library.is_member() ? Cat(entry.relocations) : "",
                                      Join(gpu_code, " ")};
    for (std::string& cell : cells) cell = Cell(cell);
    out += Join(cells, ",") + "\n";
  }
  return out;
}

}  // namespace sold
