#pragma once
#include <array>
#include <vector>

namespace rasterd {

struct SlicePoint {
  double x, y;

  bool operator==(const SlicePoint&) const = default;
};

// Closed polygons. What they wind counter-clockwise around, on balance, is solid.
using Contours = std::vector<std::vector<SlicePoint>>;

// A level piece of the surface between two layers.
struct Ledge {
  std::array<SlicePoint, 4> corners;  // counter-clockwise from above; two may be equal
  bool faces_up;
};

// Covers what is solid in only one of two layers that lie on each other. Their polygons must be
// finite, and may cross.
std::vector<Ledge> LedgesBetween(const Contours& lower, const Contours& upper);

}  // namespace rasterd
