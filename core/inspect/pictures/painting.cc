#include "core/inspect/pictures/painting.h"

#include <fmt/core.h>

#include <cmath>
#include <limits>

namespace rasterd {

std::string WithCommas(uint64_t count) {
  if (count < 1000) return std::to_string(count);
  return fmt::format("{},{:03}", WithCommas(count / 1000), count % 1000);
}

uint64_t Sum(const Image<uint32_t>& counts) {
  uint64_t sum = 0;
  ForEachValue(counts, [&](uint32_t count) { sum += count; });
  return sum;
}

Rgba8 RampOfCount(uint32_t count, uint32_t most, float start) {
  const float share = most > 1 ? static_cast<float>(count - 1) / static_cast<float>(most - 1) : 1;
  return Ramp(start + (1 - start) * std::sqrt(share));
}

LegendKey CountedKey(Rgba8 color, std::string_view name, uint64_t count) {
  return {color, fmt::format("{} {}", name, WithCommas(count))};
}

Picture PaintNearToFar(const Image<float>& depths, float empty, double offset) {
  float nearest = std::numeric_limits<float>::max();
  float farthest = std::numeric_limits<float>::lowest();
  ForEachValue(depths, [&](float depth) {
    if (depth == empty) return;
    nearest = std::min(nearest, depth);
    farthest = std::max(farthest, depth);
  });
  Picture picture{MapPixels(depths, [&](float depth) {
    if (depth == empty) return kClear;
    return Ramp(depth == nearest ? 1 : (farthest - depth) / (farthest - nearest));
  })};
  if (nearest > farthest) return picture;
  picture.ramp_low = fmt::format("far {:.4g}", farthest + offset);
  picture.ramp_high = fmt::format("{:.4g} near", nearest + offset);
  return picture;
}

}  // namespace rasterd
