#include "proto/keys/suggest.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>
#include <vector>

#include "core/import/text.h"

namespace rasterd {
namespace {

// Levenshtein's.
size_t EditDistance(std::string_view a, std::string_view b) {
  std::vector<size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  for (const char letter : a) {
    size_t diagonal = row[0]++;
    for (size_t i = 0; i < b.size(); ++i) {
      const size_t replaced = diagonal + (LowerCase(letter) == LowerCase(b[i]) ? 0 : 1);
      diagonal = row[i + 1];
      row[i + 1] = std::min({replaced, row[i] + 1, row[i + 1] + 1});
    }
  }
  return row.back();
}

}  // namespace

std::string Suggestion(std::string_view word, std::span<const std::string_view> known) {
  constexpr size_t kLongestCompared = 64;
  word = word.substr(0, kLongestCompared);
  std::string_view nearest;
  double least = 0.61;  // edits per letter
  for (const std::string_view candidate : known) {
    const double distance = static_cast<double>(EditDistance(word, candidate)) /
                            static_cast<double>(std::max(word.size(), candidate.size()));
    if (distance < least) {
      least = distance;
      nearest = candidate;
    }
  }
  return nearest.empty() ? "" : fmt::format(" Did you mean \"{}\"?", nearest);
}

std::string Alternatives(std::span<const std::string_view> words) {
  std::string text;
  for (size_t i = 0; i < words.size(); ++i) {
    text += fmt::format("{}\"{}\"", i == 0 ? "" : i + 1 < words.size() ? ", " : " or ", words[i]);
  }
  return text;
}

}  // namespace rasterd
