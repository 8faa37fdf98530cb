// Belcour and Barla, "A Practical Extension to Microfacet Theory for the Modeling of Varying
// Iridescence" (2017), as KHR_materials_iridescence simplifies it: two orders of interference, with
// Schlick's reflectance at both faces of the film.
#include "core/shade/pbr/thin_film.h"

#include "core/base/dispatch.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/shade/pbr/thin_film.cc"
#include <hwy/foreach_target.h>

#include "core/shade/pbr/brdf-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {
namespace {

// A bell curve of the eye's sensitivity to X, Y or Z, by wave number.
struct Band {
  Floats Floats3::*axis;
  float area;
  float waves;     // in a nanometre, at its middle
  float variance;  // of those
};

constexpr std::array<Band, 4> kBands = {{{&Floats3::x, 0.846590F, 1.6810e-3F, 4.3278e-9F},
                                         {&Floats3::x, 0.153868F, 2.2399e-3F, 4.5282e-9F},
                                         {&Floats3::y, 1.000222F, 1.7953e-3F, 9.3046e-9F},
                                         {&Floats3::z, 1.001122F, 2.2084e-3F, 6.6121e-9F}}};

constexpr std::array<Vec3f, 3> kXyzToRgb = {{{3.2404542F, -1.5371385F, -0.4985314F},
                                             {-0.9692660F, 1.8760108F, 0.0415560F},
                                             {0.0556434F, -0.2040259F, 1.0572252F}}};

// Within 4e-6, of up to 2^22 turns.
HWY_INLINE Floats CosineOfTurns(Floats turns) {
  const Floats x = Splat(0.25F) - hn::Abs(turns - ToFloats(RoundToInts(turns)));
  return x * Polynomial(x * x, 6.2831853F, -41.341702F, 81.605249F, -76.705860F, 42.058694F);
}

HWY_INLINE Floats Reflectance(Floats from_ior, Floats to_ior, Floats cosine) {
  const Floats amplitude = (to_ior - from_ior) / (to_ior + from_ior);
  return Mix(amplitude * amplitude, Splat(1.0F), Schlick(cosine));
}

class Film {
 public:
  // `ior` is at least 1, so the light always enters.
  HWY_INLINE Film(Floats ior, Floats nanometres, Floats cosine)
      : ior_(ior),
        inner_cosine_(hn::Sqrt(OneMinus(OneMinus(cosine * cosine) / (ior * ior)))),
        top_(Reflectance(Splat(1.0F), ior, cosine)),
        first_(Grey(Splat(0.0F))),
        second_(first_) {
    // No colour is left long before this, and the fading stays clear of denormal numbers.
    constexpr float kLongestDetour = 7000;
    const Floats detour = Clamp(Splat(2.0F) * ior * nanometres * inner_cosine_, 0, kLongestDetour);
#pragma GCC unroll 4
    for (const Band& band : kBands) {
      constexpr float kFading = -4 * kPi * kPi * std::numbers::log2e_v<float>;
      const Floats fade = Exp2(detour * detour * Splat(kFading * band.variance));
      const Floats wave = CosineOfTurns(detour * Splat(band.waves));
      // The second order has twice the detour.
      const Floats second_fade = (fade * fade) * (fade * fade);
      const Floats second_wave = Splat(2.0F) * wave * wave - Splat(1.0F);
      first_.*band.axis = first_.*band.axis + Splat(band.area) * wave * fade;
      second_.*band.axis = second_.*band.axis + Splat(band.area) * second_wave * second_fade;
    }
    second_ = Times(kXyzToRgb, second_);
  }

  // On a base with this reflectance, head on and in air.
  [[nodiscard]] HWY_INLINE Floats3 Over(const Floats3& f0) const {
    const auto ior_of = [](Floats reflectance) HWY_ATTR {
      const Floats amplitude = hn::Sqrt(Clamp(reflectance + Splat(1e-4F), 0, 0.9999F));
      return (Splat(1.0F) + amplitude) / OneMinus(amplitude);
    };
    const Floats3 base = {ior_of(f0.x), ior_of(f0.y), ior_of(f0.z)};
    // A base that is denser than the film shifts the wave by half a turn.
    const auto shifted = [&](Floats wave, Floats ior)
                             HWY_ATTR { return hn::IfThenElse(ior < ior_, wave, hn::Neg(wave)); };
    const Floats3 first = Times(kXyzToRgb, {shifted(first_.x, base.x), shifted(first_.y, base.y),
                                            shifted(first_.z, base.z)});
    return {Channel(base.x, first.x, second_.x), Channel(base.y, first.y, second_.y),
            Channel(base.z, first.z, second_.z)};
  }

 private:
  [[nodiscard]] HWY_INLINE Floats Channel(Floats base_ior, Floats first, Floats second) const {
    const Floats bottom = Reflectance(ior_, base_ior, inner_cosine_);
    const Floats round_trip = Clamp(top_ * bottom, 1e-5F, 0.9999F);
    const Floats passing = OneMinus(top_);
    const Floats echoes = passing * passing * bottom / OneMinus(round_trip);
    const Floats waves = first * hn::Sqrt(round_trip) + second * round_trip;
    return Saturate(top_ + echoes + Splat(2.0F) * (echoes - passing) * waves);
  }

  Floats ior_, inner_cosine_;
  Floats top_;     // the reflectance of the outer face
  Floats3 first_;  // the first order's colour, in XYZ
  Floats3 second_;
};

}  // namespace

void FindFilm(const Material& material, const RunMaterial& values, const Lanes3& base_color,
              const Lanes3& to_eye, int count, RunFilm& out) {
  const Floats ior = Clamp(Splat(material.iridescence_ior), 1, 100);
  for (int i = 0; i < count; i += kLanes) {
    const Film film(ior, Load(&values.film_thickness[i]),
                    ViewCosine(Load(values.normal, i), Load(to_eye, i)));
    Floats3 reflectance = film.Over(Load(values.film_base, i));
    Store(Largest(reflectance), &out.dielectric[i]);
    if (material.metallic > 0) {
      reflectance =
          Mix(reflectance, film.Over(Load(base_color, i)), Saturate(Load(&values.metallic[i])));
    }
    Store(reflectance, out.reflectance, i);
  }
}

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rasterd {

void FindFilm(const Material& material, const RunMaterial& values, const Lanes3& base_color,
              const Lanes3& to_eye, int count, RunFilm& out) {
  RASTERD_DISPATCH(FindFilm)(material, values, base_color, to_eye, count, out);
}

}  // namespace rasterd
#endif
