#include "core/import/threemf/cutting.h"

#include <algorithm>
#include <utility>

#include "core/base/error.h"

namespace rasterd {
namespace {

// Where a face crosses the triangle's plane.
using Trace = std::array<Vec3, 2>;

// Heights within the tolerance count as none.
double RoundedHeight(const Plane& plane, Vec3 point, double tolerance) {
  const double height = plane.HeightOf(point);
  return std::abs(height) > tolerance ? height : 0;
}

bool AreOpposite(double a, double b) { return (a < 0 && b > 0) || (a > 0 && b < 0); }

Vec3 Crossing(Vec3 a, Vec3 b, double height_a, double height_b) {
  return a + (b - a) * (height_a / (height_a - height_b));
}

// A face that only stands on the plane leaves a trace too; one that lies in it leaves none.
std::optional<Trace> TraceOf(const FaceCorners& face, const Plane& plane, double tolerance) {
  std::array<double, 3> heights{};
  for (size_t i = 0; i < 3; ++i) heights[i] = RoundedHeight(plane, face[i], tolerance);
  std::array<Vec3, 3> points{};
  size_t count = 0;
  for (size_t i = 0; i < 3; ++i) {
    const size_t next = (i + 1) % 3;
    if (heights[i] == 0) {
      points[count++] = face[i];
    } else if (AreOpposite(heights[i], heights[next])) {
      points[count++] = Crossing(face[i], face[next], heights[i], heights[next]);
    }
  }
  return count == 2 ? std::optional(Trace{points[0], points[1]}) : std::nullopt;
}

std::vector<Trace> TracesBehind(const std::vector<Trace>& traces, const Plane& plane,
                                double tolerance) {
  std::vector<Trace> behind;
  for (Trace trace : traces) {
    const double first = RoundedHeight(plane, trace[0], tolerance);
    const double second = RoundedHeight(plane, trace[1], tolerance);
    if (first >= 0 && second >= 0) continue;
    if (AreOpposite(first, second)) {
      trace[first > 0 ? 0 : 1] = Crossing(trace[0], trace[1], first, second);
    }
    if (Length(trace[1] - trace[0]) > tolerance) behind.push_back(trace);
  }
  return behind;
}

// Upright on a plane with this normal, and facing to the right of the way from `from` to `to`.
Plane WallAlong(Vec3 from, Vec3 to, Vec3 normal) {
  return {from, Normalize(Cross(to - from, normal))};
}

}  // namespace

Shard Shard::Behind(const Plane& plane) const {
  Shard behind;
  for (size_t i = 0; i < corners.size(); ++i) {
    const Corner& a = corners[i];
    const Corner& b = corners[(i + 1) % corners.size()];
    const double height_a = plane.HeightOf(a.position);
    const double height_b = plane.HeightOf(b.position);
    if (height_a <= 0) behind.corners.push_back(a);
    if (!AreOpposite(height_a, height_b)) continue;
    behind.corners.push_back({Crossing(a.position, b.position, height_a, height_b),
                              Crossing(a.weights, b.weights, height_a, height_b)});
  }
  return behind.corners.size() < 3 ? Shard() : std::move(behind);
}

Shard::Sides Shard::SidesAlong(Vec3 normal, const SolidsMesh& solids) const {
  Vec3 sum = {0, 0, 0};
  for (const Corner& corner : corners) sum += corner.position;
  const Vec3 middle = sum / static_cast<double>(corners.size());
  const Vec3 step = normal * (2 * solids.Tolerance());
  return {middle + step, middle - step};
}

// A binary partition of the triangle, along the traces.
std::vector<Shard> CutBySolids(const FaceCorners& triangle, const SolidsMesh& solids,
                               std::optional<uint32_t> own_solid) {
  const Vec3 normal = NormalOf(triangle);
  if (!IsFinite(normal) || normal == Vec3{0, 0, 0}) return {};
  const double tolerance = solids.Tolerance();
  std::vector<Trace> all;
  for (const SolidsMesh::Face* face : solids.Near(BoxOf(triangle))) {
    if (face->solid == own_solid) continue;
    if (const auto trace = TraceOf(face->corners, {triangle[0], normal}, tolerance)) {
      all.push_back(*trace);
    }
  }
  for (size_t i = 0; i < 3 && !all.empty(); ++i) {
    all = TracesBehind(all, WallAlong(triangle[i], triangle[(i + 1) % 3], normal), tolerance);
  }

  std::vector<Shard> shards;
  std::vector<std::pair<Shard, std::vector<Trace>>> open;
  open.emplace_back(Shard(triangle), std::move(all));
  while (!open.empty()) {
    ThrowIfStopped();
    auto [shard, traces] = std::move(open.back());
    open.pop_back();
    if (traces.empty()) {
      shards.push_back(std::move(shard));
      continue;
    }
    // Neighbours in the list mostly lie side by side, so the middle one halves them best.
    const Trace knife = traces[traces.size() / 2];
    traces.erase(traces.begin() + std::ssize(traces) / 2);
    const Plane wall = WallAlong(knife[0], knife[1], normal);
    for (const Plane& side : {wall, Plane{wall.point, -wall.normal}}) {
      Shard half = shard.Behind(side);
      if (half.corners.empty()) continue;
      open.emplace_back(std::move(half), TracesBehind(traces, side, tolerance));
    }
  }
  return shards;
}

}  // namespace rasterd
