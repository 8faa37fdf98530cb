// The built-in environment: a grey room, brighter above, with four round soft boxes. It is a
// formula at every roughness, so it needs no table and no time at start-up.
#if defined(RASTERD_STUDIO_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RASTERD_STUDIO_INL_H
#undef RASTERD_STUDIO_INL_H
#else
#define RASTERD_STUDIO_INL_H
#endif

#include "core/shade/pbr/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE::studio {

struct SoftBox {
  Vec3f direction;   // unit length; +Y is up and the viewer is towards +Z
  float irradiance;  // over pi, on a surface that faces it
};

inline constexpr std::array<SoftBox, 4> kSoftBoxes = {{
    {{-0.43F, 0.69F, 0.582F}, 0.83F},   // key
    {{0.82F, 0.05F, 0.570F}, 0.13F},    // fill
    {{0.40F, 0.64F, -0.656F}, 0.38F},   // rim
    {{-0.84F, 0.05F, -0.540F}, 0.10F},  // kicker
}};
inline constexpr float kBoxRadius = 0.4F;  // as a chord of the unit sphere
inline constexpr float kCeiling = 0.45F;
inline constexpr float kFloor = 0.32F;
// The left wall is this much brighter and the right one darker, so a metal box shows two sides.
inline constexpr float kSideways = 0.09F;

// The radiance, blurred about as a GGX lobe would. Each box keeps its power.
HWY_INLINE Floats Radiance(const Floats3& direction, Floats roughness) {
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
    boxes = boxes + Smooth(inside) * Splat(box.irradiance);
  }
  const Floats side = direction.x * Polynomial(alpha, -kSideways, kSideways / 3);
  return Mix(Splat(kFloor), Splat(kCeiling), above) + side + boxes / (outer + inner);
}

// Over pi.
HWY_INLINE Floats Irradiance(const Floats3& normal) {
  Floats sum = Splat((kCeiling + kFloor) / 2) + normal.y * Splat((kCeiling - kFloor) / 2) -
               normal.x * Splat(kSideways * 2 / 3);
#pragma GCC unroll 4
  for (const SoftBox& box : kSoftBoxes) {
    // A parabola joins the cosine to zero while the box sinks behind the horizon.
    const Floats cosine = Dot(normal, Splat(box.direction));
    const Floats risen = Clamp(cosine + Splat(kBoxRadius), 0, 2 * kBoxRadius);
    sum = sum + hn::Max(cosine, risen * risen * Splat(0.25F / kBoxRadius)) * Splat(box.irradiance);
  }
  return sum;
}

}  // namespace rasterd::HWY_NAMESPACE::studio
HWY_AFTER_NAMESPACE();

#endif
