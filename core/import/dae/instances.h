#pragma once
#include <map>
#include <vector>

#include "core/import/dae/nodes.h"

namespace rasterd::dae {

// The nodes whose morph weights a <source> gives.
using MorphedNodes = std::map<Element, std::vector<int32_t>>;

// Reads what the tree's instances draw, and appends nodes that hold it.
MorphedNodes AddInstances(const Document& document, const ModelFile& file, const NodeTree& tree,
                          Model& model);

}  // namespace rasterd::dae
