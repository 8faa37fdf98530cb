#pragma once
#include <span>

#include "core/import/fbx/animations.h"
#include "core/import/import.h"

namespace rasterd::fbx {

// Gives the nodes their meshes, each with the node's own materials, skin and morph weights. A node
// that no take can show gets none.
WeightPlaces AddInstances(const Document& document, const ModelFile& file,
                          const Hierarchy& hierarchy, std::span<const Take> takes, Model& model);

}  // namespace rasterd::fbx
