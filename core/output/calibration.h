#pragma once
#include <optional>
#include <vector>

#include "core/scene/camera.h"
#include "core/scene/view.h"

namespace rasterd {

// Any camera in OpenCV's terms.
struct Calibration {
  // An opencv `camera`, if it is given, keeps its very numbers.
  Calibration(const View& view, const Camera* camera);

  std::optional<Mat4> intrinsics;  // a 3x3; none for a camera without perspective
  Mat4 from_world;                 // R and t
  std::vector<double> distortion;
};

}  // namespace rasterd
