#pragma once
#include <span>

#include "core/import/threemf/paint.h"
#include "core/mesh/mesh.h"

namespace rasterd {

// Both have an entry for each triangle of a painted mesh.
struct PaintedPieces {
  Buffer<uint8_t> filaments;  // from 1; 0 if unpainted
  Buffer<uint32_t> sources;   // the triangle that it was cut from; empty if none was cut
  bool damaged = false;
};

// Cuts the triangles of a mesh, which has only positions, as their codes say. If any is cut, the
// mesh gets the normals that it would have had whole, and no vertex lies within a neighbour's edge.
PaintedPieces CutAlongPaint(Mesh& mesh, std::span<const PaintCode> codes);

}  // namespace rasterd
