#pragma once
#include <optional>
#include <string>

#include "core/import/map_baker.h"
#include "core/scene/material.h"

// OBJ, FBX and DAE keep apart the maps that glTF packs together, and their exporters share habits.
namespace rasterd {

// Colours are linear. A map whose file is missing has no image.
struct MaterialSketch {
  // Its base colour, emission, alpha and the maps below are set from the rest.
  Material material;

  std::optional<Vec3f> color;
  TextureMap color_map;
  bool names_color_map = false;  // also if its file is missing
  // If not, the texture is multiplied by the colour, unless that is a grey.
  bool map_replaces_color = true;

  std::optional<double> opacity;  // nothing if the file states none
  TextureMap opacity_map;
  bool opacity_map_is_inverted = false;  // white is clear; never so for an alpha channel

  Vec3f emission = {0, 0, 0};
  TextureMap emission_map;
  bool names_emission_map = false;

  // They replace the material's factors.
  TextureMap roughness_map;
  bool roughness_map_is_gloss = false;
  TextureMap metallic_map;

  TextureMap normal_map;
  TextureMap bump_map;  // of heights or of normals; used if there is no normal map
};

Material FinishMaterial(MaterialSketch sketch, MapBaker& baker, Warnings& warnings);

// Of a material that has no highlights.
inline constexpr float kMatteRoughness = 0.7F;

// From 0 to 1. NaN becomes 0.
float ClampToUnit(double value);
// A colour as a file writes it, clamped.
Vec3f LinearColorOf(Vec3 written, bool is_linear);
// The roughness whose GGX lobe is as wide as that of this Blinn-Phong exponent.
float RoughnessOfExponent(double exponent);

}  // namespace rasterd
