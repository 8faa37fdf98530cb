#include "core/shade/pbr/lighting.h"

#include "core/shade/interpolate.h"
#include "core/shade/pbr/features.h"
#include "core/shade/pbr/material_values.h"
#include "core/shade/pbr/pbr_frame.h"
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
        colors_(colors) {}

  void Run() {
    const Material& material = *in_.surface.material;
    rasterd::FindMaterial(in_, colors_.rgb, values_);
    FindPlaces();
    rasterd::FindIrradiance(pbr_.environment, lights_.ambient, values_.normal, count_, irradiance_);
    LightBase();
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
      pbr_.occlusion->Apply(in_.tile, in_.run, positions_, values_.occlusion);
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

  HWY_NOINLINE void LightBase() {
    RunMaterial& m = values_;

    // The environment, by the split sum of Karis, "Real shading in Unreal Engine 4". What the
    // specular layer does not return enters, and is scattered or passes through.
    FindReflections(m.normal, m.roughness);
    for (int i = 0; i < count_; i += kLanes) {
      const SpecularAlbedo albedo(ViewCosineAt(m.normal, i), Load(&m.roughness[i]));
      const auto dielectric = albedo.Of(Load(&m.dielectric_f0[i]), Load(&m.dielectric_f90[i]));
      const Floats entering = OneMinus(dielectric.single + dielectric.multiple);
      Floats3 diffuse = Load(m.diffuse, i);
      if (transmits_) {
        const Floats transmission = Saturate(Load(&m.transmission[i]));
        Store(diffuse * (entering * transmission), through_, i);
        diffuse = diffuse * OneMinus(transmission);
        Store(diffuse, m.diffuse, i);
      }
      const auto channel = [&](Lanes<float> Lanes3::*of, Floats base) HWY_ATTR {
        const auto specular = albedo.Of(Load(&(m.f0.*of)[i]), Load(&m.f90[i]));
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
      const Floats entering =
          OneMinus(Mix(Load(&m.dielectric_f0[i]), Load(&m.dielectric_f90[i]), edge));
      return Load(m.diffuse, i) * (entering * Splat(1 / kPi)) +
             Mix(Load(m.f0, i), Grey(Load(&m.f90[i])), edge) *
                 SpecularLobe(c, Load(&m.roughness[i]));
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
  bool transmits_;
  RunColors& colors_;
  RunMaterial values_;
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
