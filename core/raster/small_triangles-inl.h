// Set-up of small triangles: edge functions and a depth plane, relative to one tile.
#if defined(RASTERD_SMALL_TRIANGLES_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RASTERD_SMALL_TRIANGLES_INL_H
#undef RASTERD_SMALL_TRIANGLES_INL_H
#else
#define RASTERD_SMALL_TRIANGLES_INL_H
#endif

#include <algorithm>

#include "core/raster/corners-inl.h"
#include "core/raster/edge.h"
#include "core/raster/shape_table.h"
#include "core/raster/tile.h"

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {

// Small triangles, set up across lanes. Their edge functions are a * x + b * y + c, with x and y
// in subpixels from the tile's origin, and c lowered by one if the edge does not own its samples.
struct SmallTriangles {
  static constexpr int kSize = 64;

  template <class T>
  using Column = std::array<T, kSize>;
  struct Edges {
    Column<int32_t> slopes;  // a and b, as two int16
    Column<int32_t> c;
    Column<int32_t> most_in_block;  // c, at the corner of a block's samples that is most inside
  };
  alignas(64) std::array<Edges, 3> edges;
  Column<int32_t> edge_sums;  // the three functions add up to this everywhere
  // The depth is base + per_edge[0] * edge 0 + per_edge[1] * edge 1.
  std::array<Column<float>, 2> depth_per_edge;
  Column<float> depth_base, nearest;
  Column<int32_t> first_blocks;
  Column<int32_t> shapes;  // as BoxShape
  bool mostly_tiny;        // so few blocks in each box that rejecting some would not pay
};

// a * x + b * y, from pairs of int16.
HWY_INLINE Ints DotPairs(Ints slopes, Ints positions) {
  const hn::ScalableTag<int16_t> halves;
  Ints other_sum = Splat(0);
  const Ints sum = hn::ReorderWidenMulAccumulate(
      kI, hn::BitCast(halves, slopes), hn::BitCast(halves, positions), Splat(0), other_sum);
  return hn::RearrangeToOddPlusEven(sum, other_sum);
}

HWY_INLINE Ints AddPairs(Ints a, Ints b) {
  const hn::ScalableTag<int16_t> halves;
  return hn::BitCast(kI, hn::BitCast(halves, a) + hn::BitCast(halves, b));
}

HWY_INLINE Ints BiasOf(bool owned) { return Splat(owned ? 0 : -1); }

HWY_INLINE Ints Paired(Ints low, Ints high) {
  return (low & Splat(0xFFFF)) | hn::ShiftLeft<16>(high);
}

// EdgesOf, in lanes. Returns the bias.
HWY_INLINE Ints SetUpEdge(const Tile& tile, const Corner& from, const Corner& to, Ints flip,
                          SmallTriangles::Edges& out, size_t i) {
  const OwnedEdges owned(tile.viewport->pipeline.fill_rule);
  const Ints zero = Splat(0);
  const Ints a = ((from.y - to.y) ^ flip) - flip;
  const Ints b = ((to.x - from.x) ^ flip) - flip;
  const Ints bias =
      hn::IfThenElse(a == zero, hn::IfThenElse(b > zero, BiasOf(owned.top), BiasOf(owned.bottom)),
                     hn::IfThenElseZero(a < zero, BiasOf(owned.right)));
  const Ints x = Splat((tile.pixels.left + kTileOrigin) * kSubpixels) - from.x;
  const Ints y = Splat((tile.pixels.top + kTileOrigin) * kSubpixels) - from.y;
  const Ints slopes = Paired(a, b);
  const Ints c = a * x + b * y + bias;
  const Ints least = Splat(tile.layout->least * kSixteenths);
  const Ints most = Splat(tile.layout->MostInBlock() * kSixteenths);
  const Ints most_inside =
      Paired(hn::IfThenElse(a < zero, least, most), hn::IfThenElse(b < zero, least, most));
  Store(slopes, &out.slopes[i]);
  Store(c, &out.c[i]);
  Store(c + DotPairs(slopes, most_inside), &out.most_in_block[i]);
  return bias;
}

HWY_INLINE Span BlocksOf(const Span& pixels, int first_pixel, int block_bits) {
  return {hn::ShiftRightSame(pixels.low - Splat(first_pixel), block_bits),
          hn::ShiftRightSame(pixels.high - Splat(first_pixel), block_bits)};
}

// Their boxes are cut to `within`, which is as for FindCoverage.
HWY_NOINLINE inline void SetUpSmallTriangles(const Tile& HWY_RESTRICT tile,
                                             const Box& HWY_RESTRICT within,
                                             std::span<const Primitive* const> primitives,
                                             SmallTriangles& HWY_RESTRICT out) {
  std::array<const Primitive*, kLanes> last;
  int wide_boxes = 0;
  for (size_t i = 0; i < primitives.size(); i += kLanes) {
    // Load a triangle into each lane. The last one fills those that are left over.
    const Primitive* const* from = &primitives[i];
    if (primitives.size() - i < kLanes) {
      for (size_t lane = 0; lane < kLanes; ++lane) {
        last[lane] = primitives[std::min(i + lane, primitives.size() - 1)];
      }
      from = last.data();
    }
    const Primitives p = LoadPrimitives([&](int lane) { return from[lane]; });

    // Turn the edges so that the inside is positive, whichever way the triangle winds.
    const Ints flip = hn::BroadcastSignBit(BitsOf(p.area));
    const Ints bias0 = SetUpEdge(tile, p.b, p.c, flip, out.edges[0], i);
    const Ints bias1 = SetUpEdge(tile, p.c, p.a, flip, out.edges[1], i);
    SetUpEdge(tile, p.a, p.b, flip, out.edges[2], i);
    Store(Load(&out.edges[0].c[i]) + Load(&out.edges[1].c[i]) + Load(&out.edges[2].c[i]),
          &out.edge_sums[i]);

    // An edge value over the area is a barycentric weight, so depth needs no plane of its own.
    const Floats inverse_area = Splat(1.0F) / hn::Abs(p.area);
    const Floats per_edge0 = (p.a.depth - p.c.depth) * inverse_area;
    const Floats per_edge1 = (p.b.depth - p.c.depth) * inverse_area;
    Store(per_edge0, &out.depth_per_edge[0][i]);
    Store(per_edge1, &out.depth_per_edge[1][i]);
    Store(p.c.depth - (per_edge0 * ToFloats(bias0) + per_edge1 * ToFloats(bias1)),
          &out.depth_base[i]);
    Store(hn::Min(p.a.depth, hn::Min(p.b.depth, p.c.depth)), &out.nearest[i]);

    // Find the box of blocks that can hold a covered sample.
    const Span x = SpanOf(p.a.x, p.b.x, p.c.x);
    const Span y = SpanOf(p.a.y, p.b.y, p.c.y);
    const Span x_pixels = PixelsIn(*tile.layout, x, within.left, within.right);
    const Span y_pixels = PixelsIn(*tile.layout, y, within.top, within.bottom);
    const Span columns = BlocksOf(x_pixels, tile.pixels.left, tile.layout->block_bits);
    const Span rows = BlocksOf(y_pixels, tile.pixels.top, tile.layout->block_bits);
    const IntMask no_pixel = hn::Or(x_pixels.low > x_pixels.high, y_pixels.low > y_pixels.high);
    const IntMask is_triangle = (p.tags & Splat(0xFF)) == Splat(3);
    const Ints shape = hn::IfThenElse(
        no_pixel, Splat(BoxShape::kNoBlocks),
        (columns.high - columns.low) + hn::ShiftLeft<BoxShape::kRowsShift>(rows.high - rows.low));
    Store(columns.low + hn::ShiftLeft<BoxShape::kRowsShift>(rows.low), &out.first_blocks[i]);
    Store(hn::IfThenElse(hn::And(is_triangle, IsSmall(x, y)), shape, Splat(BoxShape::kNotSmall)),
          &out.shapes[i]);
    const IntMask is_wide = (columns.high - columns.low) + (rows.high - rows.low) > Splat(2);
    wide_boxes += Count(hn::And(is_wide, hn::FirstN(kI, primitives.size() - i)));
  }
  out.mostly_tiny = 4 * wide_boxes < std::ssize(primitives);
}

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
