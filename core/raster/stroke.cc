#include "core/raster/stroke.h"

#include <utility>

namespace rasterd {

StrokeCorners WideLineCorners(const ScreenVertex& from, ScreenVertex to, int32_t radius) {
  // A line that is seen end on still needs a direction.
  if (to.X() == from.X() && to.y == from.y) to = to.MovedTo(to.X() + 1, to.y);
  const double scale = radius / DistanceBetween(from, to);
  const auto scaled = [&](int32_t step) {
    return static_cast<int32_t>(std::floor(step * scale + 0.5));
  };
  return {from, to,
          from.MovedTo(from.X() + scaled(from.y - to.y), from.y + scaled(to.X() - from.X()))};
}

WideLineReach::WideLineReach(const StrokeCorners& piece)
    : radius_(SnapRadius(DistanceBetween(piece[0], piece[2]))) {
  using stroke_flag::kBody;
  ScreenVertex upper = piece[piece[2].Has(stroke_flag::kStartCap | kBody) ? 0 : 1];
  ScreenVertex lower = piece[piece[2].Has(stroke_flag::kEndCap | kBody) ? 1 : 0];
  if (lower.y < upper.y) std::swap(upper, lower);
  upper_x_ = upper.X();
  upper_y_ = upper.y;
  lower_x_ = lower.X();
  lower_y_ = lower.y;
  slope_ = static_cast<double>(lower_x_ - upper_x_) / std::max(lower_y_ - upper_y_, 1);
}

}  // namespace rasterd
