// The samples of a tile that a round point or a wide line covers.
#if defined(RASTERD_STROKE_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RASTERD_STROKE_INL_H
#undef RASTERD_STROKE_INL_H
#else
#define RASTERD_STROKE_INL_H
#endif

#include "core/base/simd-inl.h"
#include "core/raster/stroke.h"
#include "core/raster/tile.h"

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {

HWY_INLINE Floats InPixels(int32_t subpixels) {
  return Splat(static_cast<float>(subpixels) / kSubpixels);
}

// In pixels from a tile's origin. A sample's offset from the centre is exact, so that every tile
// and every piece finds the same disc.
struct Disc {
  HWY_INLINE Disc(const Tile& tile, const ScreenVertex& centre, int32_t radius)
      : x(InPixels(centre.X() - (tile.pixels.left + kTileOrigin) * kSubpixels)),
        y(InPixels(centre.y - (tile.pixels.top + kTileOrigin) * kSubpixels)),
        squared_radius(InPixels(radius) * InPixels(radius)) {}

  [[nodiscard]] HWY_INLINE FloatMask Holds(Floats at_x, Floats at_y) const {
    return (at_x - x) * (at_x - x) + (at_y - y) * (at_y - y) < squared_radius;
  }

  Floats x, y, squared_radius;
};

// The tile's blocks in `within` that may have a sample in a box of subpixels.
HWY_INLINE Box BlocksIn(const Tile& tile, const Box& within, const Box& box) {
  const Box pixels = tile.layout->PixelsIn(box).Within(within);
  return Box{pixels.left - tile.pixels.left, pixels.top - tile.pixels.top,
             pixels.right - tile.pixels.left, pixels.bottom - tile.pixels.top}
      .Shifted(tile.layout->block_bits);
}

// Calls visit(sample, x, y) for each vector of samples, with their places from the tile's origin.
template <class Visit>
HWY_INLINE void ForEachVectorIn(const SampleLayout& layout, const Box& blocks, const Visit& visit) {
  for (int row = blocks.top; row <= blocks.bottom; ++row) {
    for (int column = blocks.left; column <= blocks.right; ++column) {
#pragma GCC unroll 4
      for (int lane = 0; lane < kBlockSamples; lane += kLanes) {
        visit((row * kTileBlockSide + column) * kBlockSamples + lane,
              Load(&layout.x_pixels[column][lane]), Load(&layout.y_pixels[row][lane]));
      }
    }
  }
}

// These two hand a stroke's samples to a sink, as Rasterizer does.

template <class Sink>
HWY_INLINE void DrawDisc(const Tile& tile, const Box& within, const StrokeCorners& corners,
                         int place, const Sink sink) {
  const Box box = BoxOfDisc(corners);
  const Disc disc(tile, corners[0], box.bottom - corners[0].y);
  const Floats depth = Splat(corners[0].depth);
  ForEachVectorIn(*tile.layout, BlocksIn(tile, within, box),
                  [&](int sample, Floats x, Floats y)
                      HWY_ATTR { sink.Take(place, sample, ForInts(disc.Holds(x, y)), depth); });
}

template <class Sink>
HWY_NOINLINE void DrawWideLine(const Tile& tile, const Box& within, const StrokeCorners& corners,
                               int place, const Sink sink) {
  const ScreenVertex& from = corners[0];
  const ScreenVertex& to = corners[1];
  const WideLineReach reach(corners);
  const Disc start(tile, from, reach.Radius());
  const Disc end(tile, to, reach.Radius());
  const double distance = DistanceBetween(from, to);
  const auto unit_x = static_cast<float>((to.X() - from.X()) / distance);
  const auto unit_y = static_cast<float>((to.y - from.y) / distance);
  // Across it is downwards or to the right, so that its top or left edge owns its samples.
  const float side = unit_x > 0 || (unit_x == 0 && unit_y < 0) ? 1 : -1;
  const Floats length = Splat(static_cast<float>(distance / kSubpixels));
  const Floats radius = InPixels(reach.Radius());
  const Floats depth_step = Splat(to.depth - from.depth) / length;
  const auto if_flagged = [&](int32_t flag) HWY_ATTR {
    return hn::FirstN(kF, corners[2].Has(flag) ? kLanes : 0);
  };
  const FloatMask has_start = if_flagged(stroke_flag::kStartCap);
  const FloatMask has_body = if_flagged(stroke_flag::kBody);
  const FloatMask has_end = if_flagged(stroke_flag::kEndCap);
  const FloatMask after_joint = if_flagged(stroke_flag::kAfterJoint);

  const auto take = [&](int sample, Floats x, Floats y) HWY_ATTR {
    const Floats along = (x - start.x) * Splat(unit_x) + (y - start.y) * Splat(unit_y);
    const Floats across =
        (y - start.y) * Splat(side * unit_x) - (x - start.x) * Splat(side * unit_y);
    const FloatMask before = along < Splat(0.0F);
    const FloatMask past = along >= length;
    const FloatMask near_start = start.Holds(x, y);
    const FloatMask in_body =
        hn::AndNot(hn::Or(before, past), hn::And(across >= hn::Neg(radius), across < radius));
    const FloatMask in_caps = hn::Or(hn::And(has_start, hn::And(before, near_start)),
                                     hn::And(has_end, hn::And(past, end.Holds(x, y))));
    const FloatMask covered =
        hn::AndNot(hn::And(after_joint, near_start), hn::Or(hn::And(has_body, in_body), in_caps));
    sink.Take(place, sample, ForInts(covered), Splat(from.depth) + along * depth_step);
  };
  const Box blocks = BlocksIn(tile, within, reach.Whole());
  const int32_t block_side = kSubpixels << tile.layout->block_bits;
  for (int row = blocks.top; row <= blocks.bottom; ++row) {
    const int32_t top = tile.pixels.top * kSubpixels + row * block_side;
    const Box in_row = BlocksIn(tile, within, reach.Between(top, top + block_side - 1));
    ForEachVectorIn(*tile.layout, {in_row.left, row, in_row.right, row}, take);
  }
}

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
