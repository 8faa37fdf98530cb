#pragma once
#include "core/math/matrix.h"
#include "core/raster/viewport.h"

namespace rasterd {

// A vector that changes evenly over the image. Pixels count from the image's top left corner.
struct ImageGradient {
  Vec3f at_corner, dx, dy;
};

// The camera's rays in a shading space: the point at depth z is origin + z * direction. Depth is
// measured along `forward`. Perspective and orthographic cameras need no telling apart.
struct Rays {
  // `from_world` must be rigid.
  Rays(const Viewport& viewport, const Mat4& from_world);

  Mat4 to_clip;
  Vec3f forward;      // unit length
  Vec3f right, down;  // unit length, along the image's rows and columns
  ImageGradient origin, direction;
  // A pixel at depth z is pixel_width + z * pixel_growth wide, and pixel_aspect times as high.
  float pixel_width, pixel_growth, pixel_aspect;
};

}  // namespace rasterd
