#pragma once
#include <array>
#include <optional>
#include <variant>

#include "core/math/matrix.h"

// Angles are in degrees. What is left out is fitted to the scene.
namespace rasterd {

// Distances along the camera's axis between which things are drawn.
struct DepthRange {
  std::optional<double> near;
  std::optional<double> far;
};

enum class Projection { kPerspective, kOrthographic };

// Looks at the whole scene from a direction.
struct OrbitCamera {
  std::optional<double> azimuth;
  std::optional<double> elevation;
  double fov = 30;       // vertical
  double margin = 0.05;  // of the image, on each side
  Projection projection = Projection::kPerspective;
  DepthRange range;
};

struct LookAtCamera {
  Vec3 eye = {0, 0, 0};
  Vec3 target = {0, 0, 0};
  std::optional<Vec3> up;
  double fov = 45;               // vertical
  std::optional<double> height;  // of the view, which it makes orthographic
  DepthRange range;
};

// A pinhole camera as OpenCV calibrates it. Only the upper 3x3 of each matrix is used.
struct OpenCvCamera {
  Mat4 intrinsics;
  Mat4 rotation;
  Vec3 translation = {0, 0, 0};
  DepthRange range;
};

struct MatrixCamera {
  Mat4 view;
  Mat4 projection;
};

using Camera = std::variant<OrbitCamera, LookAtCamera, OpenCvCamera, MatrixCamera>;

}  // namespace rasterd
