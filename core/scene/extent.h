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

// The box around the meshes' own boxes. Reads no vertex.
Bounds LooseBounds(std::span<const Item> items);

}  // namespace rasterd
