#pragma once
#include "core/import/marks/placed_mesh.h"

namespace rasterd {

// The box round those meshes in which a sample of the triangles finds a twin. The sample has a
// large triangle from each stretch of a mesh. A model has about a thousand stretches, and a mesh at
// least two.
Bounds ProbeForTwins(PlacedMeshes meshes, const SnapGrid& lattice, size_t all_triangles);

}  // namespace rasterd
