#include "core/shade/shadow/shadow_map.h"

#include <algorithm>
#include <cmath>

#include "core/math/portable.h"
#include "core/shade/effects/depth_image.h"
#include "core/shade/interpolate.h"

#include "core/base/dispatch.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/shade/shadow/shadow_map.cc"
#include <hwy/foreach_target.h>

#include "core/shade/pbr/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {
namespace {

constexpr int kSearchTaps = 10;
constexpr int kFilterTaps = 20;
// Each tap turns by the golden angle.
constexpr float kTurnCosine = -0.73736888F;
constexpr float kTurnSine = 0.67549029F;

// A vector of receivers in one map. Places are in texels, and depths in the scene's units.
class Lookup {
 public:
  HWY_INLINE Lookup(const ShadowMap& map, const Floats3& place, Floats3 facet) : map_(map) {
    constexpr float kSteepest = 12;
    const ShadowView& view = map.view;
    const Floats texel = Splat(static_cast<float>(view.texel));

    // Lift it off its surface by a texel, on the light's side.
    const auto scale_at = [&](const Floats3& p) HWY_ATTR {
      return view.perspective ? Splat(-1.0F) / p.z : Splat(1.0F);
    };
    const Floats3 ray = view.perspective ? place * scale_at(place) : Splat(Vec3f{0, 0, -1});
    facet = Select(Dot(facet, facet) > Splat(0.5F), facet, Splat(Vec3f{0, 0, 1}));
    facet = facet * hn::IfThenElse(Dot(facet, ray) > Splat(0.0F), Splat(-1.0F), Splat(1.0F));
    texel_ = texel / scale_at(place);
    const Floats3 lifted = place + facet * texel_;
    const Floats scale = scale_at(lifted);
    u_ = (lifted.x * scale - Splat(static_cast<float>(view.left))) / texel;
    v_ = (Splat(static_cast<float>(view.top)) - lifted.y * scale) / texel;
    depth_ = hn::Neg(lifted.z) - hn::Abs(lifted.z) * Splat(4e-6F);

    // Its own plane hides nothing: Isidoro, "Shadow mapping: GPU-based tips and techniques".
    const Floats per_texel = texel_ / AtLeast(hn::Neg(Dot(facet, ray)), 1 / kSteepest);
    slope_u_ = facet.x * per_texel;
    slope_v_ = hn::Neg(facet.y) * per_texel;
  }

  // A tent over three by three texels.
  [[nodiscard]] HWY_INLINE Floats Sharp() const {
    if (!MayBeShaded(Splat(0.0F))) return Splat(1.0F);
    const Image<float>& depths = map_.depths;
    const Floats u = Clamp(u_, 1, static_cast<float>(depths.width) - 1.01F);
    const Floats v = Clamp(v_, 1, static_cast<float>(depths.height) - 1.01F);
    std::array<int32_t, kLanes> corners;
    Store(IndexOf(u - Splat(1.0F), v - Splat(1.0F)), corners.data());
    const Floats across = u - hn::Floor(u) - Splat(0.5F);
    const Floats down = v - hn::Floor(v) - Splat(0.5F);
    const auto weight = [](Floats offset, int k) HWY_ATTR {
      const Floats side = Splat(0.5F) + (k == 0 ? hn::Neg(offset) : offset);
      return k == 1 ? Splat(0.75F) - offset * offset : side * side * Splat(0.5F);
    };
    Floats hidden = Splat(0.0F);
    Floats total = Splat(0.0F);
    for (int y = 0; y < 3; ++y) {
      const Floats4 row = LoadRows([&](int lane) { return depths.Row(y) + corners[lane]; });
      const auto add = [&](Floats depth, int x) HWY_ATTR {
        const Floats own = PlaneAt(Splat(static_cast<float>(x - 1)) - across,
                                   Splat(static_cast<float>(y - 1)) - down);
        const Floats share = weight(across, x) * weight(down, y);
        hidden = hidden + hn::IfThenElseZero(depth < own, share);
        total = total + share;
      };
      add(row.x, 0);
      add(row.y, 1);
      add(row.z, 2);
    }
    return OneMinus(hn::IfThenElseZero(IsWithin(Splat(0.0F)), hidden / total));
  }

  [[nodiscard]] HWY_INLINE Floats Soft(float spread, Floats pattern) const {
    const Floats way = AtLeast(depth_ - Splat(static_cast<float>(map_.view.near)), 0);
    const Floats widest = RadiusFor(way, spread);
    if (!MayBeShaded(widest)) return Splat(1.0F);
    const Circle first = CircleAt(pattern);

    // Find how far off the blockers are. The taps crowd the middle, where a thin one would touch.
    Floats gaps = Splat(0.0F);
    Floats found = Splat(0.0F);
    ForEachTap<kSearchTaps>(first, [&](int k, Floats x, Floats y) HWY_ATTR {
      const Floats share = Splat(static_cast<float>(k) / (kSearchTaps - 1));
      const Floats gap = GapAt(x * share * widest, y * share * widest, Splat(0.0F));
      // One outside the cone from the receiver to the light hides none of it.
      const FloatMask hides =
          hn::And(gap > Splat(0.0F), RadiusFor(gap, spread) * Splat(2.0F) > share * widest);
      gaps = gaps + hn::IfThenElseZero(hides, gap);
      found = found + hn::IfThenElseZero(hides, Splat(1.0F));
    });
    const FloatMask is_shaded = hn::And(found > Splat(0.0F), IsWithin(widest));
    if (hn::AllFalse(kF, is_shaded)) return Splat(1.0F);

    // Count the light's disc, as it would lie among them.
    const Floats gap = gaps / AtLeast(found, 1);
    const Floats radius = RadiusFor(gap, spread);
    Floats hidden = Splat(0.0F);
    ForEachTap<kFilterTaps>(first, [&](int k, Floats x, Floats y) HWY_ATTR {
      const Floats share = Splat(std::sqrt((static_cast<float>(k) + 0.5F) / kFilterTaps));
      const Floats least = gap * share * Splat(0.25F);
      const FloatMask hides = GapAt(x * share * radius, y * share * radius, least) > Splat(0.0F);
      hidden = hidden + hn::IfThenElseZero(hides, Splat(1.0F));
    });
    return OneMinus(hn::IfThenElseZero(is_shaded, hidden / Splat(1.0F * kFilterTaps)));
  }

 private:
  template <int kTaps, class Visit>
  HWY_INLINE static void ForEachTap(Circle tap, const Visit& visit) {
    for (int k = 0; k < kTaps; ++k) {
      visit(k, tap.x, tap.y);
      tap = {tap.x * Splat(kTurnCosine) - tap.y * Splat(kTurnSine),
             tap.x * Splat(kTurnSine) + tap.y * Splat(kTurnCosine)};
    }
  }

  // Of the penumbra that a blocker leaves from this far in front.
  [[nodiscard]] HWY_INLINE Floats RadiusFor(Floats gap, float spread) const {
    const Floats width = gap * Splat(spread) / texel_;
    const Floats radius = map_.view.perspective ? width / (depth_ - gap) : width;
    return Clamp(radius, 1,
                 1 + 0.25F * static_cast<float>(std::max(map_.view.width, map_.view.height)));
  }

  [[nodiscard]] HWY_INLINE FloatMask IsWithin(Floats reach) const {
    const auto within = [&](Floats place, int side) HWY_ATTR {
      return hn::And(place + reach > Splat(0.0F), place - reach < Splat(static_cast<float>(side)));
    };
    return hn::And(hn::And(within(u_, map_.view.width), within(v_, map_.view.height)),
                   depth_ > Splat(static_cast<float>(map_.view.near)));
  }
  [[nodiscard]] HWY_INLINE bool MayBeShaded(Floats reach) const {
    return !hn::AllFalse(kF, IsWithin(reach));
  }

  [[nodiscard]] HWY_INLINE Ints IndexOf(Floats u, Floats v) const {
    return RoundToInts(hn::Floor(v)) * Splat(map_.view.width) + RoundToInts(hn::Floor(u));
  }
  [[nodiscard]] HWY_INLINE Floats PlaneAt(Floats du, Floats dv) const {
    return depth_ + hn::Min(slope_u_ * du + slope_v_ * dv, Splat(0.0F));
  }

  // How far in front of the receiver a texel is; 0 unless that is over `least`, and off its plane.
  [[nodiscard]] HWY_INLINE Floats GapAt(Floats du, Floats dv, Floats least) const {
    const Floats u = Clamp(u_ + du, 0, static_cast<float>(map_.view.width - 1));
    const Floats v = Clamp(v_ + dv, 0, static_cast<float>(map_.view.height - 1));
    const Floats depth = hn::GatherIndex(kF, map_.depths.pixels.data(), IndexOf(u, v));
    const Floats gap = depth_ - depth;
    const FloatMask is_off_plane = depth < PlaneAt(u - u_, v - v_);
    return hn::IfThenElseZero(hn::And(is_off_plane, gap > least), gap);
  }

  const ShadowMap& map_;
  Floats u_, v_, depth_;
  Floats texel_;  // its width there
  Floats slope_u_, slope_v_;
};

}  // namespace

// Jimenez's interleaved gradient noise.
void FindPatterns(const Tile& tile, const Run& run, Lanes<float>& out) {
  const auto fraction = [](Floats x) HWY_ATTR { return x - hn::Floor(x); };
  for (int i = 0; i < run.count; i += kLanes) {
    const Floats ramp =
        ImageX(tile, run, i) * Splat(0.06711056F) + ImageY(tile, run, i) * Splat(0.00583715F);
    Store(fraction(fraction(ramp) * Splat(52.9829189F)), &out[i]);
  }
}

HWY_FLATTEN void FindShadow(const LightShadow& shadow, const Receivers& receivers,
                            Lanes<float>& out) {
  out.fill(1);

  float from = -kNoDepth;  // the earlier maps have served all that is nearer
  for (const ShadowMap& map : shadow.maps) {
    const Mat4& m = map.view.from_world;
    const auto row = [&](int r) { return Narrow({m[r][0], m[r][1], m[r][2]}); };
    const std::array axes = {row(0), row(1), row(2)};
    const Floats3 offset = Splat(Narrow(TransformPoint(m, shadow.eye)));
    for (int i = 0; i < receivers.count; i += kLanes) {
      const Floats3 position = Load(receivers.positions, i);
      const Floats3 place = Times(axes, position) + offset;
      const Floats depth = Dot(position, Splat(shadow.forward));
      FloatMask serves =
          hn::And(depth > Splat(from), depth <= Splat(static_cast<float>(map.view.until)));
      if (map.view.is_of_cube) {
        const Floats ahead = place.z * Splat(-1.001F);
        serves = hn::And(serves, hn::And(hn::Abs(place.x) <= ahead, hn::Abs(place.y) <= ahead));
      }
      if (hn::AllFalse(kF, serves)) continue;
      const Lookup lookup(map, place, Times(axes, Load(receivers.facets, i)));
      const Floats share = shadow.spread > 0
                               ? lookup.Soft(shadow.spread, Load(&receivers.patterns[i]))
                               : lookup.Sharp();
      Store(hn::IfThenElse(serves, share, Load(&out[i])), &out[i]);
    }
    if (!map.view.is_of_cube) from = static_cast<float>(map.view.until);
  }
}

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rasterd {

float SpreadOf(const Light& light) {
  return static_cast<float>(light.type == LightType::kDirectional ? TanDegrees(light.size / 2)
                                                                  : light.size);
}

void Receivers::Find(const Tile& tile, const Planes& planes, const Run& run) {
  count = run.count;
  InterpolateWithFacets(planes.Of(Varying::kPosition), run, positions, facets);
  RASTERD_DISPATCH(FindPatterns)(tile, run, patterns);
}

void FindShadow(const LightShadow& shadow, const Receivers& receivers, Lanes<float>& out) {
  RASTERD_DISPATCH(FindShadow)(shadow, receivers, out);
}

}  // namespace rasterd
#endif
