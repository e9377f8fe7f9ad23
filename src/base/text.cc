#include "base/text.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Support/ConvertUTF.h>
#include <llvm/Support/Format.h>

namespace sold {

bool StartsWithAny(std::string_view text, const std::vector<std::string>& prefixes) {
  return llvm::any_of(prefixes, [&](const auto& prefix) { return StartsWith(text, prefix); });
}

std::vector<std::string> Split(std::string_view text, std::string_view separators) {
  std::vector<std::string> parts;
  for (size_t start = 0; !text.empty() && start <= text.size();) {
    const size_t end = std::min(text.find_first_of(separators, start), text.size());
    parts.emplace_back(text.substr(start, end - start));
    start = end + 1;
  }
  return parts;
}

std::string Join(const std::vector<std::string>& parts, std::string_view separator) {
  return llvm::join(parts, separator);
}

std::string JoinSome(const std::vector<std::string>& parts, size_t most) {
  if (parts.size() <= most) return Join(parts, ", ");
  const auto shown = parts.begin() + static_cast<ptrdiff_t>(most);
  return Cat(llvm::join(parts.begin(), shown, ", "), " and ", parts.size() - most, " more");
}

void AppendOnce(std::vector<std::string>& list, std::string_view item) {
  if (!llvm::is_contained(list, item)) list.emplace_back(item);
}

std::string Hex(uint64_t value) { return "0x" + llvm::utohexstr(value, /*LowerCase=*/true); }

std::string HumanSize(uint64_t bytes) {
  if (bytes < 1000) return Cat(bytes, " B");
  const auto size = static_cast<double>(bytes);
  if (size < 1e6) return Cat(llvm::format("%.1f kB", size / 1e3));
  if (size < 1e9) return Cat(llvm::format("%.1f MB", size / 1e6));
  return Cat(llvm::format("%.2f GB", size / 1e9));
}

std::string Count(size_t count, std::string_view one, std::string_view many) {
  return Cat(count, " ", count == 1 ? one : many);
}

std::string Demangle(std::string_view name) {
  // The demangler recurses, and so must not see a name of any length.
  constexpr size_t kLongest = 4096;
  const std::string text(name);
  const bool mangled = StartsWith(name, "_Z") || StartsWith(name, "_R");
  return mangled && name.size() <= kLongest ? llvm::demangle(text) : text;
}

std::string DescribeSymbol(std::string_view name, std::string_view version) {
  return Cat(Demangle(name), version.empty() ? "" : "@", version);
}

std::string Printable(std::string_view text) {
  std::string result;
  const auto* at = reinterpret_cast<const llvm::UTF8*>(text.data());
  const auto* end = at + text.size();
  while (at < end) {
    const bool legal = llvm::isLegalUTF8Sequence(at, end);
    const bool control = *at < 0x20 || *at == 0x7f || (legal && *at == 0xc2 && at[1] < 0xa0);
    if (!legal || control) {
      result += Cat(llvm::format("\\x%02x", *at++));
    } else {
      const unsigned size = llvm::getNumBytesForUTF8(*at);
      result.append(at, at + size);
      at += size;
    }
  }
  return result;
}

}  // namespace sold
