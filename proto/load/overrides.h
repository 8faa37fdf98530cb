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

// Applies objects' `material`, `normals` and `scalars` to their items. What was shared stays
// shared.
class Overrides {
 public:
  Overrides(const Assets& assets, Warnings& warnings) : assets_(assets), warnings_(warnings) {}

  // `index` is the object's position in the scene.
  void Apply(const ObjectSpec& object, size_t index, std::span<Item> items);

 private:
  using MeshPointer = std::shared_ptr<const Mesh>;

  MeshPointer ChangeMesh(const MeshPointer& mesh, NormalsMode normals, bool without_colors);

  const Assets& assets_;
  Warnings& warnings_;
  std::map<std::tuple<MeshPointer, NormalsMode, bool>, MeshPointer> changed_meshes_;
  ScalarColors scalar_colors_;
};

}  // namespace rasterd
