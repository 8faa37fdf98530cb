#pragma once
#include <cstdint>
#include <functional>

#include "core/image/image.h"
#include "core/raster/draw_list.h"
#include "core/shade/rays.h"

// Finds silhouettes, borders and creases where neighbouring samples show different triangles. So it
// needs no welded mesh, sees only what is visible, and finds where two solids cut each other too.
namespace rasterd {

// A straight piece of a line, in samples from the top left corner. It spans at most one each way.
struct Dash {
  Vec2f middle;
  Vec2f half;  // from the middle to one end
};

struct SeenPrimitives {
  const Image<uint32_t>& ids;  // as Primitive's, or 0
  const DrawList& list;
  Vec3 eye;
  Rays rays;           // from the eye
  double pixel_scale;  // as View's
};

// Calls `take` in any order, and on any thread.
void FindBoundaries(const SeenPrimitives& seen, double crease_degrees,
                    const std::function<void(const Dash&)>& take);

}  // namespace rasterd
