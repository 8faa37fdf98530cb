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

bool HasNoColor(const ObjectSpec& object, const Item& item) {
  return item.material->colorless && !item.material->Map(MapKind::kBaseColor).image &&
         item.mesh->colors.empty() && !Recolors(object.material) && !object.scalars;
}

}  // namespace

void MaterialOverrides::Apply(const ObjectSpec& object, std::span<Item> items) {
  const bool has_default = default_ != MaterialSpec{};
  const bool has_own = object.material != MaterialSpec{};
  Made made;
  for (Item& item : items) {
    if (has_default && HasNoColor(object, item)) Change(default_, false, defaults_, item);
    if (has_own) Change(object.material, object.mesh && object.mesh->translucent, made, item);
  }
}

const std::optional<std::string>& MaterialOverrides::TextureFor(const ObjectSpec& object,
                                                                const Item& item) const {
  return (default_.texture && HasNoColor(object, item) ? default_ : object.material).texture;
}

void MaterialOverrides::Change(const MaterialSpec& spec, bool translucent_vertices, Made& made,
                               Item& item) const {
  const bool textured = spec.texture && !item.mesh->uvs[0].empty();
  std::shared_ptr<const Material>& material = made[{item.material, textured}];
  if (!material) {
    material = std::make_shared<const Material>(
        Override(*item.material, spec, textured ? assets_.own_maps.at(*spec.texture) : TextureMap{},
                 translucent_vertices));
  }
  item.material = material;
}

void Overrides::Apply(const ObjectSpec& object, size_t index, std::span<Item> items) {
  for (Item& item : items) {
    ThrowIfStopped();
    item.mesh = ChangeMesh(item.mesh, object.normals, !object.mesh && Recolors(object.material));
    const std::optional<std::string>& texture = materials_.TextureFor(object, item);
    if (texture && item.mesh->uvs[0].empty()) {
      warnings_.Add({"no_uvs", fmt::format("/objects/{} has a mesh with no texture coordinates, "
                                           "which is drawn without the texture {}.",
                                           index, *texture)});
    }
  }
  materials_.Apply(object, items);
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
