#pragma once
#include <cstdint>

#include "core/image/image.h"
#include "core/raster/line.h"
#include "core/raster/stroke.h"
#include "core/raster/tile.h"

// The edges of primitives, as Bresenham lines.
namespace rasterd {

// Whether the edge of a piece from corner `from` to corner `to` lies along an edge of the triangle
// that it was cut from.
bool IsAlongMeshEdge(const Primitive& piece, int from, int to);

// Calls visit(Line::Pixel) for the pixels in `box` of the edges of a triangle, of a line, or of the
// middle of a point. A pixel may come more than once.
template <class Visit>
void ForEachEdgePixel(const Primitive& primitive, const Box& box, const Visit& visit) {
  const auto& corners = primitive.corners;
  const auto visit_at = [&](int32_t x, int32_t y, float depth) {
    if (box.Contains(x, y)) visit(Line::Pixel{x, y, depth});
  };
  if (primitive.Shape() == Topology::kPoints) {
    const Box square = IsStroke(primitive)
                           ? BoxOf({corners[0], corners[0], corners[0]}).Shifted(kSubpixelBits)
                           : PixelsOfPoint(primitive);
    visit_at((square.left + square.right) / 2, (square.top + square.bottom) / 2, corners[0].depth);
    return;
  }
  if (primitive.Shape() == Topology::kLines) {
    const bool is_cap = IsStroke(primitive) && !corners[2].Has(stroke_flag::kBody);
    if (!is_cap) Line(corners[0], corners[1]).ForEachPixel(box, visit);
    return;
  }
  // Most triangles of a dense mesh have no pixel between their corners.
  const Box extent = BoxOf(corners).Shifted(kSubpixelBits);
  if (extent.right - extent.left <= 1 && extent.bottom - extent.top <= 1) {
    for (const ScreenVertex& corner : corners) {
      visit_at(corner.X() >> kSubpixelBits, corner.y >> kSubpixelBits, corner.depth);
    }
    return;
  }
  for (int from = 2, to = 0; to < 3; from = to++) {
    if (primitive.tags.cut && !IsAlongMeshEdge(primitive, from, to)) continue;
    Line(corners[from], corners[to]).ForEachPixel(box, visit);
  }
}

// Sets the pixels on the edges of the tile's primitives to 1. Other threads may mark other tiles.
void MarkEdges(const Tile& tile, Image<uint8_t>& marks);

}  // namespace rasterd
