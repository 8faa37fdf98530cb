#pragma once
#include <map>
#include <memory>
#include <span>
#include <tuple>

#include "core/base/error.h"
#include "proto/load/assets.h"
#include "proto/load/scalar_colors.h"
#include "proto/scene_spec.h"

namespace rasterd {

// Applies an object's `material` to its items' materials, and leaves their meshes.
void OverrideMaterials(const ObjectSpec& object, const Assets& assets, std::span<Item> items);

// By the mesh that each was made from, its normals, and whether it has lost its colours.
using ChangedMeshes = std::map<std::tuple<std::shared_ptr<const Mesh>, NormalsMode, bool>,
                               std::shared_ptr<const Mesh>>;

// Applies objects' `material`, `normals` and `scalars` to their items. What was shared stays
// shared.
class Overrides {
 public:
  // The `known` meshes, if any, are not made again.
  Overrides(const Assets& assets, const ChangedMeshes* known, Warnings& warnings)
      : assets_(assets), known_(known), warnings_(warnings) {}

  // `index` is the object's position in the scene.
  void Apply(const ObjectSpec& object, size_t index, std::span<Item> items);

  ChangedMeshes TakeMeshes() && { return std::move(changed_meshes_); }

 private:
  using MeshPointer = std::shared_ptr<const Mesh>;

  MeshPointer ChangeMesh(const MeshPointer& mesh, NormalsMode normals, bool without_colors);

  const Assets& assets_;
  const ChangedMeshes* known_;
  Warnings& warnings_;
  ChangedMeshes changed_meshes_;
  ScalarColors scalar_colors_;
};

}  // namespace rasterd
