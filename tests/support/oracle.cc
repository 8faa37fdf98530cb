#include "tests/support/oracle.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace rasterd {
namespace {

using Point = std::array<double, 4>;  // in clip space

// The inside of each is where its product with a point is not negative.
std::array<Point, 5> ClipPlanes(const View& view) {
  double guard = 1;  // the largest power of two that stays within 16,384 pixels of the centre
  while (guard * std::max(view.width, view.height) <= 16384) guard *= 2;
  return {{{0, 0, 1, 1}, {1, 0, 0, guard}, {-1, 0, 0, guard}, {0, 1, 0, guard}, {0, -1, 0, guard}}};
}

double Distance(const Point& plane, const Point& p) {
  return plane[0] * p[0] + plane[1] * p[1] + plane[2] * p[2] + plane[3] * p[3];
}

// In floats, unless the point is to be clipped away.
Point ToClip(const Mat4& m, Vec3f p, const std::array<Point, 5>& planes) {
  Point rounded{};
  Point exact{};
  for (int r = 0; r < 4; ++r) {
    rounded[r] = Dot(Narrow({m[r][0], m[r][1], m[r][2]}), p) + static_cast<float>(m[r][3]);
    exact[r] = m[r][0] * p.x + m[r][1] * p.y + m[r][2] * p.z + m[r][3];
  }
  const auto keeps = [&](const Point& plane) { return Distance(plane, rounded) >= 0; };
  return std::ranges::all_of(planes, keeps) ? rounded : exact;
}

std::vector<Point> InsideOf(const Point& plane, const std::vector<Point>& polygon) {
  std::vector<Point> kept;
  for (size_t i = 0; i < polygon.size(); ++i) {
    const Point& from = polygon[i];
    const Point& to = polygon[(i + 1) % polygon.size()];
    const double before = Distance(plane, from);
    const double after = Distance(plane, to);
    if (before >= 0) kept.push_back(from);
    if ((before >= 0) == (after >= 0)) continue;
    Point& crossing = kept.emplace_back();
    for (int k = 0; k < 4; ++k) crossing[k] = (to[k] * before - from[k] * after) / (before - after);
  }
  return kept;
}

}  // namespace

Oracle::Oracle(const Scene& scene, const View& view, const Pipeline& pipeline)
    : fill_rule_(pipeline.fill_rule) {
  Mat4 projection = view.projection;
  for (int column = 0; column < 4; ++column) {
    projection[1][column] = -projection[1][column];
    projection[2][column] = projection[2][column] / 2 - projection[3][column] / 2;
  }
  const auto snap = [&](float normalized, int size) {
    const float half = static_cast<float>(size) / 2;
    const double steps =
        std::nearbyint(std::ldexp(normalized * half + half, pipeline.subpixel_bits));
    return static_cast<int64_t>(std::ldexp(steps, 8 - pipeline.subpixel_bits));
  };
  const std::array<Point, 5> planes = ClipPlanes(view);
  uint32_t id = 0;
  for (const Item& item : scene.items) {
    const Mat4 m = projection * (view.view * item.transform);
    const auto corner = [&](size_t index) {
      return ToClip(m, item.mesh->positions[item.mesh->indices[index]], planes);
    };
    for (size_t i = 0; i < item.mesh->indices.size(); i += 3) {
      std::vector<Point> polygon = {corner(i), corner(i + 1), corner(i + 2)};
      for (const Point& plane : planes) polygon = InsideOf(plane, polygon);
      std::vector<Vertex> snapped;
      for (const Point& p : polygon) {
        const auto over_w = [&](int k) {
          return static_cast<float>(p[k]) / static_cast<float>(p[3]);
        };
        snapped.push_back({snap(over_w(0), view.width), snap(over_w(1), view.height), over_w(2)});
      }
      AddFan(++id, snapped, Determinant3(item.transform) < 0, pipeline.cull);
    }
  }
}

void Oracle::AddFan(uint32_t id, const std::vector<Vertex>& polygon, bool mirrored, Cull cull) {
  int64_t area = 0;
  for (size_t i = 2; i < polygon.size(); ++i) area += Side(polygon[0], polygon[i - 1], polygon[i]);
  const bool is_front = (area < 0) != mirrored;
  if (cull == (is_front ? Cull::kFront : Cull::kBack)) return;
  for (size_t i = 2; i < polygon.size(); ++i) {
    Triangle piece = {id, polygon[0], polygon[i - 1], polygon[i]};
    if (area < 0) std::swap(piece.b, piece.c);
    if (Side(piece.a, piece.b, piece.c) > 0) triangles_.push_back(piece);
  }
}

int64_t Oracle::Side(const Vertex& from, const Vertex& to, const Vertex& point) {
  return (to.x - from.x) * (point.y - from.y) - (to.y - from.y) * (point.x - from.x);
}

bool Oracle::IsInside(const Vertex& from, const Vertex& to, const Vertex& point) const {
  const int64_t side = Side(from, to, point);
  if (side != 0) return side > 0;
  // Going clockwise, left edges run up, top edges right and bottom edges left.
  if (fill_rule_ == FillRule::kInclusive || to.y < from.y) return true;
  return to.y == from.y && (to.x > from.x) == (fill_rule_ == FillRule::kTopLeft);
}

std::vector<OracleHit> Oracle::HitsAt(int64_t x, int64_t y) const {
  const Vertex point = {x * 16, y * 16, 0};
  std::vector<OracleHit> hits;
  for (const auto& [id, a, b, c] : triangles_) {
    if (!IsInside(a, b, point) || !IsInside(b, c, point) || !IsInside(c, a, point)) continue;
    const auto area = static_cast<double>(Side(a, b, c));
    hits.push_back({id, a.depth +
                            (b.depth - a.depth) * static_cast<double>(Side(c, a, point)) / area +
                            (c.depth - a.depth) * static_cast<double>(Side(a, b, point)) / area});
  }
  return hits;
}

}  // namespace rasterd
