// The terms of glTF's reflection model: appendix B of its specification, sheen and anisotropy.
#if defined(RASTERD_BRDF_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RASTERD_BRDF_INL_H
#undef RASTERD_BRDF_INL_H
#else
#define RASTERD_BRDF_INL_H
#endif

#include "core/scene/scene.h"
#include "core/shade/pbr/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {

// A smooth or mapped normal can face away from the eye.
HWY_INLINE Floats ViewCosine(const Floats3& normal, const Floats3& to_eye) {
  return Clamp(hn::Abs(Dot(normal, to_eye)), 1e-4F, 1);
}

// The cosines between the normal, the light, the eye and the half vector.
struct Cosines {
  HWY_INLINE Cosines(const Floats3& normal, const Floats3& to_eye, const Floats3& to_light)
      : light(to_light), half(Normalize(to_eye + to_light)) {
    nl = Saturate(Dot(normal, to_light));
    nv = ViewCosine(normal, to_eye);
    nh = Saturate(Dot(normal, half));
    vh = Saturate(Dot(to_eye, half));
  }

  Floats3 light, half;
  Floats nl, nv, nh, vh;
};

// How far Schlick's reflectance has gone from f0 to f90.
HWY_INLINE Floats Schlick(Floats cosine) {
  const Floats t = OneMinus(cosine);
  return (t * t) * (t * t) * t;
}

// The GGX distribution times the height-correlated Smith visibility.
HWY_INLINE Floats SpecularLobe(const Cosines& c, Floats roughness) {
  const Floats alpha2 = (roughness * roughness) * (roughness * roughness);
  const auto blend = [&](Floats cosine)
                         HWY_ATTR { return cosine * cosine * OneMinus(alpha2) + alpha2; };
  const Floats spread = OneMinus(c.nh * c.nh) + c.nh * c.nh * alpha2;
  const Floats masking = c.nl * hn::Sqrt(blend(c.nv)) + c.nv * hn::Sqrt(blend(c.nl));
  return alpha2 / (Splat(2 * kPi) * spread * spread * masking);
}

// The squared roughness across the grooves, from that along them.
HWY_INLINE Floats WideAlpha(Floats alpha, Floats anisotropy) {
  return Mix(alpha, Splat(1.0F), anisotropy * anisotropy);
}

// SpecularLobe, but rougher across the grooves, as KHR_materials_anisotropy has it.
HWY_INLINE Floats StretchedLobe(const Cosines& c, const Floats3& normal, const Floats3& to_eye,
                                const Floats3& grooves, Floats roughness, Floats anisotropy) {
  const Floats3 across = Cross(grooves, normal);
  const Floats narrow = roughness * roughness;
  const Floats wide = WideAlpha(narrow, anisotropy);
  const auto length = [&](const Floats3& direction, Floats cosine) HWY_ATTR {
    const Floats3 scaled = {Dot(direction, across) * wide, Dot(direction, grooves) * narrow,
                            cosine};
    return hn::Sqrt(Dot(scaled, scaled));
  };
  const Floats3 slope = {Dot(c.half, across) / wide, Dot(c.half, grooves) / narrow, c.nh};
  // The limits act only where the light or the eye is behind the surface.
  const Floats spread = AtLeast(Dot(slope, slope), 1);
  const Floats masking = AtLeast(c.nl * length(to_eye, c.nv) + c.nv * length(c.light, c.nl), 1e-9F);
  return Splat(1 / (2 * kPi)) / (wide * narrow * spread * spread * masking);
}

// The Charlie distribution times Ashikhmin's visibility.
HWY_INLINE Floats SheenLobe(const Cosines& c, Floats roughness) {
  const Floats power = Splat(1.0F) / (roughness * roughness);
  const Floats sine2 = AtLeast(OneMinus(c.nh * c.nh), 1e-6F);
  return (Splat(2.0F) + power) * Exp2(Log2(sine2) * power * Splat(0.5F)) /
         (Splat(8 * kPi) * (c.nl + c.nv - c.nl * c.nv));
}

// The integral of SheenLobe over the hemisphere: a least-squares fit, with a mean error of 0.02.
HWY_INLINE Floats SheenAlbedo(Floats nv, Floats roughness) {
  const Floats thinness = Splat(1.0F) / (roughness + Splat(0.1F));
  const Floats grazing = Polynomial(roughness, 0.4692F, -1.4707F) + thinness * Splat(0.0666F);
  const Floats slope = Polynomial(roughness, -2.0874F, 1.9619F) - thinness * Splat(1.7839F);
  return Saturate(Exp2(grazing + slope * nv));
}

// What the specular lobe returns of even light, by Karis's fit ("Physically Based Shading on
// Mobile", 2014), and the light that bounces between its facets (Fdez-Aguera, JCGT 8:1, 2019).
// That fit is glTF viewers' too, but its mean error of 0.11 would put haze into a traced mirror. So
// rays have a least-squares fit of what the first bounce loses, with an error of 0.02.
class SpecularAlbedo {
 public:
  HWY_INLINE SpecularAlbedo(Floats nv, Floats roughness, Quality quality) {
    const Floats smoothness = OneMinus(roughness);
    const Floats grazing = hn::Min(smoothness * smoothness, Exp2(Splat(-9.28F) * nv)) * smoothness +
                           Polynomial(roughness, 0.0425F, -0.0275F);
    const Floats alpha = roughness * roughness;
    lost_ = quality == Quality::kFast ? roughness * Splat(0.55F)
                                      : alpha * (Polynomial(nv, 0.536F, 0.369F, -0.523F) +
                                                 Polynomial(nv, -0.401F, 0.717F, 0.046F) * alpha);
    of_f90_ = Polynomial(roughness, -0.04F, 0.022F) + Splat(1.04F) * grazing;
    of_f0_ = OneMinus(lost_ + of_f90_);
  }

  struct Shares {
    Floats single, multiple;
  };

  [[nodiscard]] HWY_INLINE Shares Of(Floats f0, Floats f90) const {
    const Floats single = f0 * of_f0_ + f90 * of_f90_;
    const Floats again = Mix(f0, f90, Splat(1.0F / 21)) * lost_;
    return {single, single * again / OneMinus(again)};
  }

 private:
  Floats of_f0_, of_f90_, lost_;
};

// Where the specular lobe peaks: rough ones lean towards the normal.
HWY_INLINE Floats3 LobeDirection(const Floats3& normal, const Floats3& to_eye, Floats roughness) {
  const Floats3 mirrored = normal * (Splat(2.0F) * Dot(normal, to_eye)) - to_eye;
  return Normalize(Mix(mirrored, normal, roughness * roughness));
}

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
