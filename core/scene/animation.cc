#include "core/scene/animation.h"

#include <algorithm>
#include <cmath>
#include <numeric>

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

}  // namespace

double Animation::Duration() const {
  double duration = 0;
  for (const AnimationChannel& channel : channels) {
    duration = std::max<double>(duration, channel.times->back());
  }
  return duration;
}

// Appendix C of the glTF 2.0 specification.
std::vector<double> Sample(const AnimationChannel& channel, double time) {
  const bool cubic = channel.interpolation == Interpolation::kCubicSpline;
  const auto element = [&](size_t index) {
    const float* first = channel.values->data() + index * channel.width;
    return Value(first, first + channel.width);
  };
  const auto value = [&](size_t key) { return element(cubic ? 3 * key + 1 : key); };

  const Buffer<float>& times = *channel.times;
  // Rounded as the keys were, so that a time typed as 0.1 reaches the key at 0.1.
  const size_t next = std::ranges::upper_bound(times, static_cast<float>(time)) - times.begin();
  if (next == 0) return value(0);
  const size_t key = next - 1;
  if (next == times.size() || channel.interpolation == Interpolation::kStep) return value(key);

  const double span = double{times[next]} - times[key];
  const double t = std::max(0.0, (time - times[key]) / span);
  if (cubic) {
    const double rise = t * t * (3 - 2 * t);
    const Value tangents =
        Mix(element(3 * key + 2), t * (1 - t) * (1 - t), element(3 * next), t * t * (t - 1));
    return Mix(Mix(value(key), 1 - rise, value(next), rise), 1, tangents, span);
  }
  if (channel.property == AnimatedProperty::kRotation) return Slerp(value(key), value(next), t);
  return Mix(value(key), 1 - t, value(next), t);
}

}  // namespace rasterd
