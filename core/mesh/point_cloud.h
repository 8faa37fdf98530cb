#pragma once
#include "core/mesh/mesh.h"

namespace rasterd {

// Estimates the point size at which the cloud reads as a surface, and makes its normals unit
// length. Normals that are mostly zero, as splat files have, are dropped. A cloud with neither
// normals nor colours gets normals, since it would be a flat silhouette.
void CompletePointCloud(Mesh& cloud);

}  // namespace rasterd
