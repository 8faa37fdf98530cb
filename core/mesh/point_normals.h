#pragma once
#include <span>

#include "core/base/buffer.h"
#include "core/math/vector.h"

namespace rasterd {

// For each point, the direction in which the points within about `reach` spread least. Its sign is
// arbitrary, and it is zero where there is no such direction. `reach` must be positive.
Buffer<Vec3f> EstimatePointNormals(std::span<const Vec3f> points, double reach);

}  // namespace rasterd
