#pragma once
#include <vector>

#include "core/shade/shade_frame.h"
#include "core/trace/bright_sky.h"
#include "core/trace/emitters.h"
#include "core/trace/ray_scene.h"

namespace rasterd {

// All that rays need of a scene, whatever the camera.
struct LitScene {
  // `frame` is any that shades the scene with pbr. The scene must outlive this.
  explicit LitScene(const ShadeFrame& frame);
  LitScene(const LitScene&) = delete;
  LitScene& operator=(const LitScene&) = delete;

  struct Lamp {
    PlacedLight light;  // from the ray space's centre, but at the world's scale
    float spread;       // as SpreadOf gives it
    bool casts;
  };

  RayScene rays;
  Emitters emitters;
  BrightSky sky;
  std::vector<Lamp> lamps;
  bool has_wide_lamps = false;
  // By item: its place in an order in which those of one surface follow each other.
  std::vector<uint32_t> ranks;
};

}  // namespace rasterd
