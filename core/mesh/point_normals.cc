#include "core/mesh/point_normals.h"

#include <algorithm>
#include <array>

#include "core/base/stopping.h"
#include "core/mesh/vertices.h"
#include "core/mesh/weld.h"

namespace rasterd {
namespace {

// A symmetric matrix, by rows.
using Spread = std::array<Vec3, 3>;

// The spread of the points in each cell of a grid.
class Cells {
 public:
  Cells() = default;
  Cells(std::span<const Vec3f> points, Vec3 corner, double side) {
    const auto place_of = [&, scale = 1 / side](size_t i) {
      const auto within = [](double x) { return x > 0 ? std::min(x, 4e9) : 0; };
      const Vec3 place = (Widen(points[i]) - corner) * scale;
      return IsFinite(points[i]) ? Vec3{within(place.x), within(place.y), within(place.z)} : Vec3{};
    };
    const auto step = [](double x) { return static_cast<uint32_t>(x); };
    Welded<IndexTriple> cells =
        Weld<IndexTriple>(points.size(), [&](size_t i, std::span<IndexTriple> keys) {
          for (IndexTriple& key : keys) {
            const Vec3 place = place_of(i++);
            key = {step(place.x), step(place.y), step(place.z)};
          }
        });
    ids_ = std::move(cells.ids);
    cells_ = MakeBuffer(cells.keys.size(), [](size_t /*i*/) { return Cell{}; });
    // Welford's update, from the cell's own corner so that floats are enough.
    ForEachIndex(points.size(), [&](size_t i) {
      Cell& cell = cells_[Visit(i)];
      const Vec3 p = place_of(i);
      const Vec3f offset = Narrow({p.x - step(p.x), p.y - step(p.y), p.z - step(p.z)}) - cell.mean;
      const float share = 1 / ++cell.count;
      const Vec3f scaled = offset * (1 - share);
      cell.mean += offset * share;
      cell.spread = {cell.spread[0] + offset * scaled.x, cell.spread[1] + offset * scaled.y,
                     cell.spread[2] + offset * scaled.z};
    });
  }

  [[nodiscard]] const std::array<Vec3f, 3>& Around(size_t point) const {
    return cells_[Visit(point)].spread;
  }

 private:
  struct alignas(64) Cell {
    float count;
    Vec3f mean;
    std::array<Vec3f, 3> spread;
  };

  // A point's cell. A cloud may be in no order, so that of a later point is fetched meanwhile.
  [[nodiscard]] uint32_t Visit(size_t point) const {
    constexpr size_t kLookAhead = 24;
    __builtin_prefetch(&cells_[ids_[std::min(point + kLookAhead, ids_.size() - 1)]]);
    return ids_[point];
  }

  Buffer<uint32_t> ids_;
  Buffer<Cell> cells_;
};

// Inverse iteration, with the adjugate in place of the inverse.
Vec3 LeastDirection(const Spread& m) {
  const Spread adjugate = {Cross(m[1], m[2]), Cross(m[2], m[0]), Cross(m[0], m[1])};
  // The longest row, chosen without a branch.
  const auto squared = [&](size_t row) { return Dot(adjugate[row], adjugate[row]); };
  const auto longer = static_cast<size_t>(squared(1) > squared(0));
  const Vec3 v = adjugate[std::max(longer, 2 * static_cast<size_t>(squared(2) > squared(longer)))];
  return Normalize(Vec3{Dot(adjugate[0], v), Dot(adjugate[1], v), Dot(adjugate[2], v)});
}

}  // namespace

Buffer<Vec3f> EstimatePointNormals(std::span<const Vec3f> points, double reach) {
  // A point at the edge of one grid's cell is well inside the other's.
  const Vec3 corner = BoundsOf(points).low;
  std::array<Cells, 2> grids;
  ParallelFor(grids.size(), [&](size_t i) {
    grids[i] = Cells(points, i == 0 ? corner : corner - Vec3{reach, reach, reach}, 2 * reach);
  });
  return MakeBuffer(points.size(), [&](size_t i) {
    const std::array<Vec3f, 3>& a = grids[0].Around(i);
    const std::array<Vec3f, 3>& b = grids[1].Around(i);
    return Narrow(LeastDirection({Widen(a[0] + b[0]), Widen(a[1] + b[1]), Widen(a[2] + b[2])}));
  });
}

}  // namespace rasterd
