#pragma once
#include <array>

#include "core/import/fbx/properties.h"
#include "core/scene/model.h"

namespace rasterd::fbx {

// The places, among a placement's numbers, of the X, Y and Z of each property that can be animated.
struct TransformPlaces {
  std::array<size_t, 3> translation;
  std::array<size_t, 3> rotation;
  std::array<size_t, 3> scaling;
};

// Sets the node's transform, its placement, and how it inherits scale.
TransformPlaces ReadTransform(const Properties& properties, Node& node);

// What moves a node's own geometry, and not its children.
Mat4 GeometricTransform(const Properties& properties);

}  // namespace rasterd::fbx
