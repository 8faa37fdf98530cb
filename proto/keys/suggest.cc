#include "proto/keys/suggest.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <numeric>
#include <utility>
#include <vector>

#include "core/base/text.h"

namespace rasterd {
namespace {

// What other programs call things. Of several meanings, the first that is known here counts.
constexpr auto kSynonyms = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"vertices", "positions"},
    {"verts", "positions"},
    {"points", "positions"},
    {"position", "positions"},
    {"position", "eye"},
    {"position", "translation"},
    {"location", "eye"},
    {"location", "translation"},
    {"location", "position"},
    {"faces", "indices"},
    {"triangles", "indices"},
    {"texcoords", "uvs"},
    {"color", "colors"},
    {"look_at", "target"},
    {"lookat", "target"},
    {"center", "target"},
    {"yfov", "fov"},
    {"yaw", "azimuth"},
    {"pitch", "elevation"},
    {"intrinsics", "K"},
    {"file", "model"},
    {"path", "model"},
    {"type", "shape"},
    {"type", "mode"},
    {"transform", "matrix"},
    {"pose", "matrix"},
    {"size", "scale"},
    {"width", "size"},
    {"height", "size"},
    {"resolution", "size"},
    {"view", "views"},
    {"models", "objects"},
    {"meshes", "objects"},
    {"mask.png", "object_id.png"},
    {"mask.npy", "object_id.npy"},
    {"segmentation.png", "object_id.png"},
    {"segmentation.npy", "object_id.npy"},
    {"rgb.png", "color.png"},
    {"rgba.png", "color.png"},
    {"image.png", "color.png"},
});

std::string DidYouMean(std::string_view word) {
  return word.empty() ? "" : fmt::format(" Did you mean \"{}\"?", word);
}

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

std::string SuggestionByMeaning(std::string_view word, std::span<const std::string_view> known) {
  for (const auto& [other, ours] : kSynonyms) {
    if (IsKeyword(word, other) && std::ranges::count(known, ours) != 0) return DidYouMean(ours);
  }
  return "";
}

std::string Suggestion(std::string_view word, std::span<const std::string_view> known) {
  if (std::string meant = SuggestionByMeaning(word, known); !meant.empty()) return meant;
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
  return DidYouMean(nearest);
}

std::string Alternatives(std::span<const std::string_view> words) {
  std::string text;
  for (size_t i = 0; i < words.size(); ++i) {
    text += fmt::format("{}\"{}\"", i == 0 ? "" : i + 1 < words.size() ? ", " : " or ", words[i]);
  }
  return text;
}

}  // namespace rasterd
