#pragma once
#include <array>
#include <optional>
#include <vector>

#include "core/scene/scene.h"

namespace rasterd {

// Where a scene's shadow lies: on the level of the subject's lowest point, around its footprint.
struct Ground {
  // Nothing if the scene has no extent on the ground.
  static std::optional<Ground> Under(const Scene& scene);

  // How far a point, along `right` and `front` from the centre, is outside the footprint.
  [[nodiscard]] double DistanceOutside(double x, double z) const;
  // Points in the world around all of the shadow that is not faint.
  [[nodiscard]] std::vector<Vec3> Rim() const;

  Vec3 centre;
  Vec3 right, up, front;  // the scene's upright axes
  double model_size;
  double height;  // of the subject
  double spread;  // the shadow ends this far outside the footprint
  double side;    // of a square that holds it

  // The footprint is the polygon of these sides around the subject, as seen from above.
  struct Side {
    double x, z;  // its normal
    double reach;
  };
  std::array<Side, 16> sides;
};

}  // namespace rasterd
