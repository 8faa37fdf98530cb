#include <cmath>
#include <initializer_list>

#include "core/import/fbx/shaders.h"

namespace rasterd::fbx {
namespace {

double Mean(Vec3 color) { return (color.x + color.y + color.z) / 3; }

// The texture on the first of these properties that has one, or null.
const Object* TextureOn(const ShaderInputs& inputs, std::initializer_list<std::string_view> names) {
  for (const std::string_view name : names) {
    for (auto link = inputs.textures.rbegin(); link != inputs.textures.rend(); ++link) {
      if (link->property == name) return link->object;
    }
  }
  return nullptr;
}

// The oldest files have only the product of the colour and its factor.
std::optional<Vec3> Factored(const Properties& properties, const std::string& name) {
  const Property* color = properties.FindOwn(name + "Color");
  if (const Property* product = properties.FindOwn(name); color == nullptr && product != nullptr) {
    return product->Vector();
  }
  if (properties.Find(name + "Color") == nullptr) return std::nullopt;
  return properties.Vector(name + "Color") * properties.Number(name + "Factor", 1);
}

double OpacityOf(const Properties& properties, bool from_blender) {
  if (const Property* opacity = properties.FindOwn("Opacity")) return opacity->Number().value_or(1);
  const double factor = properties.Number("TransparencyFactor", 0);
  return 1 - factor * (from_blender ? 1 : Mean(properties.Vector("TransparentColor")));
}

void SetGloss(const Properties& properties, bool is_lambert, bool from_blender,
              Material& material) {
  const bool is_old = properties.FindOwn("ShininessExponent") == nullptr &&
                      properties.FindOwn("Shininess") != nullptr;
  const double shine = properties.Number(is_old ? "Shininess" : "ShininessExponent", -1);
  if (from_blender && !is_lambert) {
    if (shine >= 0) material.roughness = ClampToUnit(1 - std::sqrt(shine) / 10);
    material.metallic = ClampToUnit(properties.Number("ReflectionFactor", 0));
  } else if (is_lambert || Factored(properties, "Specular") == Vec3{0, 0, 0}) {
    material.roughness = kMatteRoughness;
  } else if (shine >= 0) {
    material.roughness = RoughnessOfExponent(shine);
  }
}

}  // namespace

void SketchClassicShader(const ShaderInputs& inputs, bool is_lambert, bool from_blender,
                         MaterialSketch& sketch) {
  const Properties& properties = inputs.properties;
  const auto read = [&](std::initializer_list<std::string_view> names, TextureMap& map) {
    const Object* texture = TextureOn(inputs, names);
    if (texture != nullptr) map = inputs.read_texture(*texture);
    return texture != nullptr;
  };
  if (const std::optional<Vec3> color = Factored(properties, "Diffuse")) {
    sketch.color = LinearColorOf(*color, from_blender);
  }
  sketch.names_color_map = read({"DiffuseColor", "Diffuse", "DiffuseFactor", ""}, sketch.color_map);
  if (!read({"TransparentColor", "TransparencyFactor", "Opacity"}, sketch.opacity_map)) {
    sketch.opacity = OpacityOf(properties, from_blender);
  }
  // Blender keeps an emission texture whose strength is 0.
  if (!from_blender || properties.Number("EmissiveFactor", 1) > 0) {
    sketch.names_emission_map = read({"EmissiveColor", "EmissiveFactor"}, sketch.emission_map);
  }
  if (!sketch.names_emission_map) {
    sketch.emission =
        LinearColorOf(Factored(properties, "Emissive").value_or(Vec3{}), from_blender);
  }
  if (!read({"NormalMap"}, sketch.normal_map)) read({"Bump"}, sketch.bump_map);
  SetGloss(properties, is_lambert, from_blender, sketch.material);
  if (!from_blender) return;
  read({"ShininessExponent"}, sketch.roughness_map);
  read({"ReflectionFactor"}, sketch.metallic_map);
}

}  // namespace rasterd::fbx
