// For --check-only: what a stored program should carry, going by its own record of the flags.
#include "verify/standalone/check.h"

namespace sold {
namespace {

// A file that has only been touched has not changed, so the stored times are taken for the true
// ones.
void FindChangedNodes(const StoredPayload& stored, Payload& payload,
                      std::vector<std::string>& changed) {
  std::map<std::string, const PayloadNode*> by_path;
  const std::vector<std::string> paths = stored.PathsOfNodes();
  for (size_t i = 0; i < paths.size(); ++i) by_path[paths[i]] = &stored.nodes[i];
  for (CarriedNode& node : payload.nodes) {
    const auto entry = by_path.extract(node.path);
    const PayloadNode* was = entry ? entry.mapped() : nullptr;
    if (was == nullptr || was->mode != node.mode || stored.Contents(*was) != node.bytes() ||
        (!node.target.empty() && stored.String(was->target) != node.target)) {
      changed.push_back(node.source.empty() ? node.path : node.source);
    } else if (!node.is_passage && was->nanoseconds < 1'000'000'000) {
      node.modified = {was->seconds, was->nanoseconds};
    }
  }
  llvm::append_range(changed, llvm::make_first_range(by_path));
}

}  // namespace

Expected<std::vector<DataRequest>> DataAsStored(const Settings& settings) {
  std::vector<DataRequest> requests;
  const std::unique_ptr<ElfFile> file = OrNothing(ElfFile::Open(settings.output.path));
  const StoredPayload stored = file ? OrNothing(StoredPayload::Read(*file)) : StoredPayload();
  for (const PayloadRequest& entry : stored.requests) {
    DataRequest& request =
        requests.emplace_back(DataRequest{stored.String(entry.path), "", entry.is_fallback != 0});
    if (entry.has_source == 0) continue;
    for (const DataRequest& given : settings.selection.data) {
      if (given.path == request.path && !given.source.empty()) request.source = given.source;
    }
    if (request.source.empty()) {
      return Fail(settings.output.path, ": carries ", request.path, " from another place",
                  Detail("hint", "give that again, as in ", request.Flag(), "=SOURCE"));
    }
  }
  for (const DataRequest& given : settings.selection.data) {
    const auto is_it = [&](const DataRequest& one) {
      return one.Flag() == given.Flag() && one.source == given.source;
    };
    if (file && llvm::none_of(requests, is_it))
      return Fail(settings.output.path, ": was not made with this ", given.Flag());
  }
  return requests;
}

Expected<Payload> GatherAsStored(const StoredPayload& stored, const Closure& closure,
                                 ArrayRef<DataRequest> data) {
  const std::vector<std::string> outside = stored.Strings(stored.outside);
  llvm::StringMap<const PayloadFile*> files;
  for (const PayloadFile& file : stored.files) files[stored.String(file.name)] = &file;
  const auto is_fallback = [&](const Library& one) {
    return files.count(one.name) != 0 && stored.IsFallback(*files[one.name]);
  };
  const auto stays_outside = [&](const Library& one) {
    return llvm::is_contained(outside, one.name) || is_fallback(one);
  };
  Warnings given_at_merge;
  Notes noted_at_merge;
  ASSIGN_OR_RETURN(Payload payload,
                   GatherPayload(closure,
                                 {stays_outside, is_fallback, stored.String(stored.header.gconv),
                                  data.vec(), stored.format},
                                 given_at_merge, noted_at_merge));
  std::vector<std::string> changed;
  for (const CarriedFile& file : payload.files) {
    if (files.count(file.name) == 0 || files[file.name]->digest != file.mapping().Digest())
      changed.push_back(file.path);
  }
  FindChangedNodes(stored, payload, changed);
  if (changed.empty()) return payload;
  return Fail(
      changed.front(), " has changed since the merge",
      changed.size() > 1 ? Detail("also", JoinSome({changed.begin() + 1, changed.end()}, 3)) : "",
      Detail("hint", "merge again to take in the change"));
}

}  // namespace sold
