#pragma once
#include "core/import/gltf/field.h"
#include "core/mesh/face_numbers.h"

namespace rasterd::gltf {

enum Mode { kPoints, kLines, kLineLoop, kLineStrip, kTriangles, kStrip, kFan, kModeCount };

Topology TopologyOf(size_t mode);

// The triangles or lines that a primitive's accessors declare, or the vertices of one of points.
// It reads no data and reports no defect, so it suits a primitive that is not drawn.
FaceCounts CountFaces(const Field& root, const Field& primitive);

}  // namespace rasterd::gltf
