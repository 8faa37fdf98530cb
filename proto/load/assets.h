#pragma once
#include <functional>
#include <map>
#include <memory>
#include <string>

#include "core/scene/model.h"
#include "core/shade/pbr/environment_map.h"
#include "proto/load/source.h"
#include "proto/scene_spec.h"

namespace rasterd {

// It may decode the image at each call, and throw. Thread-safe.
using BackgroundLoader = std::function<std::shared_ptr<const Texture>()>;

// A render's first step: all that a scene names, by the name that it uses, loaded and decoded.
// Nothing here depends on a view.
struct Assets {
  std::map<std::string, std::shared_ptr<const Model>> models;
  std::map<Shape, std::shared_ptr<const Mesh>> shapes;
  std::map<size_t, Item> inline_meshes;  // by their object's position; those that have any faces
  std::map<std::string, TextureMap> own_maps;  // the scene's own textures
  // These two give null for what no output shows.
  std::map<std::string, std::shared_ptr<const EnvironmentMap>> environments;
  std::map<std::string, BackgroundLoader> backgrounds;
  std::map<size_t, Mat4> sizings;  // what `unit` and `fit` do, by their object's position
  TextureSet textures;  // of the models and of `own_maps`, as far as the outputs need them
};

// Loads each once, in parallel. Of several files' errors, the first in the scene is thrown. The
// source must outlive the result.
Assets LoadAssets(const SceneSpec& spec, const Source& source);

// What an object that is a shape or an inline mesh draws, before its own transform and material.
std::vector<Item> OwnItems(const SceneSpec& spec, size_t index, const Assets& assets);

}  // namespace rasterd
