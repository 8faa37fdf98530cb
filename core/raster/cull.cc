#include "core/raster/cull.h"

#include <algorithm>

#include "core/base/dispatch.h"
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/raster/cull.cc"
#include <hwy/foreach_target.h>

#include "core/raster/corners-inl.h"

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {
namespace {

HWY_INLINE IntMask Has(Ints flags, int32_t any) { return (flags & Splat(any)) != Splat(0); }

// Whether a span holds the point that lies `sixteenths` into any pixel.
HWY_INLINE IntMask Holds(const Span& span, int32_t sixteenths) {
  const Ints past = (span.high - Splat(sixteenths * kSixteenths)) & Splat(kSubpixels - 1);
  return hn::Not(past > span.high - span.low);
}

HWY_INLINE IntMask HoldsSample(const CullRules& rules, const Span& x, const Span& y) {
  IntMask holds = hn::FirstN(kI, 0);
  for (const SamplePoint& point : rules.viewport.layout->Points()) {
    holds = hn::Or(holds, hn::And(Holds(x, point.x), Holds(y, point.y)));
  }
  if (!rules.pixel_centres) return holds;
  return hn::Or(holds, hn::And(Holds(x, kSixteenths / 2), Holds(y, kSixteenths / 2)));
}

// A span with no pixel gets the nearest tile, for the sake of dropped triangles.
HWY_INLINE Span TilesOf(const Span& pixels, int size, int tile_bits) {
  const Ints low = hn::Min(pixels.low, Splat(size - 1));
  return {hn::ShiftRightSame(low, tile_bits),
          hn::ShiftRightSame(hn::Max(pixels.high, low), tile_bits)};
}

HWY_INLINE Ints PlacementOf(const Viewport& viewport, const Span& x_pixels, const Span& y_pixels) {
  const Span x = TilesOf(x_pixels, viewport.width, viewport.tile_bits);
  const Span y = TilesOf(y_pixels, viewport.height, viewport.tile_bits);
  return (y.low * Splat(viewport.tile_columns) + x.low) |
         hn::ShiftLeft<Placement::kColumnsShift>(x.high - x.low) |
         hn::ShiftLeft<Placement::kRowsShift>(y.high - y.low);
}

HWY_INLINE Ints FateWhere(IntMask where, Fate fate) {
  return hn::IfThenElseZero(where, Splat(static_cast<int32_t>(fate) << Placement::kFateShift));
}

// Takes `chosen` out of `rest`, and returns the lanes that were taken.
HWY_INLINE IntMask Take(IntMask& rest, IntMask chosen) {
  const IntMask taken = hn::And(rest, chosen);
  rest = hn::AndNot(chosen, rest);
  return taken;
}

}  // namespace

void CullTriangles(const CullRules& rules, const ScreenVertex* HWY_RESTRICT vertices,
                   std::span<const uint32_t> indices, Survivors& HWY_RESTRICT survivors,
                   GeometryStats& HWY_RESTRICT stats) {
  const Viewport& viewport = rules.viewport;
  const int count = static_cast<int>(indices.size() / 3);
  std::array<uint32_t, size_t{3} * kLanes> last_indices;
  int listed = 0;
  for (int first = 0; first < count; first += kLanes) {
    // Load a triangle into each lane. The first one fills those that are left over.
    const uint32_t* index = &indices[size_t{3} * first];
    if (count - first < kLanes) {
      last_indices.fill(index[0]);
      std::copy_n(index, 3 * (count - first), last_indices.begin());
      index = last_indices.data();
    }
    const Corner a = CornerOf(LoadRows([&](int lane) { return vertices + index[3 * lane]; }));
    const Corner b = CornerOf(LoadRows([&](int lane) { return vertices + index[3 * lane + 1]; }));
    const Corner c = CornerOf(LoadRows([&](int lane) { return vertices + index[3 * lane + 2]; }));

    // Measure it. It is outside the view if all corners are outside one plane: the outcode test
    // of Cohen and Sutherland.
    const Ints any = a.flags | b.flags | c.flags;
    const Ints all = a.flags & b.flags & c.flags;
    const Span x = SpanOf(a.x, b.x, c.x);
    const Span y = SpanOf(a.y, b.y, c.y);
    const Span x_pixels = PixelsIn(*viewport.layout, x, 0, viewport.width - 1);
    const Span y_pixels = PixelsIn(*viewport.layout, y, 0, viewport.height - 1);
    const Ints area = (b.x - a.x) * (c.y - a.y) - (c.x - a.x) * (b.y - a.y);  // if it is small
    const IntMask no_pixel = hn::Or(x_pixels.low > x_pixels.high, y_pixels.low > y_pixels.high);
    const IntMask misses = hn::Or(no_pixel, hn::Not(HoldsSample(rules, x, y)));

    // Each test takes its triangles from those that are left, so each gets one fate.
    IntMask kept = hn::FirstN(kI, count - first);
    const IntMask non_finite = Take(kept, Has(any, ScreenVertex::kNonFinite));
    // What lies only past the near or the far plane is in the image, and can be shown.
    const IntMask clipped =
        Take(kept, Has(all, rules.keep_dropped ? ScreenVertex::kSides : ScreenVertex::kOutside));
    const IntMask undecided = Take(
        kept,
        hn::Or(Has(any, ScreenVertex::kNeedsClip | (rules.keep_dropped ? ScreenVertex::kFar : 0)),
               hn::Not(IsSmall(x, y))));
    const IntMask culled = Take(kept, area * Splat(rules.culled_sign) > Splat(0));
    const IntMask no_sample = Take(kept, hn::Or(area == Splat(0), misses));
    stats.non_finite += Count(non_finite);
    stats.clipped += Count(clipped);
    stats.culled += Count(culled);
    stats.no_sample += Count(no_sample);
    stats.kept += Count(kept);

    // Pack those that go on to the front of the lists.
    IntMask chosen = hn::Or(kept, undecided);
    Ints placement = PlacementOf(viewport, x_pixels, y_pixels);
    if (rules.keep_dropped) {
      chosen = hn::Or(chosen, hn::Or(culled, no_sample));
      placement =
          placement | FateWhere(culled, Fate::kCulled) | FateWhere(no_sample, Fate::kNoSample);
    }
    StoreChosen(hn::Iota(kI, 0) + Splat(first), chosen, &survivors.triangles[listed]);
    StoreChosen(BitsOf(ToFloats(area)), chosen, &survivors.areas[listed]);
    StoreChosen(hn::IfThenElse(undecided, Splat(Placement::kUndecided), placement), chosen,
                &survivors.placements[listed]);
    listed += Count(chosen);
  }
  survivors.count = listed;
}

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace rasterd {

void CullTriangles(const CullRules& rules, const ScreenVertex* vertices,
                   std::span<const uint32_t> indices, Survivors& survivors, GeometryStats& stats) {
  RASTERD_DISPATCH(CullTriangles)(rules, vertices, indices, survivors, stats);
}

}  // namespace rasterd
#endif
