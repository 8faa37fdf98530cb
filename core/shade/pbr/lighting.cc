#include "core/shade/pbr/lighting.h"

#include "core/shade/interpolate.h"
#include "core/shade/pbr/features.h"
#include "core/shade/pbr/pbr_frame.h"
#include "core/shade/pbr/stretched_radiance.h"
#include "core/shade/pbr/transmission.h"
#include "core/shade/shadow/shadow_map.h"

#include "core/base/dispatch.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/shade/pbr/lighting.cc"
#include <hwy/foreach_target.h>

#include "core/shade/lights-inl.h"
#include "core/shade/pbr/brdf-inl.h"
#include "core/shade/pbr/tone_map-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {

void FindDirectionsToEye(const ShadeInputs& in, Lanes3& HWY_RESTRICT out) {
  for (int i = 0; i < in.run.count; i += kLanes) {
    const Floats3 ray =
        At(in.frame.pbr->rays.direction, ImageX(in.tile, in.run, i), ImageY(in.tile, in.run, i));
    Store(ray * (Splat(-1.0F) / hn::Sqrt(Dot(ray, ray))), out, i);
  }
}

void GatherSurroundings(const ShadeFrame& frame, const RunReflectance& surface, Lobe lobe,
                        Lanes3& out, const Lanes<float>* key) {
  const Environment& environment = frame.pbr->environment;
  const Vec3f ambient = frame.lights.ambient;
  const RunMaterial& m = surface.values;
  const int count = surface.count;
  Lanes3 directions;
  if (lobe == Lobe::kDiffuse || environment.kind == EnvironmentKind::kNone) {
    rasterd::FindIrradiance(environment, ambient, m.normal, count, out, key);
  } else if (lobe == Lobe::kBehind) {
    for (int i = 0; i < count; i += kLanes) Store(Load(m.normal, i) * Splat(-1.0F), directions, i);
    rasterd::FindIrradiance(environment, ambient, directions, count, out);
  } else if (lobe == Lobe::kSpecular && IsAnisotropic(*surface.material)) {
    rasterd::FindStretchedRadiance(environment, ambient, m, surface.to_eye, count, out, key);
  } else {
    const Lanes3& normals = lobe == Lobe::kCoat ? m.coat_normal : m.normal;
    const Lanes<float>& roughness = lobe == Lobe::kCoat ? m.coat_roughness : m.roughness;
    for (int i = 0; i < count; i += kLanes) {
      Store(LobeDirection(Load(normals, i), Load(surface.to_eye, i), Load(&roughness[i])),
            directions, i);
    }
    rasterd::FindRadiance(environment, ambient, directions, roughness, count, out, key);
  }
}

namespace {

class Lighting {
 public:
  Lighting(const ShadeInputs& in, RunColors& colors)
      : in_(in),
        pbr_(*in.frame.pbr),
        lights_(in.frame.lights),
        count_(in.run.count),
        colors_(colors) {}

  void Run() {
    const Material& material = *in_.surface.material;
    HWY_NAMESPACE::FindDirectionsToEye(in_, surface_.to_eye);
    rasterd::FindReflectance(in_, colors_.rgb, surface_);
    FindPlaces();
    AddSurroundings(material);
    for (const PlacedLight& light : lights_.others) AddLight(light);
    if (Emits(material)) {
      for (int i = 0; i < count_; i += kLanes) {
        Store(Load(colors_.rgb, i) + Load(surface_.emitted, i), colors_.rgb, i);
      }
    }
    MapTones(in_.frame.scene.look, count_, colors_.rgb);
    if (!Transmits(material)) return;
    rasterd::AddTransmitted(in_, surface_.values,
                            {receivers_.positions, surface_.to_eye, surface_.through}, colors_);
  }

 private:
  void FindPlaces() {
    if (!lights_.need_positions) return;
    if (lights_.have_shadows) {
      receivers_.Find(in_.tile, in_.planes, in_.run);
    } else {
      rasterd::Interpolate(in_.planes.Of(Varying::kPosition), in_.run, receivers_.positions);
    }
    if (pbr_.occlusion == nullptr) return;
    pbr_.occlusion->Apply(pbr_.crop, in_.tile, in_.run, receivers_.positions,
                          surface_.values.occlusion);
  }

  // It fades out before the surface turns away, where a map would show each facet's own shadow.
  HWY_NOINLINE void FindKeyShadow(const LightShadow& shadow, Lanes<float>& key) {
    constexpr float kFadeCosine = 0.3F;
    rasterd::FindShadow(shadow, receivers_, key);
    const Mat4& axes = shadow.maps[0].view.from_world;
    const Floats3 to_key = Splat(Narrow({axes[2][0], axes[2][1], axes[2][2]}) / kFadeCosine);
    for (int i = 0; i < count_; i += kLanes) {
      const Floats risen = Saturate(Dot(Load(surface_.values.normal, i), to_key));
      Store(Load(&key[i]) * Smooth(risen), &key[i]);
    }
  }

  HWY_NOINLINE void AddSurroundings(const Material& material) {
    Lanes<float> key;
    const LightShadow* shadow = lights_.studio_key_shadow;
    if (shadow != nullptr) FindKeyShadow(*shadow, key);
    const auto add = [&](Lobe lobe, const auto& share_at) HWY_ATTR {
      Lanes3 light;
      HWY_NAMESPACE::GatherSurroundings(in_.frame, surface_, lobe, light,
                                        shadow != nullptr ? &key : nullptr);
      for (int i = 0; i < count_; i += kLanes) {
        const Floats3 added = Load(light, i) * share_at(i) * Load(&surface_.values.occlusion[i]);
        Store(lobe == Lobe::kDiffuse ? added : Load(colors_.rgb, i) + added, colors_.rgb, i);
      }
    };
    add(Lobe::kDiffuse, [&](int i) HWY_ATTR { return Load(surface_.diffuse, i); });
    add(Lobe::kSpecular, [&](int i) HWY_ATTR { return Load(surface_.specular, i); });
    if (IsTranslucent(material))
      add(Lobe::kBehind, [&](int i) HWY_ATTR { return Load(surface_.behind, i); });
    if (HasCoat(material))
      add(Lobe::kCoat, [&](int i) HWY_ATTR { return Load(&surface_.coat[i]); });
  }

  HWY_NOINLINE void AddLight(const PlacedLight& light) {
    const Lanes3& places = lights_.need_positions ? receivers_.positions : surface_.to_eye;
    Lanes<float> unhidden;
    if (light.shadow != nullptr) rasterd::FindShadow(*light.shadow, receivers_, unhidden);
    Lanes3 directions;
    Lanes3 arriving;
    for (int i = 0; i < count_; i += kLanes) {
      const auto [to_light, share] = IncidentAt(light, Load(places, i));
      Store(to_light, directions, i);
      Store(Splat(light.color) * (light.shadow != nullptr ? share * Load(&unhidden[i]) : share),
            arriving, i);
    }
    rasterd::AddReflected(surface_, directions, arriving, colors_.rgb);
  }

  const ShadeInputs& in_;
  const PbrFrame& pbr_;
  const Lights& lights_;
  int count_;
  RunColors& colors_;
  RunReflectance surface_;
  Receivers receivers_;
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

void FindDirectionsToEye(const ShadeInputs& inputs, Lanes3& out) {
  RASTERD_DISPATCH(FindDirectionsToEye)(inputs, out);
}

void GatherSurroundings(const ShadeFrame& frame, const RunReflectance& surface, Lobe lobe,
                        Lanes3& out, const Lanes<float>* key) {
  RASTERD_DISPATCH(GatherSurroundings)(frame, surface, lobe, out, key);
}

}  // namespace rasterd
#endif
