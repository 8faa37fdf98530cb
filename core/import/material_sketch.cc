#include "core/import/material_sketch.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "core/base/text.h"

namespace rasterd {
namespace {

constexpr Vec3f kBlack = {0, 0, 0};

void SetBaseColor(const MaterialSketch& sketch, Material& material) {
  material.Map(MapKind::kBaseColor) = sketch.color_map;
  std::optional<Vec3f> color = sketch.color;
  // Most exporters mean the texture to replace the colour, and leave black or a grey there.
  const bool grey = !color || (color->x == color->y && color->y == color->z);
  if (sketch.color_map.image) {
    if (grey || sketch.map_replaces_color) color = {1, 1, 1};
  } else if (sketch.names_color_map && color == kBlack) {
    color.reset();
  }
  if (color) material.base_color = {color->x, color->y, color->z, 1};
  material.colorless = !color;
}

void SetOpacity(const MaterialSketch& sketch, Material& material, MapBaker& baker,
                Warnings& warnings) {
  const TextureMap& mask = sketch.opacity_map;
  float opacity = ClampToUnit(sketch.opacity.value_or(1));
  if (opacity * 255 < 1) {
    opacity = 1;
    if (!mask.image) {
      warnings.Add({"invisible_material",
                    fmt::format("The material {} would be invisible, so it is drawn opaque.",
                                Quote(material.name))});
    }
  }
  material.base_color.a = opacity;
  if (opacity < 1) material.alpha_mode = AlphaMode::kBlend;
  // Exporters write an opacity of 1 whether or not anyone chose it, and name the colour texture as
  // the opacity map whatever its alpha holds.
  material.masked_if_cut_out = true;
  if (!mask.image) return;
  TextureMap& base = material.Map(MapKind::kBaseColor);
  if (base.image != mask.image) {
    auto baked = baker.ColorWithOpacity(base.image, mask.image, sketch.opacity_map_is_inverted);
    if (!baked) return;
    if (!base.image) base = mask;
    base.image = std::move(baked);
    material.masked_if_cut_out = false;
  }
  material.alpha_mode = AlphaMode::kBlend;
}

void SetEmission(const MaterialSketch& sketch, Material& material) {
  material.Map(MapKind::kEmissive) = sketch.emission_map;
  material.emissive = sketch.emission;
  if (sketch.emission_map.image) {
    if (material.emissive == kBlack) material.emissive = {1, 1, 1};
  } else if (sketch.names_emission_map) {
    material.emissive = kBlack;  // the factor alone would light the whole surface
  }
}

void SetRoughnessAndMetallic(const MaterialSketch& sketch, Material& material, MapBaker& baker) {
  TextureMap rough = sketch.roughness_map;
  if (rough.image && sketch.roughness_map_is_gloss) rough.image = baker.Inverted(rough.image);
  const TextureMap& metal = sketch.metallic_map;
  if (!rough.image && !metal.image) return;
  TextureMap& packed = material.Map(MapKind::kMetallicRoughness);
  packed = metal.image ? metal : rough;
  if (metal.image || material.metallic > 0) {
    packed.image = baker.RoughnessWithMetallic(rough.image, metal.image);
  }
  if (packed.image && rough.image) material.roughness = 1;
  if (packed.image && metal.image) material.metallic = 1;
}

}  // namespace

Material FinishMaterial(MaterialSketch sketch, MapBaker& baker, Warnings& warnings) {
  Material material = std::move(sketch.material);
  SetBaseColor(sketch, material);
  SetOpacity(sketch, material, baker, warnings);
  SetEmission(sketch, material);
  SetRoughnessAndMetallic(sketch, material, baker);
  TextureMap& normals = material.Map(MapKind::kNormal) = sketch.normal_map;
  if (!normals.image && sketch.bump_map.image) {
    normals = sketch.bump_map;
    normals.image = baker.NormalsOfBump(normals.image);
  }
  return material;
}

float ClampToUnit(double value) { return value > 0 ? static_cast<float>(std::min(value, 1.0)) : 0; }

Vec3f LinearColorOf(Vec3 written, bool is_linear) {
  const Vec3f color = {ClampToUnit(written.x), ClampToUnit(written.y), ClampToUnit(written.z)};
  if (is_linear) return color;
  const Color linear = ColorFromSrgb(color.x, color.y, color.z);
  return {linear.r, linear.g, linear.b};
}

// Walter et al., "Microfacet Models for Refraction through Rough Surfaces" (2007).
float RoughnessOfExponent(double exponent) {
  return ClampToUnit(std::sqrt(std::sqrt(2 / (std::max(exponent, 0.0) + 2))));
}

}  // namespace rasterd
