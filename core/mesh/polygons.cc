#include "core/mesh/polygons.h"

#include <algorithm>
#include <array>

#include "core/base/stopping.h"
#include "core/mesh/triangulate.h"

namespace rasterd {
namespace {

// Most polygons are convex quads, which stay as they were written.
constexpr std::array<uint32_t, 6> kFanOfAQuad = {0, 1, 2, 0, 2, 3};

// Where a polygon's corner stands in its fan.
size_t PlaceInFan(size_t corner) { return corner < 2 ? corner : 3 * corner - 4; }

}  // namespace

void RecutFans(std::span<const FacePolygon> polygons, size_t offset,
               std::span<const Vec3f> positions, std::span<uint32_t> indices,
               std::initializer_list<std::span<uint32_t>> companions) {
  std::vector<Vec3f> points;
  std::vector<uint32_t> cut;
  std::vector<uint32_t> values;
  StopCheck check;
  for (const FacePolygon& polygon : polygons) {
    check.Step();
    if (polygon.corners < 3) continue;
    const size_t first = offset + polygon.first_index;
    points.resize(polygon.corners);
    values.resize(polygon.corners);
    cut.resize(3 * (polygon.corners - 2));
    for (size_t i = 0; i < points.size(); ++i)
      points[i] = positions[indices[first + PlaceInFan(i)]];
    TriangulatePolygon(points, cut);
    if (std::ranges::equal(cut, kFanOfAQuad)) continue;
    const auto rearrange = [&](std::span<uint32_t> list) {
      if (list.empty()) return;
      for (size_t i = 0; i < values.size(); ++i) values[i] = list[first + PlaceInFan(i)];
      for (size_t i = 0; i < cut.size(); ++i) list[first + i] = values[cut[i]];
    };
    rearrange(indices);
    for (const std::span<uint32_t> list : companions) rearrange(list);
  }
}

}  // namespace rasterd
