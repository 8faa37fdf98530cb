#include "core/shade/layer_weights.h"

#include <algorithm>
#include <functional>
#include <vector>

#include "core/base/dispatch.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/shade/layer_weights.cc"
#include <hwy/foreach_target.h>

#include "core/raster/stop_points.h"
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

// Takes the layers that are still present, in the order that sweeps would, by sorting each sample.
HWY_NOINLINE Floats CompositeSorted(const Stack& group, int lane, Floats rest) {
  const auto share_of = [](float whole, float alpha)
                            HWY_ATTR { return hn::GetLane(ShareOf(Splat(whole), Splat(alpha))); };
  std::array<float, kLanes> rests;
  Store(rest, rests.data());
  const size_t last = group.size - 1;
  std::vector<LayerKey> order;
  for (int i = 0; i < kLanes; ++i) {
    ThrowIfStopped();
    const int sample = lane + i;
    order.clear();
    for (size_t place = 0; place <= last; ++place) {
      LayerBlock& layer = group[place];
      if (layer.depths[sample] == LayerBlock::kAbsent) continue;
      // The rest only falls, so what would get nothing now needs no place.
      if (share_of(rests[i], layer.amounts[sample]) == 0) {
        layer.amounts[sample] = 0;
      } else {
        order.push_back(KeyOf(layer.depths[sample], last - place));
      }
    }
    SortKeys(order);
    for (const LayerKey key : order) {
      float& amount = group[last - static_cast<uint32_t>(key)].amounts[sample];
      amount = share_of(rests[i], amount);
      rests[i] -= amount;
    }
  }
  return Load(rests.data());
}

// Each sweep takes, at each sample, the layers that nothing else still covers. One is enough
// unless surfaces cross. Where thousands do, sweeps alone would take quadratic time.
HWY_INLINE Floats CompositeOverlapping(const Stack& group, int lane, Floats rest) {
  const Floats absent = Splat(LayerBlock::kAbsent);
  constexpr int kMostSweeps = 32;
  for (int sweep = 0; sweep < kMostSweeps; ++sweep) {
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

    // From the front, take each layer that neither a later one nor a waiting one covers.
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
    ThrowIfStopped();
  }
  return CompositeSorted(group, lane, rest);
}

}  // namespace

void Composite(const Tile& tile, const Box& blocks, LayerBlock* layers, const LayerKey* keys,
               const uint32_t* block_ends, SampleWeights& left) {
  const Floats whole = ToFloats(Splat(kFullWeight / tile.layout->count));
  for (int row = blocks.top; row <= blocks.bottom; ++row) {
    ThrowIfStopped();
    int block = row * kTileBlockSide + blocks.left;
    uint32_t first = block == 0 ? 0 : block_ends[block - 1];
    for (; block <= row * kTileBlockSide + blocks.right; first = block_ends[block++]) {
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

void SortKeys(std::span<LayerKey> keys) {
  constexpr size_t kQuickToSort = 1 << 18;
  if (keys.size() <= kQuickToSort) {
    std::ranges::sort(keys, std::greater());
    return;
  }
  size_t comparisons = 0;
  std::ranges::sort(keys, [&](LayerKey a, LayerKey b) {
    ThrowIfStoppedAt(comparisons++);
    return a > b;
  });
}

void Composite(const Tile& tile, const Box& blocks, LayerBlock* layers, const LayerKey* keys,
               const uint32_t* block_ends, SampleWeights& left) {
  RASTERD_DISPATCH(Composite)(tile, blocks, layers, keys, block_ends, left);
}

void ListOpaque(const Tile& tile, const SampleWeights& weights, FragmentList& list) {
  RASTERD_DISPATCH(ListOpaque)(tile, weights, list);
}

size_t ListLayers(const Tile& tile, std::span<const LayerBlock> layers, FragmentList& list) {
  return RASTERD_DISPATCH(ListLayers)(tile, layers, list);
}

}  // namespace rasterd
#endif
