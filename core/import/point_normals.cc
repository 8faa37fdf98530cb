#include "core/import/point_normals.h"

#include <algorithm>
#include <array>
#include <vector>

#include "core/scene/vertices.h"
#include "core/scene/weld.h"

namespace rasterd {
namespace {

// A symmetric matrix, by rows.
using Spread = std::array<Vec3, 3>;

// The spread of the points in each cell of a grid.
class Cells {
 public:
  Cells(std::span<const Vec3f> points, Vec3 corner, double side) {
    const auto place_of = [&](size_t i) {
      return IsFinite(points[i]) ? (Widen(points[i]) - corner) / side : Vec3{0, 0, 0};
    };
    Welded<IndexTriple> cells =
        Weld<IndexTriple>(points.size(), [&](size_t i, std::span<IndexTriple> keys) {
          const auto step = [](double x) { return static_cast<uint32_t>(std::clamp(x, 0.0, 4e9)); };
          for (IndexTriple& key : keys) {
            const Vec3 place = place_of(i++);
            key = {step(place.x), step(place.y), step(place.z)};
          }
        });
    ids_ = std::move(cells.ids);
    cells_.resize(cells.keys.size());
    // Welford's update.
    for (size_t i = 0; i < points.size(); ++i) {
      Cell& cell = cells_[ids_[i]];
      const Vec3 offset = place_of(i) - cell.mean;
      const double share = 1 / ++cell.count;
      cell.mean += offset * share;
      for (int row = 0; row < 3; ++row) cell.spread[row] += offset * (offset[row] * (1 - share));
    }
  }

  [[nodiscard]] const Spread& Around(size_t point) const { return cells_[ids_[point]].spread; }

 private:
  struct Cell {
    double count = 0;
    Vec3 mean{};
    Spread spread{};
  };

  Buffer<uint32_t> ids_;
  std::vector<Cell> cells_;
};

// Inverse iteration, with the adjugate in place of the inverse.
Vec3 LeastDirection(const Spread& m) {
  const Spread adjugate = {Cross(m[1], m[2]), Cross(m[2], m[0]), Cross(m[0], m[1])};
  const Vec3 v = std::ranges::max(adjugate, {}, [](Vec3 row) { return Dot(row, row); });
  return Normalize(Vec3{Dot(adjugate[0], v), Dot(adjugate[1], v), Dot(adjugate[2], v)});
}

}  // namespace

Buffer<Vec3f> EstimatePointNormals(std::span<const Vec3f> points, double reach) {
  // A point at the edge of one grid's cell is well inside the other's.
  const Vec3 corner = BoundsOf(points).low;
  const Cells first(points, corner, 2 * reach);
  const Cells second(points, corner - Vec3{reach, reach, reach}, 2 * reach);
  return MakeBuffer(points.size(), [&](size_t i) {
    const Spread& a = first.Around(i);
    const Spread& b = second.Around(i);
    return Narrow(LeastDirection({a[0] + b[0], a[1] + b[1], a[2] + b[2]}));
  });
}

}  // namespace rasterd
