#include "core/shade/layer_weights.h"

#include <algorithm>

#include "core/base/dispatch.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/shade/layer_weights.cc"
#include <hwy/foreach_target.h>

#include "core/shade/layers-inl.h"
#include "core/shade/run-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {
namespace {

// Some layers of one block, in the order of their keys.
struct Stack {
  LayerBlock* layers;
  const LayerKey* keys;
  size_t size;

  LayerBlock& operator[](size_t i) const { return layers[static_cast<uint32_t>(keys[i])]; }

  // Splits off the fewest from the top that no other reaches in front of.
  HWY_INLINE Stack TakeGroup() {
    size_t count = 1;
    for (float farthest = (*this)[0].farthest; count < size && (*this)[count].nearest < farthest;) {
      farthest = std::max(farthest, (*this)[count++].farthest);
    }
    const Stack group = {layers, keys, count};
    keys += count;
    size -= count;
    return group;
  }
};

// Weights are whole numbers.
HWY_INLINE Floats ShareOf(Floats rest, Floats alpha) { return ToFloats(RoundToInts(alpha * rest)); }

// Each sweep takes, at each sample, the layers that nothing else still covers. One is enough
// unless surfaces cross.
HWY_INLINE Floats CompositeOverlapping(const Stack& group, int lane, Floats rest) {
  const Floats absent = Splat(LayerBlock::kAbsent);
  for (;;) {
    // An alpha is marked by its sign where a later layer is nearer.
    Floats nearest = absent;
    for (size_t i = group.size; i-- > 0;) {
      const Floats depth = Load(&group[i].depths[lane]);
      const Floats amount = Load(&group[i].amounts[lane]);
      const FloatMask waits = hn::And(nearest < depth, depth < absent);
      Store(hn::IfThenElse(waits, hn::Neg(amount), amount), &group[i].amounts[lane]);
      nearest = hn::Min(nearest, depth);
    }
    // Where nothing is left to share out, the order does not matter.
    const FloatMask used_up = rest == Splat(0.0F);
    Floats waiting = absent;
    for (size_t i = 0; i < group.size; ++i) {
      const Floats depth = Load(&group[i].depths[lane]);
      const Floats amount = Load(&group[i].amounts[lane]);
      const FloatMask on_top = hn::And(hn::Or(amount > Splat(0.0F), used_up), depth < waiting);
      const Floats taken = ShareOf(rest, hn::IfThenElseZero(on_top, amount));
      rest = rest - taken;
      Store(hn::IfThenElse(on_top, taken, hn::Abs(amount)), &group[i].amounts[lane]);
      Store(hn::IfThenElse(on_top, absent, depth), &group[i].depths[lane]);
      waiting = hn::IfThenElse(on_top, waiting, hn::Min(waiting, depth));
    }
    if (None(ForInts(waiting < absent))) return rest;
  }
}

}  // namespace

void Composite(const Tile& tile, LayerBlock* layers, const LayerKey* keys,
               const uint32_t* block_ends, SampleWeights& left) {
  const Floats whole = ToFloats(Splat(kFullWeight / tile.layout->count));
  uint32_t first = 0;
  for (int block = 0; block < kTileBlocks; first = block_ends[block++]) {
    for (int lane = 0; lane < kBlockSamples; lane += kLanes) {
      Floats rest = whole;
      for (Stack stack = {layers, keys + first, block_ends[block] - first}; stack.size > 0;) {
        const Stack group = stack.TakeGroup();
        if (group.size > 1) {
          rest = CompositeOverlapping(group, lane, rest);
          continue;
        }
        const Floats taken = ShareOf(rest, Load(&group[0].amounts[lane]));
        Store(taken, &group[0].amounts[lane]);
        rest = rest - taken;
      }
      Store(RoundToInts(rest), &left[block * kBlockSamples + lane]);
    }
  }
}

void ListOpaque(const Tile& tile, const SampleWeights& weights, FragmentList& HWY_RESTRICT list) {
  const bool shares = SharesShading(tile);
  int count = 0;
  ForEachPixelVector(tile, [&](int pixel) HWY_ATTR {
    const auto add = [&](int sample, Ints slots, Ints weight) HWY_ATTR {
      Append(list, count, weight > Splat(0), slots,
             hn::Iota(kI, 0) + Splat(tag::Make(pixel, sample, 0)), weight);
    };
    if (tile.layout->count == 1) {
      add(0, Load(&tile.slots[pixel]), Load(&weights[pixel]));
      return;
    }
    const std::array<Ints, 4> slots = LoadSamples(tile.slots.data(), pixel);
    std::array<Ints, 4> joined = LoadSamples(weights.data(), pixel);
    for (int sample = 0; sample < 4; ++sample) {
      // The samples that show one primitive give their weights to the first of them.
      for (int first = 0; shares && first < sample; ++first) {
        const Ints moved = hn::IfThenElseZero(slots[first] == slots[sample], joined[sample]);
        joined[first] = joined[first] + moved;
        joined[sample] = joined[sample] - moved;
      }
    }
    for (int sample = 0; sample < 4; ++sample) add(sample, slots[sample], joined[sample]);
  });
  list.count = count;
}

size_t ListLayers(const Tile& tile, std::span<const LayerBlock> layers,
                  FragmentList& HWY_RESTRICT list) {
  const bool shares = SharesShading(tile);
  const BlockLister lister(tile);
  layers =
      layers.first(std::min<size_t>(layers.size(), FragmentList::kCapacity / lister.ShadedLanes()));
  int count = 0;
  for (const LayerBlock& layer : layers) {
    const auto sample = [&](size_t s)
                            HWY_ATTR { return hn::LoadDup128(kF, &layer.amounts[4 * s]); };
    for (int lane = 0; lane < lister.ShadedLanes(); lane += kLanes) {
      const Ints weights = RoundToInts(shares ? (sample(0) + sample(1)) + (sample(2) + sample(3))
                                              : Load(&layer.amounts[lane]));
      lister.Add(layer, lane, weights > Splat(0), weights, list, count);
    }
  }
  list.count = count;
  return layers.size();
}

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rasterd {

void Composite(const Tile& tile, LayerBlock* layers, const LayerKey* keys,
               const uint32_t* block_ends, SampleWeights& left) {
  RASTERD_DISPATCH(Composite)(tile, layers, keys, block_ends, left);
}

void ListOpaque(const Tile& tile, const SampleWeights& weights, FragmentList& list) {
  RASTERD_DISPATCH(ListOpaque)(tile, weights, list);
}

size_t ListLayers(const Tile& tile, std::span<const LayerBlock> layers, FragmentList& list) {
  return RASTERD_DISPATCH(ListLayers)(tile, layers, list);
}

}  // namespace rasterd
#endif
