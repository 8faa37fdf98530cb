#pragma once
#include <functional>
#include <limits>
#include <span>
#include <vector>

#include "core/scene/scene.h"
#include "core/scene/view.h"
#include "core/shade/rays.h"

// Where a light's shadow maps look, so that a texel is about as large as a pixel of the picture.
namespace rasterd {

// A light's view of some casters.
struct ShadowView {
  [[nodiscard]] View ToView() const;
  bool operator==(const ShadowView&) const = default;

  Mat4 from_world;  // rigid: x right, y up, looking along -z
  bool perspective = false;
  // Across the view; with perspective, at a depth of 1.
  double left = 0, top = 0, texel = 1;
  int width = 1, height = 1;
  double near = 0, far = 1;  // no caster is nearer or farther
  // It serves what the earlier views left, up to this depth in the camera. One of a cube's six
  // serves only what lies within 45 degrees, across and down.
  double until = std::numeric_limits<double>::infinity();
  bool is_of_cube = false;
};

struct DepthSpan {
  double nearest, farthest;
};

// The picture that the shadows are for.
struct ShadowedPicture {
  Vec3 eye;
  const Rays& rays;  // from the eye
  int width, height;
  int most_side;  // of a map
  // Of what it shows. This draws the scene, so it is asked only if one map will not do.
  std::function<DepthSpan()> depths;
};

// None if the light can shade nothing. `casters` are only measured.
std::vector<ShadowView> FitShadowViews(const Light& light, std::span<const Item> casters,
                                       const ShadowedPicture& picture);

}  // namespace rasterd
