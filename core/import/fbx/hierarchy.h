#pragma once
#include <vector>

#include "core/import/fbx/document.h"
#include "core/import/fbx/transform.h"
#include "core/scene/model.h"

namespace rasterd::fbx {

// What the reader keeps of a "Model" object beside its Node.
struct NodeSource {
  const Object* object;
  TransformPlaces places;
  Mat4 geometric;
  bool shows_geometry = true;  // a switch that neither the children nor an animation follow
  // A level of detail, whose visibility is the reader's choice and not the file's.
  bool is_level = false;
};

struct Hierarchy {
  std::vector<NodeSource> sources;  // for the first nodes of the model, in their order
  std::vector<int32_t> nodes;       // for each of the document's objects; Node::kRoot if it is none
};

// Adds a node, with no parts, for each "Model" object. Of levels of detail, only the finest shows.
Hierarchy ReadHierarchy(const Document& document, Model& model);

}  // namespace rasterd::fbx
