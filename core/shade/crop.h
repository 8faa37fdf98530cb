#pragma once
#include "core/math/vector.h"

namespace rasterd {

// Where a frame lies in a whole picture that is drawn in parts. The effects that depend on the
// picture's extent are found once for the whole, so that the parts meet without a seam.
struct Crop {
  int whole_width, whole_height;
  // The point p of the frame is at corner + p * scale, both in pixels.
  Vec2f corner = {0, 0};
  float scale = 1;
};

}  // namespace rasterd
