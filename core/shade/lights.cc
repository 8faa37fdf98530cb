#include "core/shade/lights.h"

#include <algorithm>

#include "core/math/portable.h"
#include "core/scene/default_lights.h"

namespace rasterd {

Lights::Lights(std::span<const Light> lights, const Mat4& from_world) {
  for (const Light& light : lights) {
    const Vec3f color = Narrow(Widen(light.color) * light.intensity);
    if (light.type == LightType::kAmbient) {
      ambient += color;
      continue;
    }
    const double outer = CosDegrees(light.outer_cone_degrees);
    const double cone_scale = 1 / std::max(0.001, CosDegrees(light.inner_cone_degrees) - outer);
    others.push_back({light.type, color,
                      Narrow(-Normalize(TransformDirection(from_world, light.direction))),
                      Narrow(TransformPoint(from_world, light.position)),
                      static_cast<float>(1 / (light.range * light.range)),
                      static_cast<float>(cone_scale), static_cast<float>(-outer * cone_scale)});
    need_positions |= light.type != LightType::kDirectional;
  }
}

Lights LightsOf(const Scene& scene, const View& view, const Mat4& from_world) {
  if (scene.default_lights) return {DefaultLights(view, scene.upright), from_world};
  return {scene.lights, from_world};
}

}  // namespace rasterd
