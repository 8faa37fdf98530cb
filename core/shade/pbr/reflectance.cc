#include "core/shade/pbr/reflectance.h"

#include "core/shade/pbr/features.h"
#include "core/shade/pbr/transmission.h"

#include "core/base/dispatch.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/shade/pbr/reflectance.cc"
#include <hwy/foreach_target.h>

#include "core/shade/pbr/brdf-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {
namespace {

constexpr float kCoatF0 = 0.04F;

// Without these, the loops do not even ask for them.
bool IsExtended(const Material& material) {
  return HasFilm(material) || IsAnisotropic(material) || IsTranslucent(material);
}

HWY_INLINE Floats ViewCosineAt(const RunReflectance& r, const Lanes3& normals, int i) {
  return ViewCosine(Load(normals, i), Load(r.to_eye, i));
}

// By the split sum of Karis, "Real shading in Unreal Engine 4". What the specular layer does not
// return enters, and is scattered or passes through.
template <bool kExtended>
HWY_NOINLINE void ShareOutBase(Quality quality, RunReflectance& r) {
  RunMaterial& m = r.values;
  const bool has_film = kExtended && HasFilm(*r.material);
  const bool translucent = kExtended && IsTranslucent(*r.material);
  const bool transmits = Transmits(*r.material);
  for (int i = 0; i < r.count; i += kLanes) {
    const SpecularAlbedo albedo(ViewCosineAt(r, m.normal, i), Load(&m.roughness[i]), quality);
    const auto returned = [&](const Lanes<float>& f0, const Lanes<float>& f90,
                              const Lanes<float>& film) HWY_ATTR {
      if (!has_film) return albedo.Of(Load(&f0[i]), Load(&f90[i]));
      // A film's reflectance is already that at the eye's angle.
      return albedo.Of(Mix(Load(&f0[i]), Load(&film[i]), Load(&m.film[i])),
                       Mix(Load(&f90[i]), Load(&film[i]), Load(&m.film[i])));
    };
    const auto dielectric = returned(m.dielectric_f0, m.dielectric_f90, r.film.dielectric);
    const Floats entering = OneMinus(dielectric.single + dielectric.multiple);
    Floats3 diffuse = Load(m.diffuse, i);
    if (transmits) {
      const Floats transmission = Saturate(Load(&m.transmission[i]));
      Store(diffuse * (entering * transmission), r.through, i);
      diffuse = diffuse * OneMinus(transmission);
      Store(diffuse, m.diffuse, i);
    }
    if (translucent) {
      diffuse = diffuse * OneMinus(Load(&m.translucency[i]));
      Store(diffuse, m.diffuse, i);
      Store(Load(r.far_tints, i) * entering, r.behind, i);
    }
    const auto share_out = [&](Lanes<float> Lanes3::*of, Floats base) HWY_ATTR {
      const auto specular = returned(m.f0.*of, m.f90, r.film.reflectance.*of);
      Store(specular.single, &(r.specular.*of)[i]);
      Store(specular.multiple + base * entering, &(r.diffuse.*of)[i]);
    };
    share_out(&Lanes3::x, diffuse.x);
    share_out(&Lanes3::y, diffuse.y);
    share_out(&Lanes3::z, diffuse.z);
  }
}

// KHR_materials_diffuse_transmission.
HWY_NOINLINE void FindFarTints(const ShadeInputs& in, RunReflectance& r) {
  const RunMaterial& m = r.values;
  for (int i = 0; i < r.count; i += kLanes) {
    Floats share = Load(&m.translucency[i]) * OneMinus(Saturate(Load(&m.metallic[i])));
    if (Transmits(*r.material)) share = share * OneMinus(Saturate(Load(&m.transmission[i])));
    Store(Clamp(Load(m.translucent_color, i), 0, 1) * share, r.far_tints, i);
  }
  if (r.material->thickness > 0) rasterd::Absorb(in, m.thickness, r.far_tints);
}

// Puts a layer that lets `share` through over the base.
HWY_INLINE void Cover(Floats share, RunReflectance& r, int i) {
  const auto dim = [&](Lanes3& lobe) HWY_ATTR { Store(Load(lobe, i) * share, lobe, i); };
  dim(r.diffuse);
  dim(r.specular);
  if (IsTranslucent(*r.material)) dim(r.behind);
  if (Transmits(*r.material)) dim(r.through);
}

HWY_NOINLINE void CoverWithSheen(RunReflectance& r) {
  const RunMaterial& m = r.values;
  for (int i = 0; i < r.count; i += kLanes) {
    const Floats3 albedo = Clamp(Load(m.sheen_color, i), 0, 1) *
                           SheenAlbedo(ViewCosineAt(r, m.normal, i), Load(&m.sheen_roughness[i]));
    Store(OneMinus(Largest(albedo)), &r.under_sheen[i]);
    Cover(Load(&r.under_sheen[i]), r, i);
    Store(Load(r.diffuse, i) + albedo, r.diffuse, i);
  }
}

// As KHR_materials_clearcoat has it, one Fresnel term at the view angle mixes the two layers.
HWY_NOINLINE void CoverWithCoat(RunReflectance& r) {
  const RunMaterial& m = r.values;
  for (int i = 0; i < r.count; i += kLanes) {
    const Floats fresnel =
        Mix(Splat(kCoatF0), Splat(1.0F), Schlick(ViewCosineAt(r, m.coat_normal, i)));
    const Floats share = fresnel * Saturate(Load(&m.coat[i]));
    Store(share, &r.coat[i]);
    Cover(OneMinus(share), r, i);
    if (Emits(*r.material)) Store(Load(r.emitted, i) * OneMinus(share), r.emitted, i);
  }
}

// Lambert's diffuse term under the microfacet lobe of Cook and Torrance, times the cosine.
template <bool kExtended>
HWY_INLINE Floats3 BaseReflects(const RunReflectance& r, const Floats3& to_light, int i) {
  const RunMaterial& m = r.values;
  const bool has_film = kExtended && HasFilm(*r.material);
  const Floats3 normal = Load(m.normal, i);
  const Floats3 to_eye = Load(r.to_eye, i);
  // The share that the dielectric's specular layer lets in, over pi.
  const auto entering = [&](Floats edge) HWY_ATTR {
    const Floats bare = Mix(Load(&m.dielectric_f0[i]), Load(&m.dielectric_f90[i]), edge);
    return Splat(1 / kPi) *
           OneMinus(has_film ? Mix(bare, Load(&r.film.dielectric[i]), Load(&m.film[i])) : bare);
  };
  const Cosines c(normal, to_eye, to_light);
  const Floats edge = Schlick(c.vh);
  Floats3 fresnel = Mix(Load(m.f0, i), Grey(Load(&m.f90[i])), edge);
  if (has_film) fresnel = Mix(fresnel, Load(r.film.reflectance, i), Load(&m.film[i]));
  const Floats roughness = Load(&m.roughness[i]);
  const Floats lobe =
      kExtended && IsAnisotropic(*r.material)
          ? StretchedLobe(c, normal, to_eye, Load(m.grooves, i), roughness, Load(&m.anisotropy[i]))
          : SpecularLobe(c, roughness);
  const Floats3 front = (Load(m.diffuse, i) * entering(edge) + fresnel * lobe) * c.nl;
  if (!kExtended || !IsTranslucent(*r.material)) return front;

  // From the far side, the Fresnel term is that of the light's mirror image on the eye's side.
  const Floats far = Saturate(hn::Neg(Dot(normal, to_light)));
  const Floats vh = Cosines(normal, to_eye, to_light + normal * (far + far)).vh;
  return front + Load(r.far_tints, i) * (entering(Schlick(vh)) * far);
}

HWY_NOINLINE void AddFromAllLayers(const RunReflectance& r, const Lanes3& to_light,
                                   const Lanes3& light, Lanes3& HWY_RESTRICT sum) {
  const RunMaterial& m = r.values;
  for (int i = 0; i < r.count; i += kLanes) {
    Floats3 share = BaseReflects<true>(r, Load(to_light, i), i);
    if (HasSheen(*r.material)) {
      const Cosines c(Load(m.normal, i), Load(r.to_eye, i), Load(to_light, i));
      share = share * Load(&r.under_sheen[i]) +
              Load(m.sheen_color, i) * (SheenLobe(c, Load(&m.sheen_roughness[i])) * c.nl);
    }
    if (HasCoat(*r.material)) {
      const Cosines c(Load(m.coat_normal, i), Load(r.to_eye, i), Load(to_light, i));
      share =
          Mix(share, Grey(SpecularLobe(c, Load(&m.coat_roughness[i])) * c.nl), Load(&r.coat[i]));
    }
    Store(Load(sum, i) + share * Load(light, i), sum, i);
  }
}

}  // namespace

void FindReflectance(const ShadeInputs& in, const Lanes3& base_color, RunReflectance& r) {
  const Material& material = *in.surface.material;
  r.material = &material;
  r.count = in.run.count;
  rasterd::FindMaterial(in, base_color, r.values);
  if (HasFilm(material))
    rasterd::FindFilm(material, r.values, base_color, r.to_eye, r.count, r.film);
  if (IsTranslucent(material)) FindFarTints(in, r);
  const Quality quality = in.frame.scene.look.quality;
  IsExtended(material) ? ShareOutBase<true>(quality, r) : ShareOutBase<false>(quality, r);
  if (HasSheen(material)) CoverWithSheen(r);
  if (Emits(material)) r.emitted = r.values.emissive;
  if (HasCoat(material)) CoverWithCoat(r);
}

void AddReflected(const RunReflectance& r, const Lanes3& to_light, const Lanes3& light,
                  Lanes3& HWY_RESTRICT sum) {
  if (IsExtended(*r.material) || HasSheen(*r.material) || HasCoat(*r.material)) {
    return AddFromAllLayers(r, to_light, light, sum);
  }
  for (int i = 0; i < r.count; i += kLanes) {
    Store(Load(sum, i) + BaseReflects<false>(r, Load(to_light, i), i) * Load(light, i), sum, i);
  }
}

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rasterd {

void FindReflectance(const ShadeInputs& inputs, const Lanes3& base_color, RunReflectance& out) {
  RASTERD_DISPATCH(FindReflectance)(inputs, base_color, out);
}

void AddReflected(const RunReflectance& surface, const Lanes3& to_light, const Lanes3& light,
                  Lanes3& sum) {
  RASTERD_DISPATCH(AddReflected)(surface, to_light, light, sum);
}

}  // namespace rasterd
#endif
