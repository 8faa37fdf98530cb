#pragma once
#include <limits>
#include <optional>

#include "core/math/vector.h"

namespace rasterd {

enum class LightType { kAmbient, kDirectional, kPoint, kSpot };

// In world space. Point and spot lights follow KHR_lights_punctual.
struct Light {
  LightType type = LightType::kAmbient;
  Vec3f color = {1, 1, 1};  // linear
  double intensity = 1;
  Vec3 direction = {0, 0, -1};  // the way the light travels; not zero
  Vec3 position = {0, 0, 0};
  double range = std::numeric_limits<double>::infinity();
  double inner_cone_degrees = 0;
  double outer_cone_degrees = 45;
  double size = 0;             // a directional light's diameter in degrees, or another's radius
  std::optional<bool> shadow;  // by default, only under pbr shading
  bool is_of_model = false;    // it may lie inside a bulb, so only rays give it a shadow
};

}  // namespace rasterd
