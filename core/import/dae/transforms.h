#pragma once
#include <string_view>
#include <vector>

#include "core/import/dae/document.h"

namespace rasterd::dae {

// A transform element whose numbers an animation can replace.
struct NamedStep {
  std::string_view sid;
  size_t first;  // among the placement's numbers
  size_t count;
};

struct Transforms {
  NodePlacement placement;
  std::vector<NamedStep> steps;
};

// The transform elements of a <node>. One with too few numbers is left out, with a warning.
Transforms ReadTransforms(const Document& document, Element node, Warnings& warnings);

}  // namespace rasterd::dae
