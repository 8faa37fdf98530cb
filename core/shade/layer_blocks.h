#pragma once
#include <array>
#include <cstdint>
#include <span>

#include "core/raster/tile.h"
#include "core/shade/decals.h"
#include "core/shade/fragments.h"
#include "core/shade/shade_frame.h"

// The per-sample tests of masked and blended surfaces, a block at a time.
namespace rasterd {

// What becomes of blended surfaces.
enum class Blending { kKeep, kAsMask, kLeaveOut };

// With multisampling, the four samples of a pixel are shaded together, as its first.
inline bool SharesShading(const Tile& tile) {
  return tile.layout->count > 1 && !ShadesEachSample(tile);
}

// What one masked or blended primitive covers of one block.
struct alignas(64) LayerBlock {
  static constexpr float kAbsent = 1;  // the depth of a sample that it does not show at

  std::array<float, kBlockSamples> depths;
  std::array<float, kBlockSamples> amounts;  // its alphas, until Composite makes them weights
  Slot slot;
  uint32_t item;  // of its primitive
  int32_t block;
  float nearest, farthest;  // no depth lies outside these; the first is negative
  float cutoff;             // of a mask
  float slack;              // DecalRule::Slack of its primitive
  bool is_mask;
};

// The depth test against one of the tile's samples, for a primitive out of drawing order.
bool IsInFront(const DecalRule& decals, const Tile& tile, Slot slot, float depth, int sample);

// Writes a layer for each block that passes that test anywhere, and returns how many they are.
// Where the alpha is not the material's own, it is left to the caller: `wanted` gets those
// fragments, each with its layer's number as its value.
size_t FindLayers(const ShadeFrame& frame, const DecalRule& decals, Blending blending,
                  const Tile& tile, std::span<const CoveredBlock> blocks, LayerBlock* layers,
                  FragmentList& wanted);

// Once the alphas are known: draws the masks into the tile, and moves the blended layers that show
// at all to the front. Returns how many those are. Sets `drew_mask` if there was a mask.
size_t DrawMasks(const DecalRule& decals, std::span<LayerBlock> layers, Tile& tile,
                 bool& drew_mask);

// Takes from blended layers the samples that masks have hidden since.
void HideBehindMasks(const DecalRule& decals, const Tile& tile, std::span<LayerBlock> layers);

}  // namespace rasterd
