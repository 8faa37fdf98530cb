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

// The radiance, blurred about as a GGX lobe would. Each box keeps its power.
HWY_INLINE Floats Radiance(const Floats3& direction, Floats roughness, Floats key) {
  const Floats alpha = roughness * roughness;
  const Floats blur = Splat(0.06F) + Splat(2.4F) * alpha / (Splat(1.0F) + Splat(1.2F) * alpha);
  const Floats above = Saturate(Splat(0.5F) + direction.y / Clamp(blur * Splat(3.0F), 0.3F, 2));
  // A box fades between these two values of one minus the cosine, which measures solid angle.
  const auto cap = [](Floats chord) HWY_ATTR { return chord * chord * Splat(0.5F); };
  const Floats outer = cap(Splat(kBoxRadius) + blur);
  const Floats inner = cap(AtLeast(Splat(kBoxRadius) - blur, 0));
  const Floats steepness = Splat(1.0F) / (outer - inner);
  const Floats edge = OneMinus(outer);
  Floats boxes = Splat(0.0F);
#pragma GCC unroll 4
  for (const SoftBox& box : kSoftBoxes) {
    const Floats inside = Saturate((Dot(direction, Splat(box.direction)) - edge) * steepness);
    boxes = boxes + Smooth(inside) * PowerOf(box, key);
  }
  const Floats side = direction.x * Polynomial(alpha, -kSideways, kSideways / 3);
  return Mix(Splat(kFloor), Splat(kCeiling), above) + side + boxes / (outer + inner);
}

// Over pi.
HWY_INLINE Floats Irradiance(const Floats3& normal, Floats key) {
  Floats sum = Splat((kCeiling + kFloor) / 2) + normal.y * Splat((kCeiling - kFloor) / 2) -
               normal.x * Splat(kSideways * 2 / 3);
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
