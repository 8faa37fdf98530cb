#pragma once
#include <array>
#include <cstdint>
#include <span>

#include "core/raster/tile.h"

// The per-sample arithmetic of masked and blended surfaces, a block at a time.
namespace rasterd {

template <class T>
using BlockSamples = std::array<T, kBlockSamples>;

// What one masked or blended primitive covers of one block.
struct alignas(64) LayerBlock {
  static constexpr float kAbsent = 1;  // the depth of a sample that it does not show at

  BlockSamples<float> depths;
  BlockSamples<float> alphas;
  BlockSamples<int32_t> weights;  // set by Composite
  Slot slot;
  int32_t block;
  float nearest;  // of the depths
  bool is_mask;
};

// The depth test against one of the tile's samples, for a primitive out of drawing order.
bool IsInFront(const Tile& tile, Slot slot, float depth, int sample);

// Gives the layer `depths` at those of `samples`, a bit for each, that pass that test, and makes it
// absent elsewhere. Returns the samples that passed.
uint32_t KeepInFront(const Tile& tile, const BlockSamples<float>& depths, uint32_t samples,
                     LayerBlock& layer);

// Writes the layer to the tile's samples where it is in front and its alpha is not zero.
void DrawMask(LayerBlock& layer, Tile& tile);

// Shares out `sample_weight` at each sample among the layers of one block, from the front, and
// leaves the rest in `left`. It is quickest if they come in that order, and of equal depths the
// first is on top. It uses up their depths.
void Composite(std::span<LayerBlock* const> layers, int32_t sample_weight,
               BlockSamples<int32_t>& left);

}  // namespace rasterd
