#include "core/import/threemf/gradients.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/base/stopping.h"
#include "core/import/limits.h"
#include "core/import/threemf/atlas.h"
#include "core/mesh/weld.h"

namespace rasterd {
namespace {

using Corners = std::array<Rgba8, 3>;

constexpr std::array kChannels = {&Rgba8::r, &Rgba8::g, &Rgba8::b};

// The corner to put in the corner of a cell. The cell continues the gradient past the far side,
// which is exact as far as the colours stay in range there.
size_t BestApex(const Corners& corners) {
  std::array<int, 3> excess{};
  for (const auto channel : kChannels) {
    const int sum = corners[0].*channel + corners[1].*channel + corners[2].*channel;
    for (size_t apex = 0; apex < 3; ++apex) {
      const int opposite = sum - 2 * (corners[apex].*channel);
      excess[apex] += std::abs(opposite - std::clamp(opposite, 0, 255));
    }
  }
  return std::ranges::min_element(excess) - excess.begin();
}

}  // namespace

bool IsSteep(const Gradient& gradient) {
  if (gradient[0] == gradient[1] && gradient[0] == gradient[2]) return false;
  // With a square root for the transfer function, the error halfway is d² / 4s, where d and s are
  // the difference and the sum of the ends.
  constexpr float kMostError = 2.0F / 255;
  return std::ranges::any_of(std::array{&Color::r, &Color::g, &Color::b}, [&](const auto channel) {
    const auto [least, most] =
        std::minmax({gradient[0].*channel, gradient[1].*channel, gradient[2].*channel});
    const float low = std::sqrt(least);
    const float high = std::sqrt(most);
    return (high - low) * (high - low) > 4 * kMostError * (high + low);
  });
}

Rgba8 MixSrgb(const Corners& corners, Vec3f weights) {
  Rgba8 mixed = {0, 0, 0, 255};
  for (const auto channel : kChannels) {
    float sum = 0.5F;  // to round
    for (int i = 0; i < 3; ++i) sum += weights[i] * static_cast<float>(corners[i].*channel);
    mixed.*channel = static_cast<uint8_t>(std::clamp(sum, 0.0F, 255.0F));
  }
  return mixed;
}

Corners SrgbCornersOf(const Gradient& gradient) {
  Corners corners{};
  std::ranges::transform(gradient, corners.begin(), [](Color color) {
    return ToSrgb8({color.r, color.g, color.b});
  });
  return corners;
}

TextureMap PaintGradients(std::span<const Corners> gradients, Buffer<Vec2f>& uvs) {
  Buffer<uint8_t> apexes(gradients.size());
  ForEachIndex(apexes.size(), [&](size_t i) { apexes[i] = BestApex(gradients[i]); });
  const Welded<IndexTriple> distinct =
      Weld<IndexTriple>(gradients.size(), [&](size_t i, std::span<IndexTriple> keys) {
        for (IndexTriple& key : keys) {
          key = std::bit_cast<IndexTriple>(gradients[i]);
          std::rotate(key.begin(), key.begin() + apexes[i++], key.end());
        }
      });
  CheckLimit(distinct.keys.size(), {TriangleAtlas::kMostTriangles, "gradients in one object"});
  constexpr size_t kUsualSide = 256;
  constexpr size_t kLargestCell = 32;
  const TriangleAtlas atlas(distinct.keys.size(), kUsualSide, kLargestCell);
  ForEachIndex(3 * gradients.size(), [&](size_t i) {
    uvs.push_back(atlas.UvOf(distinct.ids[i / 3], (i + 3 - apexes[i / 3]) % 3));
  });
  return atlas.Paint("colour gradients", [&](size_t cell, Vec3f weights) {
    return MixSrgb(std::bit_cast<Corners>(distinct.keys[cell]), weights);
  });
}

}  // namespace rasterd
