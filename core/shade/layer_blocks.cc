#include "core/shade/layer_blocks.h"

#include <bit>
#include <cmath>

#include "core/base/dispatch.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/shade/layer_blocks.cc"
#include <hwy/foreach_target.h>

#include "core/shade/layers-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {
namespace {

constexpr uint32_t kAllSamples = (1 << kBlockSamples) - 1;

// Of the vector at `lane`, from a bit for each sample of a block.
HWY_INLINE FloatMask MaskOfBits(uint32_t bits, int lane) {
  alignas(64) static constexpr std::array<int32_t, kBlockSamples> kBits = {
      1, 2, 4, 8, 16, 32, 64, 128, 256, 512, 1024, 2048, 4096, 8192, 16384, 32768};
  return ForFloats(hn::TestBit(Splat(static_cast<int32_t>(bits)), Load(&kBits[lane])));
}

// Returns those of the `close` samples that DecalRule decides, and adds to `over` those that the
// layer wins.
HWY_NOINLINE uint32_t FindCoplanar(const DecalRule& decals, const Tile& tile, Slot slot, int first,
                                   uint32_t close, uint32_t& over) {
  uint32_t decided = 0;
  while (close != 0) {
    const Slot other = tile.slots[first + std::countr_zero(close)];
    uint32_t same = 0;
    for (int lane = 0; lane < kBlockSamples; lane += kLanes) {
      same |= BitsOfMask(Load(&tile.slots[first + lane]) == Splat(other)) << lane;
    }
    same &= close;
    close &= ~same;
    if (other == kEmptySlot) continue;
    const DecalRule::Place place = decals.PlaceOf(*tile.primitives[slot], *tile.primitives[other]);
    if (place != DecalRule::Place::kByDepth) decided |= same;
    if (place == DecalRule::Place::kOver) over |= same;
  }
  return decided;
}

// Those of `samples` that pass IsInFront.
HWY_INLINE uint32_t FindInFront(const DecalRule& decals, const Tile& tile, Slot slot, int block,
                                const float* depths, float slack, uint32_t samples) {
  const int first = block * kBlockSamples;
  uint32_t nearer = 0;
  uint32_t equal = 0;
  uint32_t close = 0;
  for (int lane = 0; lane < kBlockSamples; lane += kLanes) {
    const Floats own = Load(&depths[lane]);
    const Floats stored = Load(&tile.depths[first + lane]);
    nearer |= BitsOfMask(ForInts(own < stored)) << lane;
    equal |= BitsOfMask(ForInts(own == stored)) << lane;
    close |= BitsOfMask(ForInts(AreClose(decals, own, stored, slack))) << lane;
  }
  const bool depth_test = tile.viewport->pipeline.depth_test;
  uint32_t over = 0;
  if (depth_test && (close & samples) != 0) [[unlikely]] {
    samples &= ~FindCoplanar(decals, tile, slot, first, close & samples, over);
  }
  // Where the drawing order decides.
  const uint32_t unsure = samples & (depth_test ? equal : ~0U);
  samples &= nearer & ~unsure;
  for (uint32_t rest = unsure; rest != 0; rest &= rest - 1) {
    const int lane = std::countr_zero(rest);
    if (IsInFront(decals, tile, slot, depths[lane], first + lane)) samples |= 1U << lane;
  }
  return samples | over;
}

HWY_INLINE uint32_t FindInFront(const DecalRule& decals, const Tile& tile,
                                const LayerBlock& layer) {
  return FindInFront(decals, tile, layer.slot, layer.block, layer.depths.data(), layer.slack,
                     kAllSamples);
}

// Over all that is covered, hidden or not: so equal surfaces get equal ranges, and keep their
// order.
HWY_INLINE void MeasureDepths(const CoveredBlock& block, LayerBlock& layer) {
  Floats nearest = Splat(kFarDepth);
  Floats farthest = Splat(-1.0F);
  for (int lane = 0; lane < kBlockSamples; lane += kLanes) {
    const FloatMask covered = MaskOfBits(block.samples, lane);
    nearest = hn::Min(hn::IfThenElse(covered, Load(&block.depths[lane]), nearest), nearest);
    farthest = hn::Max(hn::IfThenElse(covered, Load(&block.depths[lane]), farthest), farthest);
  }
  layer.nearest = hn::GetLane(hn::MinOfLanes(kF, nearest));
  layer.farthest = hn::GetLane(hn::MaxOfLanes(kF, farthest));
}

// How a surface's alpha is found and used.
struct AlphaRule {
  AlphaRule(const Surface& surface, Blending blending, float surface_alpha)
      : varies(surface.for_base_color != 0), constant(surface.material->base_color.a) {
    const bool masked = surface.material->alpha_mode == AlphaMode::kMask;
    is_mask = masked || blending == Blending::kAsMask;
    cutoff = masked ? surface.material->alpha_cutoff : surface_alpha;
    hides_all = is_mask ? !varies && constant < cutoff : blending == Blending::kLeaveOut;
  }

  bool varies;
  float constant;
  bool is_mask;
  float cutoff;
  bool hides_all;
};

HWY_INLINE Floats LoadAlphas(const LayerBlock& layer, bool shares, int lane) {
  return shares ? hn::LoadDup128(kF, layer.amounts.data()) : Load(&layer.amounts[lane]);
}

HWY_INLINE void DrawMask(const DecalRule& decals, const LayerBlock& layer, bool shares,
                         Tile& tile) {
  const uint32_t in_front = FindInFront(decals, tile, layer);
  for (int lane = 0; lane < kBlockSamples; lane += kLanes) {
    const int sample = layer.block * kBlockSamples + lane;
    const FloatMask drawn =
        hn::And(MaskOfBits(in_front, lane), LoadAlphas(layer, shares, lane) >= Splat(layer.cutoff));
    Store(hn::IfThenElse(drawn, Load(&layer.depths[lane]), Load(&tile.depths[sample])),
          &tile.depths[sample]);
    StoreWhere(Splat(layer.slot), ForInts(drawn), &tile.slots[sample]);
  }
}

// Leaves each sample either absent with no alpha, or present with some.
HWY_INLINE void StoreShown(FloatMask shown, Floats depths, Floats alphas, int lane,
                           LayerBlock& layer) {
  Store(hn::IfThenElse(shown, depths, Splat(LayerBlock::kAbsent)), &layer.depths[lane]);
  Store(hn::IfThenElseZero(shown, alphas), &layer.amounts[lane]);
}

// Returns whether it shows at all.
HWY_INLINE bool ReadyToBlend(LayerBlock& layer, bool shares, bool depth_test) {
  // Without the depth test, all are equally near, and so the later is on top.
  if (!depth_test) layer.nearest = layer.farthest = -1;
  bool shows = false;
  // Downwards, since the first samples hold the alphas that the others share.
  for (int lane = kBlockSamples - kLanes; lane >= 0; lane -= kLanes) {
    const Floats alphas = Clamp(LoadAlphas(layer, shares, lane), 0, 1);
    const Floats depths = Load(&layer.depths[lane]);
    const FloatMask shown = hn::And(depths<Splat(LayerBlock::kAbsent), alphas> Splat(0.0F));
    StoreShown(shown, depth_test ? depths : Splat(-1.0F), alphas, lane, layer);
    shows |= !None(ForInts(shown));
  }
  return shows;
}

}  // namespace

size_t FindLayers(const ShadeFrame& frame, const DecalRule& decals, Blending blending,
                  const Tile& HWY_RESTRICT tile, std::span<const CoveredBlock> blocks,
                  LayerBlock* HWY_RESTRICT layers, FragmentList& HWY_RESTRICT wanted) {
  const bool shares = SharesShading(tile);
  const BlockLister lister(tile);
  int32_t count = 0;
  int listed = 0;
  for (auto block = blocks.begin(); block != blocks.end();) {
    const int32_t primitive = block->primitive;
    const Slot slot = tile.first_layered + primitive;
    const SurfaceTable& table = frame.surfaces;
    const uint32_t item = tile.primitives[slot]->item;
    const AlphaRule rule(table.surfaces[table.of_item[item]], blending, frame.surface_alpha);
    const float slack = decals.Slack(*tile.primitives[slot]);
    for (; block != blocks.end() && block->primitive == primitive; ++block) {
      if (rule.hides_all) continue;
      // Test its depths against the tile's.
      uint32_t samples = FindInFront(decals, tile, slot, block->block, block->depths.data(), slack,
                                     block->samples);
      if (samples == 0) continue;

      // Keep those that pass, with the material's own alpha.
      LayerBlock& layer = layers[count];
      layer.slot = slot;
      layer.block = block->block;
      layer.cutoff = rule.cutoff;
      layer.item = item;
      layer.slack = slack;
      layer.is_mask = rule.is_mask;
      if (!rule.is_mask) MeasureDepths(*block, layer);
      for (int lane = 0; lane < kBlockSamples; lane += kLanes) {
        Store(hn::IfThenElse(MaskOfBits(samples, lane), Load(&block->depths[lane]),
                             Splat(LayerBlock::kAbsent)),
              &layer.depths[lane]);
        Store(Splat(rule.constant), &layer.amounts[lane]);
      }

      // Ask for an alpha that varies: once for each pixel, if its samples share it.
      if (shares) samples |= samples >> 4 | samples >> 8 | samples >> 12;
      for (int lane = 0; rule.varies && lane < lister.ShadedLanes(); lane += kLanes) {
        lister.Add(layer, lane, ForInts(MaskOfBits(samples, lane)), Splat(count), wanted, listed);
      }
      ++count;
    }
  }
  wanted.count = listed;
  return count;
}

size_t DrawMasks(const DecalRule& decals, std::span<LayerBlock> layers, Tile& HWY_RESTRICT tile,
                 bool& drew_mask) {
  const bool shares = SharesShading(tile);
  const bool depth_test = tile.viewport->pipeline.depth_test;
  size_t kept = 0;
  for (LayerBlock& layer : layers) {
    if (layer.is_mask) {
      DrawMask(decals, layer, shares, tile);
      drew_mask = true;
    } else if (ReadyToBlend(layer, shares, depth_test)) {
      if (&layers[kept] != &layer) layers[kept] = layer;
      ++kept;
    }
  }
  return kept;
}

void HideBehindMasks(const DecalRule& decals, const Tile& tile, std::span<LayerBlock> layers) {
  for (LayerBlock& layer : layers) {
    const uint32_t in_front = FindInFront(decals, tile, layer);
    for (int lane = 0; lane < kBlockSamples; lane += kLanes) {
      StoreShown(MaskOfBits(in_front, lane), Load(&layer.depths[lane]), Load(&layer.amounts[lane]),
                 lane, layer);
    }
  }
}

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rasterd {

bool IsInFront(const DecalRule& decals, const Tile& tile, Slot slot, float depth, int sample) {
  const Slot other = tile.slots[sample];
  if (other == kEmptySlot) return depth < kFarDepth;
  const auto is_earlier = [&] { return tile.primitives[slot]->id < tile.primitives[other]->id; };
  if (!tile.viewport->pipeline.depth_test) return depth < kFarDepth && !is_earlier();
  const Primitive& primitive = *tile.primitives[slot];
  if (depth < kFarDepth &&
      std::abs(depth - tile.depths[sample]) <= decals.Tolerance(depth, decals.Slack(primitive))) {
    const DecalRule::Place place = decals.PlaceOf(primitive, *tile.primitives[other]);
    if (place != DecalRule::Place::kByDepth) return place == DecalRule::Place::kOver;
  }
  return depth < tile.depths[sample] || (depth == tile.depths[sample] && is_earlier());
}

size_t FindLayers(const ShadeFrame& frame, const DecalRule& decals, Blending blending,
                  const Tile& tile, std::span<const CoveredBlock> blocks, LayerBlock* layers,
                  FragmentList& wanted) {
  return RASTERD_DISPATCH(FindLayers)(frame, decals, blending, tile, blocks, layers, wanted);
}

size_t DrawMasks(const DecalRule& decals, std::span<LayerBlock> layers, Tile& tile,
                 bool& drew_mask) {
  return RASTERD_DISPATCH(DrawMasks)(decals, layers, tile, drew_mask);
}

void HideBehindMasks(const DecalRule& decals, const Tile& tile, std::span<LayerBlock> layers) {
  RASTERD_DISPATCH(HideBehindMasks)(decals, tile, layers);
}

}  // namespace rasterd
#endif
