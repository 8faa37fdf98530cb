#include "core/shade/effects/hidden_sky.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "core/base/parallel.h"
#include "core/math/portable.h"

// In each direction, the sky is cut into bands of elevation that give equal light, a bit for each.
// So what two columns both hide counts once.
namespace rasterd {
namespace {

using Bands = uint16_t;
constexpr int kBands = 16;
constexpr int kDirections = 32;
constexpr int kSteps = 48;

// Those that lie below a point. The sky below it gives the squared sine of its elevation.
uint32_t BandsBelow(float height, float distance, float rounding) {
  const float share = height * height / (height * height + distance * distance);
  return (1U << static_cast<int>(share * kBands + rounding)) - 1;
}

// What each column hides from `step` cells away. Rows have that many empty cells on each side.
Image<Bands> HiddenFrom(int step, const Image<Column>& columns) {
  const auto distance = static_cast<float>(step);
  Image<Bands> hidden(kSkyCells + 2 * step, kSkyCells, 0);
  for (int y = 0; y < kSkyCells; ++y) {
    for (int x = 0; x < kSkyCells; ++x) {
      const auto [bottom, top] = columns.At(x, y);
      if (top < bottom) continue;
      // Neighbours round differently, so that the blur leaves no rings.
      const float rounding = (static_cast<float>((2 * x + 3 * (y & 1)) & 3) + 0.5F) / 4;
      hidden.At(x + step, y) = BandsBelow(top, std::max(distance - 0.5F, 1e-3F), rounding) &
                               ~BandsBelow(bottom, distance + 0.5F, rounding);
    }
  }
  return hidden;
}

// The baseline instruction set has no count of bits, and this vectorizes.
Bands CountOf(Bands bits) {
  bits -= bits >> 1 & 0x5555;
  bits = (bits & 0x3333) + (bits >> 2 & 0x3333);
  bits = (bits + (bits >> 4)) & 0x0F0F;
  return (bits + (bits >> 8)) & 0x1F;
}

}  // namespace

Image<float> FindHiddenSky(const Image<Column>& columns) {
  struct Offset {
    int x, y;
  };
  static const auto kPaths = [] {
    std::array<std::array<Offset, kSteps>, kDirections> paths{};
    for (int i = 0; i < kDirections; ++i) {
      const double degrees = 360 * (i + 0.5) / kDirections;
      const double x = CosDegrees(degrees);
      const double y = SinDegrees(degrees);
      for (int step = 0; step < kSteps; ++step) {
        paths[i][step] = {static_cast<int>(std::lround(step * x)),
                          static_cast<int>(std::lround(step * y))};
      }
    }
    return paths;
  }();
  std::array<Image<Bands>, kSteps> by_step;
  ParallelFor(kSteps,
              [&](size_t step) { by_step[step] = HiddenFrom(static_cast<int>(step), columns); });

  Image<float> shares(kSkyCells, kSkyCells);
  ParallelFor(kSkyCells, [&](size_t row) {
    const auto y = static_cast<int>(row);
    std::array<Bands, kSkyCells> counts{};
    for (const auto& path : kPaths) {
      std::array<Bands, kSkyCells> hidden{};
      for (int step = 0; step < kSteps; ++step) {
        const Offset offset = path[step];
        if (y + offset.y < 0 || y + offset.y >= kSkyCells) break;
        const Bands* from = &by_step[step].At(step + offset.x, y + offset.y);
        for (int x = 0; x < kSkyCells; ++x) hidden[x] |= from[x];
      }
      for (int x = 0; x < kSkyCells; ++x) counts[x] += CountOf(hidden[x]);
    }
    for (int x = 0; x < kSkyCells; ++x)
      shares.At(x, y) = static_cast<float>(counts[x]) / (kBands * kDirections);
  });
  return shares;
}

}  // namespace rasterd
