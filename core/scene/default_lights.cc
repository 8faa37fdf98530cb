#include "core/scene/default_lights.h"

#include <algorithm>

namespace rasterd {

std::vector<Light> DefaultLights(const View& view, const Mat4& upright) {
  const auto axis = [&](int r) {
    return Normalize(Vec3{view.view[r][0], view.view[r][1], view.view[r][2]});
  };
  const Vec3 right = axis(0);
  const Vec3 back = axis(2);
  const Vec3 up = TransformDirection(upright, {0, 1, 0});
  // The light sinks as the viewer goes below, so that an underside shows its shape too.
  const double lift = 1 + std::min(0.0, Dot(back, up));
  const Vec3 to_light = Normalize(back + up * (0.8 * lift) - right * 0.35);
  return {{.type = LightType::kAmbient, .intensity = 0.2},
          {.type = LightType::kDirectional, .intensity = 0.8, .direction = -to_light}};
}

void DimToFit(std::vector<Light>& lights, const Bounds& bounds) {
  constexpr double kMostIlluminance = 2;  // pi turns a white surface fully white
  const double radius = Length(bounds.Size()) / 2;
  double illuminance = 0;
  for (const Light& light : lights) {
    const double distance = std::max(radius, Length(light.position - bounds.Centre()));
    const bool falls_off = light.type == LightType::kPoint || light.type == LightType::kSpot;
    illuminance += light.intensity / (falls_off && distance > 0 ? distance * distance : 1);
  }
  if (illuminance <= kMostIlluminance) return;
  for (Light& light : lights) light.intensity *= kMostIlluminance / illuminance;
}

}  // namespace rasterd
