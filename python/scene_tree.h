#pragma once
#include <pybind11/pybind11.h>

#include <optional>
#include <string>
#include <vector>

#include "proto/json/document.h"

namespace rasterd {

// A str or a path, as the bytes that the file system knows it by.
std::string BytesOfName(pybind11::handle name);

// A scene's dictionary as a Document. It is made and destroyed with the GIL, and read without.
class SceneTree {
 public:
  enum class Arrays { kReferred, kCopied };

  // Throws an Error at a value that a scene cannot hold.
  SceneTree(pybind11::handle scene, Arrays arrays);

  [[nodiscard]] Document& Contents() { return *document_; }

 private:
  std::vector<pybind11::buffer_info> buffers_;  // they keep the arrays' memory in place
  std::optional<Document> document_;
};

}  // namespace rasterd
