// Arithmetic that pbr shading and its effects share.
#if defined(RASTERD_PBR_MATH_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RASTERD_PBR_MATH_INL_H
#undef RASTERD_PBR_MATH_INL_H
#else
#define RASTERD_PBR_MATH_INL_H
#endif

#include <numbers>

#include "core/shade/rays.h"
#include "core/shade/run-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {

inline constexpr float kPi = std::numbers::pi_v<float>;

HWY_INLINE Floats3 Grey(Floats value) { return {value, value, value}; }
HWY_INLINE Floats Saturate(Floats values) { return Clamp(values, 0, 1); }
HWY_INLINE Floats AtLeast(Floats values, float least) { return hn::Max(values, Splat(least)); }
HWY_INLINE Floats OneMinus(Floats values) { return Splat(1.0F) - values; }
HWY_INLINE Floats Mix(Floats a, Floats b, Floats t) { return a + (b - a) * t; }
HWY_INLINE Floats3 Mix(const Floats3& a, const Floats3& b, Floats t) { return a + (b - a) * t; }
// Of a value from 0 to 1.
HWY_INLINE Floats Smooth(Floats t) { return t * t * (Splat(3.0F) - (t + t)); }

HWY_INLINE Floats3 Clamp(const Floats3& v, float low, float high) {
  return {Clamp(v.x, low, high), Clamp(v.y, low, high), Clamp(v.z, low, high)};
}

// No channel may be NaN.
HWY_INLINE Floats Largest(const Floats3& v) { return hn::Max(v.x, hn::Max(v.y, v.z)); }
HWY_INLINE Floats Least(const Floats3& v) { return hn::Min(v.x, hn::Min(v.y, v.z)); }

HWY_INLINE Floats3 Times(const std::array<Vec3f, 3>& rows, const Floats3& v) {
  return {Dot(Splat(rows[0]), v), Dot(Splat(rows[1]), v), Dot(Splat(rows[2]), v)};
}

HWY_INLINE Floats3 At(const ImageGradient& gradient, Floats x, Floats y) {
  return Splat(gradient.at_corner) + Splat(gradient.dx) * x + Splat(gradient.dy) * y;
}

// x, x + 1, x + 2 and so on, at pixel centres.
HWY_INLINE Floats CentresFrom(int x) { return ToFloats(hn::Iota(kI, 0) + Splat(x)) + Splat(0.5F); }

// The places of a run's fragments, in pixels from the image's corner.
HWY_INLINE Floats ImageX(const Tile& tile, const Run& run, int i) {
  return Load(&run.x[i]) + Splat(static_cast<float>(tile.pixels.left + kTileOrigin));
}
HWY_INLINE Floats ImageY(const Tile& tile, const Run& run, int i) {
  return Load(&run.y[i]) + Splat(static_cast<float>(tile.pixels.top + kTileOrigin));
}

// Within 0.01 percent, for powers from -100 to 100.
HWY_INLINE Floats Exp2(Floats x) {
  x = Clamp(x, -100, 100);
  const Ints whole = RoundToInts(x);
  const Floats rest =
      Polynomial(x - ToFloats(whole), 1.0F, 0.69314718F, 0.24022651F, 0.05550411F, 0.00961813F);
  return FromBits(BitsOf(rest) + hn::ShiftLeft<23>(whole));
}

// Within 0.0002, for a positive and finite value.
HWY_INLINE Floats Log2(Floats x) {
  const Floats mantissa = x * UnitScale(x);
  const Floats t = (mantissa - Splat(1.0F)) / (mantissa + Splat(1.0F));
  return ToFloats(hn::ShiftRight<23>(BitsOf(x)) - Splat(127)) +
         t * Polynomial(t * t, 2.88539008F, 0.96179669F, 0.57707802F, 0.41219858F);
}

struct Circle {
  Floats x, y;
};

// The cosine and the sine of a number of turns, within 1e-6.
HWY_INLINE Circle CircleAt(Floats turns) {
  const Floats half = (turns - hn::Floor(turns + Splat(0.5F))) * Splat(kPi);
  const Floats square = half * half;
  const Floats sine = half * Polynomial(square, 1.0F, -1.0F / 6, 1.0F / 120, -1.0F / 5040,
                                        1.0F / 362880, -1.0F / 39916800);
  const Floats cosine =
      Polynomial(square, 1.0F, -0.5F, 1.0F / 24, -1.0F / 720, 1.0F / 40320, -1.0F / 3628800);
  return {cosine * cosine - sine * sine, Splat(2.0F) * sine * cosine};
}

// In half turns from -1 to 1, within 1e-5 (Abramowitz and Stegun, 4.4.47).
HWY_INLINE Floats Atan2(Floats y, Floats x) {
  const Floats across = AtLeast(hn::Abs(x), 1e-30F);
  const Floats up = AtLeast(hn::Abs(y), 0);
  const Floats t = hn::Min(across, up) / hn::Max(across, up);
  Floats angle = t * Splat(1 / kPi) *
                 Polynomial(t * t, 0.9998660F, -0.3302995F, 0.1801410F, -0.0851330F, 0.0208351F);
  angle = hn::IfThenElse(up > across, Splat(0.5F) - angle, angle);
  angle = hn::IfThenElse(x < Splat(0.0F), OneMinus(angle), angle);
  return hn::IfThenElse(y < Splat(0.0F), hn::Neg(angle), angle);
}

// From 0 to 1 in an equirectangular image.
struct MapPlace {
  Floats u, v;
};

HWY_INLINE MapPlace PlaceInPanorama(const Floats3& d) {
  return {Saturate(Splat(0.5F) + Splat(0.5F) * Atan2(d.z, d.x)),
          Saturate(Atan2(hn::Sqrt(d.x * d.x + d.z * d.z), d.y))};
}

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
