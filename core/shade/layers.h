#pragma once
#include <array>
#include <cstdint>
#include <functional>

#include "core/base/buffer.h"
#include "core/raster/tile.h"
#include "core/shade/fragments.h"
#include "core/shade/layer_blocks.h"
#include "core/shade/layer_weights.h"
#include "core/shade/planes.h"
#include "core/shade/shade_frame.h"

// Surfaces whose alpha decides what they hide. They are drawn after the opaque ones.
namespace rasterd {

// One thread's working memory for shading a tile.
struct ShadeScratch {
  Planes planes;
  SeenSlots seen;
  RunMaker runs;
  TileFragments fragments;
};

class Layers {
 public:
  // Draws the tile's masked primitives into its samples, and keeps the blended fragments that are
  // in front. It overwrites the planes and the fragments.
  void Draw(const ShadeFrame& frame, Blending blending, Tile& tile, ShadeScratch& scratch);

  [[nodiscard]] bool HasBlended() const { return blended_ > 0; }

  // Composites each sample front to back, by depth and then with the later primitive on top. That
  // gives every fragment, opaque ones too, its share of the pixel, and then the order of shading
  // does not matter. Calls `flush` to empty `list` when it is full and at the end.
  void ListWeightedFragments(const Tile& tile, FragmentList& list,
                             const std::function<void()>& flush);

 private:
  void SortEachBlock();

  Buffer<LayerBlock> layers_;  // the blended ones, and then room for those that await their alpha
  size_t blended_ = 0;
  Buffer<LayerKey> keys_;
  std::array<uint32_t, kTileBlocks> block_ends_;
};

}  // namespace rasterd
