// From scene light to display light. Both are linear.
#if defined(RASTERD_TONE_MAP_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RASTERD_TONE_MAP_INL_H
#undef RASTERD_TONE_MAP_INL_H
#else
#define RASTERD_TONE_MAP_INL_H
#endif

#include "core/scene/scene.h"
#include "core/shade/pbr/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {

// The parts of Khronos PBR Neutral, in the terms of its specification.
inline constexpr float kF90 = 0.04F;
inline constexpr float kNeutralKnee = 0.8F - kF90;

// About what a dielectric's gloss adds to each channel.
HWY_INLINE Floats GlossIn(const Floats3& color) {
  const Floats x = hn::Min(Least(color), Splat(2 * kF90));
  return x - x * x * Splat(1 / (4 * kF90));
}

HWY_INLINE Floats3 CompressedAbove(Floats knee, const Floats3& color) {
  constexpr float kDesaturation = 0.15F;
  const Floats peak = Largest(color);
  const FloatMask bright = peak > knee;
  if (hn::AllFalse(kF, bright)) return color;
  const Floats room = OneMinus(knee);
  const Floats new_peak = OneMinus(room * room / (peak + (room - knee)));
  const Floats kept = Splat(1.0F) / (Splat(kDesaturation) * (peak - new_peak) + Splat(1.0F));
  return Select(bright, Mix(Grey(new_peak), color * (new_peak / peak), kept), color);
}

HWY_INLINE Floats3 NeutralTones(const Floats3& color) {
  return CompressedAbove(Splat(kNeutralKnee), color - Grey(GlossIn(color)));
}

// Neutral for a pure colour. A grey has only its shades to show its shape, so it keeps its gloss
// and is lifted a little, as that is all that shows of black, and is compressed early, so that
// white stands off the page.
HWY_INLINE Floats3 StudioTones(const Floats3& color) {
  constexpr float kGreyKnee = 0.36F;
  constexpr float kMostLift = 0.008F;
  const Floats peak = Largest(color);
  const Floats purity = (peak - Least(color)) / (peak + Splat(0.01F));
  const Floats lift = Splat(kMostLift) * peak / (peak + Splat(kMostLift));
  return CompressedAbove(Mix(Splat(kGreyKnee), Splat(kNeutralKnee), purity),
                         color + Grey(Mix(lift, hn::Neg(GlossIn(color)), purity)));
}

// Stephen Hill's fit of the ACES transforms, brightened by 1 / 0.6 as in three.js and Khronos's
// sample viewer.
HWY_INLINE Floats3 AcesTones(const Floats3& color) {
  constexpr std::array<Vec3f, 3> kToAces = {{{0.59719F, 0.35458F, 0.04823F},
                                             {0.07600F, 0.90834F, 0.01566F},
                                             {0.02840F, 0.13383F, 0.83777F}}};
  constexpr std::array<Vec3f, 3> kFromAces = {{{1.60475F, -0.53108F, -0.07367F},
                                               {-0.10208F, 1.10813F, -0.00605F},
                                               {-0.00327F, -0.07276F, 1.07602F}}};
  const auto curve = [](Floats v) HWY_ATTR {
    return Polynomial(v, -0.000090537F, 0.0245786F, 1.0F) /
           Polynomial(v, 0.238081F, 0.4329510F, 0.983729F);
  };
  const Floats3 aces = Times(kToAces, color * Splat(1 / 0.6F));
  return Clamp(Times(kFromAces, {curve(aces.x), curve(aces.y), curve(aces.z)}), 0, 1);
}

// Applies the exposure and the tone map. The results lie from 0 to 1, even for NaN.
HWY_INLINE void MapTones(const Look& look, int count, Lanes3& colors) {
  constexpr float kBrightest = 1e6F;
  const Floats exposure = Splat(static_cast<float>(look.exposure));
  const auto apply = [&](const auto& curve) HWY_ATTR {
    for (int i = 0; i < count; i += kLanes) {
      Store(curve(Clamp(Load(colors, i) * exposure, 0, kBrightest)), colors, i);
    }
  };
  switch (look.tone_map) {
    case ToneMap::kStudio:
      apply([](const Floats3& color) HWY_ATTR { return StudioTones(color); });
      break;
    case ToneMap::kNeutral:
      apply([](const Floats3& color) HWY_ATTR { return NeutralTones(color); });
      break;
    case ToneMap::kAces:
      apply([](const Floats3& color) HWY_ATTR { return AcesTones(color); });
      break;
    case ToneMap::kNone:
      apply([](const Floats3& color) HWY_ATTR { return Clamp(color, 0, 1); });
      break;
  }
}

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
