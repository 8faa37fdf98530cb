#pragma once
#include <cstdint>
#include <span>
#include <vector>

#include "core/math/vector.h"

namespace rasterd {

// Makes one outline, for TriangulatePolygon, of a polygon and its holes: each hole is reached by a
// bridge that is walked there and back. `sizes` counts the corners of the polygon and then of each
// hole, which may be wound either way. The result lists places in `corners`. A hole that has no
// area or lies outside is left out. The time follows the holes times the corners.
std::vector<uint32_t> BridgeHoles(std::span<const Vec3f> corners, std::span<const uint32_t> sizes);

}  // namespace rasterd
