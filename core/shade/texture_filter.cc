#include "core/shade/texture_filter.h"

#include <algorithm>
#include <cstring>

#include "core/base/dispatch.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/shade/texture_filter.cc"
#include <hwy/foreach_target.h>

#include "core/shade/run-inl.h"
#include "core/shade/srgb-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {
namespace {

constexpr int32_t kWhole = 256;  // weights, fractions and levels count in 256ths

constexpr hn::ScalableTag<uint16_t> kHalves;
using Halves = hn::Vec<hn::ScalableTag<uint16_t>>;

HWY_INLINE Halves Rounding() { return hn::Set(kHalves, kWhole / 2); }
HWY_INLINE Halves AsHalves(Ints values) { return hn::BitCast(kHalves, values); }

HWY_INLINE Floats Wrapped(Floats t, Wrap wrap) {
  if (wrap == Wrap::kRepeat) t = t - hn::Floor(t);
  if (wrap == Wrap::kMirror) {
    t = Splat(1.0F) - hn::Abs(t - Splat(2.0F) * hn::Floor(t * Splat(0.5F)) - Splat(1.0F));
  }
  return Clamp(t, 0, 1);
}

// Half the logarithm of a squared length of at least 1, in 256ths; within 0.004 of a level.
HWY_INLINE Ints LevelOf(Floats length_squared) {
  const Ints bits = BitsOf(length_squared);
  const Floats mantissa = FromBits((bits & Splat(0x7FFFFF)) | BitsOf(Splat(1.0F)));
  const Floats bulge = (mantissa - Splat(1.0F)) * (Splat(2.0F) - mantissa) * Splat(0.3466F * 128);
  return hn::ShiftRight<16>(bits - BitsOf(Splat(1.0F)) + Splat(0x8000)) + RoundToInts(bulge);
}

// The four texels around each point, and the point's place between them.
struct Quads {
  Lanes<int32_t> top_index, bottom_index;
  Lanes<int32_t> across, down;
  Lanes<uint64_t> top, bottom;  // pairs of texels
};

struct Levels {
  Ints width, height, start;
};

HWY_INLINE Levels LevelsAt(const Texture& texture, Ints level) {
  const int first = hn::GetLane(level);
  if (All(level == Splat(first))) {
    return {Splat(std::max(texture.width >> first, 1)), Splat(std::max(texture.height >> first, 1)),
            Splat(texture.level_start[first])};
  }
  return {hn::Max(Splat(texture.width) >> level, Splat(1)),
          hn::Max(Splat(texture.height) >> level, Splat(1)),
          hn::GatherIndex(kI, texture.level_start.data(), level)};
}

// In 256ths of a texel from the first texel's centre, halves rounded up.
HWY_INLINE Ints TexelPosition(Floats t, Ints size, Wrap wrap, const int32_t* nearest) {
  const Ints extent = hn::ShiftLeft<8>(size);
  const Floats scaled = t * ToFloats(extent);
  Ints position = hn::ConvertTo(kI, scaled + Splat(0.5F)) - Splat(kWhole / 2);
  const Ints last = extent - Splat(kWhole);
  if (nearest != nullptr) {
    const Ints texel = hn::Min(hn::ConvertTo(kI, scaled) & Splat(-kWhole), last);
    position = hn::IfVecThenElse(Load(nearest), texel, position);
  }
  if (wrap == Wrap::kRepeat) return position + (hn::BroadcastSignBit(position) & extent);
  return hn::Min(hn::Max(position, Splat(0)), last);
}

HWY_INLINE void FetchQuads(const TextureMap& map, const Footprints& footprints, int levels_down,
                           int count, Quads& HWY_RESTRICT quads) {
  const Texture& texture = *map.texture;
  for (int i = 0; i < count; i += kLanes) {
    const Ints level = hn::ShiftRight<8>(Load(&footprints.level[i])) + Splat(levels_down);
    const Levels levels = LevelsAt(texture, hn::Min(level, Splat(texture.levels - 1)));
    const int32_t* nearest = footprints.any_nearest ? &footprints.nearest[i] : nullptr;
    const Ints x = TexelPosition(Load(&footprints.u[i]), levels.width, map.sampler.wrap_u, nearest);
    const Ints y =
        TexelPosition(Load(&footprints.v[i]), levels.height, map.sampler.wrap_v, nearest);
    const Ints pitch = levels.width + Splat(1);
    const Ints index = levels.start + hn::ShiftRight<8>(y) * pitch + hn::ShiftRight<8>(x);
    Store(index, &quads.top_index[i]);
    Store(index + pitch, &quads.bottom_index[i]);
    Store(x & Splat(kWhole - 1), &quads.across[i]);
    Store(y & Splat(kWhole - 1), &quads.down[i]);
  }
  // Plain loads: gathers are slow on AMD, and on Intel since the Downfall mitigation.
  const Rgba8* texels = texture.texels.data();
  for (int i = 0; i < count; i += kLanes) {
#pragma GCC unroll 16
    for (int k = i; k < i + kLanes; ++k) {
      std::memcpy(&quads.top[k], texels + static_cast<uint32_t>(quads.top_index[k]), 8);
      std::memcpy(&quads.bottom[k], texels + static_cast<uint32_t>(quads.bottom_index[k]), 8);
    }
  }
}

// A weighted sum of texels, two channels to a lane. The weights add up to kWhole.
class TexelSum {
 public:
  HWY_INLINE explicit TexelSum(Halves start) : red_blue_(start), green_alpha_(start) {}

  HWY_INLINE void Add(Ints texels, Halves weight) {
    red_blue_ = red_blue_ + (AsHalves(texels) & hn::Set(kHalves, 255)) * weight;
    green_alpha_ = green_alpha_ + hn::ShiftRight<8>(AsHalves(texels)) * weight;
  }
  [[nodiscard]] HWY_INLINE Ints Texels() const {
    return hn::BitCast(kI,
                       hn::ShiftRight<8>(red_blue_) | (green_alpha_ & hn::Set(kHalves, 0xFF00)));
  }

 private:
  Halves red_blue_, green_alpha_;
};

HWY_INLINE Halves InBothHalves(Ints values) { return AsHalves(values | hn::ShiftLeft<16>(values)); }

struct TexelPairs {
  Ints left, right;
};

HWY_INLINE TexelPairs SplitPairs(const uint64_t* pairs) {
  const Ints low = Load(reinterpret_cast<const int32_t*>(pairs));
  const Ints high = Load(reinterpret_cast<const int32_t*>(pairs) + kLanes);
  return {hn::ConcatEven(kI, high, low), hn::ConcatOdd(kI, high, low)};
}

HWY_INLINE Ints Bilinear(const Quads& quads, int i) {
  const Halves across = InBothHalves(Load(&quads.across[i]));
  const Halves down = InBothHalves(Load(&quads.down[i]));
  const Halves both = hn::ShiftRight<8>(across * down + Rounding());
  TexelSum sum(Rounding());
  const auto add_pairs = [&](const uint64_t* pairs, Halves left, Halves right) HWY_ATTR {
    const TexelPairs texels = SplitPairs(pairs);
    sum.Add(texels.left, left);
    sum.Add(texels.right, right);
  };
  add_pairs(&quads.top[i], hn::Set(kHalves, kWhole) - across - down + both, across - both);
  add_pairs(&quads.bottom[i], down - both, both);
  return sum.Texels();
}

}  // namespace

void FindFootprints(const TextureMap& map, const Sampler& sampler, const RunUvs& uvs, int count,
                    Footprints& HWY_RESTRICT out) {
  const Texture& texture = *map.texture;
  const Vec3f to_u = map.uv_transform[0];
  const Vec3f to_v = map.uv_transform[1];
  const bool transformed = map.uv_transform != TextureMap().uv_transform;
  const auto turn = [&](Floats u, Floats v) HWY_ATTR -> std::array<Floats, 2> {
    if (!transformed) return {u, v};
    return {u * Splat(to_u.x) + v * Splat(to_u.y), u * Splat(to_v.x) + v * Splat(to_v.y)};
  };
  const auto squared_in_texels = [&](const float* du, const float* dv) HWY_ATTR {
    const auto [u, v] = turn(Load(du), Load(dv));
    const Floats x = u * Splat(static_cast<float>(texture.width));
    const Floats y = v * Splat(static_cast<float>(texture.height));
    return hn::Max(x * x + y * y, Splat(1.0F));
  };
  const int32_t last_level = sampler.mip == MipFilter::kNone ? 0 : (texture.levels - 1) * kWhole;
  const Ints nearest_if_magnified = Splat(sampler.magnify == TexelFilter::kNearest ? -1 : 0);
  const Ints nearest_if_minified = Splat(sampler.minify == TexelFilter::kNearest ? -1 : 0);
  out.any_nearest =
      sampler.magnify == TexelFilter::kNearest || sampler.minify == TexelFilter::kNearest;
  Ints all_levels = Splat(0);
  for (int i = 0; i < count; i += kLanes) {
    const auto [u, v] = turn(Load(&uvs.u[i]), Load(&uvs.v[i]));
    Store(Wrapped(u + Splat(to_u.z), sampler.wrap_u), &out.u[i]);
    Store(Wrapped(v + Splat(to_v.z), sampler.wrap_v), &out.v[i]);
    Ints level = LevelOf(hn::Max(squared_in_texels(&uvs.du_dx[i], &uvs.dv_dx[i]),
                                 squared_in_texels(&uvs.du_dy[i], &uvs.dv_dy[i])));
    Store(hn::IfThenElse(level == Splat(0), nearest_if_magnified, nearest_if_minified),
          &out.nearest[i]);
    if (sampler.mip == MipFilter::kNearest)
      level = (level + Splat(kWhole / 2 - 1)) & Splat(-kWhole);
    level = hn::Min(level, Splat(last_level));
    Store(level, &out.level[i]);
    all_levels = all_levels | level;
  }
  out.between_levels = !All((all_levels & Splat(kWhole - 1)) == Splat(0));
}

void FilterTexels(const TextureMap& map, const Footprints& footprints, int count,
                  Lanes<int32_t>& HWY_RESTRICT out) {
  Quads quads;
  FetchQuads(map, footprints, 0, count, quads);
  for (int i = 0; i < count; i += kLanes) Store(Bilinear(quads, i), &out[i]);
  if (!footprints.between_levels) return;
  FetchQuads(map, footprints, 1, count, quads);
  for (int i = 0; i < count; i += kLanes) {
    const Halves fraction = InBothHalves(Load(&footprints.level[i]) & Splat(kWhole - 1));
    TexelSum sum(Rounding());
    sum.Add(Load(&out[i]), hn::Set(kHalves, kWhole) - fraction);
    sum.Add(Bilinear(quads, i), fraction);
    Store(sum.Texels(), &out[i]);
  }
}

void RefilterMagnified(const TextureMap& map, const Footprints& footprints, Vec3f factor, int count,
                       Lanes3& HWY_RESTRICT colors) {
  const auto magnified = [&](int i) HWY_ATTR { return Load(&footprints.level[i]) == Splat(0); };
  bool any = false;
  for (int i = 0; i < count; i += kLanes) any |= !None(magnified(i));
  if (!any) return;
  Quads quads;
  FetchQuads(map, footprints, 0, count, quads);
  for (int i = 0; i < count; i += kLanes) {
    if (None(magnified(i))) continue;
    const auto mix = [](const Floats3& a, const Floats3& b, const int32_t* fraction) HWY_ATTR {
      return a + (b - a) * (ToFloats(Load(fraction)) * Splat(1.0F / kWhole));
    };
    const auto row = [&](const uint64_t* pairs) HWY_ATTR {
      const auto [left, right] = SplitPairs(pairs);
      return mix(DecodeSrgb(left), DecodeSrgb(right), &quads.across[i]);
    };
    const Floats3 color = mix(row(&quads.top[i]), row(&quads.bottom[i]), &quads.down[i]);
    Store(Select(ForFloats(magnified(i)), color * Splat(factor), Load(colors, i)), colors, i);
  }
}

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rasterd {
namespace {

Sampler Overridden(Sampler sampler, Filter filter) {
  if (filter == Filter::kAuto) return sampler;
  sampler.magnify = filter == Filter::kNearest ? TexelFilter::kNearest : TexelFilter::kLinear;
  sampler.minify = sampler.magnify;
  sampler.mip = filter == Filter::kTrilinear ? MipFilter::kLinear : MipFilter::kNone;
  return sampler;
}

}  // namespace

void FindFootprints(const TextureMap& map, Filter filter, const RunUvs& uvs, int count,
                    Footprints& out) {
  RASTERD_DISPATCH(FindFootprints)(map, Overridden(map.sampler, filter), uvs, count, out);
}

void FilterTexels(const TextureMap& map, const Footprints& footprints, int count,
                  Lanes<int32_t>& out) {
  RASTERD_DISPATCH(FilterTexels)(map, footprints, count, out);
}

void RefilterMagnified(const TextureMap& map, const Footprints& footprints, Vec3f factor, int count,
                       Lanes3& colors) {
  RASTERD_DISPATCH(RefilterMagnified)(map, footprints, factor, count, colors);
}

}  // namespace rasterd
#endif
