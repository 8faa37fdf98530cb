#include "core/import/obj/ending.h"

#include <algorithm>
#include <vector>

#include "core/base/stopping.h"
#include "core/import/scanner.h"

namespace rasterd {
namespace {

// Takes the last line off `text`, and gives its words up to any comment.
std::vector<std::string_view> TakeLastLine(std::string_view& text) {
  StopCheck check;
  size_t start = text.size();
  for (; start > 0 && !IsLineEnd(text[start - 1]); --start) check.Step();
  std::vector<std::string_view> words;
  for (Scanner line(text.substr(start)); !line.AtLineEnd(); check.Step())
    words.push_back(line.ReadWord());
  text = Trim(text.substr(0, start));
  return words;
}

size_t Decimals(std::string_view number) {
  return number.size() - std::min(number.find('.'), number.size());
}

// Exporters write every vertex with as many numbers, and most with as many digits.
bool IsShorterThanThoseBefore(const std::vector<std::string_view>& last, std::string_view before) {
  constexpr int kCompared = 16;
  bool fewer_words = true;
  bool fewer_digits = true;
  for (int i = 0; i < kCompared; ++i) {
    const std::vector<std::string_view> words = TakeLastLine(before);
    if (words.empty() || words[0] != last[0]) return false;
    fewer_words = fewer_words && last.size() < words.size();
    fewer_digits = fewer_digits && Decimals(last.back()) + 1 < Decimals(words.back());
  }
  return fewer_words || fewer_digits;
}

}  // namespace

bool EndsWithinStatement(std::string_view text, bool has_faces) {
  const std::vector<std::string_view> words = TakeLastLine(text);
  if (words.empty()) return false;
  if (words[0] == "f") {
    return words.size() < 4 || words.back().ends_with('/') != words[1].ends_with('/') ||
           std::ranges::count(words.back(), '/') < std::ranges::count(words[1], '/');
  }
  if (words[0] != "v" && words[0] != "vt" && words[0] != "vn") return false;
  // Faces follow the vertices that they use.
  return has_faces || IsShorterThanThoseBefore(words, text);
}

}  // namespace rasterd
