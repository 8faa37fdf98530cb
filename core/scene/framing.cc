#include "core/scene/framing.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <span>
#include <utility>

#include "core/base/error.h"
#include "core/math/portable.h"
#include "core/scene/extent.h"
#include "core/scene/sweep.h"

namespace rasterd {
namespace {

// Along the scene's right, up and front.
Vec3 UprightSize(const Scene& scene) {
  const Vec3 size = TransformDirection(Transpose(scene.upright), LooseBounds(scene.items).Size());
  return {std::abs(size.x), std::abs(size.y), std::abs(size.z)};
}

// In degrees. From the usual elevation, the top of a flat part is a narrow strip.
constexpr double kOverFlatPart = 40;

double DefaultElevation(Vec3 size) {
  // Height over the lesser side of the footprint.
  constexpr double kFlatPart = 0.2;
  constexpr double kUsualPart = 0.3;
  const double flatness =
      (kUsualPart - size.y / std::min(size.x, size.z)) / (kUsualPart - kFlatPart);
  if (!(flatness > 0)) return kThreeQuarters.elevation;
  return kThreeQuarters.elevation +
         (kOverFlatPart - kThreeQuarters.elevation) * std::min(flatness, 1.0);
}

Angles AnglesOf(const OrbitCamera& orbit, const Scene& scene) {
  return {orbit.azimuth.value_or(kThreeQuarters.azimuth),
          orbit.elevation ? *orbit.elevation : DefaultElevation(UprightSize(scene))};
}

// From the camera's axes to the world's.
Mat4 OrbitAxes(const Mat4& upright, Angles angles) {
  const Vec3 right = {CosDegrees(angles.azimuth), 0, -SinDegrees(angles.azimuth)};
  const Vec3 level = {-right.z, 0, right.x};
  const Vec3 back = level * CosDegrees(angles.elevation) + Vec3{0, SinDegrees(angles.elevation), 0};
  return upright * FromAxes(right, Cross(back, right), back);
}

// Whether the scene's one-sided triangles face against `direction`, judged by a sample of them.
bool FacesAgainst(const Scene& scene, Vec3 direction) {
  constexpr size_t kSample = 64;
  double along = 0;
  double total = 0;
  for (const Item& item : scene.items) {
    ThrowIfStopped();
    const Mesh& mesh = *item.mesh;
    if (item.material->double_sided || mesh.topology != Topology::kTriangles) continue;
    const Mat4 turn = NormalMatrix(item.transform);
    for (size_t t = 0; t < mesh.PrimitiveCount(); t += mesh.PrimitiveCount() / kSample + 1) {
      const auto corner = [&](size_t c) { return Widen(mesh.positions[mesh.indices[3 * t + c]]); };
      const Vec3 normal = Cross(corner(1) - corner(0), corner(2) - corner(0));
      const double facing = Dot(Normalize(TransformDirection(turn, normal)), direction);
      if (!std::isfinite(facing)) continue;
      along += facing;
      total += std::abs(facing);
    }
  }
  return along < -0.9 * total;
}

bool IsTextured(const Item& item) {
  return item.material->Map(MapKind::kBaseColor).texture != nullptr;
}

// A scene that is thin across one of its upright axes shows its broad side. Relief shows only by
// its walls, so the view is face on only if there is none, or if the scene is a textured card.
Angles DefaultAngles(const Scene& scene) {
  // Thickness over breadth.
  constexpr double kFlat = 0.0002;
  constexpr double kCard = 0.005;
  constexpr double kThin = 0.02;
  constexpr std::array<Angles, 3> kFronts = {{{90, 0}, {0, 90}, {0, 0}}};
  constexpr std::array<Angles, 3> kBacks = {{{-90, 0}, {0, -90}, {180, 0}}};
  constexpr std::array<Angles, 3> kObliqueFronts = {
      {{55, 22}, {35, kOverFlatPart}, kThreeQuarters}};
  constexpr std::array<Angles, 3> kObliqueBacks = {{{-55, 22}, {35, -kOverFlatPart}, {145, 22}}};
  const double flat = std::ranges::any_of(scene.items, IsTextured) ? kCard : kFlat;
  const Vec3 size = UprightSize(scene);
  for (int axis = 0; axis < 3; ++axis) {
    const double breadth = std::min(size[(axis + 1) % 3], size[(axis + 2) % 3]);
    if (!(size[axis] < kThin * breadth)) continue;
    const Vec3 front = {scene.upright[0][axis], scene.upright[1][axis], scene.upright[2][axis]};
    const bool turned = FacesAgainst(scene, front);
    if (size[axis] < flat * breadth) return (turned ? kBacks : kFronts)[axis];
    return (turned ? kObliqueBacks : kObliqueFronts)[axis];
  }
  return {kThreeQuarters.azimuth, DefaultElevation(size)};
}

// Reach for a body, with directions in the camera's axes.
using ReachOfBody = std::function<std::vector<double>(std::vector<Vec3> directions)>;

// The narrowest pair of planes, leaning in by `slope` along x or y, that holds a body: the line in
// which they meet is at `middle` along that axis, and at z = half_width / slope.
struct Wedge {
  double slope;
  double middle;
  double half_width;

  // How far the body overflows such a wedge if its edge is at this z.
  [[nodiscard]] double Overflow(double z) const { return half_width - slope * z; }
};

std::array<Vec3, 2> WedgeNormals(int axis, double slope) {
  Vec3 normal = {0, 0, slope};
  normal[axis] = 1;
  return {normal, Vec3{-normal.x, -normal.y, slope}};
}

Wedge WedgeOf(double slope, const double* reach) {
  return {slope, (reach[0] - reach[1]) / 2, (reach[0] + reach[1]) / 2};
}

// Where along `axis` an eye at `z` sees the body centred: at the edge of the wedge that just holds
// it from there. Overflow is convex and nearly straight in the slope, so secants find it at once.
double CentreEye(const ReachOfBody& reach_of, int axis, double z, Wedge parallel, Wedge widest) {
  Wedge wedge = widest;
  Wedge before = parallel;
  const double tolerance = 1e-3 * (parallel.half_width - widest.Overflow(z));
  for (int step = 0; step < 8 && std::abs(wedge.Overflow(z)) > tolerance; ++step) {
    const double fall = before.Overflow(z) - wedge.Overflow(z);
    const double slope = wedge.slope + wedge.Overflow(z) * (wedge.slope - before.slope) / fall;
    if (!std::isfinite(slope)) break;
    const std::array<Vec3, 2> normals = WedgeNormals(axis, slope);
    before = wedge;
    wedge = WedgeOf(slope, reach_of({normals[0], normals[1]}).data());
  }
  const double room = std::max(0.0, -widest.Overflow(z));
  return std::clamp(wedge.middle, widest.middle - room, widest.middle + room);
}

// In the camera's axes.
struct Fit {
  Vec3 eye = {0, 0, 1};
  double middle_z = 0;  // of the body
  double height = 1;    // of an orthographic view
};

// In opposite pairs: along z; then along x and its leaning wedge, and the same for y.
std::vector<Vec3> FittingDirections(const std::array<double, 2>& slopes) {
  std::vector<Vec3> directions = {{0, 0, 1}, {0, 0, -1}};
  for (int axis = 0; axis < 2; ++axis) {
    for (const double lean : {0.0, slopes[axis]}) {
      for (const Vec3 normal : WedgeNormals(axis, lean)) directions.push_back(normal);
    }
  }
  return directions;
}

bool AreFinite(const std::vector<double>& reach) {
  return std::ranges::all_of(reach, [](double r) { return std::isfinite(r); });
}

// Of the view within the margin, along x and y.
std::array<double, 2> SlopesOf(const OrbitCamera& orbit, double aspect) {
  const double slope = TanDegrees(orbit.fov / 2) * (1 - 2 * orbit.margin);
  return {slope * aspect, slope};
}

Fit FitBody(const ReachOfBody& reach_of, const OrbitCamera& orbit, double aspect) {
  const double filled = 1 - 2 * orbit.margin;
  const std::array<double, 2> slopes = SlopesOf(orbit, aspect);
  const std::vector<double> reach = reach_of(FittingDirections(slopes));
  if (!AreFinite(reach)) return {};
  const Wedge depth = WedgeOf(0, reach.data());
  const std::array<Wedge, 2> parallel = {WedgeOf(0, &reach[2]), WedgeOf(0, &reach[6])};
  const std::array<Wedge, 2> widest = {WedgeOf(slopes[0], &reach[4]),
                                       WedgeOf(slopes[1], &reach[8])};
  const double radius =
      Length(Vec3{parallel[0].half_width, parallel[1].half_width, depth.half_width});

  Fit fit = {{parallel[0].middle, parallel[1].middle, reach[0] + (radius > 0 ? radius : 1)},
             depth.middle};
  if (radius == 0) return fit;
  if (orbit.projection == Projection::kOrthographic) {
    const double half = std::max(parallel[0].half_width / aspect, parallel[1].half_width);
    fit.height = 2 * (half > 0 ? half : radius) / filled;
    return fit;
  }
  // The last term keeps the eye off a point that is aimed at it.
  fit.eye.z = std::max({widest[0].half_width / slopes[0], widest[1].half_width / slopes[1],
                        reach[0] + radius / 100});
  for (int axis = 0; axis < 2; ++axis) {
    fit.eye[axis] = CentreEye(reach_of, axis, fit.eye.z, parallel[axis], widest[axis]);
  }
  return fit;
}

// Whether the orbit looks at a given point, and not wherever centres the body best.
bool IsAimed(const OrbitCamera& orbit) { return orbit.target || orbit.distance || orbit.height; }

// Like FitBody, for a camera that looks at the origin.
Fit FitAroundOrigin(const ReachOfBody& reach_of, const OrbitCamera& orbit, double aspect) {
  const double filled = 1 - 2 * orbit.margin;
  const std::array<double, 2> slopes = SlopesOf(orbit, aspect);
  std::vector<double> reach = reach_of(FittingDirections(slopes));
  if (!AreFinite(reach)) std::ranges::fill(reach, 0);
  const auto farther = [&](size_t pair) { return std::max(reach[2 * pair], reach[2 * pair + 1]); };
  const double measured = Length(Vec3{farther(0), farther(1), farther(3)});
  const double radius = measured > 0 ? measured : 1;
  const double front = std::max(reach[0], 0.0);

  Fit fit;
  if (orbit.projection == Projection::kPerspective) {
    fit.eye.z = orbit.distance.value_or(
        std::max({farther(2) / slopes[0], farther(4) / slopes[1], front + radius / 100}));
    return fit;
  }
  const double half = std::max(farther(1) / aspect, farther(3));
  fit.height = orbit.height     ? *orbit.height
               : orbit.distance ? 2 * *orbit.distance * TanDegrees(orbit.fov / 2)
                                : 2 * (half > 0 ? half : radius) / filled;
  // What is behind an orthographic camera would be cut off in plain view.
  fit.eye.z = orbit.distance > front ? *orbit.distance : front + radius;
  return fit;
}

LookAtCamera Place(const OrbitCamera& orbit, const Fit& fit, const Mat4& camera_to_world) {
  LookAtCamera camera = {TransformPoint(camera_to_world, fit.eye),
                         TransformPoint(camera_to_world, {fit.eye.x, fit.eye.y, fit.middle_z}),
                         TransformDirection(camera_to_world, {0, 1, 0})};
  if (orbit.projection == Projection::kOrthographic) {
    camera.height = fit.height / orbit.zoom;
  } else {
    // A longer lens magnifies exactly, and never takes the eye into the scene.
    camera.fov =
        orbit.zoom == 1 ? orbit.fov : 2 * Atan2Degrees(TanDegrees(orbit.fov / 2), orbit.zoom);
  }
  camera.range = orbit.range;
  return camera;
}

// The point that an orbit looks at, unless it is fitted.
Vec3 CentreOf(const OrbitCamera& orbit, const Bounds& bounds) {
  return orbit.target.value_or(bounds.IsEmpty() ? Vec3{0, 0, 0} : bounds.Centre());
}

// `axes` turns the camera's axes into the world's, and distances count from `origin`.
std::vector<double> ReachInAxes(const Scene& scene, std::span<const Vec3> shadow, const Mat4& axes,
                                Vec3 origin, std::vector<Vec3> directions) {
  for (Vec3& direction : directions) direction = TransformDirection(axes, direction);
  std::vector<double> reach = Reach(scene.items, directions);
  for (size_t i = 0; i < reach.size(); ++i) {
    for (const Vec3 point : shadow) reach[i] = std::max(reach[i], Dot(directions[i], point));
    reach[i] -= Dot(directions[i], origin);
  }
  return reach;
}

// From the horizon, only a perspective camera sees the ground.
bool SeesGround(const OrbitCamera& orbit, Angles angles) {
  const double sine = SinDegrees(angles.elevation);
  return sine > 0 || (sine == 0 && orbit.projection == Projection::kPerspective);
}

// Cameras that differ in their angles alone.
std::vector<LookAtCamera> PlaceAround(const OrbitCamera& orbit, const Fit& fit, const Scene& scene,
                                      Vec3 centre, std::span<const Angles> all) {
  std::vector<LookAtCamera> cameras;
  for (const Angles angles : all) {
    cameras.push_back(Place(orbit, fit, Translation(centre) * OrbitAxes(scene.upright, angles)));
  }
  return cameras;
}

}  // namespace

Mat4 Upright(Vec3 up, bool faces_back) {
  const Vec3 y = Normalize(up);
  const Vec3 front = std::abs(y.z) > 0.5 ? Vec3{0, -y.z, 0} : Vec3{0, 0, 1};
  const Vec3 x = Normalize(faces_back ? Cross(front, y) : Cross(y, front));
  return FromAxes(x, y, Cross(x, y));
}

LookAtCamera FrameOrbit(const OrbitCamera& orbit, const Scene& scene, double aspect,
                        std::span<const Vec3> shadow) {
  const auto only_moment = [&](const auto& visit) { visit(scene); };
  return FrameMotion(orbit, scene, only_moment, aspect, shadow);
}

LookAtCamera FrameMotion(const OrbitCamera& orbit, const Scene& first, const Moments& moments,
                         double aspect, std::span<const Vec3> shadow) {
  const bool has_angle = orbit.azimuth || orbit.elevation;
  const Angles angles = has_angle ? AnglesOf(orbit, first) : DefaultAngles(first);
  if (!SeesGround(orbit, angles)) shadow = {};
  const Mat4 axes = OrbitAxes(first.upright, angles);
  Bounds bounds;
  if (IsAimed(orbit)) moments([&](const Scene& scene) { bounds.Add(TightBounds(scene.items)); });
  const Vec3 origin = IsAimed(orbit) ? CentreOf(orbit, bounds) : Vec3{0, 0, 0};
  const auto reach_of = [&](const std::vector<Vec3>& directions) {
    std::vector<double> most(directions.size(), -Bounds::kInfinity);
    moments([&](const Scene& scene) {
      const std::vector<double> reach = ReachInAxes(scene, shadow, axes, origin, directions);
      for (size_t i = 0; i < most.size(); ++i) most[i] = std::max(reach[i], most[i]);
    });
    return most;
  };
  if (!IsAimed(orbit)) return Place(orbit, FitBody(reach_of, orbit, aspect), axes);
  return Place(orbit, FitAroundOrigin(reach_of, orbit, aspect), Translation(origin) * axes);
}

std::vector<LookAtCamera> FrameTurntable(const OrbitCamera& orbit, const Scene& scene,
                                         double aspect, int count, std::span<const Vec3> shadow) {
  const Bounds bounds = TightBounds(scene.items);
  const Vec3 centre = CentreOf(orbit, bounds);
  const Angles first = AnglesOf(orbit, scene);
  if (!SeesGround(orbit, first)) shadow = {};
  const Sweep sweep(scene, bounds, centre, shadow);
  const Mat4 tilt = OrbitAxes({}, {0, first.elevation});
  const auto reach_of = [&](const std::vector<Vec3>& directions) {
    std::vector<double> reach;
    for (const Vec3 d : directions) reach.push_back(sweep.Reach(TransformDirection(tilt, d)));
    return reach;
  };
  Fit fit = (IsAimed(orbit) ? FitAroundOrigin : FitBody)(reach_of, orbit, aspect);
  // Where the line of sight crosses the axis, all the views have one target.
  const double crossing = fit.eye.y * SinDegrees(first.elevation) / CosDegrees(first.elevation);
  if (!IsAimed(orbit) && std::abs(crossing) < fit.eye.z / 2) fit.middle_z = crossing;

  std::vector<Angles> steps(count);
  for (int i = 0; i < count; ++i) steps[i] = {first.azimuth + 360.0 * i / count, first.elevation};
  return PlaceAround(orbit, fit, scene, centre, steps);
}

std::vector<LookAtCamera> FrameSphere(const OrbitCamera& orbit, const Scene& scene, double aspect,
                                      int count, std::span<const Vec3> shadow) {
  const Bounds bounds = TightBounds(scene.items);
  const Vec3 centre = CentreOf(orbit, bounds);
  const double radius = Sweep(scene, bounds, centre, shadow).Radius();
  const auto reach_of = [&](const std::vector<Vec3>& directions) {
    std::vector<double> reach;
    for (const Vec3 direction : directions) reach.push_back(radius * Length(direction));
    return reach;
  };
  // A Fibonacci spiral: equal steps of height, and turns by the golden angle.
  constexpr double kGoldenAngle = 137.50776405003785;
  std::vector<Angles> spiral(count);
  for (int i = 0; i < count; ++i) {
    const double height = 1 - (2.0 * i + 1) / count;
    spiral[i] = {orbit.azimuth.value_or(0) + kGoldenAngle * i,
                 Atan2Degrees(height, std::sqrt(1 - height * height))};
  }
  return PlaceAround(orbit, FitAroundOrigin(reach_of, orbit, aspect), scene, centre, spiral);
}

std::vector<LookAtCamera> FrameSixSides(const OrbitCamera& orbit, const Scene& scene, double aspect,
                                        std::span<const Vec3> shadow) {
  std::vector<Angles> sides;
  for (const Side& side : kSixSides) {
    sides.push_back({orbit.azimuth.value_or(0) + side.angles.azimuth, side.angles.elevation});
  }
  const Vec3 centre = CentreOf(orbit, TightBounds(scene.items));
  const auto farthest_of_all = [&](const std::vector<Vec3>& directions) {
    std::vector<double> most(directions.size(), -Bounds::kInfinity);
    for (const Angles angles : sides) {
      const std::vector<double> reach =
          ReachInAxes(scene, SeesGround(orbit, angles) ? shadow : std::span<const Vec3>(),
                      OrbitAxes(scene.upright, angles), centre, directions);
      for (size_t i = 0; i < most.size(); ++i) most[i] = std::max(most[i], reach[i]);
    }
    return most;
  };
  return PlaceAround(orbit, FitAroundOrigin(farthest_of_all, orbit, aspect), scene, centre, sides);
}

void BackOutOf(const Scene& scene, LookAtCamera& camera) {
  if (!camera.height) return;
  const Vec3 back = Normalize(camera.eye - camera.target);
  const double behind = Reach(scene.items, std::array{back})[0] - Dot(back, camera.eye);
  if (behind > 0) camera.eye += back * (behind + *camera.height);
}

}  // namespace rasterd
