#include "formats/elf/sections.h"
#include "loader/payload/payload.h"
#include "loader/search.h"

namespace sold {
namespace {

bool IsLoadable(Bytes bytes) {
  if (bytes.size() < sizeof(Ehdr) || !StartsWith(TextOf(bytes), ElfMagic)) return false;
  const uint16_t type = Load<Ehdr>(bytes.data()).e_type;
  return type == ET_EXEC || type == ET_DYN;
}

void WarnOfCode(const Closure& closure, ArrayRef<CarriedNode> nodes, Warnings& warnings) {
  std::vector<std::string> unusable;
  for (const CarriedNode& node : nodes) {
    if (IsLoadable(node.bytes()) &&
        Load<Ehdr>(node.bytes().data()).e_machine == closure.arch->machine)
      unusable.push_back(node.path);
  }
  if (!unusable.empty()) {
    Warn(warnings, Warning::kUnusableData,
         Cat("carried programs, and libraries that are not merged, can be read but not run",
             Detail("files", JoinSome(unusable, 5)),
             Detail("hint", "if the program runs those, ship them beside it")));
  }
  for (const Library& member : closure.members()) {
    const auto is_gos = [](const InputSection& section) {
      return section.name == ".go.buildinfo" || section.name == ".note.go.buildid";
    };
    if (llvm::none_of(ReadSections(*member.file), is_gos)) continue;
    Warn(warnings, Warning::kUnusableData,
         Cat(member.name, " is written in Go, and will not see the carried files",
             Detail("cause", "Go makes its system calls without the C library"),
             Detail("hint", "use Go's package embed")));
  }
}

}  // namespace

Error AddNodes(const Closure& closure, Payload& payload, Warnings& warnings, Notes& notes) {
  const ElfFile& root = *closure.root().file;
  if (!payload.requests.empty() &&
      !(root.StringTag(kDtAudit).empty() && root.StringTag(kDtDepAudit).empty())) {
    return Fail(payload.requests.front().Flag(), ": ", closure.root().path,
                " names an audit library",
                Detail("cause", "that would get the C library that sees the carried files"));
  }
  ASSIGN_OR_RETURN(NodeList list, ListNodes(payload.requests, closure.search->sysroot()));
  std::map<Inode, uint32_t> members;
  for (uint32_t i = 1; i < closure.member_list.size(); ++i)
    members[closure.member_list[i]->file->mapping().inode()] = i;
  for (CarriedNode& node : list.nodes) {
    if (!node.is_file()) continue;
    if (const auto member = members.find(node.inode); member != members.end()) {
      node.member = member->second;
    } else {
      RETURN_IF_ERROR(
          About(node.source, MappedFile::OpenOneOfMany(node.source).moveInto(node.contents)));
    }
  }
  payload.nodes = std::move(list.nodes);
  if (!payload.nodes.empty()) WarnOfCode(closure, payload.nodes, warnings);
  if (!list.outside_targets.empty())
    notes.push_back("links lead to these, so they are carried too" +
                    Detail("paths", JoinSome(list.outside_targets, 5)));
  if (!list.open_links.empty()) {
    notes.push_back(
        "these links lead to nothing that can be carried, and so to whatever the target has there" +
        Detail("links", JoinSome(list.open_links, 5)));
  }
  return Ok();
}

}  // namespace sold
