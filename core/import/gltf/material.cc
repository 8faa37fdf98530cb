#include "core/import/gltf/material.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/math/portable.h"

namespace rasterd::gltf {
namespace {

// OpenGL's numbers.
enum GlEnum : size_t {
  kNearest = 9728,
  kLinear = 9729,
  kNearestMipmapNearest = 9984,
  kLinearMipmapNearest = 9985,
  kNearestMipmapLinear = 9986,
  kLinearMipmapLinear = 9987,
  kRepeat = 10497,
  kClampToEdge = 33071,
  kMirroredRepeat = 33648,
};

// 0 if it is absent or, with a warning, not one of those.
size_t EnumOf(const Field& field, std::initializer_list<GlEnum> known) {
  const double number = field.Number(0);
  for (const size_t value : known) {
    if (number == static_cast<double>(value)) return value;
  }
  if (number != 0) field.Warn("is no such setting of a sampler", kIgnored);
  return 0;
}

Wrap WrapOf(const Field& field) {
  const size_t wrap = EnumOf(field, {kRepeat, kClampToEdge, kMirroredRepeat});
  if (wrap == kClampToEdge) return Wrap::kClamp;
  return wrap == kMirroredRepeat ? Wrap::kMirror : Wrap::kRepeat;
}

size_t FilterOf(const Field& field) {
  return EnumOf(field, {kNearest, kLinear, kNearestMipmapNearest, kLinearMipmapNearest,
                        kNearestMipmapLinear, kLinearMipmapLinear});
}

Sampler SamplerOf(const Field& json) {
  Sampler sampler{WrapOf(json["wrapS"]), WrapOf(json["wrapT"])};
  if (FilterOf(json["magFilter"]) == kNearest) sampler.magnify = TexelFilter::kNearest;
  const size_t min = FilterOf(json["minFilter"]);
  if (min == kNearest || min == kNearestMipmapNearest || min == kNearestMipmapLinear) {
    sampler.minify = TexelFilter::kNearest;
  }
  if (min == kNearest || min == kLinear) sampler.mip = MipFilter::kNone;
  if (min == kNearestMipmapNearest || min == kLinearMipmapNearest)
    sampler.mip = MipFilter::kNearest;
  return sampler;
}

double DegreesOf(const Field& radians) { return radians.Number(0) * 180 / std::numbers::pi; }

std::array<Vec3f, 2> UvTransformOf(const Field& transform) {
  const std::vector<double> offset = transform["offset"].Numbers({0, 0});
  const std::vector<double> scale = transform["scale"].Numbers({1, 1});
  const double degrees = DegreesOf(transform["rotation"]);
  const double sine = SinDegrees(degrees);
  const double cosine = CosDegrees(degrees);
  return {Narrow({cosine * scale[0], sine * scale[1], offset[0]}),
          Narrow({-sine * scale[0], cosine * scale[1], offset[1]})};
}

float Fraction(const Field& field, float fallback) {
  const float value = field.Float(fallback);
  const float clamped = std::clamp(value, 0.0F, 1.0F);
  constexpr float kRounding = 0.01F;
  if (std::abs(value - clamped) > kRounding) {
    field.Warn("must be from 0 to 1", {"bad_value", "{} is clamped"});
  }
  return clamped;
}

Color ColorOf(const Field& field) {
  const std::vector<double> rgba = field.Numbers(std::vector(field.Size() > 3 ? 4 : 3, 1.0));
  const Vec3f rgb = Narrow({rgba[0], rgba[1], rgba[2]});
  const double alpha = rgba.size() > 3 ? std::clamp(rgba[3], 0.0, 1.0) : 1;
  return {rgb.x, rgb.y, rgb.z, static_cast<float>(alpha)};
}

class MaterialReader {
 public:
  MaterialReader(Document& document, const Field& json) : document_(document), json_(json) {}

  Material Read() {
    material_.name = json_["name"].Text();
    material_.double_sided = json_["doubleSided"].Flag();
    material_.unlit = static_cast<bool>(json_.Extension("KHR_materials_unlit"));
    constexpr std::array kAlphaModes = {AlphaMode::kOpaque, AlphaMode::kMask, AlphaMode::kBlend};
    material_.alpha_mode = kAlphaModes[json_["alphaMode"].Choice({"OPAQUE", "MASK", "BLEND"})];
    material_.alpha_cutoff = json_["alphaCutoff"].Float(0.5F);
    if (const Field old = json_.Extension("KHR_materials_pbrSpecularGlossiness")) {
      ReadSpecularGlossiness(old);
    } else {
      ReadMetallicRoughness(json_["pbrMetallicRoughness"]);
    }
    material_.normal_scale = ReadMap(MapKind::kNormal, json_["normalTexture"])["scale"].Float(1);
    material_.occlusion_strength =
        Fraction(ReadMap(MapKind::kOcclusion, json_["occlusionTexture"])["strength"], 1);
    ReadEmission();
    ReadCoats();
    ReadGlass();
    ReadIridescence(json_.Extension("KHR_materials_iridescence"));
    ReadAnisotropy(json_.Extension("KHR_materials_anisotropy"));
    ReadDiffuseTransmission(json_.Extension("KHR_materials_diffuse_transmission"));
    return material_;
  }

 private:
  Field ReadMap(MapKind kind, const Field& info) {
    if (info) info.Attempt({"bad_texture"}, [&] { material_.Map(kind) = MapOf(info); });
    return info;
  }

  TextureMap MapOf(const Field& info) {
    const Field texture = document_.Root()["textures"].At(info["index"]);
    Field source = texture.Extension("EXT_texture_webp")["source"];
    if (!source) source = texture["source"];
    if (!source) {
      document_.Warn({"unsupported_image",
                      texture.Extension("KHR_texture_basisu")
                          ? "KTX2 textures (KHR_texture_basisu) are left out: export the model "
                            "with PNG, JPEG or WebP textures."
                          : "Textures with no PNG, JPEG or WebP image are left out."});
      return {};
    }
    TextureMap map;
    map.image = document_.ImageAt(source);
    if (const Field sampler = texture["sampler"]) {
      sampler.Attempt(kIgnored,
                      [&] { map.sampler = SamplerOf(document_.Root()["samplers"].At(sampler)); });
    }
    const Field transform = info.Extension("KHR_texture_transform");
    if (transform) map.uv_transform = UvTransformOf(transform);
    const Field chosen = transform["texCoord"] ? transform["texCoord"] : info["texCoord"];
    const size_t set = chosen.OptionalIndex(SIZE_MAX, kIgnored).value_or(0);
    map.uv_set = set == 1 ? 1 : 0;
    if (set > 1) {
      document_.Warn({"unsupported_uv_set",
                      fmt::format("TEXCOORD_0 is used in place of TEXCOORD_{}: only two sets of "
                                  "texture coordinates are read.",
                                  set)});
    }
    return map;
  }

  void ReadMetallicRoughness(const Field& pbr) {
    material_.base_color = ColorOf(pbr["baseColorFactor"]);
    // One that describes any surface is white on purpose. The converter marks its own stand-in.
    material_.colorless = (!pbr && !json_["extensions"] && !json_["emissiveFactor"]) ||
                          static_cast<bool>(json_.Extension("RASTERD_colorless"));
    material_.metallic = Fraction(pbr["metallicFactor"], 1);
    material_.roughness = Fraction(pbr["roughnessFactor"], 1);
    ReadMap(MapKind::kBaseColor, pbr["baseColorTexture"]);
    ReadMap(MapKind::kMetallicRoughness, pbr["metallicRoughnessTexture"]);
    const Field specular = json_.Extension("KHR_materials_specular");
    material_.specular = Fraction(specular["specularFactor"], 1);
    material_.specular_color = Narrow(specular["specularColorFactor"].Vector({1, 1, 1}));
    ReadMap(MapKind::kSpecular, specular["specularTexture"]);
    ReadMap(MapKind::kSpecularColor, specular["specularColorTexture"]);
  }

  void ReadSpecularGlossiness(const Field& pbr) {
    material_.specular_glossiness = true;
    material_.base_color = ColorOf(pbr["diffuseFactor"]);
    material_.specular_color = Narrow(pbr["specularFactor"].Vector({1, 1, 1}));
    material_.roughness = 1 - Fraction(pbr["glossinessFactor"], 1);
    ReadMap(MapKind::kBaseColor, pbr["diffuseTexture"]);
    ReadMap(MapKind::kSpecularGlossiness, pbr["specularGlossinessTexture"]);
  }

  void ReadEmission() {
    const Field strength = json_.Extension("KHR_materials_emissive_strength")["emissiveStrength"];
    material_.emissive = Narrow(json_["emissiveFactor"].Vector({0, 0, 0}) * strength.Number(1));
    // Such a map is mostly black: without it, the whole surface would glow.
    if (ReadMap(MapKind::kEmissive, json_["emissiveTexture"]) &&
        !material_.Map(MapKind::kEmissive).image) {
      material_.emissive = {};
    }
  }

  void ReadCoats() {
    const Field coat = json_.Extension("KHR_materials_clearcoat");
    material_.clearcoat = Fraction(coat["clearcoatFactor"], 0);
    material_.clearcoat_roughness = Fraction(coat["clearcoatRoughnessFactor"], 0);
    material_.clearcoat_normal_scale =
        ReadMap(MapKind::kClearcoatNormal, coat["clearcoatNormalTexture"])["scale"].Float(1);
    ReadMap(MapKind::kClearcoat, coat["clearcoatTexture"]);
    ReadMap(MapKind::kClearcoatRoughness, coat["clearcoatRoughnessTexture"]);
    const Field sheen = json_.Extension("KHR_materials_sheen");
    material_.sheen_color = Narrow(sheen["sheenColorFactor"].Vector({0, 0, 0}));
    material_.sheen_roughness = Fraction(sheen["sheenRoughnessFactor"], 0);
    ReadMap(MapKind::kSheenColor, sheen["sheenColorTexture"]);
    ReadMap(MapKind::kSheenRoughness, sheen["sheenRoughnessTexture"]);
  }

  void ReadGlass() {
    material_.ior = json_.Extension("KHR_materials_ior")["ior"].Float(material_.ior);
    const Field transmission = json_.Extension("KHR_materials_transmission");
    material_.transmission = Fraction(transmission["transmissionFactor"], 0);
    ReadMap(MapKind::kTransmission, transmission["transmissionTexture"]);
    const Field volume = json_.Extension("KHR_materials_volume");
    material_.thickness = volume["thicknessFactor"].Float(0);
    if (const float distance = volume["attenuationDistance"].Float(0); distance > 0) {
      material_.attenuation_distance = distance;
    }
    material_.attenuation_color = Narrow(volume["attenuationColor"].Vector({1, 1, 1}));
    ReadMap(MapKind::kThickness, volume["thicknessTexture"]);
  }

  // In these three a factor of 0 turns all off, so no texture is then sought or decoded.
  void ReadIridescence(const Field& film) {
    material_.iridescence = Fraction(film["iridescenceFactor"], 0);
    if (material_.iridescence == 0) return;
    material_.iridescence_ior = film["iridescenceIor"].Float(material_.iridescence_ior);
    material_.iridescence_least_thickness =
        film["iridescenceThicknessMinimum"].Float(material_.iridescence_least_thickness);
    material_.iridescence_most_thickness =
        film["iridescenceThicknessMaximum"].Float(material_.iridescence_most_thickness);
    ReadMap(MapKind::kIridescence, film["iridescenceTexture"]);
    ReadMap(MapKind::kIridescenceThickness, film["iridescenceThicknessTexture"]);
  }

  void ReadAnisotropy(const Field& grain) {
    material_.anisotropy = Fraction(grain["anisotropyStrength"], 0);
    if (material_.anisotropy == 0) return;
    const double degrees = DegreesOf(grain["anisotropyRotation"]);
    material_.anisotropy_direction = {static_cast<float>(CosDegrees(degrees)),
                                      static_cast<float>(SinDegrees(degrees))};
    ReadMap(MapKind::kAnisotropy, grain["anisotropyTexture"]);
  }

  void ReadDiffuseTransmission(const Field& leaf) {
    material_.diffuse_transmission = Fraction(leaf["diffuseTransmissionFactor"], 0);
    if (material_.diffuse_transmission == 0) return;
    material_.diffuse_transmission_color =
        Narrow(leaf["diffuseTransmissionColorFactor"].Vector({1, 1, 1}));
    ReadMap(MapKind::kDiffuseTransmission, leaf["diffuseTransmissionTexture"]);
    ReadMap(MapKind::kDiffuseTransmissionColor, leaf["diffuseTransmissionColorTexture"]);
  }

  Document& document_;
  Field json_;
  Material material_;
};

}  // namespace

Material ReadMaterial(Document& document, const Field& material) {
  return MaterialReader(document, material).Read();
}

}  // namespace rasterd::gltf
