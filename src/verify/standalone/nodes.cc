// That the launcher will find each node at its path, and will say of it what its source does. The
// reader has seen to it that they make a sorted tree.
#include "verify/merge/subject.h"
#include "verify/standalone/check.h"

namespace sold {
namespace {

Error CheckNode(const StoredPayload& stored, const PayloadNode& found,
                const CarriedNode& expected) {
  const auto is_text = [&](uint32_t offset, bool has_one, const std::string& text) {
    return has_one ? stored.String(offset) == text : offset == 0;
  };
  const uint32_t flags =
      (expected.is_passage ? kNodeIsPassage : 0) | (expected.is_fallback ? kNodeIsFallback : 0);
  const bool is_in_passage = (stored.nodes[found.parent].flags & kNodeIsPassage) != 0;
  if (found.flags != flags || !is_text(found.path, is_in_passage, expected.path))
    return Fail("it would give way to the host's at the wrong times");
  if (found.mode != expected.mode || found.seconds != expected.modified.tv_sec ||
      found.nanoseconds != static_cast<uint64_t>(expected.modified.tv_nsec) ||
      found.size != expected.target.size() + expected.bytes().size() ||
      (found.child_count == 0 && found.first_child != 0) ||
      (expected.bytes().empty() && found.position != 0))
    return Fail("its mode, time or size is wrong");
  if (!is_text(found.target, !expected.target.empty(), expected.target))
    return Fail("it leads to the wrong place");
  if (found.member != expected.member) return Fail("it stands for the wrong member");
  return stored.Contents(found) == expected.bytes() ? Ok()
                                                    : Fail("it differs from ", expected.source);
}

}  // namespace

Error CheckNodes(const StoredPayload& stored, const Payload& payload,
                 std::vector<Range>& accounted) {
  std::vector<std::string> expected;
  std::vector<std::string> found;
  for (const DataRequest& request : payload.requests)
    expected.push_back(Cat(request.path, " ", request.is_fallback, !request.source.empty()));
  for (const PayloadRequest& request : stored.requests)
    found.push_back(Cat(stored.String(request.path), " ", request.is_fallback, request.has_source));
  RETURN_IF_ERROR(
      check::CompareLists("the record of --add-file and --add-fallback is wrong", expected, found));

  expected.clear();
  for (const CarriedNode& node : payload.nodes) expected.push_back(node.path);
  RETURN_IF_ERROR(
      check::CompareLists("the list of carried paths is wrong", expected, stored.PathsOfNodes()));
  std::vector<uint32_t> passages;
  for (uint32_t i = 0; i < stored.nodes.size(); ++i) {
    const CarriedNode& node = payload.nodes[i];
    RETURN_IF_ERROR(About("the carried " + node.path, CheckNode(stored, stored.nodes[i], node)));
    accounted.push_back(
        Range::Sized(stored.header.store + stored.nodes[i].position, node.bytes().size()));
    if (node.is_passage && node.is_folder()) passages.push_back(i);
  }
  if (ArrayRef<uint32_t>(passages) != stored.passages) return Fail("the list of passages is wrong");
  const bool tag_fits = stored.nodes.empty() ? stored.header.tag == 0
                                             : Range{1, INT32_MAX}.Contains(stored.header.tag);
  return tag_fits
             ? Ok()
             : Fail("the launcher could not tell the descriptors of carried files from others");
}

}  // namespace sold
