// Triangles side by side, one to a lane.
#if defined(RASTERD_CORNERS_INL_H) == defined(HWY_TARGET_TOGGLE)
#ifdef RASTERD_CORNERS_INL_H
#undef RASTERD_CORNERS_INL_H
#else
#define RASTERD_CORNERS_INL_H
#endif

#include "core/base/simd-inl.h"
#include "core/raster/primitive.h"
#include "core/raster/samples.h"

HWY_BEFORE_NAMESPACE();
namespace rasterd::HWY_NAMESPACE {

// A ScreenVertex in each lane.
struct Corner {
  Ints flags;  // in the low bits
  Ints x, y;
  Floats depth, inverse_w;
};

HWY_INLINE Corner CornerOf(const Floats4& rows) {
  return {BitsOf(rows.x), hn::ShiftRight<ScreenVertex::kFlagBits>(BitsOf(rows.x)), BitsOf(rows.y),
          rows.z, rows.w};
}

// A Primitive in each lane.
struct Primitives {
  Corner a, b, c;
  Floats area;
  Ints tags;
};

template <class Address>
HWY_INLINE Primitives LoadPrimitives(const Address& address) {
  const Floats8 front = LoadLongRows([&](int lane) { return &address(lane)->corners[0]; });
  const Floats8 back = LoadLongRows([&](int lane) { return &address(lane)->corners[2]; });
  return {CornerOf(front.first), CornerOf(front.second), CornerOf(back.first), back.second.z,
          BitsOf(back.second.w)};
}

// One axis of a Box in each lane.
struct Span {
  Ints low, high;
};

HWY_INLINE Span SpanOf(Ints a, Ints b, Ints c) {
  return {hn::Min(a, hn::Min(b, c)), hn::Max(a, hn::Max(b, c))};
}

HWY_INLINE IntMask IsSmall(const Span& x, const Span& y) {
  return hn::Max(x.high - x.low, y.high - y.low) < Splat(kSmallExtent);
}

// As SampleLayout::PixelsIn, and then within `first` to `last`.
HWY_INLINE Span PixelsIn(const SampleLayout& layout, const Span& span, int first, int last) {
  return {
      hn::Max(hn::ShiftRight<kSubpixelBits>(span.low + Splat(layout.RoundUp())), Splat(first)),
      hn::Min(hn::ShiftRight<kSubpixelBits>(span.high - Splat(layout.RoundDown())), Splat(last))};
}

// value = dx * x + dy * y + at_origin, with x and y in pixels from the tile's origin.
struct Plane {
  Floats dx, dy, at_origin;
};

// Fits planes through values at the snapped corners.
class PlaneFit {
 public:
  HWY_INLINE PlaneFit(const Primitives& p, const Box& tile_pixels) {
    const Floats scale = Splat(float{kSubpixels}) / p.area;
    b_dx_ = ToFloats(p.c.y - p.a.y) * scale;
    b_dy_ = ToFloats(p.a.x - p.c.x) * scale;
    c_dx_ = ToFloats(p.a.y - p.b.y) * scale;
    c_dy_ = ToFloats(p.b.x - p.a.x) * scale;
    const Floats to_pixels = Splat(1.0F / kSubpixels);
    a_x_ = ToFloats(p.a.x - Splat((tile_pixels.left + kTileOrigin) * kSubpixels)) * to_pixels;
    a_y_ = ToFloats(p.a.y - Splat((tile_pixels.top + kTileOrigin) * kSubpixels)) * to_pixels;
  }

  [[nodiscard]] HWY_INLINE Plane Through(Floats a, Floats b, Floats c) const {
    const Floats dx = (b - a) * b_dx_ + (c - a) * c_dx_;
    const Floats dy = (b - a) * b_dy_ + (c - a) * c_dy_;
    return {dx, dy, a - (dx * a_x_ + dy * a_y_)};
  }

 private:
  Floats b_dx_, b_dy_, c_dx_, c_dy_;  // slopes of the screen-space weights of corners b and c
  Floats a_x_, a_y_;
};

HWY_INLINE Floats ValueAt(const Plane& plane, Floats x, Floats y) {
  return (plane.dx * x + plane.dy * y) + plane.at_origin;
}

}  // namespace rasterd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
