#pragma once
#include <memory>

#include "core/mesh/mesh.h"
#include "core/scene/texture.h"

namespace rasterd {

enum class Shape { kCube, kSphere, kPlane, kTorus, kCylinder, kCone, kArrow, kAxes, kGrid };

// One unit across and centred, with normals and texture coordinates. The plane and the torus lie
// flat, around the Y axis, and the plane faces +Y. The closed shapes are watertight.
std::shared_ptr<const Mesh> MakeShape(Shape shape);

// Eight by eight squares of white and grey, with white at the top left.
std::shared_ptr<const Texture> MakeChecker();

}  // namespace rasterd
