#pragma once
#include <cstdint>
#include <span>

#include "core/shade/decals.h"
#include "core/shade/layer_weights.h"

namespace rasterd {

// Puts each blended layer that is a decal on another just in front of it. The layers, keys and
// ends are as for Composite. Returns whether any depth has changed, and so the order.
bool LiftDecals(const DecalRule& decals, const Tile& tile, LayerBlock* layers, const LayerKey* keys,
                std::span<const uint32_t> block_ends);

}  // namespace rasterd
