#include "core/raster/tile.h"

#include <algorithm>

#include "core/base/dispatch.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/raster/tile.cc"
#include <hwy/foreach_target.h>

#include "core/raster/coverage-inl.h"
#include "core/raster/whole_tile-inl.h"

// What is done with covered samples: the three sinks of coverage-inl.h.
HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {
namespace {

// The depth test. It is less-than, so the earlier primitive wins a tie.
class DepthSink {
 public:
  explicit DepthSink(Tile& tile) : tile_(&tile), depth_test_(tile.viewport->pipeline.depth_test) {}

  HWY_INLINE void Take(int primitive, size_t sample, IntMask covered, Floats depth) const {
    const Floats stored = Load(&tile_->depths[sample]);
    const Floats offered = hn::IfThenElse(ForFloats(covered), depth, Splat(1.0F));
    const FloatMask wins = offered < (depth_test_ ? stored : Splat(kFarDepth));
    Store(depth_test_ ? hn::Min(offered, stored) : hn::IfThenElse(wins, offered, stored),
          &tile_->depths[sample]);
    StoreWhere(Splat(primitive + 1), ForInts(wins), &tile_->slots[sample]);
  }

 private:
  Tile* tile_;
  bool depth_test_;  // without it, only the far plane stops a sample
};

class CountSink {
 public:
  explicit CountSink(int32_t* counts) : counts_(counts) {}

  HWY_INLINE void Take(int /*primitive*/, size_t sample, IntMask covered, Floats depth) const {
    const IntMask counted = hn::And(covered, ForInts(depth < Splat(kFarDepth)));
    Store(Load(counts_ + sample) - hn::VecFromMask(kI, counted), counts_ + sample);
  }

 private:
  int32_t* counts_;
};

struct CoveredBlocks {
  using Take = std::function<void(std::span<const CoveredBlock>)>;
  explicit CoveredBlocks(const Take& taker) : take(taker) {}

  const Take& take;
  size_t count = 0;
  std::array<CoveredBlock, kMostCoveredBlocks> blocks;

  void Flush() {
    if (count > 0) take({blocks.data(), count});
    count = 0;
  }
};

class ListSink {
 public:
  explicit ListSink(CoveredBlocks& list) : list_(&list) {}

  HWY_INLINE void Take(int primitive, size_t sample, IntMask covered, Floats depth) const {
    const auto lane = static_cast<int>(sample % kBlockSamples);
    CoveredBlock& block = list_->blocks[list_->count];
    block.samples = (lane == 0 ? 0 : block.samples) | BitsOfMask(covered) << lane;
    Store(depth, &block.depths[lane]);
    if (lane + kLanes < kBlockSamples || block.samples == 0) return;
    block.primitive = primitive;
    block.block = static_cast<int32_t>(sample / kBlockSamples);
    if (++list_->count == list_->blocks.size()) list_->Flush();
  }

 private:
  CoveredBlocks* list_;
};

// Calls visit(sample) with the first of each vector. Shading reads whole groups of four blocks.
template <class Visit>
HWY_INLINE void ForEachSampleVector(const Tile& tile, const Visit& visit) {
  const Box blocks = tile.Blocks();
  const size_t row_samples = size_t{kBlockSamples} * ((blocks.right | 3) + 1);
  for (int row = 0; row <= blocks.bottom; ++row) {
    const size_t first = size_t{kTileBlockSide} * kBlockSamples * row;
    for (size_t sample = first; sample < first + row_samples; sample += kLanes) visit(sample);
  }
}

void Clear(Tile& tile) {
  ForEachSampleVector(tile, [&](size_t sample) HWY_ATTR {
    Store(Splat(kFarDepth), &tile.depths[sample]);
    Store(Splat(kEmptySlot), &tile.slots[sample]);
  });
}

void Fill(Tile& tile, const WholeTileTriangle& triangle) {
  const SampleLayout& layout = *tile.layout;
  const Plane plane = triangle.depth.InLanes();
  const Ints slot = Splat(triangle.slot);
  ForEachSampleVector(tile, [&](size_t sample) HWY_ATTR {
    Store(DepthIn(layout, plane, sample / kBlockSamples, sample % kBlockSamples),
          &tile.depths[sample]);
    Store(slot, &tile.slots[sample]);
  });
}

}  // namespace

void DrawOpaque(Tile& tile, BlockCounts* counts) {
  for (const Primitive* primitive :
       tile.Opaque().first(std::min<size_t>(tile.Opaque().size(), SmallTriangles::kSize))) {
    __builtin_prefetch(primitive);
  }
  const WholeTileTriangle whole =
      counts == nullptr ? FindWholeTileTriangle(tile) : WholeTileTriangle();
  tile.only_opaque = whole.slot;
  if (whole.slot != kEmptySlot) {
    Fill(tile, whole);
    return;
  }
  Clear(tile);
  Rasterizer rasterizer(tile, tile.pixels, DepthSink(tile), counts);
  if (tile.Opaque().size() > 1) rasterizer.AddOccluders(tile.occluders);
  rasterizer.Draw(tile.Opaque());
}

void FindCoverage(const Tile& tile, const Box& within, std::span<const Primitive* const> primitives,
                  const std::function<void(std::span<const CoveredBlock>)>& take) {
  CoveredBlocks list(take);
  Rasterizer(tile, within, ListSink(list), nullptr).Draw(primitives);
  list.Flush();
}

void CountCoverage(const Tile& tile, std::span<const Primitive* const> primitives,
                   std::array<int32_t, kTileSamples>& counts) {
  Rasterizer(tile, tile.pixels, CountSink(counts.data()), nullptr).Draw(primitives);
}

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rasterd {

void Tile::Load(const Viewport& frame_viewport, const Bins& bins, int tile_index) {
  viewport = &frame_viewport;
  index = tile_index;
  pixels = viewport->PixelsOfTile(index);
  layout = viewport->layout;
  only_opaque = kEmptySlot;
  primitives.clear();
  primitives.push_back(nullptr);
  bins.Collect(List::kOpaque, index, primitives);
  first_layered = static_cast<Slot>(primitives.size());
  bins.Collect(List::kLayered, index, primitives);
  occluders.clear();
  bins.Collect(List::kOccluders, index, occluders);
}

void DrawOpaque(Tile& tile, BlockCounts* counts) { RASTERD_DISPATCH(DrawOpaque)(tile, counts); }

void FindCoverage(const Tile& tile, const Box& within, std::span<const Primitive* const> primitives,
                  const std::function<void(std::span<const CoveredBlock>)>& take) {
  RASTERD_DISPATCH(FindCoverage)(tile, within, primitives, take);
}

void CountCoverage(const Tile& tile, std::span<const Primitive* const> primitives,
                   std::array<int32_t, kTileSamples>& counts) {
  RASTERD_DISPATCH(CountCoverage)(tile, primitives, counts);
}

}  // namespace rasterd
#endif
