#if defined(RASTERD_FRAGMENTS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RASTERD_FRAGMENTS_INL_H
#undef RASTERD_FRAGMENTS_INL_H
#else
#define RASTERD_FRAGMENTS_INL_H
#endif

#include "core/base/simd-inl.h"
#include "core/shade/fragments.h"

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {

// Lists the chosen lanes that are not empty. `count` stands in for the list's own, so that it can
// stay in a register. `places` are tags without their values.
HWY_INLINE void Append(FragmentList& list, int& count, IntMask chosen, Ints slots, Ints places,
                       Ints values) {
  chosen = hn::And(chosen, slots != Splat(kEmptySlot));
  StoreChosen(slots, chosen, &list.slots[count]);
  StoreChosen(places | hn::ShiftLeft<tag::kValueShift>(values), chosen, &list.tags[count]);
  count += Count(chosen);
}

// The four samples of each pixel in the vector from `pixel` on.
HWY_INLINE std::array<Ints, 4> LoadSamples(const int32_t* samples, int pixel) {
  const auto pair_from = [&](int sample) HWY_ATTR {
    return LoadQuadPair(kI, [&](int block) { return &samples[4 * (pixel + 4 * block + sample)]; });
  };
  const auto front = pair_from(0);
  const auto back = pair_from(2);
  return {front.first, front.second, back.first, back.second};
}

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
