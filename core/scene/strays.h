#pragma once
#include <memory>

#include "core/scene/scene.h"

// What a scene holds but does not show.
namespace rasterd {

// Whether the material lets everything through, whatever its textures hold.
bool IsInvisible(const Material& material);

// Whether the item has a point, a line or a triangle with an area, once it is transformed.
bool HasExtent(const Item& item);

// These two give meshes that are only to be measured.

struct TrimmedMesh {
  std::shared_ptr<const Mesh> mesh;  // the same one, if nothing strays
  size_t invalid_points = 0;
  size_t outliers = 0;
};

// Without the vertices that lie outside all triangles with an area. A cloud loses its invalid
// points, which are not finite or lie heaped on one spot, and its few far outliers.
TrimmedMesh WithoutStrays(const std::shared_ptr<const Mesh>& mesh);

std::shared_ptr<const Mesh> WithoutBackdrop(const Mesh& mesh, const FaceMarks& marks);

}  // namespace rasterd
