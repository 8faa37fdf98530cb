#pragma once
#include <cmath>
#include <span>
#include <utility>

#include "core/math/vector.h"

// A polygon as seen in its own plane.
namespace rasterd::flat {

struct Point {
  double x, y;

  bool operator==(const Point&) const = default;
};

// Positive for a left turn.
inline double Turn(Point a, Point b, Point c) {
  return (b.x - a.x) * (c.y - a.y) - (b.y - a.y) * (c.x - a.x);
}

// Drops the axis along which the polygon looks largest, so that it runs counter-clockwise.
class Projection {
 public:
  explicit Projection(std::span<const Vec3f> corners) {
    Vec3 normal = {0, 0, 0};
    const Vec3 first = Widen(corners[0]);
    for (size_t i = 2; i < corners.size(); ++i) {
      normal += Cross(Widen(corners[i - 1]) - first, Widen(corners[i]) - first);
    }
    has_area_ = IsFinite(normal) && normal != Vec3{0, 0, 0};
    int axis = std::abs(normal.x) > std::abs(normal.y) ? 0 : 1;
    if (std::abs(normal.z) > std::abs(normal[axis])) axis = 2;
    x_axis_ = (axis + 1) % 3;
    y_axis_ = (axis + 2) % 3;
    if (normal[axis] < 0) std::swap(x_axis_, y_axis_);
  }

  [[nodiscard]] bool HasArea() const { return has_area_; }
  Point operator()(Vec3f corner) const { return {corner[x_axis_], corner[y_axis_]}; }

 private:
  bool has_area_;
  int x_axis_;
  int y_axis_;
};

}  // namespace rasterd::flat
