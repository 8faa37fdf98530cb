// The trivial accept of a whole tile: one triangle covers it, and hides all its other primitives.
#if defined(RASTERD_WHOLE_TILE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RASTERD_WHOLE_TILE_INL_H
#undef RASTERD_WHOLE_TILE_INL_H
#else
#define RASTERD_WHOLE_TILE_INL_H
#endif

#include <algorithm>

#include "core/raster/large_triangle-inl.h"
#include "core/raster/stop_points.h"

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {

struct WholeTileTriangle {
  Slot slot = kEmptySlot;  // if there is none
  DepthPlane depth{};
};

// A plane's nearest and farthest depth over the tile's blocks. Rounding is monotonic, so they lie
// at two corners.
HWY_INLINE std::array<float, 2> DepthRangeInTile(const Tile& tile, const DepthPlane& plane) {
  const auto along = [&](float slope, int last_block) -> std::array<float, 2> {
    const float start = slope * -kTileOrigin;
    const float end =
        slope * static_cast<float>(((last_block + 1) << tile.layout->block_bits) - kTileOrigin);
    return {std::min(start, end), std::max(start, end)};
  };
  const auto x = along(plane.dx, tile.Blocks().right);
  const auto y = along(plane.dy, tile.Blocks().bottom);
  return {(x[0] + y[0]) + plane.at_origin, (x[1] + y[1]) + plane.at_origin};
}

HWY_INLINE bool CoversTile(const Tile& tile, const BlockEdges& edges) {
  const Box blocks = tile.Blocks();
  return std::all_of(edges.begin(), edges.end(), [&](const BlockEdge& edge) {
    return std::min(edge.a, 0) * blocks.right + std::min(edge.b, 0) * blocks.bottom + edge.least >=
           0;
  });
}

HWY_INLINE bool LiesBehind(const Tile& tile, const Primitive& primitive, float depth) {
  const auto& [a, b, c] = primitive.corners;
  if (std::min({a.depth, b.depth, c.depth}) > depth) return true;
  return primitive.Shape() == Topology::kTriangles && !IsSmall(BoxOf(primitive.corners)) &&
         DepthRangeInTile(tile, LargeTriangle(tile, primitive).depth)[0] > depth;
}

HWY_INLINE WholeTileTriangle FindWholeTileTriangle(const Tile& tile) {
  WholeTileTriangle found;
  const Primitive* cover = nullptr;
  float farthest = kFarDepth;
  // Find the nearest occluder that covers the tile.
  for (size_t i = 0; i < tile.occluders.size(); ++i) {
    ThrowIfStoppedAt(i);
    const Primitive* occluder = tile.occluders[i];
    const LargeTriangle triangle(tile, *occluder);
    const float reach = DepthRangeInTile(tile, triangle.depth)[1];
    if (reach < farthest && CoversTile(tile, triangle.edges)) {
      cover = occluder;
      farthest = reach;
      found.depth = triangle.depth;
    }
  }
  if (cover == nullptr) return {};
  // Everything else must lie behind it.
  for (Slot slot = 1; slot < tile.first_layered; ++slot) {
    ThrowIfStoppedAt(slot);
    if (tile.primitives[slot] == cover) {
      found.slot = slot;
    } else if (!LiesBehind(tile, *tile.primitives[slot], farthest)) {
      return {};
    }
  }
  return found;
}

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
