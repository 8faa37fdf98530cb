#pragma once
#include <array>
#include <cstdint>
#include <functional>
#include <vector>

#include "core/base/buffer.h"
#include "core/raster/tile.h"
#include "core/shade/fragments.h"
#include "core/shade/layer_blocks.h"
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

// In a buffer that cannot blend, a blended surface counts where its alpha is at least this.
inline constexpr float kBlendedCutoff = 0.5F;

enum class Blending { kKeep, kAsMask };

class Layers {
 public:
  // Draws the tile's masked primitives into its samples, and keeps the blended fragments that are
  // in front. It overwrites the planes and the fragments.
  void Draw(const ShadeFrame& frame, Blending blending, Tile& tile, ShadeScratch& scratch);

  [[nodiscard]] bool HasBlended() const { return !blended_.empty(); }

  // Composites each sample front to back, by depth and then with the later primitive on top. That
  // gives every fragment, opaque ones too, its share of the pixel, and then the order of shading
  // does not matter. Calls `flush` to empty `list` when it is full and at the end.
  void ListWeightedFragments(const Tile& tile, FragmentList& list,
                             const std::function<void()>& flush);

 private:
  void TestAlpha(const ShadeFrame& frame, Blending blending, Tile& tile, ShadeScratch& scratch);
  void SortByBlock();

  Buffer<LayerBlock> candidates_;  // waiting for their alpha
  Buffer<LayerBlock> blended_;
  bool drew_mask_ = false;  // which may hide what was kept before it
  Buffer<LayerBlock*> by_block_;
  std::vector<uint32_t> block_ends_;
};

}  // namespace rasterd
