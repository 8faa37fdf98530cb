#include "core/shade/pbr/material_values.h"

#include "core/shade/pbr/features.h"
#include "core/shade/pbr/map_reader.h"

#include "core/base/dispatch.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/shade/pbr/material_values.cc"
#include <hwy/foreach_target.h>

#include "core/math/srgb-inl.h"
#include "core/shade/pbr/math-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {
namespace {

// Smoother than this, a highlight falls between the pixels.
constexpr float kLeastRoughness = 0.05F;
// Below this the sheen lobe is too thin for floats.
constexpr float kLeastSheenRoughness = 0.1F;

enum Channel { kRed, kGreen, kBlue, kAlpha };

class MaterialReader {
 public:
  explicit MaterialReader(const ShadeInputs& in)
      : in_(in), material_(*in.surface.material), count_(in.run.count), maps_(in) {}

  // offset + factor * one channel of a map, which is 1 without a texture.
  HWY_NOINLINE void ReadValue(MapKind kind, Channel channel, float factor, Lanes<float>& out,
                              float offset = 0) {
    const Lanes<int32_t>* texels = maps_.Read(kind);
    if (texels == nullptr) {
      for (int i = 0; i < count_; i += kLanes) Store(Splat(offset + factor), &out[i]);
      return;
    }
    for (int i = 0; i < count_; i += kLanes) {
      const Floats code = CodeOf<0>(hn::ShiftRightSame(Load(&(*texels)[i]), 8 * channel));
      Store(Splat(offset) + code * Splat(factor / 255), &out[i]);
    }
  }

  HWY_NOINLINE void ReadColor(MapKind kind, Vec3f factor, Lanes3& out) {
    const Lanes<int32_t>* texels = maps_.Read(kind);
    if (texels == nullptr) {
      for (int i = 0; i < count_; i += kLanes) Store(Splat(factor), out, i);
      return;
    }
    for (int i = 0; i < count_; i += kLanes) {
      Store(DecodeSrgb(Load(&(*texels)[i])) * Splat(factor), out, i);
    }
    rasterd::RefilterMagnified(material_.Map(kind), maps_.LastFootprints(), factor, count_, out);
  }

  // Turns the surface's own normals by a normal map.
  HWY_NOINLINE void Bend(MapKind kind, float scale, Lanes3& normals) {
    const Lanes<int32_t>* texels = maps_.Read(kind);
    if (texels == nullptr) return;
    Lanes3 tangents;
    Lanes3 bitangents;
    rasterd::Interpolate(in_.planes.Of(Varying::kTangent), in_.run, tangents);
    rasterd::Interpolate(in_.planes.Of(Varying::kBitangent), in_.run, bitangents);
    for (int i = 0; i < count_; i += kLanes) {
      const Floats3 n = Load(normals, i);
      const Floats3 b = Normalize(Cross(n, Load(tangents, i)));
      const Ints texel = Load(&(*texels)[i]);
      const auto signed_value = [](Floats code) HWY_ATTR { return code - Splat(127.5F); };
      const Floats x = signed_value(CodeOf<kRed>(texel)) * Splat(scale);
      const Floats y = signed_value(CodeOf<kGreen>(texel)) * Splat(scale);
      const FloatMask mirrored = Dot(b, Load(bitangents, i)) < Splat(0.0F);
      Store(Normalize(Cross(b, n) * x + b * hn::IfThenElse(mirrored, hn::Neg(y), y) +
                      n * signed_value(CodeOf<kBlue>(texel))),
            normals, i);
    }
  }

  void Limit(float least, Lanes<float>& values) const {
    for (int i = 0; i < count_; i += kLanes) Store(Clamp(Load(&values[i]), least, 1), &values[i]);
  }

  void ReadSpecularGlossiness(const Lanes3& base_color, RunMaterial& out) {
    ReadColor(MapKind::kSpecularGlossiness, material_.specular_color, out.f0);
    ReadValue(MapKind::kSpecularGlossiness, kAlpha, material_.roughness - 1, out.roughness, 1);
    for (int i = 0; i < count_; i += kLanes) {
      const Floats3 f0 = Clamp(Load(out.f0, i), 0, 1);
      Store(f0, out.f0, i);
      Store(Splat(1.0F), &out.f90[i]);
      Store(Largest(f0), &out.dielectric_f0[i]);
      Store(Splat(1.0F), &out.dielectric_f90[i]);
      Store(Load(base_color, i), out.diffuse, i);
    }
  }

  // With KHR_materials_ior and KHR_materials_specular.
  void ReadMetallicRoughness(const Lanes3& base_color, RunMaterial& out) {
    const float amplitude = (material_.ior - 1) / (material_.ior + 1);
    Lanes<float> metallic;
    ReadValue(MapKind::kMetallicRoughness, kGreen, material_.roughness, out.roughness);
    ReadValue(MapKind::kMetallicRoughness, kBlue, material_.metallic, metallic);
    ReadValue(MapKind::kSpecular, kAlpha, material_.specular, out.dielectric_f90);
    ReadColor(MapKind::kSpecularColor, material_.specular_color * (amplitude * amplitude), out.f0);
    for (int i = 0; i < count_; i += kLanes) {
      const Floats metal = Saturate(Load(&metallic[i]));
      const Floats weight = Saturate(Load(&out.dielectric_f90[i]));
      const Floats3 dielectric = Clamp(Load(out.f0, i), 0, 1) * weight;
      const Floats3 base = Load(base_color, i);
      Store(Mix(dielectric, base, metal), out.f0, i);
      Store(Mix(weight, Splat(1.0F), metal), &out.f90[i]);
      Store(Largest(dielectric), &out.dielectric_f0[i]);
      Store(weight, &out.dielectric_f90[i]);
      Store(base * OneMinus(metal), out.diffuse, i);
    }
  }

 private:
  const ShadeInputs& in_;
  const Material& material_;
  int count_;
  MapReader maps_;
};

}  // namespace

void FindMaterial(const ShadeInputs& in, const Lanes3& base_color, RunMaterial& out) {
  const Material& material = *in.surface.material;
  MaterialReader reader(in);
  // Occlusion is read next to roughness, with which it often shares a texture.
  reader.ReadValue(MapKind::kOcclusion, kRed, material.occlusion_strength, out.occlusion,
                   1 - material.occlusion_strength);
  reader.Limit(0, out.occlusion);
  if (material.specular_glossiness) {
    reader.ReadSpecularGlossiness(base_color, out);
  } else {
    reader.ReadMetallicRoughness(base_color, out);
  }
  reader.Limit(kLeastRoughness, out.roughness);
  rasterd::InterpolateDirection(in.planes.Of(Varying::kNormal), in.run, out.normal);
  if (HasCoat(material)) {
    out.coat_normal = out.normal;
    reader.ReadValue(MapKind::kClearcoat, kRed, material.clearcoat, out.coat);
    reader.ReadValue(MapKind::kClearcoatRoughness, kGreen, material.clearcoat_roughness,
                     out.coat_roughness);
    reader.Limit(kLeastRoughness, out.coat_roughness);
    reader.Bend(MapKind::kClearcoatNormal, material.clearcoat_normal_scale, out.coat_normal);
  }
  reader.Bend(MapKind::kNormal, material.normal_scale, out.normal);
  if (Emits(material)) reader.ReadColor(MapKind::kEmissive, material.emissive, out.emissive);
  if (HasSheen(material)) {
    reader.ReadColor(MapKind::kSheenColor, material.sheen_color, out.sheen_color);
    reader.ReadValue(MapKind::kSheenRoughness, kAlpha, material.sheen_roughness,
                     out.sheen_roughness);
    reader.Limit(kLeastSheenRoughness, out.sheen_roughness);
  }
  if (Transmits(material)) {
    reader.ReadValue(MapKind::kTransmission, kRed, material.transmission, out.transmission);
    reader.ReadValue(MapKind::kThickness, kGreen, material.thickness, out.thickness);
  }
}

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rasterd {

void FindMaterial(const ShadeInputs& inputs, const Lanes3& base_color, RunMaterial& out) {
  RASTERD_DISPATCH(FindMaterial)(inputs, base_color, out);
}

}  // namespace rasterd
#endif
