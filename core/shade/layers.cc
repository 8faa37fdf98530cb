#include "core/shade/layers.h"

#include <algorithm>
#include <bit>
#include <numeric>

#include "core/base/error.h"
#include "core/shade/shader.h"

namespace rasterd {
namespace {

bool HasBit(uint32_t bits, int bit) { return (bits >> bit & 1) != 0; }

}  // namespace

bool IsInFront(const Tile& tile, Slot slot, float depth, int sample) {
  const Slot other = tile.slots[sample];
  if (other == kEmptySlot) return depth < kFarDepth;
  const auto is_earlier = [&] { return tile.primitives[slot]->id < tile.primitives[other]->id; };
  if (!tile.viewport->pipeline.depth_test) return depth < kFarDepth && !is_earlier();
  return depth < tile.depths[sample] || (depth == tile.depths[sample] && is_earlier());
}

void Layers::Draw(const ShadeFrame& frame, Blending blending, Tile& tile, ShadeScratch& scratch) {
  blended_.clear();
  if (tile.Layered().empty()) return;
  scratch.planes.SetUp(frame, tile, scratch.seen.From(tile, tile.first_layered),
                       {&Surface::for_base_color, 0});
  FindCoverage(tile, tile.Layered(), [&](std::span<const CoveredBlock> blocks) {
    ThrowIfStopped(frame.stop);
    candidates_.clear();
    scratch.fragments.others.count = 0;
    for (const CoveredBlock& block : blocks) AddCandidates(tile, block, scratch.fragments.others);
    TestAlpha(frame, blending, tile, scratch);
  });
}

void Layers::AddCandidates(const Tile& tile, const CoveredBlock& block, FragmentList& list) {
  static_assert(kMostCoveredBlocks * kBlockSamples <= FragmentList::kCapacity);
  const SampleLayout& layout = *tile.layout;
  const bool each_sample = ShadesEachSample(tile);
  const int block_pixels = layout.BlockPixels();
  const auto add = [&](const Fragment& fragment, int sample) {
    list.Add(fragment.slot, tag::Make(fragment.pixel, sample, candidates_.size()));
    candidates_.push_back(fragment);
  };
  for (int in_block = 0; in_block < block_pixels; ++in_block) {
    Fragment fragment{.slot = tile.first_layered + block.primitive,
                      .pixel = static_cast<uint16_t>(block.block * block_pixels + in_block)};
    for (int sample = 0; sample < layout.count; ++sample) {
      const int lane = sample * block_pixels + in_block;
      fragment.depths[sample] = block.depths[lane];
      if (!HasBit(block.samples, lane) ||
          !IsInFront(tile, fragment.slot, block.depths[lane], block.block * kBlockSamples + lane)) {
        continue;
      }
      fragment.samples |= 1 << sample;
      if (each_sample) {
        add(fragment, sample);
        fragment.samples = 0;
      }
    }
    if (fragment.samples != 0) add(fragment, 0);
  }
}

void Layers::TestAlpha(const ShadeFrame& frame, Blending blending, Tile& tile,
                       ShadeScratch& scratch) {
  const auto draw = [&](const Fragment& fragment) {
    for (uint32_t rest = fragment.samples; rest != 0; rest &= rest - 1) {
      const float depth = fragment.depths[std::countr_zero(rest)];
      const int sample = tile.layout->SampleOf(fragment.pixel, std::countr_zero(rest));
      if (!IsInFront(tile, fragment.slot, depth, sample)) continue;
      tile.depths[sample] = depth;
      tile.slots[sample] = fragment.slot;
    }
  };
  const auto test_run = [&](const Surface& surface, const Run& run, const int32_t* tags) {
    RunColors colors;
    FindBaseColors({frame, tile, scratch.planes, surface, run}, colors);
    const bool masked = surface.material->alpha_mode == AlphaMode::kMask;
    const float cutoff = masked ? surface.material->alpha_cutoff : kBlendedCutoff;
    for (int i = 0; i < run.count; ++i) {
      Fragment& fragment = candidates_[tag::Value(tags[i])];
      fragment.alpha = std::min(colors.alpha[i], 1.0F);
      if (masked || blending == Blending::kAsMask) {
        if (fragment.alpha >= cutoff) draw(fragment);
      } else if (fragment.alpha > 0) {
        blended_.push_back(fragment);
      }
    }
  };
  scratch.runs.ForEachRun(tile, scratch.planes, scratch.fragments.others, test_run);
}

void Layers::SortByPixel() {
  pixel_ends_.assign(kTileSamples, 0);
  for (const Fragment& fragment : blended_) ++pixel_ends_[fragment.pixel];
  std::exclusive_scan(pixel_ends_.begin(), pixel_ends_.end(), pixel_ends_.begin(), 0U);
  by_pixel_.resize(blended_.size());
  for (const Fragment& fragment : blended_) by_pixel_[pixel_ends_[fragment.pixel]++] = fragment;
}

void Layers::ListWeightedFragments(const Tile& tile, FragmentList& list,
                                   const std::function<void()>& flush) {
  SortByPixel();
  const SampleLayout& layout = *tile.layout;
  const bool each_sample = ShadesEachSample(tile);
  const bool by_depth = tile.viewport->pipeline.depth_test;
  const auto add = [&](Slot slot, int pixel, int sample, int32_t weight) {
    if (weight == 0 || slot == kEmptySlot) return;
    if (list.count == FragmentList::kCapacity) flush();
    list.Add(slot, tag::Make(pixel, sample, weight));
  };
  // Shares out one sample's weight, and returns what is left for the opaque surface.
  const auto composite = [&](std::span<Fragment> layers, int sample, int stored) {
    const auto is_above = [&](const Fragment& a, const Fragment& b) {
      if (by_depth && a.depths[sample] != b.depths[sample]) {
        return a.depths[sample] < b.depths[sample];
      }
      return a.slot > b.slot;
    };
    if (!std::is_sorted(layers.begin(), layers.end(), is_above)) {
      std::sort(layers.begin(), layers.end(), is_above);
    }
    int32_t left = kFullWeight / layout.count;
    for (Fragment& layer : layers) {
      if (!HasBit(layer.samples, sample)) continue;
      if (!IsInFront(tile, layer.slot, layer.depths[sample], stored)) continue;
      const int32_t taken =
          (static_cast<int32_t>(layer.alpha * static_cast<float>(2 * left)) + 1) / 2;
      layer.weight += taken;
      left -= taken;
    }
    return left;
  };

  list.count = 0;
  for (int y = 0; y <= tile.pixels.bottom - tile.pixels.top; ++y) {
    for (int x = 0; x <= tile.pixels.right - tile.pixels.left; ++x) {
      const int pixel = layout.PixelAt(x, y);
      const uint32_t first = pixel == 0 ? 0 : pixel_ends_[pixel - 1];
      const std::span layers(by_pixel_.data() + first, pixel_ends_[pixel] - first);
      int32_t weight = 0;
      for (int sample = 0; sample < layout.count; ++sample) {
        const int stored = layout.SampleOf(pixel, sample);
        weight += composite(layers, sample, stored);
        const bool joins_next = !each_sample && sample + 1 < layout.count &&
                                tile.slots[stored + layout.BlockPixels()] == tile.slots[stored];
        if (!joins_next) add(tile.slots[stored], pixel, sample, std::exchange(weight, 0));
      }
      for (const Fragment& layer : layers) {
        add(layer.slot, pixel, std::countr_zero(layer.samples), layer.weight);
      }
    }
  }
  flush();
}

}  // namespace rasterd
