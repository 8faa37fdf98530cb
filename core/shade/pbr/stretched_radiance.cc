// The environment is blurred evenly, so a stretched lobe is a row of looks at it, in facets that
// are tilted across the grooves. One look along a bent normal is cheaper, but moves a lamp's
// reflection off the surface where it should draw it out.
#include "core/shade/pbr/stretched_radiance.h"

#include <cmath>

#include "core/base/dispatch.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/shade/pbr/stretched_radiance.cc"
#include <hwy/foreach_target.h>

#include "core/shade/pbr/brdf-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {
namespace {

constexpr int kFacets = 11;

// The share of a facet's reflection that the eye sees, and that other facets do not shadow.
HWY_INLINE Floats WeightOf(const Floats3& facet, const Floats3& normal, const Floats3& to_eye,
                           Floats alpha) {
  const Floats vh = Saturate(Dot(to_eye, facet));
  const Floats nh = Dot(normal, facet);
  const Floats nl = Saturate(Splat(2.0F) * vh * nh - Dot(normal, to_eye));
  const Floats lit = nl / (nl + hn::Sqrt(Mix(nl * nl, Splat(1.0F), alpha * alpha)));
  // Where the normal faces away from the eye, all count alike.
  return AtLeast(vh / nh * lit, 1e-6F);
}

}  // namespace

void FindStretchedRadiance(const Environment& environment, Vec3f ambient, const RunMaterial& values,
                           const Lanes3& to_eye, int count, Lanes3& out, const Lanes<float>* key) {
  Lanes<float> excess;     // the alpha that the blur lacks
  Lanes<float> roughness;  // raised to fill the gaps between the facets
  Lanes<float> totals;
  for (int i = 0; i < count; i += kLanes) {
    const Floats narrow = Load(&values.roughness[i]) * Load(&values.roughness[i]);
    const Floats wide = WideAlpha(narrow, Load(&values.anisotropy[i]));
    const Floats lacking = AtLeast(wide * wide - narrow * narrow, 0);
    Store(hn::Sqrt(lacking), &excess[i]);
    Store(hn::Sqrt(hn::Sqrt(narrow * narrow + lacking / Splat(1.0F * kFacets * kFacets))),
          &roughness[i]);
    Store(Splat(0.0F), &totals[i]);
    Store(Grey(Splat(0.0F)), out, i);
  }
  for (int number = 0; number < kFacets; ++number) {
    // GGX's slopes along one axis are the tangents of angles whose sines are spread evenly.
    const float sine = static_cast<float>(2 * number + 1 - kFacets) / kFacets;
    const Floats slope = Splat(sine / std::sqrt(1 - sine * sine));
    Lanes3 directions;
    Lanes<float> weights;
    for (int i = 0; i < count; i += kLanes) {
      const Floats3 normal = Load(values.normal, i);
      const Floats3 eye = Load(to_eye, i);
      const Floats3 across = Cross(Load(values.grooves, i), normal);
      const Floats3 facet = Normalize(normal + across * (slope * Load(&excess[i])));
      Store(LobeDirection(facet, eye, Load(&values.roughness[i])), directions, i);
      Store(WeightOf(facet, normal, eye, Load(&excess[i])), &weights[i]);
    }
    Lanes3 radiance;
    rasterd::FindRadiance(environment, ambient, directions, roughness, count, radiance, key);
    for (int i = 0; i < count; i += kLanes) {
      Store(Load(out, i) + Load(radiance, i) * Load(&weights[i]), out, i);
      Store(Load(&totals[i]) + Load(&weights[i]), &totals[i]);
    }
  }
  for (int i = 0; i < count; i += kLanes) {
    Store(Load(out, i) * (Splat(1.0F) / Load(&totals[i])), out, i);
  }
}

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rasterd {

void FindStretchedRadiance(const Environment& environment, Vec3f ambient, const RunMaterial& values,
                           const Lanes3& to_eye, int count, Lanes3& out, const Lanes<float>* key) {
  RASTERD_DISPATCH(FindStretchedRadiance)(environment, ambient, values, to_eye, count, out, key);
}

}  // namespace rasterd
#endif
