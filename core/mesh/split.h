#pragma once
#include <cstdint>
#include <functional>
#include <span>

#include "core/mesh/mesh.h"

namespace rasterd {

// `vertices` has the number that each of the piece's had, or is empty if the piece is the whole.
using PieceTaker =
    std::function<void(uint32_t group, Mesh piece, std::span<const uint32_t> vertices)>;

// Makes a mesh of the primitives of each group that has any, by rising group, and keeps their
// order. `groups` has an entry for each primitive; if it is empty, all are 0.
void SplitMesh(Mesh whole, std::span<const uint32_t> groups, const PieceTaker& take);

}  // namespace rasterd
