#include "core/trace/sampling.h"

#include "core/shade/pbr/features.h"

#include "core/base/dispatch.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/trace/sampling.cc"
#include <hwy/foreach_target.h>

#include "core/shade/lights-inl.h"
#include "core/shade/pbr/brdf-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {
namespace {

using Bits = hn::Vec<hn::ScalableTag<uint32_t>>;

HWY_INLINE Bits Constant(uint32_t value) { return hn::Set(kU, value); }

template <int kShift>
HWY_INLINE Bits Swapped(Bits x, uint32_t mask) {
  return (hn::ShiftRight<kShift>(x) & Constant(mask)) | hn::ShiftLeft<kShift>(x & Constant(mask));
}

HWY_INLINE Bits Reversed(Bits x) {
  x = Swapped<4>(Swapped<2>(Swapped<1>(x, 0x55555555), 0x33333333), 0x0F0F0F0F);
  return Swapped<16>(Swapped<8>(x, 0x00FF00FF), 0x0000FFFF);
}

// Each bit is flipped or not by those below it: Laine and Karras's permutation.
HWY_INLINE Bits Scrambled(Bits x, Bits seed) {
  x = x + seed;
  for (const uint32_t factor : {0x6C50B47CU, 0xB82F1E52U, 0xC7AFE638U, 0x8D22F6E6U}) {
    x = x ^ (x * Constant(factor));
  }
  return x;
}

HWY_INLINE Bits Hashed(Bits x) {
  x = (x + Constant(0x9E3779B9)) * Constant(0x85EBCA6B);
  x = (x ^ hn::ShiftRight<15>(x)) * Constant(0xC2B2AE35);
  return x ^ hn::ShiftRight<16>(x);
}

// Times Pascal's triangle, which gives the digits of Sobol's second dimension.
HWY_INLINE Bits TimesPascal(Bits x) {
  x = x ^ (hn::ShiftRight<1>(x) & Constant(0x55555555));
  x = x ^ (hn::ShiftRight<2>(x) & Constant(0x33333333));
  x = x ^ (hn::ShiftRight<4>(x) & Constant(0x0F0F0F0F));
  x = x ^ (hn::ShiftRight<8>(x) & Constant(0x00FF00FF));
  return x ^ hn::ShiftRight<16>(x);
}

HWY_INLINE Floats FractionOf(Bits digits) {
  return ToFloats(hn::BitCast(kI, hn::ShiftRight<8>(Reversed(digits)))) * Splat(0x1p-24F);
}

struct Axes {
  Floats3 x, y, z;

  [[nodiscard]] HWY_INLINE Floats3 Of(Floats a, Floats b, Floats c) const {
    return x * a + y * b + z * c;
  }
};

// Duff and others, "Building an orthonormal basis, revisited".
HWY_INLINE Axes AxesAbout(const Floats3& n) {
  const Floats sign = hn::IfThenElse(n.z < Splat(0.0F), Splat(-1.0F), Splat(1.0F));
  const Floats a = Splat(-1.0F) / (sign + n.z);
  const Floats b = n.x * n.y * a;
  return {{Splat(1.0F) + sign * n.x * n.x * a, sign * b, hn::Neg(sign * n.x)},
          {b, sign + n.y * n.y * a, hn::Neg(n.y)},
          n};
}

HWY_INLINE Circle InDisc(const RandomPairs& pairs, int i) {
  const Floats radius = hn::Sqrt(Load(&pairs.x[i]));
  const Circle rim = CircleAt(Load(&pairs.y[i]));
  return {rim.x * radius, rim.y * radius};
}

// Dupuy and Benyoub, "Sampling visible GGX normals with spherical caps".
HWY_INLINE Floats3 VisibleFacet(const Axes& axes, const Floats3& to_eye, Floats alpha_x,
                                Floats alpha_y, const RandomPairs& pairs, int i) {
  const Floats3 eye = Normalize(
      {Dot(to_eye, axes.x) * alpha_x, Dot(to_eye, axes.y) * alpha_y, ViewCosine(axes.z, to_eye)});
  const Floats z = OneMinus(Load(&pairs.x[i])) * (Splat(1.0F) + eye.z) - eye.z;
  const Floats radius = hn::Sqrt(Saturate(OneMinus(z * z)));
  const Circle rim = CircleAt(Load(&pairs.y[i]));
  return Normalize(
      axes.Of((rim.x * radius + eye.x) * alpha_x, (rim.y * radius + eye.y) * alpha_y, z + eye.z));
}

}  // namespace

void FindPairs(const Lanes<uint32_t>& numbers, const Lanes<uint32_t>& streams, uint32_t purpose,
               int count, RandomPairs& HWY_RESTRICT out) {
  for (int i = 0; i < count; i += kLanes) {
    const Bits seed = Hashed(hn::LoadU(kU, &streams[i]) + Constant(purpose << 8));
    const Bits number = Reversed(Scrambled(Reversed(hn::LoadU(kU, &numbers[i])), seed));
    const Bits other = Hashed(seed);
    Store(FractionOf(Scrambled(number, other)), &out.x[i]);
    Store(FractionOf(Scrambled(TimesPascal(number), Hashed(other))), &out.y[i]);
  }
}

void SampleLobe(const RunReflectance& surface, Lobe lobe, const RandomPairs& pairs,
                Lanes3& HWY_RESTRICT out) {
  const RunMaterial& m = surface.values;
  const bool is_grooved = lobe == Lobe::kSpecular && IsAnisotropic(*surface.material);
  for (int i = 0; i < surface.count; i += kLanes) {
    const Floats3 normal = Load(lobe == Lobe::kCoat ? m.coat_normal : m.normal, i);
    if (lobe == Lobe::kDiffuse || lobe == Lobe::kBehind) {
      const Circle disc = InDisc(pairs, i);
      Store(AxesAbout(normal).Of(disc.x, disc.y, hn::Sqrt(OneMinus(Load(&pairs.x[i])))), out, i);
      continue;
    }
    const Floats roughness = Load(lobe == Lobe::kCoat ? &m.coat_roughness[i] : &m.roughness[i]);
    const Floats alpha = roughness * roughness;
    const Axes axes = is_grooved
                          ? Axes{Cross(Load(m.grooves, i), normal), Load(m.grooves, i), normal}
                          : AxesAbout(normal);
    const Floats across = is_grooved ? WideAlpha(alpha, Load(&m.anisotropy[i])) : alpha;
    Store(VisibleFacet(axes, Load(surface.to_eye, i), across, alpha, pairs, i), out, i);
  }
}

void FindSpecularDensity(const RunReflectance& surface, const Lanes3& directions,
                         Lanes<float>& HWY_RESTRICT out) {
  for (int i = 0; i < surface.count; i += kLanes) {
    const Cosines c(Load(surface.values.normal, i), Load(surface.to_eye, i), Load(directions, i));
    Store(Clamp(SpecularLobe(c, Load(&surface.values.roughness[i])) * c.nl, 0, 1e9F), &out[i]);
  }
}

void SampleLight(const PlacedLight& light, float spread, const Lanes3& points, float scale,
                 const RandomPairs& pairs, int count, LightSamples& HWY_RESTRICT out) {
  const bool is_sun = light.type == LightType::kDirectional;
  for (int i = 0; i < count; i += kLanes) {
    const Floats3 point = Load(points, i) * Splat(1 / scale);
    const auto [to_light, share] = IncidentAt(light, point);
    const Floats distance = is_sun ? Splat(1.0F) : Dot(Splat(light.position) - point, to_light);
    // A disc that faces the point. Its rim counts for more, so that its size changes only shadows.
    const Floats radius = hn::Min(Splat(spread) / distance, Splat(1.0F));
    const Circle disc = InDisc(pairs, i);
    const Floats3 way = AxesAbout(to_light).Of(disc.x * radius, disc.y * radius, Splat(1.0F));
    const Floats length = hn::Sqrt(Dot(way, way));
    Store(way * (Splat(1.0F) / length), out.directions, i);
    Store(Splat(light.color) * (share * length), out.arriving, i);
    // It stops short of a bulb of the light's size.
    Store(is_sun ? Splat(1e30F) : (distance - Splat(spread)) * Splat(scale * 0.9999F),
          &out.distances[i]);
  }
}

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rasterd {

void FindPairs(const Lanes<uint32_t>& numbers, const Lanes<uint32_t>& streams, uint32_t purpose,
               int count, RandomPairs& out) {
  RASTERD_DISPATCH(FindPairs)(numbers, streams, purpose, count, out);
}

uint32_t NumberOfPixel(int x, int y) {
  const auto spaced = [](uint32_t bits) {
    bits = (bits | bits << 8) & 0x00FF00FF;
    bits = (bits | bits << 4) & 0x0F0F0F0F;
    bits = (bits | bits << 2) & 0x33333333;
    return (bits | bits << 1) & 0x55555555;
  };
  return spaced(x) | spaced(y) << 1;
}

void SampleLobe(const RunReflectance& surface, Lobe lobe, const RandomPairs& pairs, Lanes3& out) {
  RASTERD_DISPATCH(SampleLobe)(surface, lobe, pairs, out);
}

void FindSpecularDensity(const RunReflectance& surface, const Lanes3& directions,
                         Lanes<float>& out) {
  RASTERD_DISPATCH(FindSpecularDensity)(surface, directions, out);
}

void SampleLight(const PlacedLight& light, float spread, const Lanes3& points, float scale,
                 const RandomPairs& pairs, int count, LightSamples& out) {
  RASTERD_DISPATCH(SampleLight)(light, spread, points, scale, pairs, count, out);
}

}  // namespace rasterd
#endif
