#pragma once
#include <vector>

#include "core/import/dae/document.h"

namespace rasterd::dae {

// An <instance_geometry> or <instance_controller> in one copy of its node.
struct MeshInstance {
  Element element;
  int32_t node;
};

// Where a model's first nodes come from. They are in the order of a walk, with the scene first and
// a copy for each <instance_node>, so a node's descendants follow it.
struct NodeTree {
  std::vector<Element> elements;
  std::vector<int32_t> ends;  // of each node's descendants
  std::vector<MeshInstance> instances;
};

// Gives the model the nodes and the cameras of the file's scene, but no parts.
NodeTree ReadNodes(const Document& document, Model& model);

}  // namespace rasterd::dae
