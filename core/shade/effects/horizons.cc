#include "core/shade/effects/horizons.h"

#include <algorithm>
#include <cmath>

#include "core/math/portable.h"
#include "core/shade/effects/depth_image.h"

#include "core/base/dispatch.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/shade/effects/horizons.cc"
#include <hwy/foreach_target.h>

#include "core/shade/pbr/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {
namespace {

// Horizons lower than this sine are the facets of a smooth surface, or rounding.
constexpr float kLeastSine = 0.15F;
// What is this many search radii away hides nothing, so near things cast no halo on far ones.
constexpr float kReach = 1.6F;
constexpr float kFarAway = 1e6F;

// A vector of pixels, and the space around each: x right, y down, z forward, in pixel widths.
class Neighbourhood {
 public:
  HWY_INLINE Neighbourhood(const HorizonSearch& search, int x, int y)
      : depths_(&search.depths.At(x, y)), depth_(Load(depths_)) {
    const Rays& rays = search.rays;
    per_depth_ = Splat(1.0F) / (Splat(rays.pixel_width) + Splat(rays.pixel_growth) * depth_);
    growth_ = Splat(rays.pixel_growth);
    const Floats3 ray = At(rays.direction, CentresFrom(x), Splat(static_cast<float>(y) + 0.5F));
    lean_x_ = Dot(ray, Splat(rays.right));
    lean_y_ = Dot(ray, Splat(rays.down));
  }

  [[nodiscard]] HWY_INLINE Floats3 To(const HorizonSearch::Tap& tap) const {
    const Floats z = Behind(tap.offset);
    const Floats spread = Splat(1.0F) + growth_ * z;
    return {Splat(tap.x) * spread + lean_x_ * z, Splat(tap.y) * spread + lean_y_ * z, z};
  }

  struct Tangent {
    Floats3 along;
    Floats trust;  // 0 on a tip or a thin ridge, where neither side is of the pixel's own face
  };

  // It is taken on the side that runs on straighter, which stays off an edge.
  [[nodiscard]] HWY_INLINE Tangent TangentOf(const HorizonSearch::Tap& step) const {
    const auto bend = [&](int offset) HWY_ATTR {
      return hn::Abs(Splat(2.0F) * Behind(offset) - Behind(2 * offset));
    };
    const Floats ahead = bend(step.offset);
    const Floats back = bend(-step.offset);
    const Floats ridge = hn::Min(hn::Min(ahead, back), Behind(step.offset) + Behind(-step.offset));
    return {Select(ahead < back, To(step), To({-step.offset, -step.x, -step.y}) * Splat(-1.0F)),
            Saturate(Splat(1.5F) - ridge * Splat(0.5F))};
  }

 private:
  [[nodiscard]] HWY_INLINE Floats Behind(int offset) const {
    return Clamp((Load(depths_ + offset) - depth_) * per_depth_, -kFarAway, kFarAway);
  }

  const float* depths_;
  Floats depth_, per_depth_, growth_, lean_x_, lean_y_;
};

HWY_INLINE Floats HiddenShare(const HorizonSearch& search, int x, int y) {
  // Find the normal from the depths on each side.
  const Neighbourhood around(search, x, y);
  const auto down = around.TangentOf({search.depths.width, 0, search.rays.pixel_aspect});
  const auto across = around.TangentOf({1, 1, 0});
  const Floats3 normal = Normalize(Cross(down.along, across.along));

  // March out in each direction for the highest horizon: Bavoil, Sainz and Dimitrov, "Image-space
  // horizon-based ambient occlusion".
  const float reach = kReach * static_cast<float>(search.radius);
  Floats sum = Splat(0.0F);
  const HorizonSearch::Tap* tap = search.patterns[y % HorizonSearch::kPeriod].data();
  for (int direction = 0; direction < search.directions; ++direction) {
    // A horizon hides the square of its sine of the cosine-weighted light.
    Floats horizon = Splat(kLeastSine * kLeastSine);
    for (int step = 0; step < search.steps; ++step) {
      const Floats3 offset = around.To(*tap++);
      const Floats height = AtLeast(Dot(offset, normal), 0);
      const Floats nearness = Splat(1.0F) / Dot(offset, offset) - Splat(1 / (reach * reach));
      horizon = hn::Max(height * height * nearness, horizon);
    }
    sum = sum + (horizon - Splat(kLeastSine * kLeastSine));
  }
  return sum * down.trust * across.trust * Splat(1 / static_cast<float>(search.directions));
}

}  // namespace

void SearchHorizons(const HorizonSearch& search, int y, int left, int right, float* out) {
  for (int x = left; x <= right; x += kLanes) {
    const FloatMask seen = Load(&search.depths.At(x, y)) < Splat(kNoDepth);
    Store(
        hn::AllFalse(kF, seen) ? Splat(0.0F) : hn::IfThenElseZero(seen, HiddenShare(search, x, y)),
        out + (x - left));
  }
}

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rasterd {

HorizonSearch::HorizonSearch(const Image<float>& depth_image, const Rays& image_rays,
                             int search_radius)
    : depths(depth_image),
      rays(image_rays),
      radius(search_radius),
      directions(std::max(8, radius / 4)),
      steps(std::max(4, radius / 6)) {
  constexpr std::array<int, kPeriod> kOrder = {0, 2, 1, 3};
  for (int row = 0; row < kPeriod; ++row) {
    for (int direction = 0; direction < directions; ++direction) {
      const double degrees = (direction + (kOrder[row] + 0.5) / kPeriod) * 360 / directions;
      const double cosine = CosDegrees(degrees);
      const double sine = SinDegrees(degrees);
      const double stagger = (kOrder[(row + direction) % kPeriod] + 0.5) / kPeriod;
      for (int step = 0; step < steps; ++step) {
        // Steps crowd near the pixel, where creases are.
        const double t = (step + stagger) / steps;
        const double distance = 1.2 + (radius - 1.2) * t * t;
        const auto x = static_cast<int>(std::lround(distance * cosine));
        const auto y = static_cast<int>(std::lround(distance * sine));
        patterns[row].push_back({y * depths.width + x, static_cast<float>(x),
                                 static_cast<float>(y) * rays.pixel_aspect});
      }
    }
  }
}

void HorizonSearch::Search(int y, int left, int right, float* out) const {
  RASTERD_DISPATCH(SearchHorizons)(*this, y, left, right, out);
}

}  // namespace rasterd
#endif
