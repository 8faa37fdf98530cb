#pragma once
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "core/math/matrix.h"
#include "core/scene/light.h"
#include "core/scene/model.h"
#include "core/scene/plates.h"
#include "core/scene/scene.h"

namespace rasterd {

using NameOrIndex = std::variant<std::string, size_t>;

// With neither a time nor an animation, the model is at rest. A time alone plays the first
// animation, if there is one; an animation alone is at time 0.
struct PoseOptions {
  std::optional<double> time;  // in seconds
  std::optional<NameOrIndex> animation;
  std::optional<NameOrIndex> variant;
  Mat4 transform;                 // from the model to the world
  std::optional<uint32_t> plate;  // as ChoosePlate takes it
};

struct PosedCamera {
  ModelCamera camera;
  Vec3 eye;
  Vec3 forward;  // unit length
  Vec3 up;       // unit length, at right angles to `forward`
};

// All in world space.
struct PosedModel {
  std::vector<Item> items;  // in drawing order; instances share their meshes
  std::vector<Light> lights;
  std::vector<PosedCamera> cameras;  // as in the model
  uint32_t plate = kAllPlates;       // the one that the items lie on
};

// An unknown animation, variant or plate is an Error that lists the known ones. Its pointer is
// "/animation", "/variant" or "/plate", for the caller to put the object's own in front.
PosedModel Pose(const Model& model, const PoseOptions& options = {});

// Each mesh once with each material that it has in the options' variant, at rest and at the origin:
// all that any pose needs textures for.
std::vector<Item> UnposedItems(const Model& model, const PoseOptions& options);

}  // namespace rasterd
