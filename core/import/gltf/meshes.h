#pragma once
#include <vector>

#include "core/import/gltf/document.h"
#include "core/scene/model.h"

namespace rasterd::gltf {

// The parts of each of the document's meshes; none for those that are not `wanted`. Primitives with
// the same accessors share one mesh, and so the first one's face numbers.
std::vector<std::vector<Part>> ReadMeshes(Document& document, const std::vector<bool>& wanted);

}  // namespace rasterd::gltf
