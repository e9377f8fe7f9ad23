#include "base/bytes.h"

namespace sold {

std::vector<Range> Subtract(Range whole, ArrayRef<Range> holes) {
  std::vector<Range> rest;
  for (const Range hole : holes) {
    if (hole.Within(whole).empty()) continue;
    if (hole.begin > whole.begin) rest.push_back({whole.begin, hole.begin});
    whole.begin = hole.end;
  }
  if (!whole.empty()) rest.push_back(whole);
  return rest;
}

bool AllZero(Bytes bytes) {
  return bytes.empty() ||
         (bytes[0] == 0 && std::memcmp(bytes.data(), bytes.data() + 1, bytes.size() - 1) == 0);
}

Expected<std::string_view> StringIn(Bytes bytes, uint64_t offset, std::string_view what) {
  const std::string_view text = TextOf(bytes);
  const size_t end = text.find('\0', offset);
  if (end == std::string_view::npos) return Fail(what, " lies outside its string table");
  return text.substr(offset, end - offset);
}

}  // namespace sold
