#pragma once
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

#include "core/raster/primitive.h"

// A stroke is a line or a point with a width: it covers the samples within its radius.
//
// Its corners keep their places within their pixels. Corner 0 is a point's centre or a line's
// start, and corner 1 is a line's end. Corner 2 is corner 0 moved across by the radius, and has the
// flags below in place of a vertex's. Values would run wild if they were carried on past a line's
// ends, so its round caps are pieces of their own, each with the values of one end.
namespace rasterd {

namespace stroke_flag {

// The parts that a piece covers. A point has all three.
inline constexpr int32_t kStartCap = 1;
inline constexpr int32_t kBody = 2;
inline constexpr int32_t kEndCap = 4;
inline constexpr int32_t kAllParts = kStartCap | kBody | kEndCap;
// It leaves out the disc around its start, which the line before it has blended already.
inline constexpr int32_t kAfterJoint = 8;
inline constexpr int32_t kUnclipped = 16;

}  // namespace stroke_flag

// A radius is a multiple of this many subpixels, so that it can be read back from snapped corners.
inline constexpr int32_t kRadiusStep = 4;
inline constexpr int32_t kLargestRadius = 4096 * kSubpixels;
static_assert(bit_budget::kLargestCoordinate + kLargestRadius < (1 << 23), "corner 2 fits");

// The nearest radius, in subpixels, to one in any fraction of them.
inline int32_t SnapRadius(double subpixels) {
  const double steps = std::clamp<double>(subpixels, kRadiusStep, kLargestRadius) / kRadiusStep;
  return kRadiusStep * static_cast<int32_t>(std::floor(steps + 0.5));
}

inline double DistanceBetween(const ScreenVertex& a, const ScreenVertex& b) {
  const double x = b.X() - a.X();
  const double y = b.y - a.y;
  return std::sqrt(x * x + y * y);
}

inline bool IsStroke(const Primitive& primitive) {
  return primitive.Shape() != Topology::kTriangles &&
         primitive.corners[2].Has(stroke_flag::kAllParts);
}

// Whether the near plane or the guard band cut it. A cap has a WeightRecord even if neither did.
inline bool WasClipped(const Primitive& primitive) {
  return primitive.tags.cut &&
         !(IsStroke(primitive) && primitive.corners[2].Has(stroke_flag::kUnclipped));
}

using StrokeCorners = std::array<ScreenVertex, 3>;

inline StrokeCorners DiscCorners(const ScreenVertex& centre, int32_t radius) {
  ScreenVertex across = centre.MovedTo(centre.X(), centre.y + radius);
  across.x_and_flags |= stroke_flag::kAllParts;
  return {centre, centre.MovedTo(centre.X() + radius, centre.y), across};
}

// In subpixels.
inline Box BoxOfDisc(const StrokeCorners& disc) {
  const int32_t radius = disc[2].y - disc[0].y;
  return {disc[0].X() - radius, disc[0].y - radius, disc[0].X() + radius, disc[0].y + radius};
}

// A line's corners, with no flags yet.
StrokeCorners WideLineCorners(const ScreenVertex& from, ScreenVertex to, int32_t radius);

// Where a piece of a wide line may cover samples. All is in subpixels.
class WideLineReach {
 public:
  explicit WideLineReach(const StrokeCorners& piece);

  [[nodiscard]] int32_t Radius() const { return radius_; }
  [[nodiscard]] Box Whole() const { return Between(upper_y_ - radius_, lower_y_ + radius_); }
  // Of what lies from `top` to `bottom`, so that a long line costs its length and not its box.
  [[nodiscard]] Box Between(int32_t top, int32_t bottom) const {
    const auto [left, right] =
        std::minmax({top - radius_ <= upper_y_ ? upper_x_ : XAt(top - radius_),
                     bottom + radius_ >= lower_y_ ? lower_x_ : XAt(bottom + radius_)});
    return {left - radius_ - 1, top, right + radius_ + 1, bottom};
  }

 private:
  [[nodiscard]] int32_t XAt(int32_t y) const {
    return upper_x_ + static_cast<int32_t>(slope_ * (std::clamp(y, upper_y_, lower_y_) - upper_y_));
  }

  int32_t radius_;
  int32_t upper_x_, upper_y_, lower_x_, lower_y_;  // the ends of the piece's middle line
  double slope_;                                   // of x against y
};

// In subpixels.
inline Box BoxOfStroke(const Primitive& stroke) {
  return stroke.Shape() == Topology::kPoints ? BoxOfDisc(stroke.corners)
                                             : WideLineReach(stroke.corners).Whole();
}

}  // namespace rasterd
