#pragma once
#include <span>
#include <vector>

#include "core/math/bounds.h"
#include "core/scene/scene.h"

// Measures items in world space. Vertices that are not finite are left out.
namespace rasterd {

// For each direction, the largest dot product with a vertex, to a float's precision in the mesh's
// own space; minus infinity if there is no vertex. One pass serves all the directions.
std::vector<double> Reach(std::span<const Item> items, std::span<const Vec3> directions);

// The box around the vertices.
Bounds TightBounds(std::span<const Item> items);

// The box around a transformed box.
Bounds TransformBox(const Mat4& transform, const Bounds& box);

inline double Diagonal(const Bounds& box) { return box.IsEmpty() ? 0 : Length(box.Size()); }

// Whether the boxes are at most `gap` apart along each axis.
inline bool AreNear(const Bounds& a, const Bounds& b, double gap) {
  return a.low.x <= b.high.x + gap && b.low.x <= a.high.x + gap && a.low.y <= b.high.y + gap &&
         b.low.y <= a.high.y + gap && a.low.z <= b.high.z + gap && b.low.z <= a.high.z + gap;
}

inline bool Holds(const Bounds& box, Vec3 point) { return AreNear(box, {point, point}, 0); }
inline bool Holds(const Bounds& box, const Bounds& other) {
  return Holds(box, other.low) && Holds(box, other.high);
}

// The box around the meshes' own boxes. Reads no vertex.
Bounds LooseBounds(std::span<const Item> items);

}  // namespace rasterd
