#pragma once
#include <cstdint>
#include <optional>
#include <vector>

#include "core/base/error.h"
#include "core/scene/camera.h"
#include "core/scene/left_out.h"
#include "core/scene/scene.h"

namespace rasterd {

// What an orbit camera frames, and the ground lies under.
struct FramedScene {
  // Its meshes are only to be measured. Nothing if it would be the whole scene.
  std::optional<Scene> scene;
  std::vector<LeftOut> left_out;  // by object and then by kind
  Warnings warnings;
};

// What has no area is never framed.
FramedScene FindFramed(const Scene& scene, Framed framed);

}  // namespace rasterd
