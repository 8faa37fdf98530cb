#include "core/shade/layers.h"

#include <algorithm>
#include <numeric>

#include "core/base/error.h"
#include "core/shade/shader.h"

namespace rasterd {
namespace {

constexpr uint32_t kAllSamples = (1 << kBlockSamples) - 1;

// With multisampling, the four samples of a pixel are shaded together, as its first.
bool SharesShading(const Tile& tile) { return tile.layout->count > 1 && !ShadesEachSample(tile); }

// Lists fragments for the first `lanes` samples of a block, leaving out those with no value.
template <class SlotOf, class ValueOf>
void ListBlock(const SampleLayout& layout, int block, int lanes, const SlotOf& slot_of,
               const ValueOf& value_of, FragmentList& list) {
  const int pixel_bits = 2 * layout.block_bits;
  int count = list.count;
  for (int lane = 0; lane < lanes; ++lane) {
    const uint32_t value = value_of(lane);
    const int pixel = (block << pixel_bits) + (lane & ((1 << pixel_bits) - 1));
    list.slots[count] = slot_of(lane);
    list.tags[count] = tag::Make(pixel, lane >> pixel_bits, value);
    count += static_cast<int>(value != 0 && slot_of(lane) != kEmptySlot);
  }
  list.count = count;
}

// Moves the weights of a pixel's samples that show one primitive to the first of them.
void JoinEqualSamples(const Slot* slots, BlockSamples<int32_t>& weights) {
  for (int later = 4; later < kBlockSamples; ++later) {
    for (int lane = later % 4; lane < later; lane += 4) {
      const int32_t moved = slots[lane] == slots[later] ? weights[later] : 0;
      weights[lane] += moved;
      weights[later] -= moved;
    }
  }
}

}  // namespace

void Layers::Draw(const ShadeFrame& frame, Blending blending, Tile& tile, ShadeScratch& scratch) {
  blended_.clear();
  drew_mask_ = false;
  if (tile.Layered().empty()) return;
  scratch.planes.SetUp(frame, tile, scratch.seen.From(tile, tile.first_layered),
                       {&Surface::for_base_color, 0});
  FindCoverage(tile, tile.Layered(), [&](std::span<const CoveredBlock> blocks) {
    static_assert(kMostCoveredBlocks * kBlockSamples <= FragmentList::kCapacity);
    ThrowIfStopped(frame.stop);
    FragmentList& list = scratch.fragments.others;
    list.count = 0;
    candidates_.resize(blocks.size());
    const bool shares = SharesShading(tile);
    uint32_t count = 0;
    for (const CoveredBlock& block : blocks) {
      LayerBlock& layer = candidates_[count];
      layer.alphas = {};
      layer.slot = tile.first_layered + block.primitive;
      layer.block = block.block;
      uint32_t samples = KeepInFront(tile, block.depths, block.samples, layer);
      if (samples == 0) continue;
      ++count;
      if (shares) samples |= samples >> 4 | samples >> 8 | samples >> 12;
      ListBlock(
          *tile.layout, block.block, shares ? 4 : kBlockSamples,
          [slot = layer.slot](int) { return slot; },
          [=](int lane) { return (samples >> lane & 1) * count; }, list);
    }
    candidates_.resize(count);
    TestAlpha(frame, blending, tile, scratch);
  });
}

// Each fragment's value is its candidate's number, from 1.
void Layers::TestAlpha(const ShadeFrame& frame, Blending blending, Tile& tile,
                       ShadeScratch& scratch) {
  const int block_pixels = tile.layout->BlockPixels();
  const auto test_run = [&](const Surface& surface, const Run& run, const int32_t* tags) {
    RunColors colors;
    FindBaseColors({frame, tile, scratch.planes, surface, run}, colors);
    const bool masked = surface.material->alpha_mode == AlphaMode::kMask;
    const bool is_mask = masked || blending == Blending::kAsMask;
    const float cutoff = masked ? surface.material->alpha_cutoff : kBlendedCutoff;
    for (int i = 0; i < run.count; ++i) {
      LayerBlock& layer = candidates_[tag::Value(tags[i]) - 1];
      const int lane = tag::Sample(tags[i]) * block_pixels + (tags[i] & (block_pixels - 1));
      layer.alphas[lane] =
          is_mask ? static_cast<float>(colors.alpha[i] >= cutoff) : colors.alpha[i];
      layer.is_mask = is_mask;
    }
  };
  scratch.runs.ForEachRun(tile, scratch.planes, scratch.fragments.others, std::cref(test_run));

  const bool shares = SharesShading(tile);
  for (LayerBlock& layer : candidates_) {
    for (int lane = 4; shares && lane < kBlockSamples; lane += 4) {
      std::copy_n(layer.alphas.begin(), 4, &layer.alphas[lane]);
    }
    if (layer.is_mask) {
      DrawMask(layer, tile);
      drew_mask_ = true;
    } else {
      blended_.push_back(layer);
    }
  }
}

void Layers::SortByBlock() {
  block_ends_.assign(kTileBlocks, 0);
  for (const LayerBlock& layer : blended_) ++block_ends_[layer.block];
  std::exclusive_scan(block_ends_.begin(), block_ends_.end(), block_ends_.begin(), 0U);
  by_block_.resize(blended_.size());
  // Later primitives are more often on top.
  for (size_t i = blended_.size(); i-- > 0;)
    by_block_[block_ends_[blended_[i].block]++] = &blended_[i];
}

void Layers::ListWeightedFragments(const Tile& tile, FragmentList& list,
                                   const std::function<void()>& flush) {
  SortByBlock();
  const SampleLayout& layout = *tile.layout;
  const bool shares = SharesShading(tile);
  const auto make_room = [&] {
    if (list.count + kBlockSamples > FragmentList::kCapacity) flush();
  };
  const auto list_block = [&](int block) {
    const uint32_t first = block == 0 ? 0 : block_ends_[block - 1];
    const std::span layers(by_block_.data() + first, block_ends_[block] - first);
    for (LayerBlock* layer : layers) {
      if (drew_mask_) KeepInFront(tile, layer->depths, kAllSamples, *layer);
      if (tile.viewport->pipeline.depth_test) continue;
      layer->nearest = -1;
      for (float& depth : layer->depths) depth = depth < LayerBlock::kAbsent ? -1 : depth;
    }
    std::sort(layers.begin(), layers.end(), [](const LayerBlock* a, const LayerBlock* b) {
      return a->nearest != b->nearest ? a->nearest < b->nearest : a->slot > b->slot;
    });
    BlockSamples<int32_t> left;
    Composite(layers, kFullWeight / layout.count, left);

    for (const LayerBlock* layer : layers) {
      const BlockSamples<int32_t>& w = layer->weights;
      make_room();
      ListBlock(
          layout, block, shares ? 4 : kBlockSamples, [slot = layer->slot](int) { return slot; },
          [&](int i) { return shares ? w[i] + w[i + 4] + w[i + 8] + w[i + 12] : w[i]; }, list);
    }
    const Slot* slots = &tile.slots[size_t{kBlockSamples} * block];
    const bool edgeless = shares && std::equal(slots, slots + 12, slots + 4);
    if (shares && !edgeless) JoinEqualSamples(slots, left);
    make_room();
    ListBlock(
        layout, block, edgeless ? 4 : kBlockSamples, [&](int lane) { return slots[lane]; },
        [&](int i) {
          return edgeless ? left[i] + left[i + 4] + left[i + 8] + left[i + 12] : left[i];
        },
        list);
  };

  list.count = 0;
  const Box blocks = tile.Blocks();
  for (int row = 0; row <= blocks.bottom; ++row) {
    for (int column = 0; column <= blocks.right; ++column)
      list_block(row * kTileBlockSide + column);
  }
  flush();
}

}  // namespace rasterd
