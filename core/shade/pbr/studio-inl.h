// The studio is a formula at every roughness, so it needs no table and no time at start-up. `key`
// is the share of the key light that no shadow hides.
#if defined(RASTERD_STUDIO_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RASTERD_STUDIO_INL_H
#undef RASTERD_STUDIO_INL_H
#else
#define RASTERD_STUDIO_INL_H
#endif

#include "core/shade/pbr/math-inl.h"
#include "core/shade/pbr/studio.h"

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE::studio {

using namespace rasterd::studio;  // NOLINT(google-build-using-namespace)

HWY_INLINE Floats PowerOf(const SoftBox& box, Floats key) {
  return &box == kSoftBoxes.data() ? Splat(box.irradiance) * key : Splat(box.irradiance);
}

HWY_INLINE Floats Lopsidedness(const Floats3& direction) {
  return direction.x * Splat(-kLeftwards) - direction.z * Splat(kBackwards);
}

// Over pi, by spherical harmonics up to the second.
HWY_INLINE Floats RoomIrradiance(const Floats3& normal) {
  constexpr float kRise = kCeiling - kWalls;
  return Polynomial(normal.y, (kFloor + kWalls) / 2 + kRise * 27 / 128,
                    (kWalls - kFloor) / 2 + kRise / 3, kRise * 15 / 128) *
         Polynomial(Lopsidedness(normal), 1.0F, 2.0F / 3);
}

HWY_INLINE Floats RoomRadiance(const Floats3& direction, Floats alpha, Floats blur) {
  const Floats above = Saturate(Splat(0.5F) + (direction.y - Splat(0.06F)) / (blur + blur));
  const Floats upper = Mix(Splat(kWalls), Splat(kCeiling), Saturate(direction.y));
  const Floats sharp = Mix(Splat(kFloor), upper, above) * (Splat(1.0F) + Lopsidedness(direction));
  // The sine of three times the azimuth, which a matte surface averages away.
  const Floats x = direction.x;
  const Floats panels = x * (direction.z * direction.z * Splat(3.0F) - x * x);
  const Floats kept = OneMinus(alpha) * OneMinus(alpha) * Splat(kPanels);
  return Mix(sharp * (Splat(1.0F) + panels * kept), RoomIrradiance(direction), alpha);
}

// As one minus the cosine, but by a measure in which the box's outline is a rectangle.
HWY_INLINE Floats SquareDistance(const SoftBox& box, const Floats3& direction, Floats cosine) {
  const Vec3f middle = box.direction;
  const Floats across = direction.x * Splat(middle.z) - direction.z * Splat(middle.x);
  const Floats wide = across * across * Splat(1 / (1 - middle.y * middle.y));
  const Floats high = OneMinus(cosine * cosine) - wide;
  const Floats square = hn::Max(wide * Splat(box.tallness), high * Splat(1 / box.tallness));
  return hn::Max(square * Splat(2 / kPi), Splat(0.5F) - cosine);
}

// The radiance, blurred about as a GGX lobe would. Each box keeps its power.
HWY_INLINE Floats Radiance(const Floats3& direction, Floats roughness, Floats key) {
  constexpr float kRoundFrom = 0.16F;  // this alpha hides a box's corners
  const Floats alpha = roughness * roughness;
  const Floats blur = Splat(0.04F) + Splat(2.4F) * alpha / (Splat(1.0F) + Splat(1.2F) * alpha);
  // A box fades between these two values of one minus the cosine, which measures solid angle.
  const auto cap = [](Floats chord) HWY_ATTR { return chord * chord * Splat(0.5F); };
  const Floats outer = cap(Splat(kBoxRadius) + blur);
  const Floats inner = cap(AtLeast(Splat(kBoxRadius) - blur, 0));
  const Floats steepness = Splat(1.0F) / (outer - inner);
  const Floats squareness = Saturate(OneMinus(alpha * Splat(1 / kRoundFrom)));
  const bool any_is_square = !hn::AllFalse(kF, squareness > Splat(0.0F));
  Floats boxes = Splat(0.0F);
#pragma GCC unroll 4
  for (const SoftBox& box : kSoftBoxes) {
    const Floats cosine = Dot(direction, Splat(box.direction));
    Floats distance = OneMinus(cosine);
    if (any_is_square) distance = Mix(distance, SquareDistance(box, direction, cosine), squareness);
    boxes = boxes + Smooth(Saturate((outer - distance) * steepness)) * PowerOf(box, key);
  }
  return RoomRadiance(direction, alpha, blur) + boxes / (outer + inner);
}

// Over pi.
HWY_INLINE Floats Irradiance(const Floats3& normal, Floats key) {
  Floats sum = RoomIrradiance(normal);
#pragma GCC unroll 4
  for (const SoftBox& box : kSoftBoxes) {
    // A parabola joins the cosine to zero while the box sinks behind the horizon.
    const Floats cosine = Dot(normal, Splat(box.direction));
    const Floats risen = Clamp(cosine + Splat(kBoxRadius), 0, 2 * kBoxRadius);
    sum = sum + hn::Max(cosine, risen * risen * Splat(0.25F / kBoxRadius)) * PowerOf(box, key);
  }
  return sum;
}

}  // namespace rasterd::HWY_NAMESPACE::studio
HWY_AFTER_NAMESPACE();

#endif
