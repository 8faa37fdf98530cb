#pragma once
#include <cstdint>
#include <span>
#include <vector>

#include "core/import/gltf/field.h"

namespace rasterd::gltf {

// The document's nodes, with parents before their children and the scene's first. All but `order`
// go by the document's numbers.
struct Tree {
  std::vector<size_t> order;
  std::vector<int32_t> places;  // in `order`
  std::vector<int32_t> parents;
  std::vector<bool> in_scene;
};

// A node with several parents keeps one, in the scene if it can. A cycle with no root is a Defect.
Tree ReadTree(const Field& root, std::span<const Field> nodes);

}  // namespace rasterd::gltf
