#include "core/shade/layers.h"

#include <algorithm>
#include <numeric>

#include "core/base/error.h"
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

}  // namespace

void Layers::Draw(const ShadeFrame& frame, Blending blending, Tile& tile, ShadeScratch& scratch) {
  blended_ = 0;
  if (tile.Layered().empty()) return;
  scratch.planes.SetUp(frame, tile, scratch.seen.From(tile, tile.first_layered),
                       {&Surface::for_base_color, 0});
  bool drew_mask = false;
  FindCoverage(tile, tile.Layered(), [&](std::span<const CoveredBlock> blocks) {
    static_assert(kMostCoveredBlocks * kBlockSamples <= FragmentList::kCapacity);
    ThrowIfStopped();
    if (layers_.size() < blended_ + blocks.size()) layers_.resize(blended_ + blocks.size());
    LayerBlock* added = &layers_[blended_];
    FragmentList& wanted = scratch.fragments.others;
    const size_t count = FindLayers(frame, blending, tile, blocks, added, wanted);
    if (wanted.count > 0) FindAlphas(frame, tile, scratch, added);
    blended_ += DrawMasks({added, count}, tile, drew_mask);
  });
  if (drew_mask) HideBehindMasks(tile, {layers_.data(), blended_});
}

void Layers::SortEachBlock() {
  block_ends_.fill(0);
  for (size_t i = 0; i < blended_; ++i) ++block_ends_[layers_[i].block];
  std::exclusive_scan(block_ends_.begin(), block_ends_.end(), block_ends_.begin(), 0U);
  keys_.resize(blended_);
  // Later primitives are more often on top.
  for (size_t i = blended_; i-- > 0;) keys_[block_ends_[layers_[i].block]++] = KeyOf(layers_[i], i);
  LayerKey* first = keys_.data();
  for (const uint32_t end : block_ends_) {
    const std::span keys(first, keys_.data() + end);
    if (!std::ranges::is_sorted(keys, std::greater())) std::ranges::sort(keys, std::greater());
    first += keys.size();
  }
}

void Layers::ListWeightedFragments(const Tile& tile, FragmentList& list,
                                   const std::function<void()>& flush) {
  SortEachBlock();
  alignas(64) SampleWeights left;
  Composite(tile, layers_.data(), keys_.data(), block_ends_.data(), left);
  ListOpaque(tile, left, list);
  flush();
  // In drawing order, which keeps the fragments of a primitive together.
  for (size_t done = 0; done < blended_; flush()) {
    done += ListLayers(tile, {&layers_[done], blended_ - done}, list);
  }
}

}  // namespace rasterd
