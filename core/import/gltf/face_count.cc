#include "core/import/gltf/face_count.h"

#include "core/mesh/polygons.h"

namespace rasterd::gltf {

Topology TopologyOf(size_t mode) {
  if (mode == kPoints) return Topology::kPoints;
  return mode < kTriangles ? Topology::kLines : Topology::kTriangles;
}

FaceCounts CountFaces(const Field& root, const Field& primitive) {
  const Field json = primitive.Muted();
  FaceCounts counts;
  json.Attempt(kLeftOut, [&] {
    size_t mode = json["mode"] ? json["mode"].IndexBelow(kModeCount) : size_t{kTriangles};
    if (mode == kStrip && json.Extension("KHR_draco_mesh_compression")) mode = kTriangles;
    const bool by_indices = mode != kPoints && json["indices"].Number(-1) != -1;
    const Field accessor = by_indices ? json["indices"] : json["attributes"]["POSITION"];
    if (!accessor) return;
    const size_t corners = root.Muted()["accessors"].At(accessor)["count"].Count();
    const Topology topology = TopologyOf(mode);
    counts[topology] = mode == kLines || mode == kTriangles
                           ? corners / static_cast<size_t>(topology)
                       : mode == kLineLoop && corners > 1 ? corners
                                                          : PrimitivesOfFace(corners, topology);
  });
  return counts;
}

}  // namespace rasterd::gltf
