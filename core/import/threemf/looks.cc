#include "core/import/threemf/looks.h"

#include <algorithm>
#include <map>
#include <utility>

#include "core/base/stopping.h"
#include "core/import/threemf/gradients.h"
#include "core/scene/plain_material.h"

namespace rasterd {
namespace {

using Kind = PropertyGroup::Kind;

class Dresser {
 public:
  Dresser(BareSurface surface, const ObjectLooks& looks, Resources& resources)
      : surface_{std::move(surface.mesh)},
        properties_(std::move(surface.properties)),
        looks_(looks),
        resources_(resources) {}

  std::vector<Part> Run(LayerPainter& painter, Warnings& warnings) {
    surface_.material_ids.resize(surface_.mesh.PrimitiveCount());
    ForEachIndex(surface_.material_ids.size(),
                 [&](size_t i) { surface_.material_ids[i] = Dress(i); });
    properties_ = Buffer<TriangleProperties>();
    if (!layered_.empty()) {
      Buffer<Vec2f> uvs;
      UseAtlas(painter.Paint(resources_, layered_, uvs), uvs, layered_places_);
    }
    if (!gradients_.empty()) {
      Buffer<Vec2f> uvs;
      UseAtlas(PaintGradients(gradients_, uvs), uvs, gradient_places_);
    }
    if (has_bad_properties_) {
      warnings.Add({"missing_material",
                    "Some triangles name properties that the file does not define, or of a kind "
                    "that is not supported. They get the default material."});
    }
    surface_.uvs.values = resources_.uvs;
    surface_.colors.values = resources_.colors;
    return MakeParts(std::move(surface_), materials_);
  }

 private:
  static constexpr uint32_t kPlain = 0;
  static constexpr uint32_t kUnderColors = 1;

  // Returns the triangle's material.
  uint32_t Dress(size_t triangle) {
    const uint8_t paint = looks_.painted_filaments.empty() ? 0 : looks_.painted_filaments[triangle];
    if (paint != 0 && paint <= looks_.filament_colors.size()) return FilamentMaterial(paint);
    TriangleProperties properties = looks_.fallback;
    if (!properties_.empty()) {
      const TriangleProperties& own = properties_[triangle];
      if (own.group != kNoId) properties.group = own.group;
      if (own.entries[0] != kNoId) properties.entries = own.entries;
    }
    if (properties.group == kNoId) {
      return FilamentMaterial(looks_.volume_filaments.empty() ? looks_.filament
                                                              : looks_.volume_filaments[triangle]);
    }
    std::array<uint32_t, 3>& entries = properties.entries;
    if (entries[0] == kNoId) entries[0] = 0;
    std::ranges::replace(entries, kNoId, uint32_t{entries[0]});
    const PropertyGroup* group = resources_.Find(properties.group);
    if (group == nullptr || std::ranges::max(entries) >= group->count) {
      has_bad_properties_ = true;
      return kPlain;
    }
    if (group->kind == Kind::kLayers) return DressLayers(triangle, {group, entries});
    if (group->is_material) return ColorMaterial(resources_.colors[group->first + entries[0]]);
    const std::array ids = {group->first + entries[0], group->first + entries[1],
                            group->first + entries[2]};
    if (group->kind == Kind::kColors) return DressColors(triangle, ids);
    for (size_t corner = 0; corner < 3; ++corner)
      Set(surface_.uvs.ids, triangle, corner, ids[corner]);
    return TextureMaterial(*group);
  }

  uint32_t DressColors(size_t triangle, const std::array<size_t, 3>& ids) {
    const Buffer<Color>& colors = resources_.colors;
    const Gradient gradient = {colors[ids[0]], colors[ids[1]], colors[ids[2]]};
    if (IsSteep(gradient)) {
      gradients_.push_back(SrgbCornersOf(gradient));
      gradient_places_.push_back(triangle);
      return kPlain;  // until it is painted
    }
    for (size_t corner = 0; corner < 3; ++corner) {
      Set(surface_.colors.ids, triangle, corner, ids[corner]);
    }
    return kUnderColors;
  }

  uint32_t DressLayers(size_t triangle, const LayeredTriangle& layered) {
    if (layered.HasTexture()) {
      layered_.push_back(layered);
      layered_places_.push_back(triangle);
      return kPlain;  // until it is painted
    }
    std::array<size_t, 3> ids{};
    for (size_t corner = 0; corner < 3; ++corner) {
      const auto [entry, added] = flattened_.try_emplace({layered.group, layered.entries[corner]},
                                                         resources_.colors.size());
      if (added) resources_.colors.push_back(FlattenedColor(resources_, layered, corner));
      ids[corner] = entry->second;
    }
    return DressColors(triangle, ids);
  }

  // `uvs` has three coordinates for each of `triangles`.
  void UseAtlas(const TextureMap& atlas, const Buffer<Vec2f>& uvs,
                const std::vector<size_t>& triangles) {
    const uint32_t material = AddTextured(atlas);
    ForEachIndex(uvs.size(), [&](size_t i) {
      surface_.material_ids[triangles[i / 3]] = material;
      Set(surface_.uvs.ids, triangles[i / 3], i % 3, resources_.uvs.size());
      resources_.uvs.push_back(uvs[i]);
    });
  }

  void Set(Buffer<uint32_t>& ids, size_t triangle, size_t corner, size_t id) const {
    if (ids.empty()) ids.assign(surface_.mesh.indices.size(), kNoId);
    ids[3 * triangle + corner] = static_cast<uint32_t>(id);
  }

  uint32_t Add(Material material) {
    materials_.push_back(std::make_shared<const Material>(std::move(material)));
    return static_cast<uint32_t>(materials_.size() - 1);
  }

  uint32_t AddTextured(const TextureMap& texture) {
    Material material = {.base_color = kWhite};
    material.Map(MapKind::kBaseColor) = texture;
    return Add(std::move(material));
  }

  uint32_t TextureMaterial(const PropertyGroup& group) {
    if (!group.texture.image) return kPlain;
    uint32_t& id = by_texture_[&group];
    if (id == kPlain) id = AddTextured(group.texture);
    return id;
  }

  uint32_t ColorMaterial(Color color) {
    if (color.a == 0) color.a = 1;  // some exporters leave alpha unset
    uint32_t& id = by_color_[{color.r, color.g, color.b, color.a}];
    if (id == kPlain) {
      id = Add({.base_color = color,
                .alpha_mode = color.a < 1 ? AlphaMode::kBlend : AlphaMode::kOpaque});
    }
    return id;
  }

  uint32_t FilamentMaterial(uint8_t filament) {
    if (filament == 0 || filament > looks_.filament_colors.size()) return kPlain;
    uint32_t& id = by_filament_[filament];
    if (id == kPlain) id = ColorMaterial(ColorFromSrgb(looks_.filament_colors[filament - 1]));
    return id;
  }

  RawSurface surface_;
  Buffer<TriangleProperties> properties_;
  const ObjectLooks& looks_;
  Resources& resources_;
  std::vector<std::shared_ptr<const Material>> materials_ = {
      PlainMaterial(), std::make_shared<const Material>(Material{.base_color = kWhite})};
  std::map<std::array<float, 4>, uint32_t> by_color_;
  std::array<uint32_t, 256> by_filament_{};
  std::map<const PropertyGroup*, uint32_t> by_texture_;
  std::map<std::pair<const PropertyGroup*, uint32_t>, size_t> flattened_;
  std::vector<LayeredTriangle> layered_;
  std::vector<size_t> layered_places_;
  std::vector<std::array<Rgba8, 3>> gradients_;
  std::vector<size_t> gradient_places_;
  bool has_bad_properties_ = false;
};

}  // namespace

std::vector<Part> DressObject(BareSurface surface, const ObjectLooks& looks, Resources& resources,
                              LayerPainter& painter, Warnings& warnings) {
  if (surface.properties.empty() && looks.fallback.group == kNoId &&
      looks.filament_colors.empty()) {
    return MakeParts({std::move(surface.mesh)});
  }
  return Dresser(std::move(surface), looks, resources).Run(painter, warnings);
}

}  // namespace rasterd
