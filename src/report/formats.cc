
#include "base/json.h"
#include "report/report.h"

namespace sold {
namespace {

constexpr int kReportVersion = 1;

const char* Status(const LibraryReport& entry) {
  return entry.is_member ? "merged" : entry.is_carried ? "carried" : "kept";
}

void PrintBranch(const MergeReport& report, const ByLibrary<std::vector<LibraryId>>& children,
                 LibraryId id, const std::string& indent, std::string& out) {
  const LibraryReport& entry = report.libraries[id];
  out += Printable(
             Cat(entry.name, " => ", WhereFound(entry), " ", Status(entry), ": ", entry.reason)) +
         "\n";
  for (const LibraryId child : children[id]) {
    const bool last = child == children[id].back();
    out += indent + (last ? "`- " : "|- ");
    PrintBranch(report, children, child, indent + (last ? "   " : "|  "), out);
  }
}

// In the output, if there is one.
std::map<std::string, size_t> ListedGpuObjects(const LibraryReport& entry) {
  std::map<std::string, size_t> counts;
  for (const auto& [name, amount] :
       ByName(entry.gpu_after.value_or(entry.gpu_before.value_or(GpuCode())))) {
    if (amount.linked_objects != 0) counts[name] = amount.linked_objects;
  }
  return counts;
}

// The sums over these libraries.
llvm::json::Object GpuArchitectures(ArrayRef<LibraryReport> entries) {
  std::map<std::string, std::map<std::string, GpuAmount>> sums;  // by architecture, then by side
  for (const LibraryReport& entry : entries) {
    for (const auto& [name, amount] : ByName(entry.gpu_before.value_or(GpuCode()))) {
      sums[name]["before"] += amount;
      if (entry.gpu_after) sums[name].try_emplace("after");
    }
    for (const auto& [name, amount] : ByName(entry.gpu_after.value_or(GpuCode())))
      sums[name]["after"] += amount;
  }
  llvm::json::Object architectures;
  for (const auto& [name, sides] : sums) {
    llvm::json::Object both;
    for (const auto& [side, amount] : sides) {
      both[side] = llvm::json::Object{{"objects", static_cast<int64_t>(amount.objects)},
                                      {"bytes", static_cast<int64_t>(amount.bytes)}};
    }
    architectures[Unicode(name)] = std::move(both);
  }
  return architectures;
}

void WriteNames(const char* key, const std::vector<std::string>& names, llvm::json::OStream& json) {
  json.attributeArray(key, [&] {
    for (const std::string& name : names) json.value(Unicode(name));
  });
}

void WriteSupplies(const Supplies& supplies, llvm::json::OStream& json) {
  WriteNames("libraries", supplies.libraries, json);
  WriteNames("interpreters", supplies.interpreters, json);
  json.attributeArray("data", [&] {
    for (const UsedData& one : supplies.data) {
      json.value(llvm::json::Object{
          {"path", Unicode(one.path)}, {"user", Unicode(one.user)}, {"plugins", one.has_plugins}});
    }
  });
  for (const bool is_fallback : {false, true}) {
    json.attributeArray(is_fallback ? "add_fallback" : "add_file", [&] {
      for (const DataRequest& flag : supplies.flags) {
        if (flag.is_fallback == is_fallback) json.value(Unicode(flag.path));
      }
    });
  }
  WriteNames("shared_with_drivers", supplies.shared_with_drivers, json);
}

void WriteLibrary(const LibraryReport& entry, llvm::json::OStream& json) {
  const auto number = [&](const char* key, uint64_t value) {
    json.attribute(key, static_cast<int64_t>(value));
  };
  json.attribute("name", Unicode(entry.name));
  json.attribute("path", entry.path ? llvm::json::Value(Unicode(*entry.path)) : nullptr);
  number("size", entry.size);
  json.attribute("status", Status(entry));
  json.attribute("reason", Unicode(entry.reason));
  json.attribute("plugin", entry.is_plugin);
  json.attribute("build_id", Unicode(entry.build_id));
  WriteNames("needs", entry.needs, json);
  if (!entry.file.empty()) json.attribute("file", Unicode(entry.file));
  if (!entry.within.empty()) json.attribute("within", Unicode(entry.within));
  if (entry.kpack_archives) WriteNames("kpack_archives", *entry.kpack_archives, json);
  if (!entry.is_member || !entry.within.empty()) return;
  if (!entry.addresses.empty()) {
    number("address_begin", entry.addresses.begin);
    number("address_end", entry.addresses.end);
  }
  if (entry.symbols) number("symbols", *entry.symbols);
  if (entry.relocations) number("relocations", *entry.relocations);
  if (!entry.holds.empty()) WriteNames("holds", entry.holds, json);
  json.attributeObject("gpu_code", [&] {
    for (const auto& [architecture, count] : ListedGpuObjects(entry))
      number(Unicode(architecture).c_str(), count);
  });
  json.attribute("gpu_architectures", GpuArchitectures(entry));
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

std::string WhereFound(const LibraryReport& entry) {
  return entry.path ? Cat(*entry.path, " (", HumanSize(entry.size), ")") : "not found";
}

std::string FormatTree(const MergeReport& report) {
  ByLibrary<std::vector<LibraryId>> children(report.libraries.size());
  size_t merged = 0;
  size_t carried = 0;
  uint64_t size = 0;
  for (const LibraryId id : report.libraries.ids()) {
    const LibraryReport& entry = report.libraries[id];
    if (entry.loader.has_value()) children[entry.loader].push_back(id);
    merged += entry.is_member ? 1 : 0;
    carried += entry.is_carried ? 1 : 0;
    size += entry.is_member || entry.is_carried ? entry.size : 0;
  }
  std::string out;
  PrintBranch(report, children, *report.libraries.ids().begin(), "", out);
  out += Cat("would merge ", Count(merged - 1, "library", "libraries"),
             carried != 0 ? ", carry " + Count(carried, "file", "files") : "", ", keep ",
             report.libraries.size() - merged - carried, ", ", HumanSize(size), " in all\n");
  return out + FormatRequirements(report);
}

std::string FormatRequirements(const MergeReport& report) {
  const std::map<std::string, std::string> releases = report.requirements.Releases();
  std::vector<std::string> needs;
  for (const auto& [key, label] : {std::pair("glibc", "glibc %"),
                                   {"libstdc++", "libstdc++ with GLIBCXX_%"},
                                   {"cxxabi", "CXXABI_%"}}) {
    const auto found = releases.find(key);
    if (found != releases.end()) needs.push_back(Join(Split(label, "%"), Printable(found->second)));
  }
  for (const std::string& mark : report.requirements.AbiMarks()) needs.push_back(Printable(mark));
  return Cat("needs ",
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
      for (const auto& [key, number] : report.requirements.Releases())
        json.attribute(key, Unicode(number));
      if (report.requirements.AbiMarks().empty()) return;
      json.attributeArray("glibc_abi", [&] {
        for (const std::string& mark : report.requirements.AbiMarks()) json.value(Unicode(mark));
      });
    });
    json.attributeArray("libraries", [&] {
      for (const LibraryReport& entry : report.libraries)
        json.object([&] { WriteLibrary(entry, json); });
    });
    json.attribute("gpu_architectures",
                   GpuArchitectures({report.libraries.data(), report.libraries.size()}));
    if (report.supplies)
      json.attributeObject("target_supplies", [&] { WriteSupplies(*report.supplies, json); });
    if (const std::optional<GpuSavings>& savings = report.gpu_savings) {
      json.attributeObject("gpu_pruning", [&] {
        json.attribute("dropped_bytes", static_cast<int64_t>(savings->dropped));
        json.attribute("undroppable_bytes", static_cast<int64_t>(savings->left));
      });
    }
    json.attributeArray("warnings", [&] {
      for (const Warning& warning : report.warnings) json.value(Unicode(warning.message));
    });
    json.attributeArray("warning_names", [&] {
      for (const Warning& warning : report.warnings) json.value(std::string(warning.name()));
    });
  });
  return text + "\n";
}

std::string FormatCsv(const MergeReport& report) {
  std::string out =
      "name,path,size,status,reason,needed_by,build_id,address_begin,address_end,symbols,"
      "relocations,gpu_code";
  out += report.is_bundle ? ",file\n" : "\n";
  for (const LibraryReport& entry : report.libraries) {
    std::vector<std::string> gpu_code;
    for (const auto& [architecture, count] : ListedGpuObjects(entry))
      gpu_code.push_back(Cat(architecture, ":", count));
    if (entry.kpack_archives) gpu_code.emplace_back("kpack");
    const bool placed = !entry.addresses.empty();
    std::vector<std::string> cells = {
        entry.name,
        entry.path.value_or(""),
        Cat(entry.size),
        Status(entry),
        entry.within.empty() ? entry.reason : "within " + entry.within,
        entry.loader.has_value() ? report.libraries[entry.loader].name : "",
        entry.build_id,
        placed ? Hex(entry.addresses.begin) : "",
        placed ? Hex(entry.addresses.end) : "",
        entry.symbols ? Cat(*entry.symbols) : "",
        entry.relocations ? Cat(*entry.relocations) : "",
        Join(gpu_code, " ")};
    if (report.is_bundle) cells.push_back(entry.file);
    for (std::string& cell : cells) cell = Cell(cell);
    out += Join(cells, ",") + "\n";
  }
  return out;
}

}  // namespace sold
