// Lists that people write, however their editor saved them.
#pragma once

#include <string>
#include <vector>

#include "base/error.h"

namespace sold {

struct TextLine {
  size_t number;
  std::vector<std::string> words;
};

// The lines that hold words. Takes UTF-8 or UTF-16, any line ending, blanks and # comments.
Expected<std::vector<TextLine>> ParseWords(std::string_view text);
Expected<std::vector<TextLine>> ReadWords(const std::string& path);

}  // namespace sold
