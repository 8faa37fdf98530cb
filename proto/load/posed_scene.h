#pragma once
#include <optional>
#include <vector>

#include "core/base/error.h"
#include "core/scene/pose.h"
#include "core/scene/scene.h"
#include "proto/load/assets.h"
#include "proto/load/overrides.h"
#include "proto/load/shown_plate.h"
#include "proto/scene_spec.h"

namespace rasterd {

// A render's second step: the items and lights at one time. It shares the assets' meshes and
// textures, so it is cheap to make, and the assets must outlive it.
struct PosedScene {
  Scene scene;
  std::vector<PosedCamera> cameras;  // of the first model
  Warnings warnings;                 // the assets' too
  std::vector<ShownPlate> plates;    // for each object that is a slicer project
  std::vector<Light> model_lights;
  ChangedMeshes changed_meshes;  // empty unless views may change objects, and use them again
};

// With `gpu`, as that driver can be compared on it. `changes` are a view's, and `known` are the
// meshes of the scene without them.
PosedScene PoseScene(const SceneSpec& spec, const Assets& assets,
                     const std::optional<GpuLimits>& gpu = {},
                     std::span<const ObjectChange> changes = {},
                     const ChangedMeshes* known = nullptr);

// Replaces its lights, environment and background.
void Surround(const SceneSpec& spec, const Surroundings& around, const Assets& assets,
              PosedScene& posed);

// Poses the object at this position in the scene.
PosedModel PoseObject(const Model& model, const PoseOptions& pose, size_t index);

}  // namespace rasterd
