#include "closure/renames.h"

#include "base/text_file.h"

namespace sold {

Expected<Renames> Renames::Read(const std::string& path) {
  Renames renames;
  ASSIGN_OR_RETURN(const std::vector<TextLine> lines, ReadWords(path));
  for (const TextLine& line : lines) {
    const std::string where = Cat(path, ":", line.number);
    if (line.words.size() != 2) {
      return Fail(where, ": expected an old name and a new one, but found ",
                  Count(line.words.size(), "word", "words"));
    }
    RETURN_IF_ERROR(renames.Add({line.words[0], line.words[1], where}));
  }
  return renames;
}

Error Renames::Add(Rename rename) {
  const Rename* same_old = From(rename.from);
  const Rename* same_new = To(rename.to);
  if (same_old != nullptr && same_old == same_new) return Ok();
  if (const Rename* other = same_old != nullptr ? same_old : same_new) {
    return Fail("two renames collide on ", other == same_old ? rename.from : rename.to,
                Detail("first", other->where, ": ", other->from, " ", other->to),
                Detail("second", rename.where, ": ", rename.from, " ", rename.to));
  }
  by_old_name_[rename.from] = by_new_name_[rename.to] = all_.size();
  all_.push_back(std::move(rename));
  return Ok();
}

}  // namespace sold
