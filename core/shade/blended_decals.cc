#include "core/shade/blended_decals.h"

#include <algorithm>
#include <bit>
#include <cmath>

#include "core/base/dispatch.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/shade/blended_decals.cc"
#include <hwy/foreach_target.h>

#include "core/raster/stop_points.h"
#include "core/shade/layers-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {
namespace {

// A bit for each sample that both show at, and at nearly one depth.
HWY_INLINE uint32_t CloseSamples(const DecalRule& decals, const LayerBlock& a,
                                 const LayerBlock& b) {
  uint32_t close = 0;
  for (int lane = 0; lane < kBlockSamples; lane += kLanes) {
    const Floats other = Load(&b.depths[lane]);
    const FloatMask both =
        hn::And(AreClose(decals, Load(&a.depths[lane]), other, a.slack), other < Splat(kFarDepth));
    close |= BitsOfMask(ForInts(both)) << lane;
  }
  return close;
}

HWY_NOINLINE bool Lift(const DecalRule& decals, const Tile& tile, uint32_t samples, LayerBlock& a,
                       LayerBlock& b) {
  const DecalRule::Place place = decals.PlaceOf(*tile.primitives[a.slot], *tile.primitives[b.slot]);
  if (place == DecalRule::Place::kByDepth) return false;
  LayerBlock& decal = place == DecalRule::Place::kOver ? a : b;
  const LayerBlock& surface = place == DecalRule::Place::kOver ? b : a;
  bool changed = false;
  for (; samples != 0; samples &= samples - 1) {
    const int sample = std::countr_zero(samples);
    if (decal.depths[sample] < surface.depths[sample]) continue;
    decal.depths[sample] = std::nextafter(surface.depths[sample], -2.0F);
    decal.nearest = std::min(decal.nearest, decal.depths[sample]);
    changed = true;
  }
  return changed;
}

}  // namespace

bool LiftDecals(const DecalRule& decals, const Tile& tile, LayerBlock* layers, const LayerKey* keys,
                std::span<const uint32_t> block_ends) {
  // A decal and its surface are next to each other, but for a few pieces of their neighbours.
  constexpr uint32_t kReach = 6;
  bool changed = false;
  uint32_t place = 0;
  for (const uint32_t end : block_ends) {
    for (; place < end; ++place) {
      ThrowIfStoppedAt(place);
      LayerBlock& layer = layers[static_cast<uint32_t>(keys[place])];
      const float farthest = layer.farthest + decals.Tolerance(layer.farthest, layer.slack);
      for (uint32_t next = place + 1; next < std::min(end, place + 1 + kReach); ++next) {
        LayerBlock& other = layers[static_cast<uint32_t>(keys[next])];
        if (other.nearest > farthest) break;
        if (other.item == layer.item) continue;
        if (const uint32_t close = CloseSamples(decals, layer, other); close != 0) [[unlikely]] {
          changed |= Lift(decals, tile, close, layer, other);
        }
      }
    }
  }
  return changed;
}

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rasterd {

bool LiftDecals(const DecalRule& decals, const Tile& tile, LayerBlock* layers, const LayerKey* keys,
                std::span<const uint32_t> block_ends) {
  return RASTERD_DISPATCH(LiftDecals)(decals, tile, layers, keys, block_ends);
}

}  // namespace rasterd
#endif
