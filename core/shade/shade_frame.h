#pragma once
#include <stop_token>

#include "core/raster/draw_list.h"
#include "core/raster/viewport.h"
#include "core/scene/scene.h"
#include "core/shade/lights.h"
#include "core/shade/surface.h"

namespace rasterd {

// What is the same for every tile of one pass.
struct ShadeFrame {
  const Scene& scene;
  const DrawList& list;
  const SurfaceTable& surfaces;
  const Viewport& viewport;
  // To the shading space. Its origin is the eye, so that floats suffice far from the world's.
  Mat4 from_world;
  Vec3f forward;  // the camera's axis, in the shading space
  Lights lights;
  std::stop_token stop;
};

}  // namespace rasterd
