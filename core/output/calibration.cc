#include "core/output/calibration.h"

#include <variant>

namespace rasterd {

Calibration::Calibration(const View& view, const Camera* camera)
    : from_world(Scaling({1, -1, -1}) * view.view) {
  if (const auto* given = std::get_if<OpenCvCamera>(camera)) {
    intrinsics = given->intrinsics;
    distortion = given->distortion.value_or(distortion);
    return;
  }
  const Mat4& p = view.projection;
  const bool is_pinhole = p[3][2] < 0 && p[3][0] == 0 && p[3][1] == 0 && p[3][3] == 0 &&
                          p[0][3] == 0 && p[1][3] == 0 && p[1][0] == 0;
  if (!is_pinhole) return;
  const double x_scale = view.width / (-2 * p[3][2]);
  const double y_scale = view.height / (-2 * p[3][2]);
  // The image's edge is half a pixel before OpenCV's pixel 0.
  Mat4& k = intrinsics.emplace();
  k[0] = {p[0][0] * x_scale, -p[0][1] * x_scale, (view.width - 1) / 2.0 - p[0][2] * x_scale, 0};
  k[1] = {0, p[1][1] * y_scale, (view.height - 1) / 2.0 + p[1][2] * y_scale, 0};
}

}  // namespace rasterd
