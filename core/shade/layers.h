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

// A tile's blended layers take bounded memory. If they are too many, Draw only counts them, and
// they are found again for a few blocks at a time. A sample depends on no other, so the result is
// the same.
class Layers {
 public:
  // Draws the tile's masked primitives into its samples, and keeps the blended fragments that are
  // in front. It overwrites the planes and the fragments.
  void Draw(const ShadeFrame& frame, Blending blending, Tile& tile, ShadeScratch& scratch);

  [[nodiscard]] bool HasBlended() const { return blended_ > 0 || too_many_; }

  // Composites each sample front to back, by depth and then with the later primitive on top. That
  // gives every fragment, opaque ones too, its share of the pixel, and then the order of shading
  // does not matter. Calls `flush` to empty the scratch's list of other fragments when it is full
  // and at the end. The planes must have been set up for shading all the tile's slots.
  void ListWeightedFragments(const ShadeFrame& frame, Tile& tile, ShadeScratch& scratch,
                             const std::function<void()>& flush);

 private:
  // Of those in `pixels`. Past `most` blended ones, it sets too_many_.
  void Find(const ShadeFrame& frame, Blending blending, const Box& pixels, size_t most, Tile& tile,
            ShadeScratch& scratch);
  // Cuts `blocks` into boxes whose layers fit, and calls visit(box, the most that it has).
  void ForEachPart(const Box& blocks, size_t most,
                   const std::function<void(const Box&, size_t)>& visit) const;
  void SortEachBlock();

  Buffer<LayerBlock> layers_;  // the blended ones, and then room for those that await their alpha
  size_t blended_ = 0;
  bool too_many_ = false;
  std::array<uint32_t, kTileBlocks> most_in_block_;  // counted only if there are too many
  Buffer<LayerKey> keys_;
  std::array<uint32_t, kTileBlocks> block_ends_;
};

}  // namespace rasterd
