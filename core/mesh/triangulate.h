#pragma once
#include <cstdint>
#include <span>

#include "core/math/vector.h"

namespace rasterd {

// Cuts a polygon of n corners, at least three, into exactly n - 2 triangles of the same winding.
// `triangles` gets 3 * (n - 2) numbers of corners. A convex polygon becomes a fan from its first
// corner. The polygon may be concave, not quite flat, repeat corners and reach holes by bridges;
// one that crosses itself or is not finite gives some triangles, in a time that follows its
// corners.
void TriangulatePolygon(std::span<const Vec3f> corners, std::span<uint32_t> triangles);

}  // namespace rasterd
