#pragma once
#include <vector>

#include "core/import/fbx/hierarchy.h"
#include "core/import/polygon_mesh.h"

namespace rasterd::fbx {

// Where a blend shape's weight comes from, in per cent.
struct ShapeControl {
  const Object* object;
  std::string_view property;
  double rest;
};

struct Deformers {
  // Their matrices start from the mesh's node, before its geometric transform. Weights also name
  // one joint past the last: that node itself, for the points that no bone moves.
  Skin joints;
  Buffer<PointWeight> weights;
  Buffer<float> dual_quaternion_shares;

  std::vector<ShapeSequence> sequences;
  std::vector<ShapeControl> controls;  // one for each sequence
};

// Of a "Geometry" object, or in version 6 a "Model", that has this many points.
Deformers ReadDeformers(const Document& document, const Hierarchy& hierarchy,
                        const Object& geometry, size_t points, Warnings& warnings);

}  // namespace rasterd::fbx
