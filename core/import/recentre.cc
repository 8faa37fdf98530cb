#include "core/import/recentre.h"

#include <utility>

#include "core/base/stopping.h"
#include "core/import/limits.h"
#include "core/mesh/vertices.h"

namespace rasterd {
namespace {

// A float on each axis along which the mesh is far out, and within a factor of two of every
// coordinate there, so that subtracting it from a float is exact.
Vec3 OriginFor(const Bounds& bounds) {
  constexpr double kFarInSizes = 16;
  Vec3 origin = {0, 0, 0};
  if (bounds.IsEmpty()) return origin;
  const Vec3 centre = Widen(Narrow(bounds.Centre()));
  if (!IsFinite(centre)) return origin;
  for (int axis = 0; axis < 3; ++axis) {
    if (std::abs(centre[axis]) > kFarInSizes * Length(bounds.Size())) origin[axis] = centre[axis];
  }
  return origin;
}

}  // namespace

Recentred Recentre(const Buffer<Vec3>& positions) {
  CheckLimit(positions.size(), kModelVertices);
  const Vec3 origin = OriginFor(BoundsOf(positions));
  return {MakeBuffer(positions.size(), [&](size_t i) { return Narrow(positions[i] - origin); }),
          origin};
}

Recentred Recentre(Buffer<Vec3f> positions) {
  const Vec3 origin = OriginFor(BoundsOf(positions));
  if (origin != Vec3{0, 0, 0}) {
    ForEachIndex(positions.size(), [&](size_t i) { positions[i] = positions[i] - Narrow(origin); });
  }
  return {std::move(positions), origin};
}

}  // namespace rasterd
