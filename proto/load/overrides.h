#pragma once
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <tuple>
#include <utility>

#include "core/base/error.h"
#include "proto/load/assets.h"
#include "proto/load/scalar_colors.h"
#include "proto/scene_spec.h"

namespace rasterd {

// Applies the scene's `default_material` and then an object's `material` to its items' materials,
// and leaves their meshes.
class MaterialOverrides {
 public:
  MaterialOverrides(const MaterialSpec& default_material, const Assets& assets)
      : default_(default_material), assets_(assets) {}

  void Apply(const ObjectSpec& object, std::span<Item> items);
  // The texture that Apply is to give the item, if any.
  [[nodiscard]] const std::optional<std::string>& TextureFor(const ObjectSpec& object,
                                                             const Item& item) const;

 private:
  // By the material that each was made from, and whether it has the texture.
  using Made =
      std::map<std::pair<std::shared_ptr<const Material>, bool>, std::shared_ptr<const Material>>;

  void Change(const MaterialSpec& spec, bool translucent_vertices, Made& made, Item& item) const;

  const MaterialSpec& default_;
  const Assets& assets_;
  Made defaults_;  // all the objects share them
};

// By the mesh that each was made from, its normals, and whether it has lost its colours.
using ChangedMeshes = std::map<std::tuple<std::shared_ptr<const Mesh>, NormalsMode, bool>,
                               std::shared_ptr<const Mesh>>;

// Applies objects' `material`, `normals` and `scalars` to their items. What was shared stays
// shared.
class Overrides {
 public:
  // The `known` meshes, if any, are not made again.
  Overrides(const MaterialSpec& default_material, const Assets& assets, const ChangedMeshes* known,
            Warnings& warnings)
      : materials_(default_material, assets), known_(known), warnings_(warnings) {}

  // `index` is the object's position in the scene.
  void Apply(const ObjectSpec& object, size_t index, std::span<Item> items);

  ChangedMeshes TakeMeshes() && { return std::move(changed_meshes_); }

 private:
  using MeshPointer = std::shared_ptr<const Mesh>;

  MeshPointer ChangeMesh(const MeshPointer& mesh, NormalsMode normals, bool without_colors);

  MaterialOverrides materials_;
  const ChangedMeshes* known_;
  Warnings& warnings_;
  ChangedMeshes changed_meshes_;
  ScalarColors scalar_colors_;
};

}  // namespace rasterd
