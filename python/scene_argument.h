#pragma once
#include <pybind11/pybind11.h>

#include <optional>
#include <string>

#include "python/scene_tree.h"

namespace rasterd {

// What a caller passes as a scene: a dictionary, or the path of a scene or of a model. It is made
// and destroyed with the GIL, and used without.
class SceneArgument {
 public:
  SceneArgument(pybind11::handle scene, SceneTree::Arrays arrays);

  // Reads the file, if it is one. A model stands for a scene of it alone. Throws Error.
  Document& Open();
  // What the scene's names are relative to, once it is open: empty, or ending with a slash.
  [[nodiscard]] const std::string& Folder() const { return folder_; }

 private:
  std::optional<SceneTree> tree_;
  std::string path_;
  std::optional<Document> file_;
  std::string folder_;
};

}  // namespace rasterd
