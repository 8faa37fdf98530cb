#pragma once
#include "core/import/marks/placed_mesh.h"

// Each search gives one kind of FaceMarks. It looks at a sample first, which is all that an
// ordinary model pays for.
namespace rasterd {

// These two take meshes of triangles. `all_triangles` counts those of the whole
// model, among which the sample is shared.
void MarkTwins(PlacedMeshes meshes, size_t all_triangles);
void MarkDecals(PlacedMeshes meshes);

// Takes all that a model shows, with its twins marked.
void MarkBackdrops(PlacedMeshes meshes, Vec3 up);

}  // namespace rasterd
