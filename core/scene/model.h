#pragma once
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/base/error.h"
#include "core/math/matrix.h"
#include "core/scene/material.h"
#include "core/scene/mesh.h"

namespace rasterd {

// A mesh with its material. Neither pointer is null.
struct Part {
  std::shared_ptr<const Mesh> mesh;
  std::shared_ptr<const Material> material;
};

// A place in a model's tree. Instances are nodes whose parts share their meshes.
struct Node {
  static constexpr int32_t kRoot = -1;

  int32_t parent = kRoot;  // an earlier node
  Mat4 transform;          // to the parent
  std::vector<Part> parts;
};

// What a reader makes of a file; immutable from then on. Pose turns it into items to draw.
struct Model {
  std::string format;  // "obj", "stl", ...
  Vec3 up = {0, 1, 0};
  std::string unit;  // as the file names it; empty if it does not
  std::vector<Node> nodes;
  Warnings warnings;
};

}  // namespace rasterd
