#pragma once
#include <span>
#include <vector>

#include "core/math/matrix.h"
#include "core/scene/light.h"
#include "core/scene/scene.h"
#include "core/scene/view.h"

namespace rasterd {

struct LightShadow;

// A light in the shading space.
struct PlacedLight {
  LightType type;
  Vec3f color;      // times the intensity
  Vec3f backwards;  // unit length, against the way the light travels
  Vec3f position;
  float inverse_range_squared;
  float cone_scale, cone_offset;  // from the cosine off the axis to the share of the light
  const LightShadow* shadow = nullptr;
};

struct Lights {
  Lights() = default;
  // `from_world` must be rigid.
  Lights(std::span<const Light> lights, const Mat4& from_world);

  // So many that shading one tile can take long.
  [[nodiscard]] bool AreMany() const { return others.size() > 64; }

  Vec3f ambient = {0, 0, 0};
  std::vector<PlacedLight> others;
  const LightShadow* studio_key_shadow = nullptr;
  bool have_shadows = false;  // it, or any of the others
  bool need_positions = false;
};

// The scene's own lights, or the view's default ones.
Lights LightsOf(const Scene& scene, const View& view, const Mat4& from_world);

}  // namespace rasterd
