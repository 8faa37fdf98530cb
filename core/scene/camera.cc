#include "core/scene/camera.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

#include "core/base/error.h"
#include "core/math/portable.h"
#include "core/scene/extent.h"
#include "core/scene/framing.h"
#include "core/scene/is_rotation.h"
#include "core/scene/lens.h"
#include "core/scene/pose.h"

namespace rasterd {
namespace {

Error BadCamera(const std::string& pointer, const std::string& detail) {
  return {ErrorKind::kInvalid, "invalid_camera", detail, pointer};
}

// Rounding can leave a singular matrix a tiny pivot, so this also bounds a condition number that
// no scaling of rows or columns changes.
Mat4 InverseOrThrow(const Mat4& m, const std::string& pointer, std::string_view name) {
  const std::optional<Mat4> inverse = Inverse(m);
  double condition = 0;
  for (int r = 0; r < 4 && inverse; ++r) {
    for (int c = 0; c < 4; ++c) condition += std::abs((*inverse)[r][c] * m[c][r]);
  }
  if (inverse && condition < 1e14) return *inverse;
  throw Error(ErrorKind::kInvalid, "singular_matrix",
              fmt::format("The camera's {} is singular. Give one that can be inverted.", name),
              pointer);
}

struct DepthSpan {
  double nearest;
  double farthest;
};

DepthSpan DepthsOf(const Scene& scene, const Mat4& view) {
  const Vec3 back = {view[2][0], view[2][1], view[2][2]};
  const std::vector<double> reach = Reach(scene.items, std::array{back, -back});
  if (!std::isfinite(reach[0])) return {0, 0};
  return {-reach[0] - view[2][3], reach[1] - view[2][3]};
}

// Fills in what the range leaves out. `focus` is a distance at which things are expected.
void FitRange(DepthRange& range, DepthSpan depths, Projection projection, double focus) {
  constexpr double kSlack = 0.01;
  const bool perspective = projection == Projection::kPerspective;
  if (perspective && range.near.value_or(1) < std::numeric_limits<float>::min()) {
    throw BadCamera("/near",
                    "A perspective camera's near must be above 0, even as a 32-bit float. Leave it "
                    "out to have it fitted.");
  }
  if (range.fitted_near != range.near) range.fitted_near.reset();
  if (range.fitted_far != range.far) range.fitted_far.reset();
  if (range.fitted_near && depths.nearest < *range.near) range.near.reset();
  if (range.fitted_far && depths.farthest > *range.far) range.far.reset();
  if (!range.far) {
    const double far = depths.farthest > 0 ? depths.farthest * (1 + kSlack) : focus;
    range.far = range.fitted_far = far > range.near.value_or(0) ? far : 2 * *range.near;
  }
  if (!range.near) {
    // Depth is stored reversed, as a float, so a tiny near costs no precision.
    const double least = perspective ? std::min(*range.far / 1e6, focus / 1e3) : 0;
    const double near = depths.nearest * (1 - kSlack);
    range.near = range.fitted_near = near > least && near < *range.far ? near : least;
  }
  if (*range.near >= *range.far) {
    throw BadCamera("/far", fmt::format("The camera's far, {}, must be beyond its near, {}.",
                                        *range.far, *range.near));
  }
}

// Sets the rows that make clip space's z and w.
void ProjectDepth(Mat4& m, const DepthRange& range, Projection projection) {
  const double near = *range.near;
  const double far = *range.far;
  if (projection == Projection::kPerspective) {
    m[2] = {0, 0, (far + near) / (near - far), 2 * near * (far / (near - far))};
    m[3] = {0, 0, -1, 0};
  } else {
    m[2] = {0, 0, 2 / (near - far), (far + near) / (near - far)};
  }
}

// The greatest depth inside the view volume; infinite if it has no end.
double FarthestInVolume(const Mat4& unproject) {
  double farthest = 0;
  for (int index = 0; index < 8; ++index) {
    const Vec3 corner = Bounds{{-1, -1, -1}, {1, 1, 1}}.Corner(index);
    const Vec4 point = unproject * Vec4{corner.x, corner.y, corner.z, 1};
    if (point.w <= 0) return Bounds::kInfinity;
    farthest = std::max(farthest, -point.z / point.w);
  }
  return farthest;
}

// A visitor of Camera.
struct Resolver {
  const Scene& scene;
  std::span<const PosedCamera> model_cameras;
  int width;
  int height;

  [[nodiscard]] double Aspect() const { return static_cast<double>(width) / height; }

  ResolvedCamera operator()(const OrbitCamera& camera) const {
    const LookAtCamera framed = FrameOrbit(camera, scene, Aspect());
    if (std::isnormal(Length(framed.eye - framed.target))) return (*this)(framed);
    throw BadCamera("",
                    "The scene is too large, or too far from the origin for its size, to be "
                    "framed. Scale or move it.");
  }

  ResolvedCamera operator()(LookAtCamera camera) const {
    const double distance = Length(camera.eye - camera.target);
    if (!std::isnormal(distance)) {
      throw BadCamera("/target",
                      "The camera's eye is at its target, or too far from it. Move one of them.");
    }
    const Vec3 back = (camera.eye - camera.target) / distance;
    const auto is_across = [&](Vec3 up) { return Length(Cross(Normalize(up), back)) > 1e-9; };
    if (!camera.up) {
      // From straight above or below, as an orbit camera would arrive there.
      const Vec3 up = TransformDirection(scene.upright, {0, 1, 0});
      camera.up = is_across(up) ? up : TransformDirection(scene.upright, {0, 0, -Dot(up, back)});
    }
    if (!is_across(*camera.up)) {
      throw BadCamera("/up",
                      "The camera's up lies along its line of sight. Give a direction "
                      "across that line, or leave it out.");
    }
    const Vec3 right = Normalize(Cross(*camera.up, back));
    View view = {width, height};
    view.view = Transpose(FromAxes(right, Cross(back, right), back)) * Translation(-camera.eye);

    if (!camera.height) camera.fov = camera.fov.value_or(LookAtCamera::kDefaultFov);
    const double zoom = camera.height ? 2 / *camera.height : 1 / TanDegrees(*camera.fov / 2);
    view.projection = Scaling({zoom / Aspect(), zoom, 1});
    return Finish(camera, view,
                  camera.height ? Projection::kOrthographic : Projection::kPerspective, distance);
  }

  ResolvedCamera operator()(const OpenCvCamera& camera) const {
    const Mat4& k = camera.intrinsics;
    InverseOrThrow(k, "/K", "K");
    InverseOrThrow(camera.rotation, "/R", "R");
    if (k[1][0] != 0 || k[2][0] != 0 || k[2][1] != 0 || k[2][2] != 1) {
      throw BadCamera("/K",
                      "The camera's K must have the rows [fx, skew, cx], [0, fy, cy] and "
                      "[0, 0, 1]. Is it transposed?");
    }
    CheckIsRotation(camera.rotation);
    View view = {.width = width, .height = height, .opencv_axes = true};
    view.view = Scaling({1, -1, -1}) * Translation(camera.translation) * camera.rotation;
    // The image's edge is half a pixel before OpenCV's pixel 0.
    view.projection[0] = {2 * k[0][0] / width, -2 * k[0][1] / width, 1 - (2 * k[0][2] + 1) / width,
                          0};
    view.projection[1] = {0, 2 * k[1][1] / height, (2 * k[1][2] + 1) / height - 1, 0};
    if (camera.distortion) view.lens = MakeLens(*camera.distortion, k, width, height);
    return Finish(camera, view, Projection::kPerspective, 1);
  }

  ResolvedCamera operator()(const MatrixCamera& camera) const {
    InverseOrThrow(camera.view, "/view", "view matrix");
    const Mat4 unproject = InverseOrThrow(camera.projection, "/projection", "projection matrix");
    const double farthest = DepthsOf(scene, camera.view).farthest;
    return {camera,
            {width, height, camera.view, camera.projection},
            std::clamp(farthest, 0.0, FarthestInVolume(unproject))};
  }

  ResolvedCamera operator()(const CameraInModel& choice) const {
    std::string known;
    for (size_t index = 0; index < model_cameras.size(); ++index) {
      const auto& [camera, eye, forward, up] = model_cameras[index];
      if (choice.name ? camera.name == *choice.name : index == choice.index.value_or(0)) {
        LookAtCamera look_at = {eye, eye + forward, up};
        (camera.orthographic ? look_at.height : look_at.fov) =
            camera.orthographic ? camera.height : camera.fov_degrees;
        look_at.range = choice.range;
        return (*this)(look_at);
      }
      if (index < 20)
        known += fmt::format("{}{} \"{}\"", index > 0 ? ", " : "", index, camera.name);
    }
    throw Error(ErrorKind::kInvalid, "unknown_camera",
                known.empty() ? "The scene's first model has no camera. Use another type of camera."
                              : fmt::format("The model has no such camera. It has {}.", known),
                choice.name    ? "/name"
                : choice.index ? "/index"
                               : "");
  }

  static void CheckIsRotation(const Mat4& m) {
    if (IsRotation(m)) return;
    throw BadCamera("/R",
                    "The camera's R scales, shears or mirrors. Give a rotation: rows of "
                    "unit length at right angles, with determinant 1.");
  }

  template <class RangedCamera>
  [[nodiscard]] ResolvedCamera Finish(RangedCamera camera, View view, Projection projection,
                                      double focus) const {
    const DepthSpan depths = DepthsOf(scene, view.view);
    FitRange(camera.range, depths, projection, focus);
    ProjectDepth(view.projection, camera.range, projection);
    InverseOrThrow(view.projection, "", "projection matrix");
    return {camera, view, std::max(0.0, std::min(depths.farthest, *camera.range.far))};
  }
};

}  // namespace

ResolvedCamera ResolveCamera(const Camera& camera, const Scene& scene,
                             std::span<const PosedCamera> model_cameras, int width, int height) {
  return std::visit(Resolver{scene, model_cameras, width, height}, camera);
}

}  // namespace rasterd
