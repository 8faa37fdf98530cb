#pragma once
#include <array>
#include <vector>

#include "core/image/image.h"
#include "core/shade/planes.h"
#include "core/shade/run.h"
#include "core/shade/shadow/nearest_around.h"
#include "core/shade/shadow/shadow_view.h"

// Shadows from depth maps: Williams, "Casting curved shadows on curved surfaces". They soften as in
// Fernando's "Percentage-closer soft shadows".
namespace rasterd {

struct ShadowMap {
  ShadowView view;
  Image<float> depths;    // along the view's axis
  NearestAround nearest;  // only for a light with a size
};

// The tangent of a directional light's angular radius, or another's radius.
float SpreadOf(const Light& light);

struct LightShadow {
  std::vector<ShadowMap> maps;
  float spread = 0;
  Vec3 eye = {0, 0, 0};       // the origin of the shading space, in the world
  Vec3f forward = {0, 0, 0};  // the camera's axis
};

// Where a run's fragments lie.
struct Receivers {
  void Find(const Tile& tile, const Planes& planes, const Run& run);

  int count;
  Lanes3 positions;
  Lanes3 facets;          // the triangles' own normals, to either side; zero on a point
  Lanes<float> patterns;  // from 0 to 1, unlike the neighbouring pixels'
};

// The share of the light that nothing hides.
void FindShadow(const LightShadow& shadow, const Receivers& receivers, Lanes<float>& out);

}  // namespace rasterd
