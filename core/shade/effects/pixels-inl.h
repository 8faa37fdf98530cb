// Changing the stored pixels of a finished image.
#if defined(RASTERD_EFFECTS_PIXELS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RASTERD_EFFECTS_PIXELS_INL_H
#undef RASTERD_EFFECTS_PIXELS_INL_H
#else
#define RASTERD_EFFECTS_PIXELS_INL_H
#endif

#include <cstring>

#include "core/math/color.h"
#include "core/math/srgb-inl.h"
#include "core/shade/pbr/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {

HWY_INLINE Floats AlphaOf(Ints pixels) { return CodeOf<3>(pixels) / Splat(255.0F); }

// The pixels of one colour over another, in linear light. `behind` is multiplied by its alpha.
HWY_INLINE Ints LayOver(const Floats3& front, Floats covered, const Floats3& behind,
                        Floats behind_alpha) {
  const Floats alpha = covered + behind_alpha * OneMinus(covered);
  const Floats3 rgb = Mix(behind, front, covered);
  const Ints alpha_code = RoundToInts(alpha * Splat(255.0F));
  return hn::IfThenZeroElse(
      alpha_code == Splat(0),
      EncodeSrgb(Clamp(rgb * (Splat(1.0F) / alpha), 0, 1)) | hn::ShiftLeft<24>(alpha_code));
}

// Replaces each vector of up to kRunLength pixels by change(pixels, i).
template <class Change>
HWY_INLINE void ChangePixels(Rgba8* first, int count, const Change& change) {
  Lanes<int32_t> pixels{};
  std::memcpy(pixels.data(), first, count * sizeof(Rgba8));
  for (int i = 0; i < count; i += kLanes) Store(change(Load(&pixels[i]), i), &pixels[i]);
  std::memcpy(first, pixels.data(), count * sizeof(Rgba8));
}

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
