#pragma once
#include <array>
#include <cstdint>

#include "core/raster/pipeline.h"
#include "core/raster/primitive.h"

namespace rasterd {

// Which edges own the samples that lie exactly on them, by the side of the triangle they are on.
struct OwnedEdges {
  bool right, top, bottom;  // a left edge always does

  explicit OwnedEdges(FillRule rule)
      : right(rule == FillRule::kInclusive),
        top(rule != FillRule::kBottomLeft),
        bottom(rule != FillRule::kTopLeft) {}
};

// An exact edge function over subpixels: positive inside the triangle, zero on the edge.
struct Edge {
  int64_t a, b, c;
  int64_t bias;  // -1 if the edge does not own its samples

  [[nodiscard]] int64_t At(int64_t x, int64_t y) const { return a * x + b * y + c; }
};

// Edge k faces corner k.
inline std::array<Edge, 3> EdgesOf(const Primitive& triangle, FillRule rule) {
  const OwnedEdges owned(rule);
  const int64_t sign = triangle.area < 0 ? -1 : 1;
  const auto edge = [&](const ScreenVertex& from, const ScreenVertex& to) -> Edge {
    const int64_t a = sign * (from.y - to.y);
    const int64_t b = sign * (to.X() - from.X());
    const bool owns = a != 0 ? a > 0 || owned.right : b > 0 ? owned.top : owned.bottom;
    return {a, b, -(a * from.X() + b * from.y), owns ? 0 : -1};
  };
  const auto& [p0, p1, p2] = triangle.corners;
  return {edge(p1, p2), edge(p2, p0), edge(p0, p1)};
}

}  // namespace rasterd
