#if defined(RASTERD_LIGHTS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RASTERD_LIGHTS_INL_H
#undef RASTERD_LIGHTS_INL_H
#else
#define RASTERD_LIGHTS_INL_H
#endif

#include "core/shade/lights.h"
#include "core/shade/run-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {

struct Incident {
  Floats3 to_light;  // unit length
  Floats share;      // of the light's colour that arrives
};

// The falloff with distance and angle is that of KHR_lights_punctual.
HWY_INLINE Incident IncidentAt(const PlacedLight& light, const Floats3& position) {
  if (light.type == LightType::kDirectional) return {Splat(light.backwards), Splat(1.0F)};
  const Floats3 offset = Splat(light.position) - position;
  const Floats3 to_light = Normalize(offset);
  const Floats distance_squared = hn::Max(Dot(offset, offset), Splat(1e-30F));
  const Floats reach = distance_squared * Splat(light.inverse_range_squared);
  const Floats share = Clamp(Splat(1.0F) - reach * reach, 0, 1) / distance_squared;
  if (light.type == LightType::kPoint) return {to_light, share};
  const Floats cosine = Dot(to_light, Splat(light.backwards));
  const Floats cone = Clamp(cosine * Splat(light.cone_scale) + Splat(light.cone_offset), 0, 1);
  return {to_light, share * cone * cone};
}

HWY_INLINE Floats3 DiffuseLightOf(const PlacedLight& light, const Floats3& unit_normal,
                                  const Floats3& position) {
  const Incident incident = IncidentAt(light, position);
  const Floats cosine = hn::Max(Dot(unit_normal, incident.to_light), Splat(0.0F));
  return Splat(light.color) * (cosine * incident.share);
}

// What Lambert shading multiplies the base colour by.
HWY_INLINE Floats3 DiffuseLight(const Lights& lights, const Floats3& unit_normal,
                                const Floats3& position) {
  Floats3 sum = Splat(lights.ambient);
  for (const PlacedLight& light : lights.others)
    sum = sum + DiffuseLightOf(light, unit_normal, position);
  return sum;
}

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
