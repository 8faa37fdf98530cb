#include "core/import/recentre_items.h"

#include <map>
#include <utility>

#include "core/import/recentre.h"
#include "core/mesh/vertices.h"

namespace rasterd {

void RecentreItems(std::span<Item> items) {
  // Nearer than this, the rounding is not worth a copy of the mesh.
  constexpr double kFarInSizes = 256;
  struct Moved {
    std::shared_ptr<const Mesh> mesh;
    Vec3 origin = {0, 0, 0};
  };
  std::map<std::shared_ptr<const Mesh>, Moved> moved_meshes;
  for (Item& item : items) {
    const Bounds& box = item.mesh->bounds;
    if (box.IsEmpty() || Length(box.Centre()) <= kFarInSizes * Length(box.Size())) continue;
    Moved& moved = moved_meshes[item.mesh];
    if (!moved.mesh) {
      const Mesh& mesh = *item.mesh;
      Mesh copy = {
          .topology = mesh.topology,
          .indices = MakeBuffer(mesh.indices.size(), [&](size_t i) { return mesh.indices[i]; }),
          .point_size = mesh.point_size,
          .faces = mesh.faces};
      GatherVertices(mesh, IndicesInOrder(mesh.positions.size()), copy);
      Recentred placed = Recentre(std::move(copy.positions));
      copy.positions = std::move(placed.positions);
      moved = {FinishMesh(std::move(copy)), placed.origin};
    }
    item.mesh = moved.mesh;
    item.transform = item.transform * Translation(moved.origin);
  }
}

}  // namespace rasterd
