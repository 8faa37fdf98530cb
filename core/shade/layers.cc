#include "core/shade/layers.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "core/base/error.h"
#include "core/shade/blended_decals.h"
#include "core/shade/shader.h"

namespace rasterd {
namespace {

// For the fragments that FindLayers has listed.
void FindAlphas(const ShadeFrame& frame, const Tile& tile, ShadeScratch& scratch,
                LayerBlock* layers) {
  const int block_pixels = tile.layout->BlockPixels();
  const auto find_run = [&](const Surface& surface, const Run& run, const int32_t* tags) {
    RunColors colors;
    FindBaseColors({frame, tile, scratch.planes, surface, run}, colors);
    for (int i = 0; i < run.count; ++i) {
      const int lane = tag::Sample(tags[i]) * block_pixels + (tags[i] & (block_pixels - 1));
      layers[tag::Value(tags[i])].amounts[lane] = colors.alpha[i];
    }
  };
  scratch.runs.ForEachRun(tile, scratch.planes, scratch.fragments.others, std::cref(find_run));
}

// 12 MiB, which hold 256 surfaces over a whole tile.
constexpr size_t kFewLayers = 1 << 16;

// Many small primitives would be set up again for each part, so they get more: in proportion to
// what they take anyway.
size_t MostLayers(const Tile& tile) { return std::max(kFewLayers, 2 * tile.Layered().size()); }

Box PixelsOf(const Tile& tile, const Box& blocks) {
  const int side = 1 << tile.layout->block_bits;
  const int left = tile.pixels.left + blocks.left * side;
  const int top = tile.pixels.top + blocks.top * side;
  return Box{left, top, left + blocks.Width() * side - 1, top + blocks.Height() * side - 1}.Within(
      tile.pixels);
}

}  // namespace

void Layers::Draw(const ShadeFrame& frame, Blending blending, Tile& tile, ShadeScratch& scratch) {
  blended_ = 0;
  too_many_ = false;
  if (tile.Layered().empty()) return;
  scratch.planes.SetUp(frame, tile, scratch.seen.From(tile, tile.first_layered),
                       {&Surface::for_base_color, 0});
  Find(frame, blending, tile.pixels, MostLayers(tile), tile, scratch);
}

void Layers::Find(const ShadeFrame& frame, Blending blending, const Box& pixels, size_t most,
                  Tile& tile, ShadeScratch& scratch) {
  // Growing by steps would copy for longer than a stop may wait.
  if (most > std::max(kFewLayers, layers_.capacity())) {
    layers_ = Buffer<LayerBlock>();
    layers_.reserve(most);
  }
  const DecalRule decals(frame.list, frame.viewport);
  bool drew_mask = false;
  FindCoverage(tile, pixels, tile.Layered(), [&](std::span<const CoveredBlock> blocks) {
    static_assert(kMostCoveredBlocks * kBlockSamples <= FragmentList::kCapacity);
    ThrowIfStopped();
    if (blended_ + blocks.size() > most) {
      too_many_ = true;
      blending = Blending::kLeaveOut;
      most_in_block_.fill(0);
      for (; blended_ > 0; --blended_) ++most_in_block_[layers_[blended_ - 1].block];
    }
    if (blending == Blending::kLeaveOut) {
      for (const CoveredBlock& block : blocks) ++most_in_block_[block.block];
    }
    if (const size_t size = blended_ + blocks.size(); layers_.size() < size) {
      layers_.reserve(std::min(std::bit_ceil(size), kFewLayers));
      layers_.resize(size);
    }
    LayerBlock* added = &layers_[blended_];
    FragmentList& wanted = scratch.fragments.others;
    const size_t count = FindLayers(frame, decals, blending, tile, blocks, added, wanted);
    if (wanted.count > 0) FindAlphas(frame, tile, scratch, added);
    blended_ += DrawMasks(decals, {added, count}, tile, drew_mask);
  });
  if (drew_mask) HideBehindMasks(decals, tile, {layers_.data(), blended_});
}

void Layers::ForEachPart(const Box& blocks, size_t most,
                         const std::function<void(const Box&, size_t)>& visit) const {
  size_t count = 0;
  for (int row = blocks.top; row <= blocks.bottom; ++row) {
    const uint32_t* counts = most_in_block_.data() + size_t{kTileBlockSide} * row;
    count = std::accumulate(counts + blocks.left, counts + blocks.right + 1, count);
  }
  if (count <= most || blocks.Width() * blocks.Height() == 1) {
    visit(blocks, count);
    return;
  }
  Box first = blocks;
  Box second = blocks;
  if (blocks.Height() > 1) {
    second.top += blocks.Height() / 2;
    first.bottom = second.top - 1;
  } else {
    second.left += blocks.Width() / 2;
    first.right = second.left - 1;
  }
  ForEachPart(first, most, visit);
  ForEachPart(second, most, visit);
}

void Layers::SortEachBlock() {
  block_ends_.fill(0);
  for (size_t i = 0; i < blended_; ++i) ++block_ends_[layers_[i].block];
  std::exclusive_scan(block_ends_.begin(), block_ends_.end(), block_ends_.begin(), 0U);
  keys_.resize(blended_);
  // Later primitives are more often on top.
  for (size_t i = blended_; i-- > 0;)
    keys_[block_ends_[layers_[i].block]++] = KeyOf(layers_[i].nearest, i);
  LayerKey* first = keys_.data();
  for (const uint32_t end : block_ends_) {
    const std::span keys(first, keys_.data() + end);
    if (!std::ranges::is_sorted(keys, std::greater())) {
      ThrowIfStopped();
      SortKeys(keys);
    }
    first += keys.size();
  }
}

void Layers::ListWeightedFragments(const ShadeFrame& frame, Tile& tile, ShadeScratch& scratch,
                                   const std::function<void()>& flush) {
  FragmentList& list = scratch.fragments.others;
  alignas(64) SampleWeights left;
  const DecalRule decals(frame.list, frame.viewport);
  const bool may_have_decals = frame.viewport.pipeline.depth_test && !tile.Layered().empty() &&
                               tile.Layered().front()->item != tile.Layered().back()->item;
  const auto list_layers = [&](const Box& blocks) {
    SortEachBlock();
    // A second round puts a decal on a decal back on top.
    for (int round = 0; round < 2 && may_have_decals; ++round) {
      if (!LiftDecals(decals, tile, layers_.data(), keys_.data(), block_ends_)) break;
      SortEachBlock();
    }
    Composite(tile, blocks, layers_.data(), keys_.data(), block_ends_.data(), left);
    // In drawing order, which keeps the fragments of a primitive together.
    for (size_t done = 0; done < blended_; flush()) {
      ThrowIfStopped();
      done += ListLayers(tile, {&layers_[done], blended_ - done}, list);
    }
  };
  constexpr Box kAllBlocks = {0, 0, kTileBlockSide - 1, kTileBlockSide - 1};
  if (too_many_) {
    // The masks are in the tile by now, and drawing them again changes nothing.
    ForEachPart(kAllBlocks, MostLayers(tile), [&](const Box& blocks, size_t count) {
      blended_ = 0;
      // A batch takes room even if it turns out to be hidden.
      const size_t room = count + kMostCoveredBlocks;
      if (count > 0) Find(frame, Blending::kKeep, PixelsOf(tile, blocks), room, tile, scratch);
      list_layers(blocks);
    });
  } else {
    list_layers(kAllBlocks);
  }
  ListOpaque(tile, left, list);
  flush();
}

}  // namespace rasterd
