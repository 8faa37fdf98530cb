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

// From -127.5 to 127.5.
template <int kChannel>
HWY_INLINE Floats SignedCodeOf(Ints texel) {
  return CodeOf<kChannel>(texel) - Splat(127.5F);
}

class RunTangents {
 public:
  HWY_INLINE explicit RunTangents(const ShadeInputs& in) {
    rasterd::Interpolate(in.planes.Of(Varying::kTangent), in.run, tangents_);
    rasterd::Interpolate(in.planes.Of(Varying::kBitangent), in.run, bitangents_);
  }

  // x tangents plus y bitangents, with both made unit and perpendicular to the normal.
  [[nodiscard]] HWY_INLINE Floats3 Along(const Floats3& normal, Floats x, Floats y, int i) const {
    const Floats3 b = Normalize(Cross(normal, Load(tangents_, i)));
    const FloatMask mirrored = Dot(b, Load(bitangents_, i)) < Splat(0.0F);
    return Cross(b, normal) * x + b * hn::IfThenElse(mirrored, hn::Neg(y), y);
  }

 private:
  Lanes3 tangents_, bitangents_;
};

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
    const RunTangents tangents(in_);
    for (int i = 0; i < count_; i += kLanes) {
      const Floats3 n = Load(normals, i);
      const Ints texel = Load(&(*texels)[i]);
      const Floats x = SignedCodeOf<kRed>(texel) * Splat(scale);
      const Floats y = SignedCodeOf<kGreen>(texel) * Splat(scale);
      Store(Normalize(tangents.Along(n, x, y, i) + n * SignedCodeOf<kBlue>(texel)), normals, i);
    }
  }

  // Reads the normal map too: the directions are given in the surface that it has not yet bent.
  HWY_NOINLINE void ReadAnisotropy(RunMaterial& out) {
    const Lanes3 unbent = out.normal;
    Bend(MapKind::kNormal, material_.normal_scale, out.normal);
    ReadValue(MapKind::kAnisotropy, kBlue, material_.anisotropy, out.anisotropy);
    const Lanes<int32_t>* texels = maps_.Read(MapKind::kAnisotropy);
    const RunTangents tangents(in_);
    const Floats cosine = Splat(material_.anisotropy_direction.x);
    const Floats sine = Splat(material_.anisotropy_direction.y);
    for (int i = 0; i < count_; i += kLanes) {
      const Floats x = texels != nullptr ? SignedCodeOf<kRed>(Load(&(*texels)[i])) : Splat(1.0F);
      const Floats y = texels != nullptr ? SignedCodeOf<kGreen>(Load(&(*texels)[i])) : Splat(0.0F);
      const Floats3 n = Load(out.normal, i);
      const Floats3 grooves = Cross(
          n, tangents.Along(Load(unbent, i), x * cosine - y * sine, x * sine + y * cosine, i));
      // With no tangent the surface is isotropic, and any direction in it will do.
      const FloatMask known = Dot(grooves, grooves) > Splat(1e-6F);
      const Floats3 any = Cross(
          n, Select(hn::Abs(n.x) < Splat(0.5F), Splat(Vec3f{1, 0, 0}), Splat(Vec3f{0, 1, 0})));
      Store(Normalize(Select(known, grooves, any)), out.grooves, i);
      Store(hn::IfThenElseZero(known, Saturate(Load(&out.anisotropy[i]))), &out.anisotropy[i]);
    }
  }

  HWY_NOINLINE void ReadFilm(RunMaterial& out) {
    const float least = material_.iridescence_least_thickness;
    ReadValue(MapKind::kIridescence, kRed, material_.iridescence, out.film);
    ReadValue(MapKind::kIridescenceThickness, kGreen, material_.iridescence_most_thickness - least,
              out.film_thickness, least);
    for (int i = 0; i < count_; i += kLanes) {
      const FloatMask there = Load(&out.film_thickness[i]) > Splat(0.0F);
      Store(hn::IfThenElseZero(there, Saturate(Load(&out.film[i]))), &out.film[i]);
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
    ReadValue(MapKind::kMetallicRoughness, kGreen, material_.roughness, out.roughness);
    ReadValue(MapKind::kMetallicRoughness, kBlue, material_.metallic, out.metallic);
    ReadValue(MapKind::kSpecular, kAlpha, material_.specular, out.dielectric_f90);
    ReadColor(MapKind::kSpecularColor, material_.specular_color * (amplitude * amplitude), out.f0);
    const bool has_film = HasFilm(material_);
    for (int i = 0; i < count_; i += kLanes) {
      const Floats metal = Saturate(Load(&out.metallic[i]));
      const Floats weight = Saturate(Load(&out.dielectric_f90[i]));
      const Floats3 dielectric = Clamp(Load(out.f0, i), 0, 1) * weight;
      const Floats3 base = Load(base_color, i);
      Store(Mix(dielectric, base, metal), out.f0, i);
      Store(Mix(weight, Splat(1.0F), metal), &out.f90[i]);
      Store(Largest(dielectric), &out.dielectric_f0[i]);
      Store(weight, &out.dielectric_f90[i]);
      Store(base * OneMinus(metal), out.diffuse, i);
      if (has_film) Store(dielectric, out.film_base, i);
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
  if (IsAnisotropic(material)) {
    reader.ReadAnisotropy(out);
  } else {
    reader.Bend(MapKind::kNormal, material.normal_scale, out.normal);
  }
  if (HasFilm(material)) reader.ReadFilm(out);
  if (Emits(material)) reader.ReadColor(MapKind::kEmissive, material.emissive, out.emissive);
  if (HasSheen(material)) {
    reader.ReadColor(MapKind::kSheenColor, material.sheen_color, out.sheen_color);
    reader.ReadValue(MapKind::kSheenRoughness, kAlpha, material.sheen_roughness,
                     out.sheen_roughness);
    reader.Limit(kLeastSheenRoughness, out.sheen_roughness);
  }
  if (Transmits(material)) {
    reader.ReadValue(MapKind::kTransmission, kRed, material.transmission, out.transmission);
  }
  if (IsTranslucent(material)) {
    reader.ReadValue(MapKind::kDiffuseTransmission, kAlpha, material.diffuse_transmission,
                     out.translucency);
    reader.Limit(0, out.translucency);
    reader.ReadColor(MapKind::kDiffuseTransmissionColor, material.diffuse_transmission_color,
                     out.translucent_color);
  }
  if (Transmits(material) || IsTranslucent(material)) {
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
