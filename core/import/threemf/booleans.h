#pragma once
#include <span>
#include <vector>

#include "core/scene/model.h"

namespace rasterd {

struct PlacedPart {
  const Part* part;
  Mat4 transform;
};

// The closed meshes that together make one solid.
using Operand = std::vector<PlacedPart>;

enum class BooleanOperation {
  kDifference,    // what lies in the first operand alone
  kIntersection,  // what lies in all of them
};

// A node with the surface of the result. Each piece of it keeps the look that it had.
Node Combine(BooleanOperation operation, std::span<const Operand> operands);

}  // namespace rasterd
