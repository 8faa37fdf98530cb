#include "core/shade/layer_blocks.h"

#include <bit>

#include "core/base/dispatch.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/shade/layer_blocks.cc"
#include <hwy/foreach_target.h>

#include "core/base/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {
namespace {

HWY_INLINE FloatMask MaskOfBits(uint32_t bits) {
  const std::array<uint8_t, 8> bytes = {static_cast<uint8_t>(bits),
                                        static_cast<uint8_t>(bits >> 8)};
  return hn::LoadMaskBits(kF, bytes.data());
}

}  // namespace

uint32_t KeepInFront(const Tile& tile, const BlockSamples<float>& depths, uint32_t samples,
                     LayerBlock& layer) {
  const int first = layer.block * kBlockSamples;
  uint32_t nearer = 0;
  uint32_t equal = 0;
  for (int lane = 0; lane < kBlockSamples; lane += kLanes) {
    const Floats stored = Load(&tile.depths[first + lane]);
    nearer |= BitsOfMask(ForInts(Load(&depths[lane]) < stored)) << lane;
    equal |= BitsOfMask(ForInts(Load(&depths[lane]) == stored)) << lane;
  }
  // Where the drawing order decides.
  const uint32_t unsure = samples & (tile.viewport->pipeline.depth_test ? equal : ~0U);
  samples &= nearer & ~unsure;
  for (uint32_t rest = unsure; rest != 0; rest &= rest - 1) {
    const int lane = std::countr_zero(rest);
    if (IsInFront(tile, layer.slot, depths[lane], first + lane)) samples |= 1U << lane;
  }
  Floats nearest = Splat(LayerBlock::kAbsent);
  for (int lane = 0; lane < kBlockSamples; lane += kLanes) {
    const Floats depth = hn::IfThenElse(MaskOfBits(samples >> lane), Load(&depths[lane]),
                                        Splat(LayerBlock::kAbsent));
    Store(depth, &layer.depths[lane]);
    nearest = hn::Min(nearest, depth);
  }
  layer.nearest = hn::GetLane(hn::MinOfLanes(kF, nearest));
  return samples;
}

void DrawMask(LayerBlock& layer, Tile& tile) {
  const uint32_t in_front = HWY_NAMESPACE::KeepInFront(tile, layer.depths, 0xFFFF, layer);
  for (int lane = 0; lane < kBlockSamples; lane += kLanes) {
    const int sample = layer.block * kBlockSamples + lane;
    const FloatMask drawn =
        hn::And(MaskOfBits(in_front >> lane), Load(&layer.alphas[lane]) > Splat(0.0F));
    Store(hn::IfThenElse(drawn, Load(&layer.depths[lane]), Load(&tile.depths[sample])),
          &tile.depths[sample]);
    StoreWhere(Splat(layer.slot), ForInts(drawn), &tile.slots[sample]);
  }
}

// Each sweep takes, at each sample, the layers that nothing else still covers. One is enough
// unless surfaces cross.
void Composite(std::span<LayerBlock* const> layers, int32_t sample_weight,
               BlockSamples<int32_t>& left) {
  const Floats absent = Splat(LayerBlock::kAbsent);
  for (int lane = 0; lane < kBlockSamples; lane += kLanes) {
    for (LayerBlock* layer : layers) Store(Splat(0), &layer->weights[lane]);
    Ints rest = Splat(sample_weight);
    for (bool more = true; more;) {
      // A layer is marked by its weight's sign where a later one is nearer.
      Floats nearest = absent;
      for (size_t i = layers.size(); i-- > 0;) {
        const Floats depth = Load(&layers[i]->depths[lane]);
        const Ints weight = Load(&layers[i]->weights[lane]);
        const FloatMask waits = hn::And(nearest < depth, depth < absent);
        Store(hn::IfThenElse(ForInts(waits), Splat(-1), weight), &layers[i]->weights[lane]);
        nearest = hn::Min(nearest, depth);
      }
      Floats waiting = absent;
      for (LayerBlock* layer : layers) {
        const Floats depth = Load(&layer->depths[lane]);
        const Ints weight = Load(&layer->weights[lane]);
        const FloatMask on_top = hn::And(ForFloats(NotNegative(weight)), depth < waiting);
        const Ints taken = hn::IfThenElseZero(
            ForInts(on_top), RoundToInts(Clamp(Load(&layer->alphas[lane]), 0, 1) * ToFloats(rest)));
        rest = rest - taken;
        Store(hn::Max(weight, Splat(0)) + taken, &layer->weights[lane]);
        Store(hn::IfThenElse(on_top, absent, depth), &layer->depths[lane]);
        waiting = hn::IfThenElse(on_top, waiting, hn::Min(waiting, depth));
      }
      more = !None(hn::And(ForInts(waiting < absent), rest > Splat(0)));
    }
    Store(rest, &left[lane]);
  }
}

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rasterd {

bool IsInFront(const Tile& tile, Slot slot, float depth, int sample) {
  const Slot other = tile.slots[sample];
  if (other == kEmptySlot) return depth < kFarDepth;
  const auto is_earlier = [&] { return tile.primitives[slot]->id < tile.primitives[other]->id; };
  if (!tile.viewport->pipeline.depth_test) return depth < kFarDepth && !is_earlier();
  return depth < tile.depths[sample] || (depth == tile.depths[sample] && is_earlier());
}

uint32_t KeepInFront(const Tile& tile, const BlockSamples<float>& depths, uint32_t samples,
                     LayerBlock& layer) {
  return RASTERD_DISPATCH(KeepInFront)(tile, depths, samples, layer);
}

void DrawMask(LayerBlock& layer, Tile& tile) { RASTERD_DISPATCH(DrawMask)(layer, tile); }

void Composite(std::span<LayerBlock* const> layers, int32_t sample_weight,
               BlockSamples<int32_t>& left) {
  RASTERD_DISPATCH(Composite)(layers, sample_weight, left);
}

}  // namespace rasterd
#endif
