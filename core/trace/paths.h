#pragma once
#include <vector>

#include "core/trace/lit_scene.h"
#include "core/trace/surface_points.h"

namespace rasterd {

// What the rays of one view share.
struct TracedView {
  // `raster` shades the view's fragments, and must outlive this.
  TracedView(const LitScene& lit_scene, const ShadeFrame& raster, bool background_varies);

  const LitScene& scene;
  ShadeFrame frame;  // in the ray space
  float exposure;
  // No path adds more, or a rare one would leave a speck. It rises with the samples.
  float brightest;
  // What a ray shows that passes only glass. The background has a share of 1 - `open`; of the rest,
  // the page behind the picture has `page`, and the environment what is left.
  bool glass_shows_background;
  float open, page;
};

// What some of a fragment's rays have found, for one lobe or for the lamps.
struct Tally {
  // Straight from the surroundings or the lamps, were nothing in the way.
  Vec3f offered = {0, 0, 0};
  Vec3f arrived = {0, 0, 0};  // of that
  Vec3f bounced = {0, 0, 0};  // by way of other surfaces
  Vec3f clear = {0, 0, 0};    // the share of the background that shows through glass
  float peak = 0;             // the most that was added to `bounced` at once
};

// What travels with a ray.
struct Path {
  enum class Kind : uint8_t {
    kBounce,
    kToLamp,  // glass tints it
    kToSky,
    kToEmitter,
  };

  Tally* tally;
  Vec3f weight;   // of the light that leaves the surface which it meets
  Vec3f if_free;  // what it adds if it meets none
  uint32_t number;
  Kind kind;
  uint8_t bounces = 0;
  uint8_t passes = 0;             // through holes and veils, since the last bounce
  bool is_first = false;          // `if_free` has been offered
  bool is_diffused = false;       // it has left a diffuse lobe
  bool is_through_glass = false;  // and by no other lobe
  float density = 0;              // of its direction, if rays were also aimed at the emitters
  // A ray to the sky serves a specular lobe too, with this many times `if_free`.
  float specular_share = 0;
  Tally* specular_tally = nullptr;
  uint32_t inside = kNoItem;  // the item of glass that it has entered
  TriangleName aim;           // of a ray to an emitter
};

// Rays that wait to be traced.
struct Wave {
  // Inlined, so that the values are put together in their places.
  [[gnu::always_inline]] Path& Add(const Ray& ray, const Path& path) {
    if (size == rays.size()) [[unlikely]]
      Grow();
    rays[size] = ray;
    return paths[size++] = path;
  }
  void Grow();

  size_t size = 0;
  std::vector<Ray> rays;
  std::vector<Path> paths;
};

// A run of points of one surface, from which rays leave.
struct Junctions {
  RunReflectance surface;
  RunTriangles triangles;
  RunPoints points;
  // For each, how a path that came to it goes on. One whose tally is null sends no ray.
  std::array<Path, kRunLength> paths;
  Lanes<uint32_t> numbers, bounces;  // as the paths have them
  bool are_seen;  // by the camera. Then the weights are left out, and applied to the tallies
};

}  // namespace rasterd
