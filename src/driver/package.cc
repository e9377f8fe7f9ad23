#include "driver/package.h"

#include <llvm/Support/MathExtras.h>
#include <sys/stat.h>

#include "base/path.h"
#include "loader/platform_tags.h"
#include "package/writing.h"
#include "report/licences.h"
#include "report/sbom.h"

namespace sold {
namespace {

constexpr const char* kLibrariesFolder = "sold.libs";

uint64_t SizeOf(const Tree& tree) {
  std::map<Inode, uint64_t> sizes;
  for (const TreeEntry& entry : tree.entries) sizes[entry.inode] = entry.is_file() ? entry.size : 0;
  uint64_t total = 0;
  for (const auto& [inode, size] : sizes) total += size;
  return total;
}

Error CheckOutputFolder(const Settings& settings) {
  const std::string& name = settings.output.path;
  const std::string output = RealPath(name);
  RETURN_IF_ERROR(CheckFolderCanAppear(name));
  if (IsWithin(output, RealPath(settings.input)))
    return Fail(name, ": is within the input, ", settings.input);
  for (const std::string* other :
       {&settings.side_files.report, &settings.side_files.sbom, &settings.side_files.depfile,
        &settings.side_files.licences, &settings.output.debug_file}) {
    if (!other->empty() && IsWithin(RealPath(*other), output))
      return Fail(*other, ": is within the output, which has to be a copy of the input");
  }
  return Ok();
}

// -o names the folder that the bundled wheel is in, or that wheel itself.
Expected<std::string> FindBundledWheel(const Settings& settings, const WheelName& original) {
  if (!IsFolder(settings.output.path)) return settings.output.path;
  const std::optional<PlatformTag>& plat = settings.gates.plat;
  std::vector<std::string> found;
  for (const std::string& file : FileNamesIn(settings.output.path)) {
    const std::string path = JoinPath(settings.output.path, file);
    Expected<WheelName> name = WheelName::Parse(file);
    if (!llvm::errorToBool(name.takeError()) &&
        original.ForPlatform(name->platform).Text() == file &&
        (!plat || llvm::is_contained(Split(name->platform, "."), plat->text)) &&
        InodeOf(path) != InodeOf(settings.input))
      found.push_back(path);
  }
  if (found.size() == 1) return found.front();
  llvm::sort(found);
  return Fail(settings.output.path, ": has ", found.empty() ? "no wheel" : "several wheels",
              " named ", original.ForPlatform(plat ? plat->text : "*").Text(),
              Detail("hint", "give the bundled wheel itself with -o"));
}

// GPU code and firmware are ELF files for other machines too, but nothing imports those.
std::vector<std::string> ForeignModules(const Graph& graph) {
  std::vector<std::string> modules;
  llvm::copy_if(graph.foreign, std::back_inserter(modules), [&](const std::string& path) {
    return Contains(FileName(path), ".cpython-") || Contains(FileName(path), ".pypy") ||
           (graph.closure.size() == 0 && EndsWith(path, ".so"));
  });
  return modules;
}

// A tag stands for the machine's baseline. The loader refuses a file that is marked for more.
std::vector<std::string> NeedsOfProcessor(const Graph& graph) {
  std::vector<std::string> needs;
  for (const Library& member : graph.closure.members()) {
    const Arch& arch = *graph.closure.arch;
    const uint32_t levels = arch.IsaLevelsNeededBy(*member.file);
    if (levels > 1) {
      needs.push_back(Cat(member.name, " needs ", Join(Split(arch.name, "_"), "-"), "-v",
                          llvm::Log2_32(levels) + 1));
    }
  }
  return needs;
}

// Under --plat these are errors, unless --no-warn accepts them. Without it, they leave the wheel
// with a plain linux tag.
Expected<bool> SuitsItsMachine(const Graph& graph, Session& session) {
  const Gates& gates = graph.settings.gates;
  Warnings found;
  if (const std::vector<std::string> modules = ForeignModules(graph); !modules.empty()) {
    Warn(found, Warning::kOutsideTag,
         Cat("the wheel has modules for another machine than its tag names",
             Detail("files", JoinSome(modules, 5))));
  }
  if (const std::vector<std::string> needs = NeedsOfProcessor(graph); !needs.empty()) {
    Warn(found, Warning::kInstructionSet,
         Cat("the wheel needs a newer processor than any tag promises",
             Detail("cause", JoinSome(needs, 5)),
             Detail("hint",
                    "build for the baseline, or accept this with --no-warn instruction-set")));
  }
  llvm::erase_if(found, [&](const Warning& one) {
    return llvm::is_contained(gates.accepted_warnings, one.name());
  });
  if (!found.empty() && gates.plat && gates.plat->family != PlatformTag::kLinux)
    return Fail("--plat ", gates.plat->text, ": ", found.front().message);
  llvm::append_range(session.warnings, found);
  return found.empty();
}

}  // namespace

Expected<Packager> Packager::Create(Command command, const Settings& settings, Session& session) {
  struct stat status {};
  if (stat(settings.input.c_str(), &status) != 0)
    return Fail(settings.input, ": cannot open: ", LastSystemError());
  const bool is_wheel = S_ISREG(status.st_mode) && EndsWith(settings.input, ".whl");
  if (!is_wheel && !S_ISDIR(status.st_mode)) {
    return Fail(settings.input, ": --bundle takes a folder or a .whl file",
                Detail("hint", "to merge one program or library, give it with -i"));
  }
  if (!is_wheel && settings.gates.plat)
    return Fail("--plat is for a wheel", Detail("hint", "for a folder, use --max-glibc"));
  const std::string& output = settings.output.path;
  if (command != Command::kCheck && !output.empty()) {
    if (!is_wheel) RETURN_IF_ERROR(CheckOutputFolder(settings));
    if (is_wheel && (EndsWith(output, ".whl") || StampOf(output)))
      return Fail(output, ": -o has to name a folder, as sold chooses the wheel's name");
  }

  Packager packager(settings, session);
  const bool installs = command == Command::kMerge;
  const std::string parent = !installs  ? ScratchFolder()
                             : is_wheel ? output
                                        : FolderOf(RealPath(output));
  if (is_wheel) RETURN_IF_ERROR(StagingFolder::CreateIn(parent).moveInto(packager.scratch_));
  if (command == Command::kCheck) return packager;
  ASSIGN_OR_RETURN(packager.staging_, StagingFolder::CreateIn(parent));
  const std::string& debug_folder = settings.output.debug_file;
  if (debug_folder.empty()) return packager;
  ASSIGN_OR_RETURN(packager.debug_files_,
                   StagingFolder::CreateIn(installs ? debug_folder : parent));
  session.names.Add(packager.debug_files_->path(), debug_folder);
  return packager;
}

Expected<Package> Packager::Open(const std::string& path, const std::string& name,
                                 bool copy_links) {
  if (!scratch_) {
    ASSIGN_OR_RETURN(Tree tree, Tree::List(path, copy_links));
    tree.schemes = {{"", kLibrariesFolder}};
    return Package{name, tree, std::nullopt, SizeOf(tree)};
  }
  const std::string folder = SiblingName(scratch_->path());
  session_.names.Add(folder, name);
  Expected<Wheel> wheel =
      Wheel::Unpack(path, FileName(name), folder, [&] { return scratch_->CheckNotInterrupted(); });
  if (!wheel) return About(name, wheel.takeError());
  return Package{name, wheel->tree, std::move(*wheel), StampOf(path).value_or(FileStamp()).size};
}

Expected<Package> Packager::OpenInput(bool copy_links) {
  session_.inputs.Add(settings_.input, "a wheel that is being read");
  ASSIGN_OR_RETURN(Package input, Open(settings_.input, settings_.input, copy_links));
  for (const TreeEntry& entry : input.tree.entries) {
    if (entry.is_file() && !input.wheel)
      session_.inputs.Add(input.tree.PathOf(entry.path), "a file of the input");
  }
  return input;
}

Expected<Package> Packager::OpenOutput(const Package& input) {
  std::string path = settings_.output.path;
  if (input.wheel) RETURN_IF_ERROR(FindBundledWheel(settings_, input.wheel->name).moveInto(path));
  session_.inputs.Add(path, "a wheel that is being read");
  ASSIGN_OR_RETURN(Package output, Open(path, path));
  for (const TreeEntry& entry : output.tree.entries) {
    if (!output.wheel) session_.inputs.Add(output.tree.PathOf(entry.path), "a file of the bundle");
  }
  return output;
}

Expected<std::string> Packager::NameOutput(const Package& input, const Graph& graph) {
  std::string path = settings_.output.path;
  if (input.wheel) {
    WheelName name = input.wheel->name;
    const std::optional<PlatformTag>& plat = settings_.gates.plat;
    ASSIGN_OR_RETURN(const bool suits, SuitsItsMachine(graph, session_));
    if (!suits) {
      const Arch* arch = llvm::cantFail(ArchOfPlatform(name.platform));
      if (arch == nullptr) arch = graph.closure.arch;
      if (arch != nullptr) name.platform = Cat("linux_", arch->name);
    } else if (graph.closure.size() == 0 && !StartsWith(name.platform, "linux_")) {
      // A wheel without dynamically linked code is as portable as its tag says, or more.
      if (plat) name.platform = plat->text;
    } else {
      Requirements needs = graph.OutsideNeeds();
      if (needs.arch == nullptr) needs.arch = llvm::cantFail(ArchOfPlatform(name.platform));
      ASSIGN_OR_RETURN(name.platform, ChooseTag(needs, settings_, session_.warnings));
      name.platform = llvm::cantFail(PlatformTag::Parse(name.platform)).WithAlias();
    }
    path = path.empty() ? name.Text() : JoinPath(path, name.Text());
  }
  if (staging_) session_.names.Add(staging_->path(), path.empty() ? settings_.input : path);
  return path;
}

Expected<Package> Packager::Close(const Package& input, const Graph& graph,
                                  const Placement& placement, const std::string& name,
                                  bool to_verify, Installation& installation, Workers& workers) {
  if (!input.wheel) {
    installation.folder = {staging_->path(), RealPath(name)};
    return Open(staging_->path(), name);
  }
  session_.BeginPhase("pack");
  ASSIGN_OR_RETURN(const Tree staged, Tree::List(staging_->path()));
  ASSIGN_OR_RETURN(const WheelName tagged, WheelName::Parse(FileName(name)));
  const std::string packed = JoinPath(scratch_->path(), "packed");
  const Inventory inventory =
      Inventory::Of(graph.closure, nullptr, settings_.search.sysroot, session_.notes);
  const auto is_carried = [&](const PackagedFile& file) { return !input.tree.Within(file.path); };
  Licences found = FindLicences(inventory, is_carried, session_.notes);
  for (const std::string& source : found.sources) session_.inputs.Add(source, "a licence");
  std::map<std::string, std::string> licences;
  for (auto& [path, text] : found.texts) {
    // A wheel that is bundled again keeps those that it has.
    std::string entry = input.wheel->InDistInfo(JoinPath(kLicencesFolder, path));
    while (input.tree.Find(entry) != nullptr) entry += ".new";
    licences[entry] = std::move(text);
  }
  const std::string sbom = FormatSbom(inventory, tagged.Text(), workers);
  RETURN_IF_ERROR(About(name, WriteWheel({*input.wheel, placement, staged, tagged, sbom, licences,
                                          settings_.wheel_time},
                                         packed, scratch_->path(), workers)));
  installation.moves.push_back({packed, name});
  Package output = {name, staged, std::nullopt, StampOf(packed).value_or(FileStamp()).size};
  if (to_verify) RETURN_IF_ERROR(Open(packed, name).moveInto(output));
  output.licences = std::move(licences);
  return output;
}

}  // namespace sold
