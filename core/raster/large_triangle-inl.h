// Set-up of a triangle of any size for one tile, and the trivial accept and reject of its blocks.
#if defined(RASTERD_LARGE_TRIANGLE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RASTERD_LARGE_TRIANGLE_INL_H
#undef RASTERD_LARGE_TRIANGLE_INL_H
#else
#define RASTERD_LARGE_TRIANGLE_INL_H
#endif

#include <algorithm>

#include "core/raster/corners-inl.h"
#include "core/raster/edge.h"
#include "core/raster/tile.h"

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {

struct DepthPlane {
  float dx, dy, at_origin;

  [[nodiscard]] HWY_INLINE Plane InLanes() const {
    return {Splat(dx), Splat(dy), Splat(at_origin)};
  }
};

// At the samples of a block, from number `lane` on.
HWY_INLINE Floats DepthIn(const SampleLayout& layout, const Plane& plane, size_t block,
                          size_t lane) {
  return ValueAt(plane, Load(&layout.x_pixels[block % kTileBlockSide][lane]),
                 Load(&layout.y_pixels[block / kTileBlockSide][lane]));
}

// An edge over a tile's blocks: a * column + b * row + most is its largest value at any sample of
// a block, and with `least`, its smallest.
struct BlockEdge {
  int32_t a, b, least, most;
};
using BlockEdges = std::array<BlockEdge, 3>;

// The range of a * x + b * y over the box of a block's samples.
HWY_INLINE std::array<int32_t, 2> RangeInBlock(const SampleLayout& layout, int32_t a, int32_t b) {
  const int32_t near = layout.least;
  const int32_t far = layout.MostInBlock();
  const int32_t rising = std::max(a, 0) + std::max(b, 0);
  const int32_t falling = a + b - rising;
  return {rising * near + falling * far, rising * far + falling * near};
}

// A triangle of any size. Samples lie on a grid of sixteenths, and stepping by that or by whole
// blocks never changes the low bits of an edge value. Shifting them away keeps its sign and brings
// it within an int32.
struct LargeTriangle {
  HWY_INLINE LargeTriangle(const Tile& tile, const Primitive& triangle)
      : LargeTriangle(tile, triangle, tile.pixels) {}

  // Its box is cut to `within`, which is as for FindCoverage.
  HWY_INLINE LargeTriangle(const Tile& tile, const Primitive& triangle, const Box& within) {
    const SampleLayout& layout = *tile.layout;
    const int step_bits = kSampleGridBits + layout.block_bits;
    const int64_t left = int64_t{tile.pixels.left} * kSubpixels;
    const int64_t top = int64_t{tile.pixels.top} * kSubpixels;
    const std::array<Edge, 3> exact = EdgesOf(triangle, tile.viewport->pipeline.fill_rule);
    for (int e = 0; e < 3; ++e) {
      const auto a = static_cast<int32_t>(exact[e].a);
      const auto b = static_cast<int32_t>(exact[e].b);
      const int64_t at_corner = (exact[e].At(left, top) + exact[e].bias) >> kSampleGridBits;
      // Split the value at the tile's corner into whole block steps and a rest.
      const auto high = static_cast<int32_t>(
          std::clamp<int64_t>(at_corner >> step_bits, -kFarFromEdge, kFarFromEdge));
      const auto low = static_cast<int32_t>(at_corner & ((1 << step_bits) - 1));
      // Add to the rest what a block's samples add: their range, and then each of them.
      const auto [least, most] = RangeInBlock(layout, a, b);
      edges[e] = {a, b, high + ((low + least) >> step_bits), high + ((low + most) >> step_bits)};
      for (int i = 0; i < kBlockSamples; i += kLanes) {
        const Ints in_block =
            Splat(a) * Load(&layout.x_in_block[i]) + Splat(b) * Load(&layout.y_in_block[i]);
        Store(hn::ShiftRightSame(in_block + Splat(low), step_bits) + Splat(high),
              &first_block[e][i]);
      }
    }
    FitDepth(triangle, exact, left + int64_t{kTileOrigin} * kSubpixels,
             top + int64_t{kTileOrigin} * kSubpixels);
    const Box pixels = layout.PixelsIn(BoxOf(triangle.corners)).Within(within);
    blocks = Box{pixels.left - tile.pixels.left, pixels.top - tile.pixels.top,
                 pixels.right - tile.pixels.left, pixels.bottom - tile.pixels.top}
                 .Shifted(layout.block_bits);
  }

  alignas(64) std::array<std::array<int32_t, kBlockSamples>, 3> first_block;  // edge values
  BlockEdges edges;
  DepthPlane depth;
  Box blocks;

 private:
  // In doubles, since the corners may be far from the tile.
  HWY_INLINE void FitDepth(const Primitive& triangle, const std::array<Edge, 3>& exact, int64_t x,
                           int64_t y) {
    const auto& [p0, p1, p2] = triangle.corners;
    const double scale = 1 / static_cast<double>(exact[0].At(p0.X(), p0.y));
    const auto blend = [&, d1 = double{p1.depth} - p0.depth, d2 = double{p2.depth} - p0.depth](
                           int64_t w1, int64_t w2) {
      return (d1 * static_cast<double>(w1) + d2 * static_cast<double>(w2)) * scale;
    };
    depth = {static_cast<float>(blend(exact[1].a, exact[2].a) * kSubpixels),
             static_cast<float>(blend(exact[1].b, exact[2].b) * kSubpixels),
             static_cast<float>(p0.depth + blend(exact[1].At(x, y), exact[2].At(x, y)))};
  }
};

// A vector of blocks in one row, as one triangle sees them.
struct BlockRow {
  int first;                 // the block in the first lane
  IntMask in_box;            // of the triangle
  IntMask touched;           // not wholly outside an edge
  IntMask inside;            // wholly inside all three
  Floats nearest, farthest;  // the depth plane's range over the block
};

template <class Visit>
HWY_INLINE void ForEachBlockRow(const SampleLayout& layout, const LargeTriangle& triangle,
                                const Visit& visit) {
  const BlockEdges& edges = triangle.edges;
  const DepthPlane& depth = triangle.depth;
  const Box& blocks = triangle.blocks;
  // Rounding is monotonic, so the plane's range over a block is reached at its corners exactly.
  const auto side = static_cast<float>(1 << layout.block_bits);
  const auto near_offset = [&](float slope) { return (slope < 0 ? side : 0) - kTileOrigin; };
  const auto far_offset = [&](float slope) { return (slope < 0 ? 0 : side) - kTileOrigin; };
  const Plane plane = depth.InLanes();
  for (int left = blocks.left; left <= blocks.right; left += kLanes) {
    const Ints columns = hn::Iota(kI, 0) + Splat(left);
    const IntMask in_box = columns < Splat(blocks.right + 1);
    const Floats x = ToFloats(columns) * Splat(side);
    const auto start = [&](const BlockEdge& edge) HWY_ATTR {
      return Splat(edge.a) * columns + Splat(edge.b * blocks.top + edge.most);
    };
    const auto least = [&](Ints most, const BlockEdge& edge)
                           HWY_ATTR { return most - Splat(edge.most - edge.least); };
    Ints e0 = start(edges[0]);
    Ints e1 = start(edges[1]);
    Ints e2 = start(edges[2]);
    Floats y = Splat(static_cast<float>(blocks.top) * side);
    for (int row = blocks.top; row <= blocks.bottom; ++row) {
      visit(BlockRow{
          row * kTileBlockSide + left, in_box, hn::And(in_box, NotNegative(e0 | e1 | e2)),
          NotNegative(least(e0, edges[0]) | least(e1, edges[1]) | least(e2, edges[2])),
          ValueAt(plane, x + Splat(near_offset(depth.dx)), y + Splat(near_offset(depth.dy))),
          ValueAt(plane, x + Splat(far_offset(depth.dx)), y + Splat(far_offset(depth.dy)))});
      e0 = e0 + Splat(edges[0].b);
      e1 = e1 + Splat(edges[1].b);
      e2 = e2 + Splat(edges[2].b);
      y = y + Splat(side);
    }
  }
}

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
