#pragma once
#include <algorithm>
#include <cmath>
#include <cstdint>

#include "core/mesh/packed_vector.h"

// The rules by which normals are generated.
namespace rasterd {

// Facets are measured as if the mesh were this large, so that the fourth power of a length fits a
// float whatever the units.
inline constexpr float kFacetSpan = 1024;

// A triangle as smoothing sees it.
struct Facet {
  // False for a triangle that is not finite, too.
  [[nodiscard]] bool HasArea() const { return area > 0 && area < 4 * kFacetSpan * kFacetSpan; }

  // How much of `cross` goes into the normal of each corner. The square of the area lets a large
  // face outweigh the fillet beside it, and stay flat. The share of the opposite side makes the
  // halves of a rectangle count equally at all its corners, so a cylinder's shading does not twist.
  [[nodiscard]] Packed Weights() const { return squared_sides * (area / squared_longest); }

  // As in a scan, whose noise is no crease.
  [[nodiscard]] bool IsFine() const {
    constexpr float kFineSide = kFacetSpan / 64;
    return squared_longest < kFineSide * kFineSide;
  }

  // The cosine of half the least bend that is a crease for this facet. So facets that are all
  // this close to one normal have no crease between them.
  [[nodiscard]] float CloseCosine() const {
    constexpr float kCos37 = 0.7987F;
    constexpr float kCos12 = 0.9782F;
    return IsFine() ? kCos37 : kCos12;
  }

  Packed cross;
  Packed squared_sides;  // opposite each corner
  float area;            // twice the true one
  float squared_longest;
};

// The edge between two facets is sharp if the cosine of the bend between them is below this.
inline float CreaseCosine(const Facet& a, const Facet& b) {
  constexpr float kCos74 = 0.2756F;
  constexpr float kCos50 = 0.6428F;
  constexpr float kCos42 = 0.7431F;  // below the 45 degrees of a chamfer
  constexpr float kCos25 = 0.9063F;
  if (a.IsFine() || b.IsFine()) return a.IsFine() && b.IsFine() ? kCos74 : kCos50;
  // A fillet leaves a face at a small angle. So a narrow facet that meets a far wider one at a
  // larger angle is a chamfer; and two facets that each span much of the mesh are no curve.
  constexpr float kFarWider = 8;
  constexpr float kBroadArea = kFacetSpan * kFacetSpan / 8;
  const float smaller = std::min(a.area, b.area);
  return smaller > kBroadArea || std::max(a.area, b.area) > kFarWider * smaller ? kCos25 : kCos42;
}

// Unit length even for zero.
inline Packed Direction(Packed v) {
  constexpr float kSafe = 1e30F;
  const float squared = Dot(v, v);
  if (squared > 1 / kSafe && squared < kSafe) return v / std::sqrt(squared);
  const Vec3f unit = Narrow(Normalize(Widen(Unpack(v))));
  return unit == Vec3f{0, 0, 0} ? Packed{0, 0, 1, 0} : Packed{unit.x, unit.y, unit.z, 0};
}

// The triangles of a mesh.
struct Facets {
  [[nodiscard]] const uint32_t* CornersOf(size_t triangle) const { return indices + 3 * triangle; }

  [[nodiscard, gnu::always_inline]] Facet Measure(const uint32_t* corners) const {
    const Packed a = Pack(positions[corners[0]]);
    const Packed b = Pack(positions[corners[1]]);
    const Packed c = Pack(positions[corners[2]]);
    const Packed bc = (c - b) * scale;
    const Packed ca = (a - c) * scale;
    const Packed ab = (b - a) * scale;
    const Packed cross = Cross(ca, ab);
    const Packed squares = SumsOf(bc * bc, ca * ca, ab * ab, cross * cross);
    const float longest = std::max(+squares[0], std::max(+squares[1], +squares[2]));
    return {cross, squares, std::sqrt(squares[3]), longest};
  }

  const Vec3f* positions;  // in a Buffer
  const uint32_t* indices;
  size_t count;
  Packed scale;  // to kFacetSpan
};

}  // namespace rasterd
