#include "core/mesh/holes.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <numeric>
#include <optional>
#include <utility>

#include "core/base/error.h"
#include "core/mesh/flat_polygon.h"

// Eberly, "Triangulation by Ear Clipping" (2002), sections 3 and 4.
namespace rasterd {
namespace {

using flat::Point;
using flat::Turn;
using Ring = std::vector<uint32_t>;

constexpr double kInfinity = std::numeric_limits<double>::infinity();

Ring RingOf(size_t first, size_t size) {
  Ring ring(size);
  std::iota(ring.begin(), ring.end(), first);
  return ring;
}

// Winds it clockwise from its rightmost corner. False if it has no area.
bool PrepareHole(std::span<const Point> points, Ring& hole) {
  double area = 0;
  for (size_t i = 2; i < hole.size(); ++i) {
    area += Turn(points[hole[0]], points[hole[i - 1]], points[hole[i]]);
  }
  if (area == 0 || !std::isfinite(area)) return false;
  if (area > 0) std::ranges::reverse(hole);
  const auto rightmost =
      std::ranges::max_element(hole, {}, [&](uint32_t i) { return points[i].x; });
  std::rotate(hole.begin(), rightmost, hole.end());
  return true;
}

// Whether the inside of the ring at this place opens towards `point`. That tells apart the two
// places of a corner from which a bridge already starts.
bool OpensTo(std::span<const Point> points, const Ring& ring, size_t place, Point point) {
  const Point before = points[ring[(place + ring.size() - 1) % ring.size()]];
  const Point corner = points[ring[place]];
  const Point after = points[ring[(place + 1) % ring.size()]];
  const bool left_of_first = Turn(before, corner, point) >= 0;
  const bool left_of_second = Turn(corner, after, point) >= 0;
  return Turn(before, corner, after) >= 0 ? left_of_first && left_of_second
                                          : left_of_first || left_of_second;
}

// A place in the ring, on the right of `from`, that no edge hides from it.
std::optional<size_t> VisiblePlace(std::span<const Point> points, const Ring& ring, Point from) {
  std::optional<size_t> best;
  Point hit = {kInfinity, from.y};
  for (size_t i = 0; i < ring.size(); ++i) {
    const size_t next = i + 1 < ring.size() ? i + 1 : 0;
    const Point a = points[ring[i]];
    const Point b = points[ring[next]];
    if (!(a.y <= from.y && from.y <= b.y && a.y < b.y)) continue;
    const double x = b.y == from.y ? b.x : a.x + (from.y - a.y) / (b.y - a.y) * (b.x - a.x);
    if (!(x >= from.x && x < hit.x)) continue;
    hit.x = x;
    best = a.y == from.y || (b.y != from.y && a.x > b.x) ? i : next;
  }
  if (!best) return best;

  // Corners in the triangle of these three may hide the edge's end. The one nearest to the ray
  // is hidden by none.
  const Point end = points[ring[*best]];
  const double side = end.y < from.y ? -1 : 1;
  std::pair least(kInfinity, kInfinity);
  for (size_t i = 0; i < ring.size(); ++i) {
    const Point p = points[ring[i]];
    const double rise = side * (p.y - from.y);
    const bool inside = p.x >= from.x && p.x <= std::max(hit.x, end.x) && rise >= 0 &&
                        rise <= side * (end.y - from.y) && side * Turn(hit, end, p) >= 0 &&
                        side * Turn(end, from, p) >= 0;
    if (!(inside || p == end) || !OpensTo(points, ring, i, from)) continue;
    const std::pair rank(rise == 0 ? 0 : rise / (p.x - from.x), p.x);
    if (rank < least) {
      least = rank;
      best = i;
    }
  }
  return best;
}

}  // namespace

std::vector<uint32_t> BridgeHoles(std::span<const Vec3f> corners, std::span<const uint32_t> sizes) {
  Ring outline = RingOf(0, sizes[0]);
  if (outline.size() < 3) return outline;
  const flat::Projection project(corners.first(outline.size()));
  if (!project.HasArea()) return outline;
  std::vector<Point> points(corners.size());
  std::ranges::transform(corners, points.begin(), project);

  std::vector<Ring> holes;
  size_t first = outline.size();
  for (const uint32_t size : sizes.subspan(1)) {
    ThrowIfStopped();
    Ring hole = RingOf(std::exchange(first, first + size), size);
    if (PrepareHole(points, hole)) holes.push_back(std::move(hole));
  }
  // From the right, so that no bridge crosses a hole that is still to come.
  std::ranges::stable_sort(holes, std::greater(), [&](const Ring& h) { return points[h[0]].x; });
  for (Ring& hole : holes) {
    ThrowIfStopped();
    const std::optional<size_t> place = VisiblePlace(points, outline, points[hole[0]]);
    if (!place) continue;
    hole.insert(hole.end(), {hole[0], outline[*place]});
    outline.insert(outline.begin() + static_cast<ptrdiff_t>(*place) + 1, hole.begin(), hole.end());
  }
  return outline;
}

}  // namespace rasterd
