#include "loader/payload/nodes.h"

#include <unistd.h>

#include <deque>
#include <set>

#include "base/path.h"
#include "loader/known_libraries.h"

namespace sold {
namespace {

// What is in these belongs to a running system.
bool IsVolatile(const std::string& path) {
  return llvm::any_of(ArrayRef<const char*>{"/proc", "/sys", "/dev", "/run", "/tmp"},
                      [&](const char* folder) { return IsWithin(path, folder); });
}

Expected<struct stat> StatusOf(const std::string& path) {
  struct stat status {};
  if (lstat(path.c_str(), &status) != 0) return Fail(path, ": cannot open: ", LastSystemError());
  return status;
}

// One place, as the program will see it and as this machine has it. Neither path has a link in it.
struct Spot {
  std::string path;
  std::string source;

  Spot Child(std::string_view name) const { return {JoinPath(path, name), JoinPath(source, name)}; }
};

class NodeLister {
 public:
  explicit NodeLister(const std::string& sysroot) : top_{"/", sysroot.empty() ? "/" : sysroot} {}

  // The system's own paths go first, since the others may lead through their links. Links' targets
  // come last, since those may be among what any flag carries.
  Expected<NodeList> List(std::vector<DataRequest> requests) {
    llvm::stable_sort(requests, [](const DataRequest& a, const DataRequest& b) {
      return std::pair(!a.source.empty(), a.path.size()) <
             std::pair(!b.source.empty(), b.path.size());
    });
    for (const DataRequest& request : requests) {
      if (const std::optional<Inode> inode = InodeOf(SourceOf(request))) named_.insert(*inode);
    }
    std::vector<std::string> places;
    for (const DataRequest& request : requests)
      RETURN_IF_ERROR(About(request.Flag(), AddRequest(request).moveInto(places.emplace_back())));
    for (; !links_.empty(); links_.pop_front())
      RETURN_IF_ERROR(About(links_.front().second->Flag(),
                            AddTargetOf(links_.front().first, *links_.front().second)));
    for (auto& [path, node] : nodes_) {
      if (!node.is_passage)
        node.is_fallback = node.is_fallback && nodes_.at(FolderOf(path)).is_passage;
    }
    for (const auto& [request, place] : llvm::zip(requests, places))
      RETURN_IF_ERROR(About(request.Flag(), CheckMode(place, request.is_fallback)));
    return Finish();
  }

 private:
  std::string SourceOf(const DataRequest& request) const {
    const std::string sysroot = top_.source == "/" ? "" : top_.source;
    return RealPath(request.source.empty() ? ResolveInSysroot(sysroot + request.path, sysroot)
                                           : request.source);
  }

  const CarriedNode* Carried(const std::string& path) const {
    const auto found = nodes_.find(path);
    return found != nodes_.end() && !found->second.is_passage ? &found->second : nullptr;
  }

  // The folders above it are passages, unless they are within what is carried.
  Error Put(CarriedNode node) {
    const std::string folder = FolderOf(node.path);
    if (node.path != "/") {
      if (nodes_.count(folder) == 0) RETURN_IF_ERROR(Put({folder, ""}));
      if (!nodes_.at(folder).is_folder()) return Fail(folder, " is not a folder");
      node.is_passage &= nodes_.at(folder).is_passage;
    }
    nodes_.insert_or_assign(node.path, node);
    if (nodes_.size() > kMostNodes)
      return Fail("there are over ", kMostNodes, " files and folders, which is the limit");
    return Ok();
  }

  Error CheckMayCarry(const std::string& source, const struct stat& status) const {
    if (!S_ISREG(status.st_mode) && !S_ISDIR(status.st_mode) && !S_ISLNK(status.st_mode))
      return Fail(source, " is a device, a socket or a pipe");
    if (S_ISREG(status.st_mode) &&
        (FileName(source) == "libc.so.6" || IsKnownAs(FileName(source), KnownLibrary::kMusl)))
      return Fail(source, " is the C library",
                  Detail("hint", "name only the data within that folder"));
    if (IsOpenToAll(status.st_mode) || named_.count({status.st_dev, status.st_ino}) != 0)
      return Ok();
    return Fail(
        source, " is private: others cannot read it, and anyone could from the output",
        Detail("hint",
               "name only the other parts of its folder, or if it is no secret, name it too"));
  }

  // With all that is under it.
  Error Carry(const Spot& spot, const DataRequest& request) {
    if (Carried(spot.path) != nullptr) return Ok();
    ASSIGN_OR_RETURN(const struct stat status, StatusOf(spot.source));
    RETURN_IF_ERROR(CheckMayCarry(spot.source, status));
    bytes_ += S_ISREG(status.st_mode) ? status.st_size : 0;
    if (bytes_ > kMostNodeBytes)
      return Fail("with ", spot.source, " there is over ", HumanSize(kMostNodeBytes),
                  ", which is the limit");
    RETURN_IF_ERROR(Put({spot.path,
                         spot.source,
                         status.st_mode & (S_IFMT | ACCESSPERMS),
                         /*is_passage=*/false,
                         request.is_fallback,
                         ReadLink(spot.source).value_or(""),
                         status.st_mtim,
                         {status.st_dev, status.st_ino}}));
    if (S_ISLNK(status.st_mode)) links_.emplace_back(spot, &request);
    if (!S_ISDIR(status.st_mode)) return Ok();
    if (access(spot.source.c_str(), R_OK | X_OK) != 0)
      return Fail(spot.source, ": cannot read: ", LastSystemError());
    for (const std::string& name : FileNamesIn(spot.source))
      RETURN_IF_ERROR(Carry(spot.Child(name), request));
    return Ok();
  }

  // Where `text` leads from a folder, as the program will find it: through what is carried already,
  // and else through this machine's files.
  struct Way {
    Spot end;
    bool exists = true;
    std::vector<CarriedNode> links = {};    // that are on it, and are not carried
    std::vector<std::string> folders = {};  // the same, as this machine has them
  };

  Expected<Way> Trace(const Spot& from, const std::string& text, bool follows_last) const {
    constexpr int kMostLinks = 40;  // as Linux has it
    Way way = {from};
    std::deque<std::string> names;
    const auto go_by = [&](const std::string& path) {
      if (StartsWith(path, "/")) way.end = top_;
      const std::vector<std::string> parts = Split(path, "/");
      names.insert(names.begin(), parts.begin(), parts.end());
    };
    go_by(text);
    for (int links = 0; !names.empty() && way.exists;) {
      const std::string name = std::move(names.front());
      names.pop_front();
      if (name.empty() || name == "." || (name == ".." && way.end.path == "/")) continue;
      Spot next = name == ".." ? Spot{FolderOf(way.end.path), FolderOf(way.end.source)}
                               : way.end.Child(name);
      const CarriedNode* carried = Carried(next.path);
      if (carried != nullptr) next.source = carried->source;
      const std::optional<std::string> target = ReadLink(next.source);
      const bool may_exist =
          !IsVolatile(next.path) && (name == ".." || Carried(way.end.path) == nullptr);
      const bool is_here = may_exist && (target || InodeOf(next.source));
      way.exists = is_here || nodes_.count(next.path) != 0;
      if (!target || !way.exists || (names.empty() && !follows_last)) {
        if (carried == nullptr && is_here && name != ".." && !names.empty())
          way.folders.push_back(next.source);
        way.end = next;
        continue;
      }
      if (++links > kMostLinks) return Fail("the link ", next.source, " is part of a loop");
      if (carried == nullptr)
        way.links.push_back(
            {next.path, next.source, S_IFLNK | ACCESSPERMS, /*is_passage=*/true, false, *target});
      go_by(*target);
    }
    return way;
  }

  Error CarryEndOf(const Way& way, const DataRequest& request) {
    if (way.end.path == "/") return Fail("the whole system cannot be carried");
    for (const CarriedNode& link : way.links) RETURN_IF_ERROR(Put(link));
    return Carry(way.end, request);
  }

  // Within another flag's folder, it takes the place of what that has there.
  Expected<std::string> AddFromSource(const DataRequest& request) {
    std::string path = "/";
    for (const std::string& name : Split(request.path.substr(1), "/")) {
      const auto link = nodes_.find(path);
      if (link != nodes_.end() && !link->second.target.empty()) {
        ASSIGN_OR_RETURN(const Way way, Trace({FolderOf(path), FolderOf(link->second.source)},
                                              link->second.target, true));
        path = way.end.path;
      }
      path = JoinPath(path, name);
    }
    if (!replaced_.insert(path).second) return Fail("that path is given twice");
    nodes_.erase(path);
    nodes_.erase(nodes_.lower_bound(path + "/"),
                 nodes_.lower_bound(path + static_cast<char>('/' + 1)));
    RETURN_IF_ERROR(CarryEndOf({{path, SourceOf(request)}}, request));
    return path;
  }

  // Returns where it is, without links.
  Expected<std::string> AddRequest(const DataRequest& request) {
    const auto check_place = [](const std::string& path) {
      if (path == "/") return Fail("the whole system cannot be carried");
      return IsVolatile(path)
                 ? Fail("nothing can be carried in /proc, /sys, /dev, /run or /tmp",
                        Detail("hint", "a source may be there, as in /usr/share/app=", path))
                 : Ok();
    };
    RETURN_IF_ERROR(check_place(request.path));
    if (!request.source.empty()) return AddFromSource(request);
    ASSIGN_OR_RETURN(const Way way, Trace(top_, request.path, /*follows_last=*/false));
    RETURN_IF_ERROR(check_place(way.end.path));
    RETURN_IF_ERROR(CarryEndOf(way, request));
    return way.end.path;
  }

  Error AddTargetOf(const Spot& link, const DataRequest& request) {
    const CarriedNode* node = Carried(link.path);
    if (node == nullptr || node->source != link.source)
      return Ok();  // another flag has replaced it
    ASSIGN_OR_RETURN(const Way way,
                     Trace({FolderOf(link.path), FolderOf(link.source)}, node->target, true));
    if (!way.exists) {
      list_.open_links.push_back(Cat(link.path, " -> ", node->target));
      return Ok();
    }
    const std::string which = "through the link " + link.source;
    if (Carried(way.end.path) == nullptr) {
      list_.outside_targets.push_back(way.end.path);
      // What lies in a private folder is private too.
      for (const std::string& folder : way.folders) {
        ASSIGN_OR_RETURN(const struct stat status, StatusOf(folder));
        if ((status.st_mode & S_IXOTH) == 0 &&
            named_.count(InodeOf(way.end.source).value_or(Inode())) == 0)
          RETURN_IF_ERROR(About(which, CheckMayCarry(folder, status)));
      }
    }
    return About(which, CarryEndOf(way, request));
  }

  Error CheckMode(std::string path, bool is_fallback) const {
    if (Carried(path) == nullptr) return Fail("another flag replaces it");
    while (Carried(FolderOf(path)) != nullptr) path = FolderOf(path);
    if (Carried(path)->is_fallback == is_fallback) return Ok();
    return Fail(path, " is carried with ", is_fallback ? "--add-file" : "--add-fallback", " too");
  }

  NodeList Finish() {
    std::map<std::tuple<size_t, std::string, std::string>, CarriedNode*> ordered;
    for (auto& [path, node] : nodes_)
      ordered[{path == "/" ? 0 : llvm::count(path, '/'), FolderOf(path), FileName(path)}] = &node;
    for (CarriedNode* node : llvm::make_second_range(ordered))
      list_.nodes.push_back(std::move(*node));
    return std::move(list_);
  }

  Spot top_;
  std::set<Inode> named_;
  std::set<std::string> replaced_;
  std::map<std::string, CarriedNode> nodes_;
  std::deque<std::pair<Spot, const DataRequest*>> links_;  // whose targets are still to be carried
  uint64_t bytes_ = 0;
  NodeList list_;
};

}  // namespace

Expected<NodeList> ListNodes(ArrayRef<DataRequest> requests, const std::string& sysroot) {
  return NodeLister(sysroot).List(requests.vec());
}

}  // namespace sold
