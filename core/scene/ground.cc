#include "core/scene/ground.h"

#include <algorithm>
#include <cmath>

#include "core/math/portable.h"
#include "core/scene/extent.h"
#include "core/scene/framed_scene.h"

namespace rasterd {

std::optional<Ground> Ground::Under(const Scene& scene) {
  const auto axis = [&](Vec3 v) { return TransformDirection(scene.upright, v); };
  Ground ground = {.right = axis({1, 0, 0}), .up = axis({0, 1, 0}), .front = axis({0, 0, 1})};
  constexpr size_t kCount = std::tuple_size_v<decltype(sides)>;
  std::vector<Vec3> directions;
  for (Side& each : ground.sides) {
    const double degrees = 360.0 * static_cast<double>(directions.size()) / kCount;
    each = {CosDegrees(degrees), SinDegrees(degrees)};
    directions.push_back(axis({each.x, 0, each.z}));
  }
  directions.insert(directions.end(), {ground.up, -ground.up});
  const std::optional<Scene> body = FindFramed(scene, Framed::kSubject).scene;
  const std::vector<double> reach = Reach(body ? body->items : scene.items, directions);
  const auto [to_right, to_front, to_left, to_back] =
      std::array{reach[0], reach[kCount / 4], reach[kCount / 2], reach[3 * kCount / 4]};
  const double footprint = std::max(to_right + to_left, to_front + to_back);
  if (!(footprint > 0) || !std::isfinite(footprint)) return std::nullopt;

  ground.centre = axis({(to_right - to_left) / 2, -reach.back(), (to_front - to_back) / 2});
  for (size_t i = 0; i < kCount; ++i)
    ground.sides[i].reach = reach[i] - Dot(directions[i], ground.centre);
  ground.height = reach[kCount] + reach.back();
  ground.model_size = std::max(footprint, (footprint + ground.height) / 2);
  // Three heights from a wall, it hides a fortieth of the sky. A tall model's shadow is cut
  // shorter, since the framing must hold it.
  ground.spread = std::clamp(3 * ground.height, 0.06 * ground.model_size, 0.35 * ground.model_size);
  ground.side = 1.04 * (footprint + 2 * ground.spread);
  return ground;
}

double Ground::DistanceOutside(double x, double z) const {
  double distance = 0;
  for (const Side& each : sides)
    distance = std::max(distance, each.x * x + each.z * z - each.reach);
  return distance;
}

std::vector<Vec3> Ground::Rim() const {
  const double room = 0.6 * spread;
  std::vector<Vec3> corners;
  const Side* last = &sides.back();
  for (const Side& next : sides) {
    const double a = last->reach + room;
    const double b = next.reach + room;
    const Vec3 scaled = right * (a * next.z - b * last->z) + front * (b * last->x - a * next.x);
    corners.push_back(centre + scaled / (last->x * next.z - last->z * next.x));
    last = &next;
  }
  return corners;
}

}  // namespace rasterd
