#include "core/shade/pbr/environment_map.h"

#include <algorithm>
#include <vector>

#include "core/base/parallel.h"
#include "core/math/portable.h"

#include "core/base/dispatch.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/shade/pbr/environment_map.cc"
#include <hwy/foreach_target.h>

#include "core/shade/pbr/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {

// One row of `image` under a GGX lobe, seen along the normal. Every texel is summed, so a small
// sun leaves no noise. `directions` holds each texel's, and the width is a multiple of 16.
void ConvolveRow(const Image<Vec3f>& image, const Image<Vec3f>& directions, float alpha, int row,
                 Vec3f* out) {
  for (int x = 0; x < image.width; x += kLanes) {
    Floats3 normal;
    hn::LoadInterleaved3(kF, &directions.At(x, row).x, normal.x, normal.y, normal.z);
    Floats3 sum = Grey(Splat(0.0F));
    Floats total = Splat(0.0F);
    for (int y = 0; y < image.height; ++y) {
      const Vec3f first = directions.At(0, y);
      const Floats solid_angle = Splat(std::sqrt(1 - first.y * first.y));
      for (int k = 0; k < image.width; ++k) {
        const Floats cosine = AtLeast(Dot(normal, Splat(directions.At(k, y))), 0);
        const Floats spread =
            cosine * Splat((alpha * alpha - 1) / 2) + Splat((alpha * alpha + 1) / 2);
        const Floats weight = cosine * solid_angle / (spread * spread);
        sum = sum + Splat(image.At(k, y)) * weight;
        total = total + weight;
      }
    }
    hn::StoreInterleaved3(sum.x / total, sum.y / total, sum.z / total, kF, &out[x].x);
  }
}

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rasterd {
namespace {

// Calls add(i, share) for each of `from` cells that overlaps cell `index` of `to`.
template <class Add>
void ForEachOverlap(int index, int to, int from, const Add& add) {
  const int begin = index * from;
  const int end = begin + from;
  for (int i = begin / to; i * to < end; ++i) {
    const int overlap = std::min(end, (i + 1) * to) - std::max(begin, i * to);
    add(i, static_cast<float>(overlap) / static_cast<float>(from));
  }
}

// Averages over exact areas, which keeps the energy of the smallest light.
Image<Vec3f> Resampled(const Image<Vec3f>& image, int width) {
  struct Tap {
    int from, to;
    float share;
  };
  std::vector<Tap> taps;
  for (int x = 0; x < width; ++x) {
    ForEachOverlap(x, width, image.width, [&](int i, float share) {
      taps.push_back({i, x, share});
    });
  }
  Image<Vec3f> out(width, width / 2);
  ParallelFor(out.height, [&](size_t y) {
    Vec3f* row = out.Row(static_cast<int>(y));
    std::fill_n(row, width, Vec3f{});
    ForEachOverlap(static_cast<int>(y), out.height, image.height, [&](int from_y, float share) {
      const Vec3f* from = image.Row(from_y);
      for (const Tap& tap : taps) row[tap.to] += from[tap.from] * (tap.share * share);
    });
  });
  return out;
}

Image<Vec3f> TexelDirections(int width) {
  Image<Vec3f> directions(width, width / 2);
  const auto degrees = [&](int texel) { return 360 * (texel + 0.5) / width; };
  std::vector<Vec3> around(width);
  for (int x = 0; x < width; ++x) around[x] = {-CosDegrees(degrees(x)), 0, -SinDegrees(degrees(x))};
  for (int y = 0; y < directions.height; ++y) {
    const Vec3 up = {0, CosDegrees(degrees(y)), 0};
    const double radius = SinDegrees(degrees(y));
    for (int x = 0; x < width; ++x) directions.At(x, y) = Narrow(up + around[x] * radius);
  }
  return directions;
}

}  // namespace

EnvironmentMap::EnvironmentMap(Image<Vec3f> image) : source(std::move(image)) {
  // These two lobes are hardly wider than a texel.
  levels[0] = Resampled(source, kWidths[0]);
  levels[1] = Resampled(levels[0], kWidths[1]);
  Image<Vec3f> sharp;
  Image<Vec3f> directions;
  for (size_t level = 2; level < kLevels; ++level) {
    if (level < kWidths.size()) {
      sharp = Resampled(levels[1], kWidths[level]);
      directions = TexelDirections(kWidths[level]);
    }
    const float roughness = static_cast<float>(level) / (kLevels - 1);
    Image<Vec3f>& blurred = levels[level];
    blurred.Resize(sharp.width, sharp.height);
    ParallelFor(sharp.height, [&](size_t y) {
      const int row = static_cast<int>(y);
      RASTERD_DISPATCH(ConvolveRow)
      (sharp, directions, roughness * roughness, row, blurred.Row(row));
    });
  }
}

}  // namespace rasterd
#endif
