#include "core/import/fbx/materials.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/base/text.h"
#include "core/import/fbx/shaders.h"

namespace rasterd::fbx {

std::string_view Materials::SecondUvSet(const Object& material,
                                        std::span<const std::string_view> sets) {
  if (sets.size() < 2) return "";
  for (const TextureMap& map : Unbound(&material, {}).maps) {
    const std::string_view name = textures_.UvSetName(map.uv_set);
    if (!map.image || name.empty() || name == sets.front()) continue;
    document_.Spend(sets.size());
    if (std::ranges::count(sets, name) > 0) return name;
  }
  return "";
}

std::shared_ptr<const Material> Materials::Read(const Object* material, std::span<const Link> added,
                                                std::string_view second_uv_set) {
  if (material == nullptr && added.empty()) return nullptr;
  const Material& unbound = Unbound(material, added);
  std::shared_ptr<const Material>& bound = bound_[{&unbound, second_uv_set}];
  if (bound) return bound;
  document_.Spend(sizeof(Material));
  Material copy = unbound;
  for (TextureMap& map : copy.maps) {
    map.uv_set = !second_uv_set.empty() && textures_.UvSetName(map.uv_set) == second_uv_set ? 1 : 0;
  }
  return bound = std::make_shared<const Material>(std::move(copy));
}

const Material& Materials::Unbound(const Object* material, std::span<const Link> added) {
  Key key = {material, {}};
  for (const Link& link : added) key.second.emplace_back(link.property, link.object);
  const auto found = unbound_.find(key);
  if (found != unbound_.end()) return found->second;
  return unbound_.emplace(std::move(key), Make(material, added)).first->second;
}

Material Materials::Make(const Object* material, std::span<const Link> added) {
  MaterialSketch sketch;
  Properties properties;
  std::vector<Link> textures(added.begin(), added.end());
  bool is_lambert = false;
  if (material != nullptr) {
    document_.Spend(sizeof(Link) * (material->sources.size() + material->record->descendants));
    sketch.material.name = material->name;
    properties = material->ReadProperties();
    is_lambert = IsKeyword((*material->record)["ShadingModel"].String(), "lambert");
    for (const Link& link : material->sources) {
      if (Textures::IsTexture(*link.object)) textures.push_back(link);
    }
  }
  std::set<const Object*> read;
  const ShaderInputs inputs = {properties, textures, [&](const Object& texture) {
                                 read.insert(&texture);
                                 return textures_.Read(texture);
                               }};
  const auto classic = [&](MaterialSketch& into) {
    SketchClassicShader(inputs, is_lambert, document_.IsFromBlender(), into);
  };
  if (!SketchPhysicalShader(inputs, sketch)) {
    classic(sketch);
    for (const Link& link : textures) {
      if (sketch.names_color_map || read.contains(link.object)) continue;
      warnings_.Add(
          {"skipped_map",
           fmt::format("The texture on {} of the material {} is left out: that input is not read.",
                       Quote(link.property), Quote(sketch.material.name))});
    }
  } else if (!sketch.names_color_map &&
             std::ranges::count(textures, "DiffuseColor", &Link::property) > 0) {
    // Some exporters hang the texture only on the fallback.
    MaterialSketch fallback;
    classic(fallback);
    sketch.color_map = fallback.color_map;
    sketch.names_color_map = true;
  }
  return FinishMaterial(std::move(sketch), baker_, warnings_);
}

}  // namespace rasterd::fbx
