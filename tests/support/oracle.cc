#include "tests/support/oracle.h"

#include <array>
#include <cmath>
#include <utility>

namespace rasterd {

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
  uint32_t id = 0;
  for (const Item& item : scene.items) {
    const Mat4 m = projection * (view.view * item.transform);
    const auto vertex = [&](size_t index) -> Vertex {
      const Vec3f p = item.mesh->positions[item.mesh->indices[index]];
      std::array<float, 4> clip{};
      for (int r = 0; r < 4; ++r) {
        clip[r] = Dot(Narrow({m[r][0], m[r][1], m[r][2]}), p) + static_cast<float>(m[r][3]);
      }
      return {snap(clip[0] / clip[3], view.width), snap(clip[1] / clip[3], view.height),
              clip[2] / clip[3]};
    };
    for (size_t i = 0; i < item.mesh->indices.size(); i += 3) {
      Triangle t = {++id, vertex(i), vertex(i + 1), vertex(i + 2)};
      const int64_t area = Side(t.a, t.b, t.c);
      const bool is_front = (area < 0) != (Determinant3(item.transform) < 0);
      if (area == 0 || pipeline.cull == (is_front ? Cull::kFront : Cull::kBack)) continue;
      if (area < 0) std::swap(t.b, t.c);
      triangles_.push_back(t);
    }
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
