#pragma once
#include <span>

#include "core/trace/ray_scene.h"

namespace rasterd {

struct TriangleName {
  uint32_t item = kNoItem;
  uint32_t triangle = 0;

  auto operator<=>(const TriangleName&) const = default;  // NOLINT(modernize-use-nullptr): clang 14
};

// It meets what lies beyond `start` and short of `reach`, from either side.
struct Ray {
  Vec3f origin;
  float start;
  Vec3f direction;
  float reach;
  TriangleName leaves;   // which it cannot meet
  bool asks_if_blocked;  // so any solid triangle will do for an answer
};

// A triangle's back counts as farther by this share, so that of a face which is written once for
// each side, a ray meets the front.
inline constexpr float kBackFaceLag = 2e-6F;

struct RayHit {
  TriangleName name;  // of no item if the ray meets nothing
  float distance;
  float second, third;  // the weights of those corners
};

// Finds the nearest triangle for each ray. None slips between two that share an edge.
void Intersect(const RayScene& scene, std::span<const Ray> rays, RayHit* hits);

}  // namespace rasterd
