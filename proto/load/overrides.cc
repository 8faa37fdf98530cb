#include "proto/load/overrides.h"

#include <fmt/core.h>

#include <utility>

#include "core/mesh/normals.h"

namespace rasterd {
namespace {

bool Recolors(const MaterialSpec& spec) { return spec.color || spec.texture; }

Material Override(Material material, const MaterialSpec& spec, const TextureMap& texture,
                  bool translucent_vertices) {
  if (Recolors(spec)) {
    material.base_color = spec.color.value_or(kWhite);
    material.Map(MapKind::kBaseColor) = texture;
    material.masked_if_cut_out = false;
    // TextureSet makes it opaque again if the image turns out to be.
    const bool may_blend = material.base_color.a < 1 || texture.image || translucent_vertices;
    material.alpha_mode = may_blend ? AlphaMode::kBlend : AlphaMode::kOpaque;
  }
  if (spec.metallic && material.specular_glossiness) {
    material.specular_glossiness = false;
    material.specular_color = {1, 1, 1};
    material.Map(MapKind::kSpecularGlossiness) = {};
  }
  if (spec.metallic && spec.roughness) material.Map(MapKind::kMetallicRoughness) = {};
  if (spec.metallic) material.metallic = static_cast<float>(*spec.metallic);
  if (spec.roughness) material.roughness = static_cast<float>(*spec.roughness);
  material.double_sided = spec.double_sided.value_or(material.double_sided);
  if (spec.point_size) material.point_size = static_cast<float>(*spec.point_size);
  if (spec.line_width) material.line_width = static_cast<float>(*spec.line_width);
  return material;
}

}  // namespace

void OverrideMaterials(const ObjectSpec& object, const Assets& assets, std::span<Item> items) {
  const MaterialSpec& spec = object.material;
  if (spec == MaterialSpec{}) return;
  std::map<std::pair<std::shared_ptr<const Material>, bool>, std::shared_ptr<const Material>> made;
  for (Item& item : items) {
    const bool textured = spec.texture && !item.mesh->uvs[0].empty();
    std::shared_ptr<const Material>& material = made[{item.material, textured}];
    if (!material) {
      material = std::make_shared<const Material>(Override(
          *item.material, spec, textured ? assets.own_maps.at(*spec.texture) : TextureMap{},
          object.mesh && object.mesh->translucent));
    }
    item.material = material;
  }
}

void Overrides::Apply(const ObjectSpec& object, size_t index, std::span<Item> items) {
  const MaterialSpec& spec = object.material;
  for (Item& item : items) {
    ThrowIfStopped();
    item.mesh = ChangeMesh(item.mesh, object.normals, !object.mesh && Recolors(spec));
    if (spec.texture && item.mesh->uvs[0].empty()) {
      warnings_.Add({"no_uvs", fmt::format("/objects/{} has a mesh with no texture coordinates, "
                                           "which is drawn without the texture {}.",
                                           index, *spec.texture)});
    }
  }
  OverrideMaterials(object, assets_, items);
  if (object.scalars) scalar_colors_.Apply(object, index, items);
}

Overrides::MeshPointer Overrides::ChangeMesh(const MeshPointer& mesh, NormalsMode normals,
                                             bool without_colors) {
  without_colors = without_colors && !mesh->colors.empty();
  if (mesh->topology != Topology::kTriangles) normals = NormalsMode::kAuto;
  if (normals == NormalsMode::kAuto && !without_colors) return mesh;

  const ChangedMeshes::key_type key = {mesh, normals, without_colors};
  if (known_ != nullptr && known_->contains(key)) return known_->at(key);
  MeshPointer& changed = changed_meshes_[key];
  if (changed) return changed;
  Mesh copy = *mesh;
  if (without_colors) copy.colors = Buffer<Color>();
  if (normals != NormalsMode::kAuto) {
    // Tangents fit only the normals that they came with.
    copy.normals = Buffer<Vec3f>();
    copy.tangents = Buffer<Vec4f>();
  }
  if (normals == NormalsMode::kSmooth) GenerateNormals(copy, Creases::kSmoothed);
  changed = FinishMesh(std::move(copy));
  return changed;
}

}  // namespace rasterd
