#pragma once
#include <map>
#include <memory>
#include <string>

#include "core/scene/model.h"
#include "core/shade/pbr/environment_map.h"
#include "proto/load/source.h"
#include "proto/scene_spec.h"

namespace rasterd {

// All that a scene names, by the name that it uses.
struct Assets {
  std::map<std::string, std::shared_ptr<const Model>> models;
  std::map<Shape, std::shared_ptr<const Mesh>> shapes;
  std::map<std::string, TextureMap> textures;  // a file is not decoded yet
  std::shared_ptr<const EnvironmentMap> environment;
};

// Loads each once, in parallel. Of several errors, the one that is first in the scene is thrown.
Assets LoadAssets(const SceneSpec& spec, const Source& source);

}  // namespace rasterd
