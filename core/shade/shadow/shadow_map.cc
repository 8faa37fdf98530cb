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

struct Tap {
  float x, y;
  float radius;
};

// Within the unit disc, each turned from the last by the golden angle.
template <int kCount, class RadiusOf>
constexpr std::array<Tap, kCount> Spiral(const RadiusOf& radius_of) {
  constexpr float kCosine = -0.73736888F;
  constexpr float kSine = 0.67549029F;
  std::array<Tap, kCount> taps{};
  Tap turn = {1, 0};
  for (int k = 0; k < kCount; ++k) {
    const float radius = radius_of((static_cast<float>(k) + 0.5F) / kCount);
    taps[k] = {turn.x * radius, turn.y * radius, radius};
    turn = {turn.x * kCosine - turn.y * kSine, turn.x * kSine + turn.y * kCosine};
  }
  return taps;
}

// These crowd the middle, where a thin blocker would touch.
constexpr auto kSearchTaps = Spiral<8>([](float share) { return (16 * share - 1) / 14; });
// By Heron's square root.
constexpr float EvenlySpread(float share) {
  float root = 1;
  for (int step = 0; step < 8; ++step) root = (root + share / root) / 2;
  return root;
}
constexpr auto kFilterTaps = Spiral<16>(EvenlySpread);
constexpr auto kFineSearchTaps = Spiral<21>(EvenlySpread);
constexpr auto kFineTaps = Spiral<55>(EvenlySpread);
constexpr float kFineFrom = 10;  // texels of radius, from which fewer taps would show their grain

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
    texel_ = view.perspective ? hn::Neg(texel * place.z) : texel;
    per_texel_ = Splat(1.0F) / texel_;
    const Floats3 lifted = place + facet * texel_;
    const Floats scale = scale_at(lifted);
    u_ = (lifted.x * scale - Splat(static_cast<float>(view.left))) / texel;
    v_ = (Splat(static_cast<float>(view.top)) - lifted.y * scale) / texel;
    depth_ = hn::Neg(lifted.z) - hn::Abs(lifted.z) * Splat(4e-6F);

    // Its own plane hides nothing: Isidoro, "Shadow mapping: GPU-based tips and techniques".
    const Floats steepness = texel_ / AtLeast(hn::Neg(Dot(facet, ray)), 1 / kSteepest);
    slope_u_ = facet.x * steepness;
    slope_v_ = hn::Neg(facet.y) * steepness;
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
    Floats widest = RadiusFor(way, spread);
    if (!MayBeShaded(widest)) return Splat(1.0F);
    // A few taps over too wide a disc would miss the blockers.
    for (int step = 0; step < 2; ++step)
      widest = RadiusFor(AtLeast(depth_ - NearestWithin(widest), 0), spread);
    const Circle turn = CircleAt(pattern);

    // Find how far off the blockers are. One outside the cone from the receiver to the light hides
    // none of it.
    Floats gaps = Splat(0.0F);
    Floats found = Splat(0.0F);
    const Floats reach = Clamp(widest * Splat(0.8F / spread) * texel_, 0, 1e18F);
    const Floats rim_gap = map_.view.perspective ? reach * depth_ / (Splat(1.0F) + reach) : reach;
    const auto search = [&](const auto& taps, FloatMask where) HWY_ATTR {
      if (hn::AllFalse(kF, where)) return;
      ForEachBlocker(taps, turn, widest, rim_gap, [&](FloatMask hides, Floats gap) HWY_ATTR {
        gaps = gaps + hn::IfThenElseZero(hn::And(hides, where), gap);
        found = found + hn::IfThenElseZero(hn::And(hides, where), Splat(1.0F));
      });
    };
    search(kSearchTaps, IsWithin(widest));
    search(kFineSearchTaps,
           hn::And(hn::And(IsWithin(widest), found < Splat(3.0F)), widest > Splat(kFineFrom)));
    const FloatMask is_shaded = found > Splat(0.0F);
    if (hn::AllFalse(kF, is_shaded)) return Splat(1.0F);

    // Count the light's disc, as it would lie among them.
    const Floats gap = gaps / AtLeast(found, 1);
    const Floats radius = RadiusFor(gap, spread);
    const auto hidden_of = [&](const auto& taps) HWY_ATTR {
      Floats hidden = Splat(0.0F);
      ForEachBlocker(
          taps, turn, radius, gap * Splat(0.25F), [&](FloatMask hides, Floats /*gap*/) HWY_ATTR {
            hidden =
                hidden + hn::IfThenElseZero(hides, Splat(1.0F / static_cast<float>(taps.size())));
          });
      return hidden;
    };
    Floats hidden = hidden_of(kFilterTaps);
    const FloatMask is_wide =
        hn::And(radius > Splat(kFineFrom), hn::And(is_shaded, hidden < Splat(1.0F)));
    if (!hn::AllFalse(kF, is_wide)) hidden = hn::IfThenElse(is_wide, hidden_of(kFineTaps), hidden);
    return OneMinus(hn::IfThenElseZero(is_shaded, hidden));
  }

 private:
  // Calls visit(hides, gap) for each tap, with how far its texel is in front of the receiver. It
  // hides if it is off the receiver's plane, and its gap is over its radius times `rim_gap`.
  template <size_t kCount, class Visit>
  HWY_INLINE void ForEachBlocker(const std::array<Tap, kCount>& taps, Circle turn, Floats radius,
                                 Floats rim_gap, const Visit& visit) const {
    const Circle rim = {turn.x * radius, turn.y * radius};
    std::array<std::array<int32_t, kLanes>, kCount> indices;
    std::array<std::array<float, kLanes>, kCount> limits;
    for (size_t k = 0; k < kCount; ++k) {
      const Floats x = Splat(taps[k].x);
      const Floats y = Splat(taps[k].y);
      const Floats u =
          Clamp(u_ + (rim.x * x - rim.y * y), 0, static_cast<float>(map_.view.width - 1));
      const Floats v =
          Clamp(v_ + (rim.x * y + rim.y * x), 0, static_cast<float>(map_.view.height - 1));
      Store(IndexOf(u, v), indices[k].data());
      Store(hn::Max(hn::Neg(slope_u_ * (u - u_) + slope_v_ * (v - v_)),
                    rim_gap * Splat(taps[k].radius)),
            limits[k].data());
    }
    for (size_t k = 0; k < kCount; ++k) {
      const Floats gap =
          depth_ - hn::GatherIndex(kF, map_.depths.pixels.data(), Load(indices[k].data()));
      visit(gap > Load(limits[k].data()), gap);
    }
  }

  [[nodiscard]] HWY_INLINE Floats NearestWithin(Floats radius) const {
    const NearestAround& nearest = map_.nearest;
    const auto in_cells = [](Floats texels, float least, int most) HWY_ATTR {
      return Clamp(texels * Splat(1.0F / NearestAround::kCell), least, static_cast<float>(most));
    };
    const auto cell = [&](Floats place, int count) HWY_ATTR {
      return RoundToInts(hn::Floor(in_cells(place, 0, count - 1)));
    };
    // The logarithm, rounded up.
    const Ints level =
        ShiftDown<23>(BitsOf(in_cells(radius, 1, 1 << (nearest.levels - 1))) - Splat(1)) -
        Splat(126);
    const Ints row = level * Splat(nearest.rows) + cell(v_, nearest.rows);
    return hn::GatherIndex(kF, nearest.cells.pixels.data(),
                           row * Splat(nearest.cells.width) + cell(u_, nearest.cells.width));
  }

  // Of the penumbra that a blocker leaves from this far in front.
  [[nodiscard]] HWY_INLINE Floats RadiusFor(Floats gap, float spread) const {
    const Floats width = gap * Splat(spread) * per_texel_;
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

  const ShadowMap& map_;
  Floats u_, v_, depth_;
  Floats texel_, per_texel_;  // its width there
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
