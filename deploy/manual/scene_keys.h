#pragma once
#include <string>
#include <vector>

namespace rasterd {

struct SceneKey {
  std::string path;  // as --set takes it: "objects.0.material.color"
  std::string description;
  std::vector<std::string> names;  // the values that are words, for it or for its list
};

// Every key of the scene's schema, in its order.
const std::vector<SceneKey>& SceneKeys();

}  // namespace rasterd
