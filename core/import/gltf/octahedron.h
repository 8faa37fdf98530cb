#pragma once
#include <cmath>

#include "core/math/vector.h"

namespace rasterd::gltf {

// The unit vector of a point in the octahedral map, whose sides run from -1 to 1 around +Z.
inline Vec3 UnfoldOctahedron(double x, double y) {
  const double z = 1 - std::abs(x) - std::abs(y);
  const double fold = std::min(z, 0.0);
  return Normalize(Vec3{x + (x >= 0 ? fold : -fold), y + (y >= 0 ? fold : -fold), z});
}

}  // namespace rasterd::gltf
