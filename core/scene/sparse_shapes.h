#pragma once
#include <span>

#include "core/scene/deform.h"

namespace rasterd {

// Moves the mesh's positions, and turns its normals. Past the first or the last shape of a
// sequence, the mesh goes on changing as it did towards that shape.
void ApplySequences(std::span<const ShapeSequence> sequences, std::span<const double> weights,
                    Mesh& mesh);

}  // namespace rasterd
