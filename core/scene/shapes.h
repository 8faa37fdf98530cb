#pragma once
#include <memory>

#include "core/mesh/mesh.h"
#include "core/scene/texture.h"

namespace rasterd {

enum class Shape { kCube, kSphere, kPlane, kTorus, kCylinder, kCone, kArrow, kAxes, kGrid };

// One unit across, with normals and texture coordinates. Arrows start at the origin, and the rest
// are centred around the Y axis. Closed shapes are watertight, and the grid is made of lines.
std::shared_ptr<const Mesh> MakeShape(Shape shape);

// Eight by eight squares of white and grey, with white at the top left.
std::shared_ptr<const Texture> MakeChecker();

}  // namespace rasterd
