#pragma once
#include <functional>
#include <optional>

#include "core/import/dae/document.h"

namespace rasterd::dae {

// The corners of a <triangles>, <polylist> or the like. Strips and fans are taken apart, and holes
// are bridged.
struct Corners {
  size_t stride = 1;
  Buffer<uint32_t> indices;  // `stride` of them for each corner
  Buffer<uint32_t> sizes;    // the corners of each polygon or line

  [[nodiscard]] size_t Count() const { return indices.size() / stride; }
};

// Nothing if the element holds no primitives.
std::optional<Topology> TopologyOf(Element element);

// Gives the position of the corner with these indices.
using CornerPosition = std::function<Vec3(const uint32_t* indices)>;

// What the lists hold counts, and not what the element's `count` says.
Corners ReadCorners(const Document& document, Element element, const CornerPosition& position_of,
                    Warnings& warnings);

}  // namespace rasterd::dae
