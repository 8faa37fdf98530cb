#pragma once
#include <algorithm>
#include <array>

#include "core/math/vector.h"

// The rules by which normals are generated.
namespace rasterd {

// Facets are measured as if the mesh were this large, so that the fourth power of a length fits a
// float whatever the units.
inline constexpr float kFacetSpan = 1024;

// A triangle as smoothing sees it.
struct Facet {
  Facet(Vec3f a, Vec3f b, Vec3f c, float scale) {
    const Vec3f bc = (c - b) * scale;
    const Vec3f ca = (a - c) * scale;
    const Vec3f ab = (b - a) * scale;
    cross = Cross(ca, ab);
    area = Length(cross);
    squared_sides = {Dot(bc, bc), Dot(ca, ca), Dot(ab, ab)};
    squared_longest = std::max(squared_sides[0], std::max(squared_sides[1], squared_sides[2]));
  }

  // False for a triangle that is not finite, too.
  [[nodiscard]] bool HasArea() const { return area > 0 && area < 4 * kFacetSpan * kFacetSpan; }

  // What the facet adds to the normal of one of its corners. The square of the area lets a large
  // face outweigh the fillet beside it, and stay flat. The share of the opposite side makes the
  // halves of a rectangle count equally at all its corners, so a cylinder's shading does not twist.
  [[nodiscard]] Vec3f Contribution(size_t corner) const {
    return cross * (area / squared_longest * squared_sides[corner]);
  }

  // As in a scan, whose noise is no crease.
  [[nodiscard]] bool IsFine() const {
    constexpr float kFineSide = kFacetSpan / 64;
    return squared_longest < kFineSide * kFineSide;
  }

  // True if the facet lies so close to `normal` that IsCrease holds between no two such facets: it
  // is within half of the least angle that IsCrease allows it.
  [[nodiscard]] bool IsCloseTo(Vec3f normal) const {
    constexpr float kCos30 = 0.8661F;
    constexpr float kCos10 = 0.9849F;
    return Dot(cross, normal) > (IsFine() ? kCos30 : kCos10) * area;
  }

  Vec3f cross;
  float area;                          // twice the true one
  std::array<float, 3> squared_sides;  // opposite each corner
  float squared_longest;
};

// Whether the edge between two facets is sharp. `cosine` is that of the bend between them.
inline bool IsCrease(const Facet& a, const Facet& b, float cosine) {
  constexpr float kCos60 = 0.5001F;
  constexpr float kCos42 = 0.7431F;  // below the 45 degrees of a chamfer
  constexpr float kCos25 = 0.9063F;
  // A fillet leaves a face at a small angle. So a narrow facet that meets a far wider one at a
  // larger angle is a chamfer; and two facets that each span much of the mesh are no curve.
  constexpr float kFarWider = 8;
  constexpr float kBroadArea = kFacetSpan * kFacetSpan / 8;
  if (a.IsFine() && b.IsFine()) return cosine < kCos60;
  const float smaller = std::min(a.area, b.area);
  const bool planes = smaller > kBroadArea || std::max(a.area, b.area) > kFarWider * smaller;
  return cosine < (planes && !a.IsFine() && !b.IsFine() ? kCos25 : kCos42);
}

}  // namespace rasterd
