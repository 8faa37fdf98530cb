// The sRGB transfer function as minimax polynomials. Each 8-bit code survives the round trip.
#if defined(RASTERD_SRGB_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RASTERD_SRGB_INL_H
#undef RASTERD_SRGB_INL_H
#else
#define RASTERD_SRGB_INL_H
#endif

#include "core/base/simd-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {

// From a code of 0 to 255 to linear light, within 0.05 of a code.
HWY_INLINE Floats DecodeSrgb(Floats code) {
  const Floats squared = code * code;
  const Floats curve = Polynomial(code, 1.06367676e-3F, 1.10113389e-4F) +
                       squared * Polynomial(code, 8.64231554e-6F, 3.1592076e-8F, -2.72895576e-11F);
  return hn::IfThenElse(code < Splat(10.31F), code * Splat(1 / (255 * 12.92F)), curve);
}

// From linear light of 0 to 1 to the nearest code. The curve is within 0.04 of a code, and is
// pinned at one half, which lies only 0.016 above the middle between two codes.
HWY_INLINE Ints EncodeSrgb(Floats linear) {
  // A polynomial in the root, whose even and odd powers need not wait for it.
  const Floats curve = Polynomial(linear, -10.7556599F, -480.877916F, -1250.32471F, -234.526809F) +
                       hn::Sqrt(linear) * Polynomial(linear, 401.312601F, 980.395453F, 849.738148F);
  return RoundToInts(
      hn::IfThenElse(linear < Splat(0.0031308F), linear * Splat(255 * 12.92F), curve));
}

// The bits of an Rgba8 whose alpha is zero.
HWY_INLINE Ints EncodeSrgb(const Floats3& linear) {
  // Models with no material are grey.
  if (hn::AllTrue(kF, hn::And(linear.x == linear.y, linear.x == linear.z))) {
    return EncodeSrgb(linear.x) * Splat(0x10101);
  }
  return EncodeSrgb(linear.x) | hn::ShiftLeft<8>(EncodeSrgb(linear.y)) |
         hn::ShiftLeft<16>(EncodeSrgb(linear.z));
}

// Channel 0 to 3 of the bits of an Rgba8, from 0 to 255.
template <int kChannel>
HWY_INLINE Floats CodeOf(Ints texels) {
  return ToFloats(ShiftDown<8 * kChannel>(texels) & Splat(255));
}

HWY_INLINE Floats3 DecodeSrgb(Ints texels) {
  return {DecodeSrgb(CodeOf<0>(texels)), DecodeSrgb(CodeOf<1>(texels)),
          DecodeSrgb(CodeOf<2>(texels))};
}

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
