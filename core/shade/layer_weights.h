#pragma once
#include <array>
#include <bit>
#include <cstdint>
#include <span>

#include "core/shade/layer_blocks.h"

// Blending: each fragment's share of its pixel, by the "over" of Porter and Duff, "Compositing
// digital images". Fragments are kept until all are known, as in Carpenter's A-buffer.
namespace rasterd {

// Stands for a layer by its number. The greater key is the nearer, and then the later.
enum class LayerKey : uint64_t {};

// The depth must be negative.
inline LayerKey KeyOf(float depth, size_t number) {
  return LayerKey{uint64_t{std::bit_cast<uint32_t>(depth)} << 32 | number};
}

// Puts the nearest first. It can be stopped.
void SortKeys(std::span<LayerKey> keys);

using SampleWeights = std::array<int32_t, kTileSamples>;

// Shares out the weight of each sample of `blocks` among the layers from the front, and leaves the
// rest in `left`. `keys` has those of each block in falling order, up to its entry in `block_ends`.
// Of equal depths the first is on top. It uses up the depths.
void Composite(const Tile& tile, const Box& blocks, LayerBlock* layers, const LayerKey* keys,
               const uint32_t* block_ends, SampleWeights& left);

// These two fill `list` with the fragments that have any weight: those of the tile's own samples,
// and those of as many of the layers as fit, whose number is returned.
void ListOpaque(const Tile& tile, const SampleWeights& weights, FragmentList& list);
size_t ListLayers(const Tile& tile, std::span<const LayerBlock> layers, FragmentList& list);

}  // namespace rasterd
