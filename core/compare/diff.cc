#include "core/compare/diff.h"

#include <algorithm>
#include <cstdlib>

#include "core/inspect/pictures/palette.h"

namespace rasterd {

int Distance(Rgba8 a, Rgba8 b) {
  return std::max(
      {std::abs(a.r - b.r), std::abs(a.g - b.g), std::abs(a.b - b.b), std::abs(a.a - b.a)});
}

Image<Rgba8> PaintDiff(const Image<Rgba8>& ours, const Image<Rgba8>& theirs,
                       const Image<Cause>& causes, DiffCounts& counts) {
  constexpr Rgba8 kBlack = {0, 0, 0, 255};
  constexpr Rgba8 kBluishGreen = {0, 158, 115, 255};
  constexpr std::array kColors = {kVermilion, kYellow, kSkyBlue, kBluishGreen};
  // Drivers round in their own ways all over a surface, which would drown the rest.
  constexpr int kRounding = 2;
  Image<Rgba8> diff(ours.width, ours.height, kBlack);
  for (size_t i = 0; i < diff.pixels.size(); ++i) {
    if (ours.pixels[i] == theirs.pixels[i]) continue;
    const int distance = Distance(ours.pixels[i], theirs.pixels[i]);
    const auto cause = static_cast<size_t>(causes.pixels[i]);
    ++counts.pixels;
    ++counts.by_cause[cause];
    counts.max = std::max(counts.max, distance);
    diff.pixels[i] = Mix(kBlack, kColors[cause], distance > kRounding ? 255 : 96);
  }
  return diff;
}

}  // namespace rasterd
