#pragma once
#include <optional>
#include <vector>

#include "core/import/threemf/solids.h"

namespace rasterd {

struct Plane {
  Vec3 point;
  Vec3 normal;

  [[nodiscard]] double HeightOf(Vec3 other) const { return Dot(other - point, normal); }
};

// A convex piece of a triangle, wound as that is.
struct Shard {
  struct Corner {
    Vec3 position;
    Vec3 weights;  // of the triangle's corners
  };

  Shard() = default;
  explicit Shard(const FaceCorners& whole)
      : corners{{whole[0], {1, 0, 0}}, {whole[1], {0, 1, 0}}, {whole[2], {0, 0, 1}}} {}

  // What lies behind the plane. It has no corners if nothing does.
  [[nodiscard]] Shard Behind(const Plane& plane) const;
  // Two points in its middle, just clear of any face that lies in its plane.
  struct Sides {
    Vec3 front;
    Vec3 back;
  };
  [[nodiscard]] Sides SidesAlong(Vec3 normal, const SolidsMesh& solids) const;

  std::vector<Corner> corners;
};

// Cuts a triangle into shards that no face of the solids crosses, apart from those of `own_solid`.
// A triangle without area gives none.
std::vector<Shard> CutBySolids(const FaceCorners& triangle, const SolidsMesh& solids,
                               std::optional<uint32_t> own_solid = {});

}  // namespace rasterd
