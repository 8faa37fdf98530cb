#include "core/shade/fragments.h"

#include <algorithm>
#include <cstring>
#include <numeric>
#include <type_traits>

#include "core/base/dispatch.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/shade/fragments.cc"
#include <hwy/foreach_target.h>

#include "core/shade/fragments-inl.h"
#include "core/shade/run-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {
namespace {

constexpr int32_t kSampleWeight = kFullWeight / 4;

HWY_INLINE Ints WeightIf(IntMask same) { return hn::IfThenElseZero(same, Splat(kSampleWeight)); }

}  // namespace

void FindFragments(const Tile& HWY_RESTRICT tile, TileFragments& HWY_RESTRICT out) {
  out.others.count = 0;
  out.first_slots = tile.layout->count == 1 ? tile.slots.data() : out.gathered_slots.data();
  if (tile.layout->count == 1) return;
  const bool each_sample = ShadesEachSample(tile);

  // One primitive fills the tile: each pixel is one whole fragment.
  if (const Slot only = tile.OnlySlot(); only != kEmptySlot && !each_sample) {
    ForEachPixelVector(tile, [&](int pixel) HWY_ATTR {
      Store(Splat(only), &out.gathered_slots[pixel]);
      Store(Splat(kFullWeight), &out.first_weights[pixel]);
    });
    return;
  }
  int count = 0;
  ForEachPixelVector(tile, [&](int pixel) HWY_ATTR {
    const auto [s0, s1, s2, s3] = LoadSamples(tile.slots.data(), pixel);
    const Ints pixels = hn::Iota(kI, 0) + Splat(pixel);
    const Ints one = Splat(kSampleWeight);
    Store(s0, &out.gathered_slots[pixel]);
    if (each_sample) {
      const IntMask all = hn::FirstN(kI, kLanes);
      Store(one, &out.first_weights[pixel]);
      Append(out.others, count, all, s1, pixels + Splat(tag::Make(0, 1, 0)), one);
      Append(out.others, count, all, s2, pixels + Splat(tag::Make(0, 2, 0)), one);
      Append(out.others, count, all, s3, pixels + Splat(tag::Make(0, 3, 0)), one);
      return;
    }

    // Otherwise a primitive is shaded at the first sample that shows it, for all that do.
    const Ints first_weight = one + WeightIf(s1 == s0) + WeightIf(s2 == s0) + WeightIf(s3 == s0);
    Store(first_weight, &out.first_weights[pixel]);
    if (All(first_weight == Splat(kFullWeight))) return;
    Append(out.others, count, s1 != s0, s1, pixels, one + WeightIf(s2 == s1) + WeightIf(s3 == s1));
    Append(out.others, count, hn::And(s2 != s0, s2 != s1), s2, pixels, one + WeightIf(s3 == s2));
    Append(out.others, count, hn::And(s3 != s0, hn::And(s3 != s1, s3 != s2)), s3, pixels, one);
  });
  out.others.count = count;
}

void ListFirstFragments(const Tile& HWY_RESTRICT tile, TileFragments& HWY_RESTRICT fragments) {
  int count = fragments.others.count;
  ForEachPixelVector(tile, [&](int pixel) HWY_ATTR {
    Append(fragments.others, count, hn::FirstN(kI, kLanes), Load(fragments.first_slots + pixel),
           hn::Iota(kI, 0) + Splat(pixel),
           tile.layout->count == 1 ? Splat(kFullWeight) : Load(&fragments.first_weights[pixel]));
  });
  fragments.others.count = count;
}

// `marks` must be zero, and is left so. Returns the number of slots.
int FindSeenSlots(const Tile& tile, const TileFragments& fragments, uint8_t* HWY_RESTRICT marks,
                  Slot* HWY_RESTRICT seen) {
  // Neighbours mostly agree, so only changes are marked one by one.
  std::array<Slot, kTileSamples + 16> changes;
  int count = 0;
  Ints before = Splat(kEmptySlot);
  ForEachPixelVector(tile, [&](int pixel) HWY_ATTR {
    const Ints slots = Load(fragments.first_slots + pixel);
    const IntMask changed = hn::And(slots != before, slots != Splat(kEmptySlot));
    StoreChosen(slots, changed, &changes[count]);
    count += Count(changed);
    before = slots;
  });
#pragma GCC unroll 4
  for (int i = 0; i < count; ++i) marks[changes[i]] = 1;
#pragma GCC unroll 4
  for (int i = 0; i < fragments.others.count; ++i) marks[fragments.others.slots[i]] = 1;

  // Gather the marked slots, and wipe the marks.
  const hn::Rebind<uint8_t, decltype(kI)> bytes;
  count = 0;
  for (int slot = 0; slot < std::ssize(tile.primitives); slot += kLanes) {
    const IntMask marked = hn::PromoteTo(kI, hn::LoadU(bytes, marks + slot)) != Splat(0);
    hn::StoreU(hn::Zero(bytes), bytes, marks + slot);
    StoreChosen(hn::Iota(kI, 0) + Splat(slot), marked, seen + count);
    count += Count(marked);
  }
  return count;
}

// A counting sort. `ends` must be zero, and gets the end of each surface's fragments.
void SortBySurface(const Planes& planes, const FragmentList& HWY_RESTRICT list, std::span<int> ends,
                   FragmentList& HWY_RESTRICT sorted) {
  // A whole vector of one primitive goes at once.
  const auto for_each_piece = [&](const auto& visit) HWY_ATTR {
    for (int i = 0; i < list.count; i += kLanes) {
      const int end = std::min(i + kLanes, list.count);
      if (end == i + kLanes && All(Load(&list.slots[i]) == Splat(list.slots[i]))) {
        visit(i, std::integral_constant<int, kLanes>());
        continue;
      }
      for (int one = i; one < end; ++one) visit(one, std::integral_constant<int, 1>());
    }
  };
  for_each_piece([&](int i, int count)
                     HWY_ATTR { ends[planes.SurfaceOf(list.slots[i])] += count; });
  std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), 0);
  for_each_piece([&](int i, auto count) HWY_ATTR {
    const int place = (ends[planes.SurfaceOf(list.slots[i])] += count) - count;
    std::memcpy(&sorted.slots[place], &list.slots[i], count * sizeof(Slot));
    std::memcpy(&sorted.tags[place], &list.tags[i], count * sizeof(int32_t));
  });
}

void MakeRun(const Tile& tile, const Slot* slots, const int32_t* tags, int count,
             Run& HWY_RESTRICT run) {
  const bool each_sample = ShadesEachSample(tile);
  run.count = count;
  run.spacing = each_sample ? 0.5F : 1.0F;
  for (int i = 0; i < count; i += kLanes) {
    const Ints tags_here = Load(tags + i);
    Store(hn::IfThenElse(hn::FirstN(kI, count - i), Load(slots + i), Splat(slots[count - 1])),
          &run.slots[i]);
    PlaceAtCentres(*tile.layout, tags_here & Splat(tag::kPixelMask), run, i);
    if (!each_sample) continue;
    const auto offset = [&](int bit) HWY_ATTR {
      const IntMask is_set = (tags_here & Splat(bit << tag::kSampleShift)) != Splat(0);
      return hn::IfThenElse(ForFloats(is_set), Splat(0.25F), Splat(-0.25F));
    };
    Store(Load(&run.x[i]) + offset(1), &run.x[i]);
    Store(Load(&run.y[i]) + offset(2), &run.y[i]);
  }
}

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rasterd {

void FindFragments(const Tile& tile, TileFragments& out) {
  RASTERD_DISPATCH(FindFragments)(tile, out);
}

void ListFirstFragments(const Tile& tile, TileFragments& fragments) {
  RASTERD_DISPATCH(ListFirstFragments)(tile, fragments);
}

std::span<const Slot> SeenSlots::Find(const Tile& tile, const TileFragments& fragments) {
  constexpr size_t kFew = 32;
  if (tile.OnlySlot() != kEmptySlot) return {&tile.only_opaque, 1};
  if (tile.primitives.size() <= kFew) return From(tile, kEmptySlot + 1);
  const size_t room = tile.primitives.size() + 16;
  if (marks_.size() < room) marks_.assign(2 * room, 0);
  if (slots_.size() < room) slots_.resize(2 * room);
  const int count = RASTERD_DISPATCH(FindSeenSlots)(tile, fragments, marks_.data(), slots_.data());
  return {slots_.data(), static_cast<size_t>(count)};
}

std::span<const Slot> SeenSlots::From(const Tile& tile, Slot first) {
  const size_t count = tile.primitives.size() - first;
  if (slots_.size() < count) slots_.resize(2 * count);
  std::iota(slots_.data(), slots_.data() + count, first);
  return {slots_.data(), count};
}

void RunMaker::ForEachRun(const Tile& tile, const Planes& planes, const FragmentList& list,
                          const Visit& visit) {
  const auto surfaces = planes.Surfaces();
  const FragmentList* in_order = &list;
  if (surfaces.size() <= 1) {
    ends_.assign(surfaces.size(), list.count);
  } else {
    ends_.assign(surfaces.size(), 0);
    RASTERD_DISPATCH(SortBySurface)(planes, list, ends_, sorted_);
    in_order = &sorted_;
  }
  Run run;
  int first = 0;
  for (size_t surface = 0; surface < surfaces.size(); ++surface) {
    while (first < ends_[surface]) {
      const int32_t* tags = &in_order->tags[first];
      const int count = std::min(kRunLength, ends_[surface] - first);
      RASTERD_DISPATCH(MakeRun)(tile, &in_order->slots[first], tags, count, run);
      visit(*surfaces[surface], run, tags);
      first += count;
    }
  }
}

}  // namespace rasterd
#endif
