#include "core/base/text.h"

#include <fmt/core.h>

#include "core/base/error.h"

namespace rasterd {

std::string_view Trim(std::string_view text) {
  while (!text.empty() && IsSpace(text.front())) text.remove_prefix(1);
  while (!text.empty() && IsSpace(text.back())) text.remove_suffix(1);
  return text;
}

std::string_view Unquote(std::string_view text) {
  const bool quoted = text.size() >= 2 && text.front() == '"' && text.back() == '"';
  return quoted ? text.substr(1, text.size() - 2) : text;
}

std::string_view TextOfFile(ByteView bytes) {
  constexpr std::string_view kMark = "\xEF\xBB\xBF";
  const std::string_view text = AsText(bytes);
  return text.substr(text.starts_with(kMark) ? kMark.size() : 0);
}

std::string Quote(std::string_view text) {
  constexpr size_t kLongest = 80;
  std::string shown(text.substr(0, kLongest));
  std::ranges::replace_if(shown, IsSpace, ' ');
  return fmt::format("\"{}{}\"", shown, text.size() > kLongest ? "..." : "");
}

std::vector<std::string_view> SplitText(std::string_view text,
                                        const std::function<size_t(size_t)>& find_cut) {
  constexpr size_t kPieceBytes = size_t{128} << 10;
  std::vector<std::string_view> pieces;
  for (size_t begin = 0; begin < text.size();) {
    ThrowIfStopped();
    size_t end = text.size();
    if (end - begin > kPieceBytes) end = std::min(end, find_cut(begin + kPieceBytes));
    pieces.push_back(text.substr(begin, end - begin));
    begin = end;
  }
  return pieces;
}

}  // namespace rasterd
