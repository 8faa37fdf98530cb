#include "core/shade/effects/occlusion.h"

#include <algorithm>
#include <cmath>

#include "core/base/parallel.h"
#include "core/shade/effects/depth_image.h"
#include "core/shade/effects/horizons.h"

#include "core/base/dispatch.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/shade/effects/occlusion.cc"
#include <hwy/foreach_target.h>

#include "core/shade/pbr/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {
namespace {

// The search sees only what is near and in view, so what it finds counts for more.
constexpr float kStrength = 2;
// Light bounces into the deepest crease.
constexpr float kMostHidden = 0.8F;

HWY_INLINE Floats PerDepth(const OcclusionMap::Result& map, Floats depth) {
  return Splat(1.0F) / (Splat(map.pixel_width) + Splat(map.pixel_growth) * depth);
}

// Over five pixels of the same surface, weighted so that each row of the pattern counts alike.
HWY_INLINE Floats Blur(const OcclusionMap::Result& map, const float* depths, int depth_step,
                       const float* values, int value_step) {
  static_assert(HorizonSearch::kPeriod == 4);
  const Floats depth = Load(depths);
  const Floats per_depth = PerDepth(map, depth);
  Floats sum = Load(values);
  Floats total = Splat(1.0F);
#pragma GCC unroll 2
  for (int k = 1; k <= 2; ++k) {
    const Floats before = Clamp((Load(depths - k * depth_step) - depth) * per_depth, -1e6F, 2e6F);
    const Floats after = Clamp((Load(depths + k * depth_step) - depth) * per_depth, -1e6F, 2e6F);
    // A neighbour belongs if it is near, or in line with the opposite one.
    const auto add = [&](Floats gap, const float* value) HWY_ATTR {
      const Floats error = hn::Min(hn::Abs(gap), hn::Abs(before + after));
      const Floats weight = Saturate(Splat(2.0F) - error * Splat(0.5F / k)) * Splat(1.0F / k);
      sum = sum + Load(value) * weight;
      total = total + weight;
    };
    add(before, values - k * value_step);
    add(after, values + k * value_step);
  }
  return sum / total;
}

}  // namespace

// `depths` and `values` point at the pixel of the row's first texel. `scratch` holds a row.
HWY_FLATTEN void BlurRow(const OcclusionMap::Result& map, const float* depths, int depth_pitch,
                         const float* values, int value_pitch, float* scratch, Vec2f* out) {
  const auto is_empty = [&](int x) HWY_ATTR {
    return hn::AllFalse(kF, Load(depths + x) < Splat(kNoDepth));
  };
  const auto where_seen = [&](int x, Floats value) HWY_ATTR {
    return hn::IfThenElseZero(Load(depths + x) < Splat(kNoDepth), value);
  };
  const int count = map.width + 2;
  for (int x = -2; x < count + 2; x += kLanes) {
    Store(is_empty(x) ? Splat(0.0F)
                      : where_seen(x, Blur(map, depths + x, depth_pitch, values + x, value_pitch)),
          scratch + 2 + x);
  }
  for (int x = 0; x < count; x += kLanes) {
    const Floats hidden =
        is_empty(x) ? Splat(0.0F) : where_seen(x, Blur(map, depths + x, 1, scratch + 2 + x, 1));
    hn::StoreInterleaved2(Load(depths + x), Clamp(hidden * Splat(kStrength), 0, kMostHidden), kF,
                          &out[x].x);
  }
}

// Bilinear, among the texels at about the fragment's depth.
HWY_FLATTEN void ApplyOcclusion(const OcclusionMap::Result& map, const Crop& crop, const Tile& tile,
                                const Run& run, const Lanes3& positions,
                                Lanes<float>& HWY_RESTRICT occlusion) {
  constexpr float kTolerance = 3;  // in texel widths
  constexpr float kOpenWeight = 1e-3F;

  // Place each fragment among four texels.
  Lanes<int32_t> indices;
  Lanes<float> across;
  Lanes<float> down;
  for (int i = 0; i < run.count; i += kLanes) {
    const auto split = [&](Floats pixels, float corner, float scale, int size,
                           Lanes<float>& rest) HWY_ATTR {
      const Floats place =
          Clamp(pixels * Splat(crop.scale * scale) + Splat(corner * scale + 0.5F), 0, size + 0.5F);
      Store(place - hn::Floor(place), &rest[i]);
      return RoundToInts(hn::Floor(place));
    };
    Store(split(ImageY(tile, run, i), crop.corner.y, map.scale.y, map.height, down) *
                  Splat(map.texels.width) +
              split(ImageX(tile, run, i), crop.corner.x, map.scale.x, map.width, across),
          &indices[i]);
  }

  // Weigh each by its nearness in the image and in depth: Kopf and others, "Joint bilateral
  // upsampling".
  for (int i = 0; i < run.count; i += kLanes) {
    const auto pairs = [&](const Vec2f* row) HWY_ATTR {
      return LoadRows([&](int lane) { return row + static_cast<uint32_t>(indices[i + lane]); });
    };
    const Floats4 top = pairs(map.texels.Row(0));
    const Floats4 bottom = pairs(map.texels.Row(1));
    if (hn::AllFalse(kF, top.y + top.w + bottom.y + bottom.w > Splat(0.0F))) continue;
    const Floats depth = Dot(Load(positions, i), Splat(map.forward));
    const Floats per_depth = PerDepth(map, depth) * Splat(1 / kTolerance);
    Floats sum = Splat(0.0F);
    Floats total = Splat(kOpenWeight);
    const auto add = [&](Floats texel_depth, Floats hidden, Floats weight) HWY_ATTR {
      const Floats gap = (texel_depth - depth) * per_depth;
      weight = weight / Clamp(gap * gap, 1, 1e12F);
      sum = sum + hidden * weight;
      total = total + weight;
    };
    const auto add_row = [&](const Floats4& pair, Floats weight) HWY_ATTR {
      add(pair.x, pair.y, weight * OneMinus(Load(&across[i])));
      add(pair.z, pair.w, weight * Load(&across[i]));
    };
    add_row(top, OneMinus(Load(&down[i])));
    add_row(bottom, Load(&down[i]));
    // An occlusion map has the same creases baked in, so the two do not multiply.
    Store(hn::Min(Load(&occlusion[i]), OneMinus(sum / total)), &occlusion[i]);
  }
}

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rasterd {
namespace {

// The texels' border of one, and the two pixels that the blur reads past that.
constexpr int kBorder = 3;
constexpr int kWidestVector = 16;
constexpr size_t kRowGrain = 8;

}  // namespace

OcclusionGrid::OcclusionGrid(int frame_width, int frame_height) {
  // Half the frame's resolution, but a small frame needs all of it and a large one less.
  constexpr double kSmallSide = 192;
  constexpr double kLargeSide = 512;
  constexpr double kRadiusShare = 0.1;
  const double frame_side = std::sqrt(1.0 * frame_width * frame_height);
  const double side = std::min(frame_side, std::clamp(frame_side / 2, kSmallSide, kLargeSide));
  width = static_cast<int>(std::ceil(frame_width * side / frame_side));
  height = static_cast<int>(std::ceil(frame_height * side / frame_side));
  radius = std::max(3, static_cast<int>(side * kRadiusShare));
  margin = radius + kBorder;
  width = std::min(width, kMaxImageSide - 2 * margin);
  height = std::min(height, kMaxImageSide - 2 * margin);
  scale = {static_cast<float>(1.0 * width / frame_width),
           static_cast<float>(1.0 * height / frame_height)};
}

View OcclusionGrid::Around(const View& view) const {
  View around = {width + 2 * margin, height + 2 * margin, view.view};
  around.projection =
      Scaling({1.0 * width / around.width, 1.0 * height / around.height, 1}) * view.projection;
  around.pixel_scale = view.pixel_scale * std::min(scale.x, 1.0F);
  return around;
}

void OcclusionMap::Build(const OcclusionGrid& grid, const Image<float>& depths, const Rays& rays) {
  // Rows have room for the last vector to run over.
  unblurred_.Resize(grid.width + 2 * kBorder + kWidestVector, grid.height + 2 * kBorder);
  const HorizonSearch search(depths, rays, grid.radius);
  ParallelRanges(unblurred_.height, kRowGrain, [&](size_t begin, size_t end) {
    for (auto y = static_cast<int>(begin); y < static_cast<int>(end); ++y) {
      search.Search(grid.radius + y, grid.radius, depths.width - grid.radius - 1,
                    unblurred_.Row(y));
    }
  });

  result_ = {grid.scale,
             grid.width,
             grid.height,
             rays.forward,
             rays.pixel_width,
             rays.pixel_growth,
             std::move(result_.texels)};
  result_.texels.Resize(grid.width + 2 + kWidestVector, grid.height + 2);
  ParallelRanges(result_.texels.height, kRowGrain, [&](size_t begin, size_t end) {
    Buffer<float> scratch(unblurred_.width);
    for (auto y = static_cast<int>(begin); y < static_cast<int>(end); ++y) {
      RASTERD_DISPATCH(BlurRow)
      (result_, &depths.At(grid.margin - 1, grid.margin - 1 + y), depths.width,
       &unblurred_.At(kBorder - 1, kBorder - 1 + y), unblurred_.width, scratch.data(),
       result_.texels.Row(y));
    }
  });
}

void OcclusionMap::Apply(const Crop& crop, const Tile& tile, const Run& run,
                         const Lanes3& positions, Lanes<float>& occlusion) const {
  RASTERD_DISPATCH(ApplyOcclusion)(result_, crop, tile, run, positions, occlusion);
}

}  // namespace rasterd
#endif
