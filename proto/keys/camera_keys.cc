#include <cmath>
#include <numbers>
#include <variant>

#include "core/math/portable.h"
#include "proto/keys/declarations.h"
#include "proto/keys/distortion_type.h"
#include "proto/keys/types.h"

namespace rasterd {
namespace {

constexpr NumberType kFov = {.low = 0, .high = 180, .above_low = true, .below_high = true};
constexpr MatrixType kMatrix3 = {.side = 3};

// A 3x3 matrix, or OpenCV's rvec: an axis whose length is the angle in radians.
struct OpenCvRotationType {
  static Mat4 Read(const Value& value) {
    if (value.Size() != 3 || value[0].Size() > 1) return kMatrix3.Read(value);
    const Vec3 rvec = kVector.Read(value);
    const double half_degrees = Length(rvec) * (90 / std::numbers::pi);
    if (!std::isfinite(half_degrees)) throw value.NotA("a rotation vector of a usual length");
    const Vec3 axis = Normalize(rvec) * SinDegrees(half_degrees);
    return Rotation({axis.x, axis.y, axis.z, CosDegrees(half_degrees)});
  }
  static Json Schema() { return AnyOf({kMatrix3.Schema(), VectorType::Schema()}); }
  static Json Write(const Mat4& rotation) { return kMatrix3.Write(rotation); }
};

template <class Kind>
Kind& As(Camera& camera) {
  return std::holds_alternative<Kind>(camera) ? std::get<Kind>(camera) : camera.emplace<Kind>();
}

void DeclareRange(Keys& keys, DepthRange& range) {
  keys.Add("near", range.near, kAnyNumber,
           "The least distance along the camera's axis that is drawn. Fitted by default.");
  keys.Add("far", range.far, kPositive, "The greatest such distance. Fitted by default.");
  keys.Add(
      "fitted_near", range.fitted_near, kAnyNumber,
      "Written by a manifest. A near of this value is fitted again if it would cut the scene.");
  keys.Add("fitted_far", range.fitted_far, kAnyNumber, "The same for far.");
}

void DeclareOrbit(Keys& keys, Camera& camera) {
  auto& orbit = As<OrbitCamera>(camera);
  keys.Add("azimuth", orbit.azimuth, NumberType{-1e9, 1e9},
           "Degrees around the up axis. 0 faces the model's front, and 90 sees it from the right.");
  keys.Add("elevation", orbit.elevation, NumberType{-360, 360}, "Degrees above the horizon.");
  keys.Add("fov", orbit.fov, kFov, "The vertical field of view, in degrees.");
  keys.Add("margin", orbit.margin, NumberType{.low = 0, .high = 0.5, .below_high = true},
           "The part of the image left empty on each side.");
  keys.Add("projection", orbit.projection, ChoiceType<Projection>{{"perspective", "orthographic"}},
           "Whether far things look smaller.");
  keys.Add("frame", orbit.frame, ChoiceType<Framed>{{"subject", "all"}},
           "The subject is without a model's ground plane, what alpha hides and invalid points.");
  keys.Add("zoom", orbit.zoom, NumberType{1e-3, 1e6}, "2 shows the scene twice as large.");
  keys.Add("target", orbit.target, kVector,
           "The point at the image's centre. By default, the scene's centre.");
  keys.Add("distance", orbit.distance, kPositive, "From the target, in place of fitting.");
  keys.Add("height", orbit.height, kPositive,
           "In place of fitting: an orthographic view this high, in scene units.");
  keys.Exclude("height", "fov");
  if (orbit.height && keys.Has("projection") && orbit.projection == Projection::kPerspective) {
    keys.Refuse("/height", "conflicting_keys",
                R"(makes the view orthographic. For a perspective one, give a "distance".)");
  }
  if (orbit.height) orbit.projection = Projection::kOrthographic;
  DeclareRange(keys, orbit.range);
}

void DeclareLookAt(Keys& keys, Camera& camera) {
  auto& look_at = As<LookAtCamera>(camera);
  keys.AddRequired("eye", look_at.eye, kVector, "It is where the camera stands: [x, y, z].");
  keys.Add("target", look_at.target, kVector, "The point at the image's centre.");
  keys.Add("up", look_at.up, kDirection, "Upwards in the image. By default, the scene's up.");
  keys.Add("fov", look_at.fov, kFov, "The vertical field of view, in degrees. 45 by default.");
  keys.Add("height", look_at.height, kPositive,
           "Makes the view orthographic, and this high in scene units.");
  keys.Exclude("height", "fov");
  DeclareRange(keys, look_at.range);
}

void DeclareOpenCv(Keys& keys, Camera& camera) {
  auto& opencv = As<OpenCvCamera>(camera);
  keys.AddRequired("K", opencv.intrinsics, kMatrix3,
                   "It is the camera matrix, in pixels: [[fx, skew, cx], [0, fy, cy], [0, 0, 1]].");
  keys.Add("R", opencv.rotation, OpenCvRotationType{},
           "The rotation from the world to the camera, as a matrix or a Rodrigues vector.");
  keys.Add("t", opencv.translation, kVector, "The translation after R.");
  keys.Add("distortion", opencv.distortion, DistortionType{},
           "The lens, as OpenCV's list of 4, 5 or 8: k1, k2, p1, p2, k3, k4, k5, k6.");
  DeclareRange(keys, opencv.range);
}

void DeclareMatrices(Keys& keys, Camera& camera) {
  auto& matrices = As<MatrixCamera>(camera);
  keys.Add("view", matrices.view, kAffineMatrix,
           "From the world to the camera, which looks along -Z with +Y up.");
  keys.AddRequired("projection", matrices.projection, MatrixType{},
                   "It is the 4x4 matrix from the camera to OpenGL's clip space.");
}

void DeclareCameraInModel(Keys& keys, Camera& camera) {
  auto& choice = As<CameraInModel>(camera);
  keys.Add("name", choice.name, TextType{}, "The name of a camera in the scene's first model.");
  keys.Add("index", choice.index, WholeNumber(0, 1e9), "Or its position there. 0 by default.");
  keys.Exclude("index", "name");
  DeclareRange(keys, choice.range);
}

}  // namespace

const TaggedType<Camera>& CameraKinds() {
  static const TaggedType<Camera> kinds(TaggedType<Camera>::Tag::kFirstByDefault,
                                        {{"orbit", DeclareOrbit},
                                         {"look_at", DeclareLookAt},
                                         {"opencv", DeclareOpenCv},
                                         {"matrix", DeclareMatrices},
                                         {"model", DeclareCameraInModel}});
  return kinds;
}

}  // namespace rasterd
