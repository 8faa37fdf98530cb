#include "core/scene/animation.h"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/math/decompose.h"
#include "core/math/portable.h"

namespace rasterd {
namespace {

using Value = std::vector<double>;

Value Mix(Value a, double a_weight, const Value& b, double b_weight) {
  for (size_t i = 0; i < a.size(); ++i) a[i] = a[i] * a_weight + b[i] * b_weight;
  return a;
}

// Along the shorter arc between two quaternions, at a steady speed.
Value Slerp(const Value& a, const Value& b, double t) {
  const double dot = std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
  const double sign = dot < 0 ? -1 : 1;
  constexpr double kNearlyParallel = 1 - 1e-6;
  if (!(std::abs(dot) < kNearlyParallel)) return Mix(a, 1 - t, b, sign * t);
  const double sine = std::sqrt(1 - dot * dot);
  const double angle = Atan2Degrees(sine, std::abs(dot));
  return Mix(a, SinDegrees(angle * (1 - t)) / sine, b, sign * SinDegrees(angle * t) / sine);
}

// Mixing the numbers themselves would shrink whatever turns.
Value MixMatrices(Value a, const Value& b, double t) {
  if (t == 0 || a == b) return a;
  const auto decompose = [](const Value& numbers) {
    Mat4 matrix;
    for (size_t i = 0; i < 12; ++i) matrix[i / 4][i % 4] = numbers[i];
    return Decompose(matrix);
  };
  const auto listed = [](Vec4 q) { return Value{q.x, q.y, q.z, q.w}; };
  const Decomposed from = decompose(a);
  const Decomposed to = decompose(b);
  const Value q = Slerp(listed(from.rotation), listed(to.rotation), t);
  const Mat4 mixed = Decomposed{from.translation * (1 - t) + to.translation * t,
                                {q[0], q[1], q[2], q[3]},
                                from.scale * (1 - t) + to.scale * t}
                         .Matrix();
  for (size_t i = 0; i < 12; ++i) a[i] = mixed[i / 4][i % 4];
  return a;
}

double Bezier(double a, double b, double c, double d, double s) {
  const double r = 1 - s;
  return r * r * r * a + 3 * r * r * s * b + 3 * r * s * s * c + s * s * s * d;
}

// `t` is the share of the span's `seconds` that has passed.
double AlongSpan(const CurveSpan& span, double from, double to, double seconds, double t) {
  if (t == 0 || span.shape == CurveSpan::Shape::kHold) return from;
  if (span.shape == CurveSpan::Shape::kJump) return to;
  if (span.shape == CurveSpan::Shape::kLine) return from + (to - from) * t;
  // With its handles inside the span, the curve's time never falls, so bisection finds the point.
  const double second = std::clamp(span.leaving.x / seconds, 0.0, 1.0);
  const double third = 1 - std::clamp(span.arriving.x / seconds, 0.0, 1.0);
  constexpr int kHalvings = 40;
  double s = 0.5;
  double step = 0.25;
  for (int i = 0; i < kHalvings; ++i, step /= 2) {
    s += Bezier(0, second, third, 1, s) < t ? step : -step;
  }
  return Bezier(from, from + span.leaving.y, to - span.arriving.y, to, s);
}

class Curve {
 public:
  explicit Curve(const AnimationChannel& channel) : channel_(channel), times_(*channel.times) {}

  [[nodiscard]] Value At(double time) const {
    const double start = times_.front();
    const double length = times_.back() - start;
    const bool early = time < start;
    const Extrapolation& outside = early ? channel_.before : channel_.after;
    const double beyond = early ? start - time : time - times_.back();
    if (!(beyond > 0) || length == 0 || outside.mode == Extrapolation::Mode::kHold) {
      return Inside(time);
    }
    if (outside.mode == Extrapolation::Mode::kSlope) {
      return Mix(Inside(time), 1, SlopeAtEnd(early), early ? -beyond : beyond);
    }
    const double laps = std::min(beyond / length, outside.repeats);
    if (!(laps > 0) || !std::isfinite(laps)) return Inside(time);
    // Lap 1 is the one next to the keys.
    const double lap = std::ceil(laps);
    const double part = laps - (lap - 1);
    const bool reflected = outside.mode == Extrapolation::Mode::kMirror && std::fmod(lap, 2) == 1;
    Value value = Inside(start + length * (early != reflected ? 1 - part : part));
    if (outside.mode != Extrapolation::Mode::kClimb) return value;
    return Mix(std::move(value), 1, Mix(Key(times_.size() - 1), 1, Key(0), -1), early ? -lap : lap);
  }

 private:
  [[nodiscard]] Value Element(size_t index) const {
    const float* first = channel_.values->data() + index * channel_.width;
    return {first, first + channel_.width};
  }

  [[nodiscard]] Value Key(size_t key) const {
    return Element(channel_.interpolation == Interpolation::kCubicSpline ? 3 * key + 1 : key);
  }

  // For each second.
  [[nodiscard]] Value SlopeAtEnd(bool first) const {
    const size_t key = first ? 0 : times_.size() - 2;
    const double seconds = double{times_[key + 1]} - times_[key];
    bool flat = seconds == 0 || channel_.interpolation == Interpolation::kStep;
    if (channel_.interpolation == Interpolation::kSpans) {
      const CurveSpan& span = (*channel_.spans)[key];
      const Vec2f handle = first ? span.leaving : span.arriving;
      if (span.shape == CurveSpan::Shape::kBezier && handle.x > 0) return {handle.y / handle.x};
      flat |= span.shape == CurveSpan::Shape::kHold || span.shape == CurveSpan::Shape::kJump;
    }
    return flat ? Value(channel_.width) : Mix(Key(key + 1), 1 / seconds, Key(key), -1 / seconds);
  }

  // The first key holds before it, and the last one after.
  [[nodiscard]] Value Inside(double time) const {
    // Rounded as the keys were, so that a time typed as 0.1 reaches the key at 0.1.
    const auto rounded = static_cast<float>(time);
    const size_t next = std::ranges::upper_bound(times_, rounded) - times_.begin();
    if (next == 0) return Key(0);
    const size_t key = next - 1;
    if (next == times_.size()) return Key(key);

    const double seconds = double{times_[next]} - times_[key];
    const double t = std::max(0.0, (time - times_[key]) / seconds);
    const double t_or_key = rounded == times_[key] ? 0 : t;
    switch (channel_.interpolation) {
      case Interpolation::kStep:
        return Key(key);
      case Interpolation::kSpherical:
        return Slerp(Key(key), Key(next), t);
      case Interpolation::kMatrix:
        return MixMatrices(Key(key), Key(next), t_or_key);
      case Interpolation::kSpans:
        return {AlongSpan((*channel_.spans)[key], Key(key)[0], Key(next)[0], seconds, t_or_key)};
      case Interpolation::kCubicSpline: {  // appendix C of the glTF 2.0 specification
        const double rise = t * t * (3 - 2 * t);
        const Value tangents =
            Mix(Element(3 * key + 2), t * (1 - t) * (1 - t), Element(3 * next), t * t * (t - 1));
        return Mix(Mix(Key(key), 1 - rise, Key(next), rise), 1, tangents, seconds);
      }
      case Interpolation::kLinear:
        break;
    }
    return Mix(Key(key), 1 - t, Key(next), t);
  }

  const AnimationChannel& channel_;
  const Buffer<float>& times_;
};

}  // namespace

double Animation::Duration() const {
  double duration = 0;
  for (const AnimationChannel& channel : channels) {
    duration = std::max<double>(duration, channel.times->back());
  }
  return duration;
}

std::vector<double> Sample(const AnimationChannel& channel, double time) {
  return Curve(channel).At(time);
}

}  // namespace rasterd
