#include <algorithm>
#include <initializer_list>
#include <map>
#include <string>

#include "core/base/text.h"
#include "core/import/fbx/shaders.h"

// Stingray PBS, Standard Surface, OpenPBR, Physical, PBR, glTF and V-Ray materials describe much
// the same surface, and no name means two things among them. So each input is sought under all of
// its names, and the kind of shader need not be known.
namespace rasterd::fbx {
namespace {

using Names = std::initializer_list<std::string_view>;

// "3dsMax|Parameters|base_color" and "Maya|baseColor" both become "basecolor". Empty for a property
// of FBX's own.
std::string KeyOf(std::string_view property) {
  const size_t bar = property.rfind('|');
  if (bar == std::string_view::npos) return "";
  std::string key = LowerCase(property.substr(bar + 1));
  std::erase(key, '_');
  return key;
}

class Shader {
 public:
  explicit Shader(const ShaderInputs& inputs) : inputs_(inputs) {
    for (const Property& property : inputs.properties.Own()) {
      ThrowIfStopped();
      if (const std::optional<Vec3> value = property.Vector()) {
        values_.try_emplace(KeyOf(property.name), *value);
      }
    }
    for (const Link& link : inputs.textures) textures_[KeyOf(link.property)] = link.object;
  }

  [[nodiscard]] std::optional<Vec3> Color(Names names) const {
    for (const std::string_view name : names) {
      if (const auto found = values_.find(name); found != values_.end()) return found->second;
    }
    return std::nullopt;
  }

  [[nodiscard]] std::optional<double> Number(Names names) const {
    const std::optional<Vec3> color = Color(names);
    return color ? std::optional(std::max({color->x, color->y, color->z})) : std::nullopt;
  }

  [[nodiscard]] bool IsOn(Names names) const { return Number(names).value_or(0) != 0; }

  // A texture hangs on the input itself, or on a property beside it, which may be switched off.
  [[nodiscard]] const Object* Texture(Names names) const {
    for (const std::string_view view : names) {
      const std::string name(view);
      for (const std::string& key :
           {name, name + "map", name + "texture", "tex" + name + "map", "texmap" + name}) {
        const auto found = textures_.find(key);
        if (found != textures_.end() && Number({key + "on", "use" + name + "map"}) != 0) {
          return found->second;
        }
      }
    }
    return nullptr;
  }

  bool Read(Names names, TextureMap& map) const {
    const Object* texture = Texture(names);
    if (texture != nullptr) map = inputs_.read_texture(*texture);
    return texture != nullptr;
  }

 private:
  const ShaderInputs& inputs_;
  std::map<std::string, Vec3, std::less<>> values_;
  std::map<std::string, const Object*> textures_;
};

const Names kColorMaps = {"basecolor", "color", "diffuse", "diffusecolor", "albedo"};

Vec3f Linear(Vec3 color) { return LinearColorOf(color, /*is_linear=*/true); }

void SetBase(const Shader& shader, MaterialSketch& sketch) {
  const double transmission =
      shader.Number({"enabletransmission"}) == 0
          ? 0
          : ClampToUnit(
                shader.Number({"transmission", "transmissionweight", "transparency", "refraction"})
                    .value_or(0));
  sketch.material.transmission = static_cast<float>(transmission);
  if (const std::optional<Vec3> color = shader.Color({"basecolor", "diffuse"})) {
    // In glTF's model, the base colour also tints what shines through.
    const Vec3 tint = shader.Color({"transmissioncolor", "transcolor"}).value_or(Vec3{1, 1, 1});
    const double weight = shader.Number({"base", "baseweight"}).value_or(1);
    sketch.color = Linear(*color * (weight * (1 - transmission)) + tint * transmission);
  }
  sketch.names_color_map = shader.Read(kColorMaps, sketch.color_map);

  if (shader.IsOn({"useopacitymap"}) && sketch.color_map.image) {  // Stingray: the colour's alpha
    sketch.opacity_map = sketch.color_map;
  } else if (!shader.Read({"opacity", "geometryopacity", "cutout", "alpha"}, sketch.opacity_map)) {
    sketch.opacity = shader.Number({"opacity", "geometryopacity"});
  }
}

void SetGloss(const Shader& shader, MaterialSketch& sketch) {
  Material& material = sketch.material;
  const bool is_gloss =
      shader.IsOn({"roughnessinv"}) || shader.Number({"useglossiness"}) == 1 ||
      (shader.Number({"reflectionglossiness"}) && !shader.IsOn({"brdfuseroughness"})) ||
      (shader.Number({"glossiness"}) && !shader.Number({"useglossiness", "roughness"}));
  const Names roughness = {"specularroughness", "roughness", "glossiness", "reflectionglossiness"};
  if (const std::optional<double> value = shader.Number(roughness)) {
    material.roughness = ClampToUnit(is_gloss ? 1 - *value : *value);
  }
  shader.Read(roughness, sketch.roughness_map);
  sketch.roughness_map_is_gloss = is_gloss;
  const Names metallic = {"metalness", "basemetalness", "metallic", "reflectionmetalness"};
  material.metallic = ClampToUnit(shader.Number(metallic).value_or(0));
  shader.Read(metallic, sketch.metallic_map);
  material.specular = ClampToUnit(
      shader.Number({"specular", "specularweight", "reflectivity", "reflection"}).value_or(1));
  const double ior = shader.Number({"specularior", "transior", "refractionior"}).value_or(1.5);
  material.ior = static_cast<float>(std::clamp(ior, 1.0, 10.0));
}

void SetLayers(const Shader& shader, Material& material) {
  material.clearcoat =
      ClampToUnit(shader.Number({"coat", "coatweight", "coating", "coatamount"}).value_or(0));
  material.clearcoat_roughness = ClampToUnit(
      shader.Number({"coatroughness"}).value_or(1 - shader.Number({"coatglossiness"}).value_or(1)));
  material.sheen_color = Linear(shader.Color({"sheencolor", "fuzzcolor"}).value_or(Vec3{1, 1, 1}) *
                                shader.Number({"sheen", "fuzzweight"}).value_or(0));
  material.sheen_roughness =
      ClampToUnit(shader.Number({"sheenroughness", "fuzzroughness"}).value_or(0.5));
}

void SetEmission(const Shader& shader, MaterialSketch& sketch) {
  // OpenPBR gives nits, and takes a thousand for white.
  const double strength =
      shader
          .Number({"emission", "emissionweight", "emissiveintensity", "selfilluminationmultiplier"})
          .value_or(1) *
      shader.Number({"emissionluminance"}).value_or(1000) / 1000;
  if (!(strength > 0)) return;
  const Names color = {"emissioncolor", "emitcolor", "emissive", "selfillumination"};
  sketch.names_emission_map = shader.Read(color, sketch.emission_map);
  sketch.emission =
      Linear((sketch.names_emission_map ? Vec3{1, 1, 1} : shader.Color(color).value_or(Vec3{})) *
             strength);
}

}  // namespace

bool SketchPhysicalShader(const ShaderInputs& inputs, MaterialSketch& sketch) {
  const Shader shader(inputs);
  if (!shader.Color({"basecolor", "diffuse", "usecolormap", "basecolormapon"}) &&
      shader.Texture(kColorMaps) == nullptr) {
    return false;
  }
  SetBase(shader, sketch);
  SetGloss(shader, sketch);
  SetLayers(shader, sketch.material);
  SetEmission(shader, sketch);
  if (!shader.Read({"normal", "norm"}, sketch.normal_map)) {
    shader.Read({"normalcamera", "geometrynormal", "bump"}, sketch.bump_map);
  }
  shader.Read({"ao", "ambientocclusion"}, sketch.material.Map(MapKind::kOcclusion));
  return true;
}

}  // namespace rasterd::fbx
