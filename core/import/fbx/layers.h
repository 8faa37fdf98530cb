#pragma once
#include <vector>

#include "core/import/fbx/tree.h"
#include "core/import/polygon_mesh.h"

// A mesh's layer elements give values to its corners, its points, its polygons or all of it.
namespace rasterd::fbx {

// What the polygons of one slot are drawn with, as places among a node's materials and textures.
struct SlotSource {
  int32_t material = 0;
  // Version 6 may give textures to polygons. Each has the name of the property that it drives.
  std::vector<std::pair<std::string_view, int32_t>> textures;
};

// For each corner, the place of its value in the element. `indices` names the element's own list of
// places. Empty if the element has no values for corners.
Buffer<uint32_t> IdsOfCorners(const Tree& tree, const Record& element, std::string_view indices,
                              const PolygonMesh& mesh);

// Fills the mesh's slots, and returns what each stands for.
std::vector<SlotSource> ReadSlots(const Tree& tree, const Record& geometry, PolygonMesh& mesh);

}  // namespace rasterd::fbx
