#pragma once
#include <memory>

#include "core/math/matrix.h"

namespace rasterd {

struct Lens;

// A camera as the rasterizer takes it. Both matrices can be inverted.
struct View {
  int width = 0;
  int height = 0;
  Mat4 view;        // affine, from the world to the camera: x right, y up, looking along -z
  Mat4 projection;  // from the camera to OpenGL's clip space: y up, z from -w to w
  // The normal buffer has y down and z forward, as OpenCV does.
  bool opencv_axes = false;
  std::shared_ptr<const Lens> lens;  // bends the picture that `projection` gives; mostly null
  // How many of its pixels make one of the finished picture's, along a side.
  double pixel_scale = 1;
  // If it draws a part of the picture, the shorter side of the whole, in its own pixels.
  int whole_side = 0;
};

// The origin of the camera's space, in the world.
inline Vec3 EyeOf(const View& view) {
  return TransformPoint(Inverse(view.view).value_or(Mat4()), {0, 0, 0});
}

}  // namespace rasterd
