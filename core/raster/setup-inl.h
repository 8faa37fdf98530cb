// Triangle set-up: edge functions and a depth plane, relative to one tile.
#if defined(RASTERD_SETUP_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RASTERD_SETUP_INL_H
#undef RASTERD_SETUP_INL_H
#else
#define RASTERD_SETUP_INL_H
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

// Small triangles, set up across lanes. Their edge functions are a * x + b * y + c, with x and y
// in subpixels from the tile's origin, and c lowered by one if the edge does not own its samples.
struct SmallTriangles {
  static constexpr int kSize = 64;
  // A shape is a box of blocks: (columns - 1) + 16 * (rows - 1), or one of these.
  static constexpr int32_t kNoBlocks = 0x100;
  static constexpr int32_t kNotSmall = 0x200;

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
  Column<int32_t> first_blocks, shapes;
  bool mostly_tiny;  // so few blocks in each box that rejecting some would not pay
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

HWY_NOINLINE inline void SetUpSmallTriangles(const Tile& HWY_RESTRICT tile,
                                             std::span<const Primitive* const> primitives,
                                             SmallTriangles& HWY_RESTRICT out) {
  std::array<const Primitive*, kLanes> last;
  int wide_boxes = 0;
  for (size_t i = 0; i < primitives.size(); i += kLanes) {
    const Primitive* const* from = &primitives[i];
    if (primitives.size() - i < kLanes) {
      for (size_t lane = 0; lane < kLanes; ++lane) {
        last[lane] = primitives[std::min(i + lane, primitives.size() - 1)];
      }
      from = last.data();
    }
    const Primitives p = LoadPrimitives([&](int lane) { return from[lane]; });
    const Ints flip = hn::BroadcastSignBit(BitsOf(p.area));
    const Ints bias0 = SetUpEdge(tile, p.b, p.c, flip, out.edges[0], i);
    const Ints bias1 = SetUpEdge(tile, p.c, p.a, flip, out.edges[1], i);
    SetUpEdge(tile, p.a, p.b, flip, out.edges[2], i);
    Store(Load(&out.edges[0].c[i]) + Load(&out.edges[1].c[i]) + Load(&out.edges[2].c[i]),
          &out.edge_sums[i]);

    const Floats inverse_area = Splat(1.0F) / hn::Abs(p.area);
    const Floats per_edge0 = (p.a.depth - p.c.depth) * inverse_area;
    const Floats per_edge1 = (p.b.depth - p.c.depth) * inverse_area;
    Store(per_edge0, &out.depth_per_edge[0][i]);
    Store(per_edge1, &out.depth_per_edge[1][i]);
    Store(p.c.depth - (per_edge0 * ToFloats(bias0) + per_edge1 * ToFloats(bias1)),
          &out.depth_base[i]);
    Store(hn::Min(p.a.depth, hn::Min(p.b.depth, p.c.depth)), &out.nearest[i]);

    const Span x = SpanOf(p.a.x, p.b.x, p.c.x);
    const Span y = SpanOf(p.a.y, p.b.y, p.c.y);
    const Span x_pixels = PixelsIn(*tile.layout, x, tile.pixels.left, tile.pixels.right);
    const Span y_pixels = PixelsIn(*tile.layout, y, tile.pixels.top, tile.pixels.bottom);
    const Span columns = BlocksOf(x_pixels, tile.pixels.left, tile.layout->block_bits);
    const Span rows = BlocksOf(y_pixels, tile.pixels.top, tile.layout->block_bits);
    const IntMask no_pixel = hn::Or(x_pixels.low > x_pixels.high, y_pixels.low > y_pixels.high);
    const IntMask is_triangle = (p.tags & Splat(0xFF)) == Splat(3);
    const Ints shape =
        hn::IfThenElse(no_pixel, Splat(SmallTriangles::kNoBlocks),
                       (columns.high - columns.low) + hn::ShiftLeft<4>(rows.high - rows.low));
    Store(columns.low + hn::ShiftLeft<4>(rows.low), &out.first_blocks[i]);
    Store(hn::IfThenElse(hn::And(is_triangle, IsSmall(x, y)), shape,
                         Splat(SmallTriangles::kNotSmall)),
          &out.shapes[i]);
    const IntMask is_wide = (columns.high - columns.low) + (rows.high - rows.low) > Splat(2);
    wide_boxes += Count(hn::And(is_wide, hn::FirstN(kI, primitives.size() - i)));
  }
  out.mostly_tiny = 4 * wide_boxes < std::ssize(primitives);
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
  HWY_INLINE LargeTriangle(const Tile& tile, const Primitive& triangle) {
    const SampleLayout& layout = *tile.layout;
    const int step_bits = kSampleGridBits + layout.block_bits;
    const int64_t left = int64_t{tile.pixels.left} * kSubpixels;
    const int64_t top = int64_t{tile.pixels.top} * kSubpixels;
    const std::array<Edge, 3> exact = EdgesOf(triangle, tile.viewport->pipeline.fill_rule);
    for (int e = 0; e < 3; ++e) {
      const auto a = static_cast<int32_t>(exact[e].a);
      const auto b = static_cast<int32_t>(exact[e].b);
      const int64_t at_corner = (exact[e].At(left, top) + exact[e].bias) >> kSampleGridBits;
      const auto high = static_cast<int32_t>(
          std::clamp<int64_t>(at_corner >> step_bits, -kFarFromEdge, kFarFromEdge));
      const auto low = static_cast<int32_t>(at_corner & ((1 << step_bits) - 1));
      const auto [least, most] = RangeInBlock(layout, a, b);
      edges[e] = {a, b, high + ((low + least) >> step_bits), high + ((low + most) >> step_bits)};
      for (int i = 0; i < kBlockSamples; i += kLanes) {
        const Ints within =
            Splat(a) * Load(&layout.x_in_block[i]) + Splat(b) * Load(&layout.y_in_block[i]);
        Store(hn::ShiftRightSame(within + Splat(low), step_bits) + Splat(high), &first_block[e][i]);
      }
    }
    FitDepth(triangle, exact, left + int64_t{kTileOrigin} * kSubpixels,
             top + int64_t{kTileOrigin} * kSubpixels);
    const Box pixels = layout.PixelsIn(BoxOf(triangle.corners)).Within(tile.pixels);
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

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
