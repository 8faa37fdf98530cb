#include "core/shade/texture_filter.h"

#include <algorithm>

#include "core/base/dispatch.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/shade/texture_filter.cc"
#include <hwy/foreach_target.h>

#include "core/math/srgb-inl.h"
#include "core/shade/run-inl.h"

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

// Half the logarithm of a squared length, in 256ths and within 0.004 of a level. The length comes
// as a float's bits, less those of 1.
HWY_INLINE Ints LevelOf(Ints bits) {
  const Floats mantissa = FromBits((bits & Splat(0x7FFFFF)) | BitsOf(Splat(1.0F)));
  const Floats bulge = (mantissa - Splat(1.0F)) * (Splat(2.0F) - mantissa) * Splat(0.3466F * 128);
  return hn::ShiftRight<16>(bits + Splat(0x8000)) + RoundToInts(bulge);
}

HWY_INLINE Ints LookUp16(const int32_t* table, Ints index) {
  if constexpr (kLanes == 16) {
    return hn::TableLookupLanes(Load(table), hn::IndicesFromVec(kI, index));
  } else {
    const int first = hn::GetLane(index);
    return All(index == Splat(first)) ? Splat(table[first]) : hn::GatherIndex(kI, table, index);
  }
}

// Where the four texels around each point are, and the point's place between them.
struct Quads {
  Lanes<int32_t> top_index, bottom_index;
  Lanes<int32_t> across, down;  // in the low byte
};

struct TexelPairs {
  Ints left, right;
};

// The four texels themselves, for a vector of points.
struct Texels {
  TexelPairs top, bottom;
};

// One axis of a mip level in each lane.
class Axis {
 public:
  HWY_INLINE Axis(Ints texels, Wrap wrap)
      : extent_(hn::ShiftLeft<8>(texels)),
        scale_(ToFloats(extent_)),
        repeats_(wrap == Wrap::kRepeat) {}

  // In 256ths of a texel from the first texel's centre, halves rounded up.
  [[nodiscard]] HWY_INLINE Ints Position(Floats t, const int32_t* nearest) const {
    const Floats scaled = t * scale_;
    const Ints last = extent_ - Splat(kWhole);
    Ints position = RoundToInts(hn::Floor(scaled + Splat(0.5F))) - Splat(kWhole / 2);
    if (nearest != nullptr) [[unlikely]] {
      const Ints texel = hn::Min(RoundToInts(hn::Floor(scaled)) & Splat(-kWhole), last);
      position = hn::IfVecThenElse(Load(nearest), texel, position);
    }
    if (repeats_) return hn::IfThenElse(position < Splat(0), position + extent_, position);
    return hn::Min(hn::Max(position, Splat(0)), last);
  }

 private:
  Ints extent_;
  Floats scale_;
  bool repeats_;
};

// A mip level in each lane.
struct Level {
  HWY_INLINE Level(const TextureMap& map, Ints level, Ints first_texel)
      : pitch(hn::Max(Splat(map.texture->width) >> level, Splat(1)) + Splat(1)),
        start(first_texel),
        across(pitch - Splat(1), map.sampler.wrap_u),
        down(hn::Max(Splat(map.texture->height) >> level, Splat(1)), map.sampler.wrap_v) {}

  Ints pitch, start;
  Axis across, down;
};

HWY_INLINE void Locate(const Level& level, const Footprints& footprints, int i, Quads& quads) {
  const int32_t* nearest = footprints.any_nearest ? &footprints.nearest[i] : nullptr;
  const Ints x = level.across.Position(Load(&footprints.u[i]), nearest);
  const Ints y = level.down.Position(Load(&footprints.v[i]), nearest);
  const Ints index = level.start + hn::ShiftRight<8>(x) + hn::ShiftRight<8>(y) * level.pitch;
  Store(index, &quads.top_index[i]);
  Store(index + level.pitch, &quads.bottom_index[i]);
  Store(x, &quads.across[i]);
  Store(y, &quads.down[i]);
}

HWY_INLINE void LocateQuads(const TextureMap& map, const Footprints& footprints, int levels_down,
                            int count, Quads& HWY_RESTRICT quads) {
  const Texture& texture = *map.texture;
  const auto number_at = [&](int i) HWY_ATTR {
    return hn::Min(hn::ShiftRight<8>(Load(&footprints.level[i])) + Splat(levels_down),
                   Splat(texture.levels - 1));
  };
  if (footprints.one_level) {
    const Level level(map, number_at(0), Splat(texture.level_start[hn::GetLane(number_at(0))]));
    for (int i = 0; i < count; i += kLanes) Locate(level, footprints, i, quads);
    return;
  }
  std::array<int32_t, 16> starts{};
  std::copy(texture.level_start.begin(), texture.level_start.end(), starts.begin());
  for (int i = 0; i < count; i += kLanes) {
    const Ints number = number_at(i);
    Locate(Level(map, number, LookUp16(starts.data(), number)), footprints, i, quads);
  }
}

// Plain loads: gathers are slow on AMD, and on Intel since the Downfall mitigation.
template <class Tag>
HWY_INLINE hn::Vec<Tag> LoadTexelPairs(Tag tag, const Rgba8* texels, const int32_t* indices) {
  if constexpr (hn::MaxLanes(Tag()) == 2) {
    return hn::LoadU(tag,
                     reinterpret_cast<const int32_t*>(texels + static_cast<uint32_t>(*indices)));
  } else {
    const hn::Half<Tag> half;
    return hn::Combine(tag, LoadTexelPairs(half, texels, indices + hn::MaxLanes(half) / 2),
                       LoadTexelPairs(half, texels, indices));
  }
}

HWY_INLINE TexelPairs FetchPairs(const Rgba8* texels, const int32_t* indices) {
  const Ints low = LoadTexelPairs(kI, texels, indices);
  const Ints high = LoadTexelPairs(kI, texels, indices + kLanes / 2);
  return {hn::ConcatEven(kI, high, low), hn::ConcatOdd(kI, high, low)};
}

// Calls use(quads, texels, i) for each vector of fragments, with its texels from the level
// `levels_down` below the footprint's.
template <class Use>
HWY_INLINE void ForEachQuadVector(const TextureMap& map, const Footprints& footprints,
                                  int levels_down, int count, const Use& use) {
  Quads quads;
  LocateQuads(map, footprints, levels_down, count, quads);
  const Rgba8* texels = map.texture->texels.data();
  // A large texture is never in cache, and prefetches overlap more misses than loads do.
  constexpr size_t kLargeTexture = size_t{1} << 21;
  if (map.texture->texels.size() >= kLargeTexture) {
#pragma GCC unroll 4
    for (int i = 0; i < count; i += 2) {
      __builtin_prefetch(texels + static_cast<uint32_t>(quads.top_index[i]));
      __builtin_prefetch(texels + static_cast<uint32_t>(quads.bottom_index[i + 1]));
    }
  }
  for (int i = 0; i < count; i += kLanes) {
    use(quads,
        Texels{FetchPairs(texels, &quads.top_index[i]), FetchPairs(texels, &quads.bottom_index[i])},
        i);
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

// The low byte of each lane, in both its halves.
HWY_INLINE Halves InBothHalves(Ints values) {
  alignas(16) static constexpr std::array<int8_t, 16> kBytes = {
      0, -128, 0, -128, 4, -128, 4, -128, 8, -128, 8, -128, 12, -128, 12, -128};
  const hn::ScalableTag<int8_t> bytes;
  return hn::BitCast(kHalves, hn::TableLookupBytesOr0(hn::BitCast(bytes, values),
                                                      hn::LoadDup128(bytes, kBytes.data())));
}

HWY_INLINE Ints Bilinear(const Quads& quads, const Texels& texels, int i) {
  const Halves across = InBothHalves(Load(&quads.across[i]));
  const Halves down = InBothHalves(Load(&quads.down[i]));
  const Halves both = hn::ShiftRight<8>(across * down + Rounding());
  TexelSum sum(Rounding());
  const auto add_pairs = [&](const TexelPairs& pairs, Halves left, Halves right) HWY_ATTR {
    sum.Add(pairs.left, left);
    sum.Add(pairs.right, right);
  };
  add_pairs(texels.top, hn::Set(kHalves, kWhole) - across - down + both, across - both);
  add_pairs(texels.bottom, down - both, both);
  return sum.Texels();
}

void FindFootprintsAt(const Texture& texture, Sampler sampler, const RunUvs& uvs, int count,
                      Footprints& HWY_RESTRICT out) {
  const Floats width = Splat(static_cast<float>(texture.width));
  const Floats height = Splat(static_cast<float>(texture.height));
  const auto squared_in_texels = [&](const float* du, const float* dv) HWY_ATTR {
    const Floats x = Load(du) * width;
    const Floats y = Load(dv) * height;
    return hn::Max(x * x + y * y, Splat(1.0F));
  };

  // Wrap each point, and measure the longer side of its pixel in texels.
  Floats longest = Splat(1.0F);
  for (int i = 0; i < count; i += kLanes) {
    Store(Wrapped(Load(&uvs.u[i]), sampler.wrap_u), &out.u[i]);
    Store(Wrapped(Load(&uvs.v[i]), sampler.wrap_v), &out.v[i]);
    const Floats squared = hn::Max(squared_in_texels(&uvs.du_dx[i], &uvs.dv_dx[i]),
                                   squared_in_texels(&uvs.du_dy[i], &uvs.dv_dy[i]));
    Store(BitsOf(squared) - BitsOf(Splat(1.0F)), &out.level[i]);
    longest = hn::Max(longest, squared);
  }

  // A run that is magnified all over needs no levels.
  const bool nearest_if_magnified = sampler.magnify == TexelFilter::kNearest;
  const bool nearest_if_minified = sampler.minify == TexelFilter::kNearest;
  out.any_nearest = nearest_if_magnified || nearest_if_minified;
  out.between_levels = false;
  out.one_level = true;
  if (!out.any_nearest && hn::AllTrue(kF, longest == Splat(1.0F))) return;

  // The level is the logarithm of that side: Williams, "Pyramidal parametrics".
  const Ints last_level =
      Splat(sampler.mip == MipFilter::kNone ? 0 : (texture.levels - 1) * kWhole);
  Ints any_bits = Splat(0);
  Ints common_bits = Splat(-1);
  for (int i = 0; i < count; i += kLanes) {
    Ints level = LevelOf(Load(&out.level[i]));
    if (out.any_nearest) {
      Store(hn::IfThenElse(level == Splat(0), Splat(nearest_if_magnified ? -1 : 0),
                           Splat(nearest_if_minified ? -1 : 0)),
            &out.nearest[i]);
    }
    if (sampler.mip == MipFilter::kNearest) {
      level = (level + Splat(kWhole / 2 - 1)) & Splat(-kWhole);
    }
    level = hn::Min(level, last_level);
    Store(level, &out.level[i]);
    any_bits = any_bits | level;
    common_bits = common_bits & level;
  }

  // Note whether the filter can skip the second level, or use one level for all.
  const Ints first = Splat(out.level[0]);
  out.between_levels = !All((any_bits & Splat(kWhole - 1)) == Splat(0));
  out.one_level = All(((any_bits ^ first) | (common_bits ^ first)) < Splat(kWhole));
}

}  // namespace

void FindFootprints(const TextureMap& map, const Sampler& sampler, const RunUvs& uvs, int count,
                    Footprints& HWY_RESTRICT out) {
  if (map.uv_transform == TextureMap().uv_transform) {
    FindFootprintsAt(*map.texture, sampler, uvs, count, out);
    return;
  }
  const Vec3f to_u = map.uv_transform[0];
  const Vec3f to_v = map.uv_transform[1];
  RunUvs moved;
  for (int i = 0; i < count; i += kLanes) {
    const auto apply = [&](Lanes<float> RunUvs::*u, Lanes<float> RunUvs::*v,
                           float offset) HWY_ATTR {
      const Floats3 from = {Load(&(uvs.*u)[i]), Load(&(uvs.*v)[i]), Splat(offset)};
      Store(Dot(Splat(to_u), from), &(moved.*u)[i]);
      Store(Dot(Splat(to_v), from), &(moved.*v)[i]);
    };
    apply(&RunUvs::u, &RunUvs::v, 1);
    apply(&RunUvs::du_dx, &RunUvs::dv_dx, 0);
    apply(&RunUvs::du_dy, &RunUvs::dv_dy, 0);
  }
  FindFootprintsAt(*map.texture, sampler, moved, count, out);
}

HWY_FLATTEN void FilterTexels(const TextureMap& map, const Footprints& footprints, int count,
                              Lanes<int32_t>& HWY_RESTRICT out) {
  ForEachQuadVector(map, footprints, 0, count,
                    [&](const Quads& quads, const Texels& texels, int i)
                        HWY_ATTR { Store(Bilinear(quads, texels, i), &out[i]); });
  if (!footprints.between_levels) return;
  ForEachQuadVector(map, footprints, 1, count,
                    [&](const Quads& quads, const Texels& texels, int i) HWY_ATTR {
                      const Halves fraction = InBothHalves(Load(&footprints.level[i]));
                      TexelSum sum(Rounding());
                      sum.Add(Load(&out[i]), hn::Set(kHalves, kWhole) - fraction);
                      sum.Add(Bilinear(quads, texels, i), fraction);
                      Store(sum.Texels(), &out[i]);
                    });
}

void RefilterMagnified(const TextureMap& map, const Footprints& footprints, Vec3f factor, int count,
                       Lanes3& HWY_RESTRICT colors) {
  const auto magnified = [&](int i) HWY_ATTR { return Load(&footprints.level[i]) == Splat(0); };
  bool any = false;
  for (int i = 0; i < count; i += kLanes) any |= !None(magnified(i));
  if (!any) return;
  ForEachQuadVector(
      map, footprints, 0, count, [&](const Quads& quads, const Texels& texels, int i) HWY_ATTR {
        if (None(magnified(i))) return;
        const auto mix = [](const Floats3& a, const Floats3& b, const int32_t* fraction) HWY_ATTR {
          return a +
                 (b - a) * (ToFloats(Load(fraction) & Splat(kWhole - 1)) * Splat(1.0F / kWhole));
        };
        const auto row = [&](const TexelPairs& pairs) HWY_ATTR {
          return mix(DecodeSrgb(pairs.left), DecodeSrgb(pairs.right), &quads.across[i]);
        };
        const Floats3 color = mix(row(texels.top), row(texels.bottom), &quads.down[i]);
        Store(Select(ForFloats(magnified(i)), color * Splat(factor), Load(colors, i)), colors, i);
      });
}

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rasterd {

Sampler WithFilter(Sampler sampler, Filter filter) {
  if (filter == Filter::kAuto) return sampler;
  sampler.magnify = filter == Filter::kNearest ? TexelFilter::kNearest : TexelFilter::kLinear;
  sampler.minify = sampler.magnify;
  sampler.mip = filter == Filter::kTrilinear ? MipFilter::kLinear : MipFilter::kNone;
  return sampler;
}

void FindFootprints(const TextureMap& map, Filter filter, const RunUvs& uvs, int count,
                    Footprints& out) {
  RASTERD_DISPATCH(FindFootprints)(map, WithFilter(map.sampler, filter), uvs, count, out);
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
