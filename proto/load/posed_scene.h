#pragma once
#include <vector>

#include "core/base/error.h"
#include "core/scene/pose.h"
#include "core/scene/scene.h"
#include "proto/load/source.h"
#include "proto/scene_spec.h"

namespace rasterd {

struct LoadedScene {
  Scene scene;                       // with its textures, but without the default lights
  std::vector<PosedCamera> cameras;  // of the first model
  Warnings warnings;
};

// Reads what the scene names, and poses it.
LoadedScene LoadScene(const SceneSpec& spec, const Source& source);

// Poses the object at this position in the scene.
PosedModel PoseObject(const Model& model, const SceneSpec& spec, size_t index);

}  // namespace rasterd
