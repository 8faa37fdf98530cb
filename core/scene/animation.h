#pragma once
#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <vector>

#include "core/base/buffer.h"
#include "core/math/vector.h"

namespace rasterd {

enum class AnimatedProperty {
  kPlacement,  // numbers of the node's placement, which it must have
  kMorphWeights,
  kVisibility,  // above 0 is visible
};

enum class Interpolation {
  kStep,
  kLinear,
  kSpherical,    // of a quaternion
  kMatrix,       // of 16 numbers by rows: rotation, scale and translation each go their own way
  kCubicSpline,  // as in glTF
  kSpans,        // of one number, with a CurveSpan from each key to the next
};

// How a curve goes from one key to the next.
struct CurveSpan {
  enum class Shape : uint8_t { kHold, kJump, kLine, kBezier };  // a jump is to the next value

  Shape shape;
  // A Bezier curve's handles, in seconds and in value: on from this key, and back from the next.
  Vec2f leaving;
  Vec2f arriving;
};

// What a curve does outside its keys.
struct Extrapolation {
  // kClimb repeats the curve, each time from the value at which it ended.
  enum class Mode { kHold, kSlope, kRepeat, kMirror, kClimb };

  Mode mode = Mode::kHold;
  double repeats = std::numeric_limits<double>::infinity();  // after these, the value holds
};

// How a channel's value meets the one that the node, or an earlier channel, has given.
enum class ChannelBlend { kReplace, kAdd, kMultiply };

// Some numbers of one node over time. Channels may share their keys.
struct AnimationChannel {
  int32_t node = 0;
  AnimatedProperty property = AnimatedProperty::kPlacement;
  size_t first = 0;  // the place of the first number among those of the property
  size_t width = 1;  // numbers in one value; those of a placement must all be there
  Interpolation interpolation = Interpolation::kLinear;
  std::shared_ptr<const Buffer<float>> times;  // in seconds; finite, never falling, at least one
  // A value for each time; for a cubic spline, an in-tangent, a value and an out-tangent.
  std::shared_ptr<const Buffer<float>> values;
  std::shared_ptr<const Buffer<CurveSpan>> spans;  // for kSpans: one less than the times, or more
  Extrapolation before;
  Extrapolation after;
  ChannelBlend blend = ChannelBlend::kReplace;
  double weight = 1;  // of the blend
};

struct Animation {
  std::string name;
  std::vector<AnimationChannel> channels;  // played in this order

  // The time of the last key.
  [[nodiscard]] double Duration() const;
};

// The channel's value at `time`.
std::vector<double> Sample(const AnimationChannel& channel, double time);

}  // namespace rasterd
