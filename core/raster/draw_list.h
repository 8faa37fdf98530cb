#pragma once
#include <cstdint>
#include <span>
#include <vector>

#include "core/raster/pipeline.h"
#include "core/scene/scene.h"

namespace rasterd {

// What the stages derive from an item, whatever the camera.
struct Draw {
  uint64_t first_vertex;     // among all transformed vertices, in whole groups
  uint32_t first_primitive;  // one less than the id of its first primitive
  int8_t front_sign;         // of Primitive::area on its front faces
  int8_t culled_sign;        // of Primitive::area on the faces that are culled, or 0
  bool layered;
  bool culls_twins;  // it has both twins, whose backs are culled, and triangles that have none
  float size;        // the diagonal of its box in the world, if the list has a layered item
};

// A scene's items, numbered. The items must outlive it.
struct DrawList {
  // Throws if the items have more primitives than ids can number.
  DrawList(std::span<const Item> scene_items, Cull cull);

  std::span<const Item> items;
  std::vector<Draw> draws;  // one for each item, and a last one that holds the totals

  // The item that holds a vertex, or a primitive counted from 0.
  [[nodiscard]] size_t ItemOfVertex(uint64_t vertex) const;
  [[nodiscard]] size_t ItemOfPrimitive(uint64_t primitive) const;
};

}  // namespace rasterd
