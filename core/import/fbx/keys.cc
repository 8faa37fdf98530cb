#include "core/import/fbx/keys.h"

#include <algorithm>
#include <cmath>

namespace rasterd::fbx {
namespace {

enum class Side { kLeft, kRight };

// Of the straight line between two keys.
double Secant(const Key& from, const Key& to) {
  return to.seconds > from.seconds ? (to.value - from.value) / (to.seconds - from.seconds) : 0;
}

// Kochanek and Bartels, "Interpolating Splines with Local Tension, Continuity, and Bias Control".
double TcbSlope(std::span<const Key> keys, size_t i, Side side) {
  const bool first = i == 0;
  const bool last = i + 1 == keys.size();
  const double before = first ? 0 : Secant(keys[i - 1], keys[i]);
  const double after = last ? 0 : Secant(keys[i], keys[i + 1]);
  const auto [tension, continuity, bias] = keys[i].data;
  const double corner = side == Side::kRight ? continuity : -continuity;
  return (first || last ? 1 : 0.5) * (1 - tension) *
         ((1 + bias) * (1 + corner) * before + (1 - bias) * (1 - corner) * after);
}

double AutomaticSlope(std::span<const Key> keys, size_t i, Side side) {
  const Key& key = keys[i];
  const bool progressive = (key.flags & kClampProgressive) != 0;
  if (i == 0 || i + 1 == keys.size() || (key.flags & kTangentBreak) != 0) {
    if (progressive) return 0;
    return side == Side::kLeft ? Secant(keys[i - 1], key) : Secant(key, keys[i + 1]);
  }
  const Key& previous = keys[i - 1];
  const Key& next = keys[i + 1];
  const double before = Secant(previous, key);
  const double after = Secant(key, next);
  if ((key.flags & kTangentClamp) != 0 && (before == 0 || after == 0)) return 0;
  double slope = Secant(previous, next);
  if ((key.flags & kTimeIndependent) == 0 && next.seconds > previous.seconds) {
    const double share = (key.seconds - previous.seconds) / (next.seconds - previous.seconds);
    slope = (slope + before + (after - before) * share) / 2;
  }
  if (!progressive) return slope;
  // Neither handle may pass the value of its neighbour.
  if (!(before * after > 0)) return 0;
  const double steepest =
      std::min(std::abs(before) / previous.next_left_weight, std::abs(after) / key.right_weight);
  return std::abs(slope) > steepest ? std::copysign(steepest, slope) : slope;
}

double Slope(std::span<const Key> keys, size_t i, Side side) {
  const uint32_t flags = keys[i].flags;
  if ((flags & kCubic) != 0 && (flags & kTangentTcb) != 0) return TcbSlope(keys, i, side);
  if ((flags & kCubic) != 0 && (flags & kTangentUser) == 0) return AutomaticSlope(keys, i, side);
  return side == Side::kRight ? keys[i].data[0] : keys[i - 1].data[1];
}

Vec2f Handle(double seconds, double slope) {
  const double rise = seconds * slope;
  return {static_cast<float>(seconds), std::isfinite(rise) ? static_cast<float>(rise) : 0};
}

}  // namespace

CurveSpan SpanAfter(std::span<const Key> keys, size_t i) {
  const Key& key = keys[i];
  if ((key.flags & kConstant) != 0) {
    return {(key.flags & kConstantNext) != 0 ? CurveSpan::Shape::kJump : CurveSpan::Shape::kHold};
  }
  if ((key.flags & kCubic) == 0) return {CurveSpan::Shape::kLine};
  const double seconds = keys[i + 1].seconds - key.seconds;
  return {CurveSpan::Shape::kBezier,
          Handle(seconds * key.right_weight, Slope(keys, i, Side::kRight)),
          Handle(seconds * key.next_left_weight, Slope(keys, i + 1, Side::kLeft))};
}

}  // namespace rasterd::fbx
