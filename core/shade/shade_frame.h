#pragma once

#include "core/raster/draw_list.h"
#include "core/raster/viewport.h"
#include "core/scene/scene.h"
#include "core/shade/lights.h"
#include "core/shade/surface.h"

namespace rasterd {

class BaseTextureReader;
struct PbrFrame;

// What the stages derive from a list of items, whatever the camera. The items must outlive it.
struct Drawables {
  Drawables(std::span<const Item> items, const Pipeline& pipeline);

  DrawList list;
  SurfaceTable surfaces;
};

// What is the same for every tile of one pass.
struct ShadeFrame {
  const Scene& scene;
  const DrawList& list;
  const SurfaceTable& surfaces;
  const Viewport& viewport;
  // To the shading space. Its origin is the eye, so that floats suffice far from the world's.
  Mat4 from_world;
  Vec3f forward;        // the camera's axis, in the shading space
  float surface_alpha;  // the least at which a blended surface can be the nearest one
  Lights lights;
  const PbrFrame* pbr = nullptr;  // set in a pass that shades with Shading::kPbr
  const BaseTextureReader* base_texture_reader = nullptr;
};

// A pass whose shading space has the eye at its origin, and these axes in the world. It has no
// lights.
ShadeFrame MakeShadeFrame(const Scene& scene, const Drawables& drawables, const Viewport& viewport,
                          const Mat4& from_world);

}  // namespace rasterd
