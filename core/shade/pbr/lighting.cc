#include "core/shade/pbr/lighting.h"

#include "core/shade/interpolate.h"
#include "core/shade/pbr/features.h"
#include "core/shade/pbr/material_values.h"
#include "core/shade/pbr/pbr_frame.h"
#include "core/shade/pbr/stretched_radiance.h"
#include "core/shade/pbr/thin_film.h"
#include "core/shade/pbr/transmission.h"

#include "core/base/dispatch.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/shade/pbr/lighting.cc"
#include <hwy/foreach_target.h>

#include "core/shade/lights-inl.h"
#include "core/shade/pbr/brdf-inl.h"
#include "core/shade/pbr/tone_map-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {
namespace {

constexpr float kCoatF0 = 0.04F;

// Builds up a run's light from the base layer outwards.
class Lighting {
 public:
  Lighting(const ShadeInputs& in, RunColors& colors)
      : in_(in),
        pbr_(*in.frame.pbr),
        lights_(in.frame.lights),
        count_(in.run.count),
        transmits_(Transmits(*in.surface.material)),
        has_film_(HasFilm(*in.surface.material)),
        anisotropic_(IsAnisotropic(*in.surface.material)),
        translucent_(IsTranslucent(*in.surface.material)),
        colors_(colors) {}

  void Run() {
    const Material& material = *in_.surface.material;
    rasterd::FindMaterial(in_, colors_.rgb, values_);
    FindPlaces();
    rasterd::FindIrradiance(pbr_.environment, lights_.ambient, values_.normal, count_, irradiance_);
    if (has_film_) rasterd::FindFilm(material, values_, colors_.rgb, to_eye_, count_, film_);
    if (anisotropic_) {
      rasterd::FindStretchedRadiance(pbr_.environment, lights_.ambient, values_, to_eye_, count_,
                                     radiance_);
    } else {
      FindReflections(values_.normal, values_.roughness);
    }
    has_film_ || anisotropic_ || translucent_ ? LightBase<true>() : LightBase<false>();
    if (translucent_) AddLightFromBehind();
    if (HasSheen(material)) AddSheen();
    if (Emits(material)) {
      for (int i = 0; i < count_; i += kLanes) Add(Load(values_.emissive, i), i);
    }
    if (HasCoat(material)) AddCoat();
    MapTones(in_.frame.scene.look, count_, colors_.rgb);
    if (transmits_) rasterd::AddTransmitted(in_, values_, {positions_, to_eye_, through_}, colors_);
  }

 private:
  HWY_INLINE void Add(const Floats3& light, int i) {
    Store(Load(colors_.rgb, i) + light, colors_.rgb, i);
  }

  // Puts a layer that lets `share` through over what is there.
  HWY_INLINE void Cover(Floats share, const Floats3& light, int i) {
    Store(Load(colors_.rgb, i) * share + light, colors_.rgb, i);
    if (transmits_) Store(Load(through_, i) * share, through_, i);
  }

  // Adds each light times reflect(cosines, i), the BRDF.
  template <class Reflect>
  HWY_INLINE void AddLights(const Lanes3& normals, const Reflect& reflect) {
    const Lanes3& places = lights_.need_positions ? positions_ : normals;
    for (const PlacedLight& light : lights_.others) {
      for (int i = 0; i < count_; i += kLanes) {
        const Incident incident = IncidentAt(light, Load(places, i));
        const Cosines cosines(Load(normals, i), Load(to_eye_, i), incident.to_light);
        Add(reflect(cosines, i) * Splat(light.color) * (cosines.nl * incident.share), i);
      }
    }
  }

  HWY_NOINLINE void FindPlaces() {
    for (int i = 0; i < count_; i += kLanes) {
      const Floats3 ray =
          At(pbr_.rays.direction, ImageX(in_.tile, in_.run, i), ImageY(in_.tile, in_.run, i));
      Store(ray * (Splat(-1.0F) / hn::Sqrt(Dot(ray, ray))), to_eye_, i);
    }
    if (!lights_.need_positions) return;
    rasterd::Interpolate(in_.planes.Of(Varying::kPosition), in_.run, positions_);
    if (pbr_.occlusion != nullptr) {
      pbr_.occlusion->Apply(pbr_.crop, in_.tile, in_.run, positions_, values_.occlusion);
    }
  }

  HWY_NOINLINE void FindReflections(const Lanes3& normals, const Lanes<float>& roughness) {
    Lanes3 directions;
    for (int i = 0; i < count_; i += kLanes) {
      Store(LobeDirection(Load(normals, i), Load(to_eye_, i), Load(&roughness[i])), directions, i);
    }
    rasterd::FindRadiance(pbr_.environment, lights_.ambient, directions, roughness, count_,
                          radiance_);
  }

  HWY_INLINE Floats ViewCosineAt(const Lanes3& normals, int i) const {
    return ViewCosine(Load(normals, i), Load(to_eye_, i));
  }

  // The share of a light that the dielectric's specular layer lets in.
  HWY_INLINE Floats Entering(Floats edge, bool has_film, int i) const {
    const Floats bare =
        Mix(Load(&values_.dielectric_f0[i]), Load(&values_.dielectric_f90[i]), edge);
    return OneMinus(has_film ? Mix(bare, Load(&film_.dielectric[i]), Load(&values_.film[i]))
                             : bare);
  }

  // Without kExtended, the loops do not even ask for a film, anisotropy or translucency.
  template <bool kExtended>
  HWY_NOINLINE void LightBase() {
    RunMaterial& m = values_;
    const bool has_film = kExtended && has_film_;

    // The environment, by the split sum of Karis, "Real shading in Unreal Engine 4". What the
    // specular layer does not return enters, and is scattered or passes through.
    for (int i = 0; i < count_; i += kLanes) {
      const SpecularAlbedo albedo(ViewCosineAt(m.normal, i), Load(&m.roughness[i]));
      const auto returned = [&](const Lanes<float>& f0, const Lanes<float>& f90,
                                const Lanes<float>& film) HWY_ATTR {
        if (!has_film) return albedo.Of(Load(&f0[i]), Load(&f90[i]));
        // A film's reflectance is already that at the eye's angle.
        return albedo.Of(Mix(Load(&f0[i]), Load(&film[i]), Load(&m.film[i])),
                         Mix(Load(&f90[i]), Load(&film[i]), Load(&m.film[i])));
      };
      const auto dielectric = returned(m.dielectric_f0, m.dielectric_f90, film_.dielectric);
      const Floats entering = OneMinus(dielectric.single + dielectric.multiple);
      Floats3 diffuse = Load(m.diffuse, i);
      if (transmits_) {
        const Floats transmission = Saturate(Load(&m.transmission[i]));
        Store(diffuse * (entering * transmission), through_, i);
        diffuse = diffuse * OneMinus(transmission);
        Store(diffuse, m.diffuse, i);
      }
      if (kExtended && translucent_) {
        diffuse = diffuse * OneMinus(Load(&m.translucency[i]));
        Store(diffuse, m.diffuse, i);
        Store(entering, &entering_[i]);
      }
      const auto channel = [&](Lanes<float> Lanes3::*of, Floats base) HWY_ATTR {
        const auto specular = returned(m.f0.*of, m.f90, film_.reflectance.*of);
        return specular.single * Load(&(radiance_.*of)[i]) +
               (specular.multiple + base * entering) * Load(&(irradiance_.*of)[i]);
      };
      const Floats3 light = {channel(&Lanes3::x, diffuse.x), channel(&Lanes3::y, diffuse.y),
                             channel(&Lanes3::z, diffuse.z)};
      Store(light * Load(&m.occlusion[i]), colors_.rgb, i);
    }

    // The lights: Lambert's diffuse term under the microfacet lobe of Cook and Torrance.
    AddLights(m.normal, [&](const Cosines& c, int i) HWY_ATTR {
      const Floats edge = Schlick(c.vh);
      Floats3 fresnel = Mix(Load(m.f0, i), Grey(Load(&m.f90[i])), edge);
      if (has_film) fresnel = Mix(fresnel, Load(film_.reflectance, i), Load(&m.film[i]));
      const Floats roughness = Load(&m.roughness[i]);
      const Floats lobe = kExtended && anisotropic_
                              ? StretchedLobe(c, Load(m.normal, i), Load(to_eye_, i),
                                              Load(m.grooves, i), roughness, Load(&m.anisotropy[i]))
                              : SpecularLobe(c, roughness);
      return Load(m.diffuse, i) * (Entering(edge, has_film, i) * Splat(1 / kPi)) + fresnel * lobe;
    });
  }

  // KHR_materials_diffuse_transmission: Lambert's term for what falls on the far side.
  HWY_NOINLINE void AddLightFromBehind() {
    const RunMaterial& m = values_;
    Lanes3 backs;
    Lanes3 tints;
    for (int i = 0; i < count_; i += kLanes) {
      Floats share = Load(&m.translucency[i]) * OneMinus(Saturate(Load(&m.metallic[i])));
      if (transmits_) share = share * OneMinus(Saturate(Load(&m.transmission[i])));
      Store(Clamp(Load(m.translucent_color, i), 0, 1) * share, tints, i);
      Store(Load(m.normal, i) * Splat(-1.0F), backs, i);
    }
    if (in_.surface.material->thickness > 0) rasterd::Absorb(in_, m.thickness, tints);
    Lanes3 behind;
    rasterd::FindIrradiance(pbr_.environment, lights_.ambient, backs, count_, behind);
    for (int i = 0; i < count_; i += kLanes) {
      Add(Load(tints, i) * Load(behind, i) * (Load(&entering_[i]) * Load(&m.occlusion[i])), i);
    }
    AddLights(backs, [&](const Cosines& c, int i) HWY_ATTR {
      // The Fresnel term is that of the light's mirror image on the eye's side.
      const Floats3 mirrored = c.light + Load(m.normal, i) * (c.nl + c.nl);
      const Floats vh = Cosines(Load(m.normal, i), Load(to_eye_, i), mirrored).vh;
      return Load(tints, i) * (Entering(Schlick(vh), has_film_, i) * Splat(1 / kPi));
    });
  }

  HWY_NOINLINE void AddSheen() {
    const RunMaterial& m = values_;
    for (int i = 0; i < count_; i += kLanes) {
      const Floats3 albedo = Clamp(Load(m.sheen_color, i), 0, 1) *
                             SheenAlbedo(ViewCosineAt(m.normal, i), Load(&m.sheen_roughness[i]));
      Cover(OneMinus(Largest(albedo)), albedo * Load(irradiance_, i) * Load(&m.occlusion[i]), i);
    }
    AddLights(m.normal, [&](const Cosines& c, int i) HWY_ATTR {
      return Load(m.sheen_color, i) * SheenLobe(c, Load(&m.sheen_roughness[i]));
    });
  }

  // As KHR_materials_clearcoat has it, one Fresnel term at the view angle mixes the two layers.
  HWY_NOINLINE void AddCoat() {
    const RunMaterial& m = values_;
    Lanes<float> shares;
    FindReflections(m.coat_normal, m.coat_roughness);
    for (int i = 0; i < count_; i += kLanes) {
      const Floats fresnel =
          Mix(Splat(kCoatF0), Splat(1.0F), Schlick(ViewCosineAt(m.coat_normal, i)));
      const Floats share = fresnel * Saturate(Load(&m.coat[i]));
      Store(share, &shares[i]);
      Cover(OneMinus(share), Load(radiance_, i) * (share * Load(&m.occlusion[i])), i);
    }
    AddLights(m.coat_normal, [&](const Cosines& c, int i) HWY_ATTR {
      return Grey(Load(&shares[i]) * SpecularLobe(c, Load(&m.coat_roughness[i])));
    });
  }

  const ShadeInputs& in_;
  const PbrFrame& pbr_;
  const Lights& lights_;
  int count_;
  bool transmits_, has_film_, anisotropic_, translucent_;
  RunColors& colors_;
  RunMaterial values_;
  RunFilm film_;
  Lanes<float> entering_;  // the share of the environment that passes a translucent surface's gloss
  Lanes3 to_eye_, positions_, irradiance_, radiance_;
  Lanes3 through_;  // the share of the light from behind that comes out
};

}  // namespace

void LightPbr(const ShadeInputs& inputs, RunColors& colors) { Lighting(inputs, colors).Run(); }

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rasterd {

void LightPbr(const ShadeInputs& inputs, RunColors& colors) {
  RASTERD_DISPATCH(LightPbr)(inputs, colors);
}

}  // namespace rasterd
#endif
