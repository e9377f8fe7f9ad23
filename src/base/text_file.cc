#include "base/text_file.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/MemoryBuffer.h>

namespace sold {
namespace {

void ReplaceAll(std::string& text, std::string_view from, std::string_view to) {
  llvm::SmallVector<llvm::StringRef> parts;
  llvm::StringRef(text).split(parts, from);
  text = llvm::join(parts, to);
}

}  // namespace

Expected<std::vector<TextLine>> ParseWords(std::string_view text) {
  std::string plain;
  const llvm::ArrayRef<char> raw(text.data(), text.size());
  if (!llvm::hasUTF16ByteOrderMark(raw)) {
    plain = text;
  } else if (text.size() % 2 != 0 || !llvm::convertUTF16ToUTF8String(raw, plain)) {
    return Fail("is not valid UTF-16");
  }
  if (plain.find('\0') != std::string::npos) return Fail("is not a text file; save it as UTF-8");
  if (EndsWith(plain, "\x1a")) plain.pop_back();  // the end-of-file mark of DOS
  ReplaceAll(plain, "\xef\xbb\xbf", "");          // byte-order marks
  ReplaceAll(plain, "\xe2\x80\x8b", "");          // zero-width spaces
  ReplaceAll(plain, "\xc2\xa0", " ");             // no-break spaces
  ReplaceAll(plain, "\r\n", "\n");

  std::vector<TextLine> lines;
  size_t number = 0;
  for (const std::string& line : Split(plain, "\r\n")) {
    ++number;
    llvm::SmallVector<llvm::StringRef> words;
    llvm::SplitString(llvm::StringRef(line).split('#').first, words);
    if (!words.empty()) lines.push_back({number, {words.begin(), words.end()}});
  }
  return lines;
}

Expected<std::vector<TextLine>> ReadWords(const std::string& path) {
  const auto buffer = llvm::MemoryBuffer::getFile(path);
  if (!buffer) return Fail(path, ": cannot read: ", buffer.getError().message());
  auto lines = ParseWords((*buffer)->getBuffer());
  if (!lines) return About(path, lines.takeError());
  return lines;
}

}  // namespace sold
