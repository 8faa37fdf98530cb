#pragma once
#include <optional>
#include <span>
#include <string>
#include <variant>
#include <vector>

#include "core/math/matrix.h"
#include "core/scene/view.h"

// Angles are in degrees. What is left out is fitted to the scene.
namespace rasterd {

struct PosedCamera;
struct Scene;

// Distances along the camera's axis between which things are drawn.
struct DepthRange {
  std::optional<double> near;
  std::optional<double> far;
  // What each was fitted to. A plane that is still there gives way to a scene that has moved.
  std::optional<double> fitted_near;
  std::optional<double> fitted_far;
};

enum class Projection { kPerspective, kOrthographic };
enum class Framed { kSubject, kAll };

// Looks at the scene from a direction.
struct OrbitCamera {
  std::optional<double> azimuth;
  std::optional<double> elevation;
  double fov = 30;       // vertical
  double margin = 0.05;  // of the image, on each side
  Projection projection = Projection::kPerspective;
  DepthRange range;
  Framed frame = Framed::kSubject;
  double zoom = 1;
  std::optional<Vec3> target;
  // Either takes the place of fitting.
  std::optional<double> distance;  // from the target
  std::optional<double> height;    // of the view, which it makes orthographic
};

struct LookAtCamera {
  static constexpr double kDefaultFov = 45;

  Vec3 eye = {0, 0, 0};
  Vec3 target = {0, 0, 0};
  std::optional<Vec3> up;
  std::optional<double> fov;     // vertical
  std::optional<double> height;  // of the view, which it makes orthographic
  DepthRange range;
};

// A pinhole camera as OpenCV calibrates it. Each matrix is a 3x3 within the identity.
struct OpenCvCamera {
  Mat4 intrinsics;
  Mat4 rotation;
  Vec3 translation = {0, 0, 0};
  DepthRange range;
  std::optional<std::vector<double>> distortion;  // k1, k2, p1, p2, and perhaps k3, and k4 to k6
};

struct MatrixCamera {
  Mat4 view;
  Mat4 projection;
};

// One of a model's own cameras: by name, else by index, else the first.
struct CameraInModel {
  std::optional<std::string> name;
  std::optional<size_t> index;
  DepthRange range;
};

using Camera = std::variant<OrbitCamera, LookAtCamera, OpenCvCamera, MatrixCamera, CameraInModel>;

struct ResolvedCamera {
  // A look_at, opencv or matrix camera with nothing left out. It resolves to the very same view.
  Camera camera;
  View view;
  double farthest = 0;  // no depth in the view is greater; never negative
};

// Throws an Error if the camera has no view. Its pointer is within the camera, such as "/up".
ResolvedCamera ResolveCamera(const Camera& camera, const Scene& scene,
                             std::span<const PosedCamera> model_cameras, int width, int height);

}  // namespace rasterd
