#pragma once
#include <map>
#include <span>
#include <vector>

#include "core/import/fbx/hierarchy.h"
#include "core/import/fbx/tracks.h"

namespace rasterd::fbx {

// One of a node's morph weights.
struct WeightPlace {
  int32_t node;
  size_t weight;
};

// By the object and the property that they follow.
using WeightPlaces = std::map<std::pair<const Object*, std::string_view>, std::vector<WeightPlace>>;

// Adds each take that has keys to move, morph or hide anything.
void AddAnimations(const Document& document, const Hierarchy& hierarchy,
                   std::span<const Take> takes, const WeightPlaces& weights, Model& model);

}  // namespace rasterd::fbx
