#pragma once
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/base/buffer.h"

namespace rasterd {

enum class AnimatedProperty { kTranslation, kRotation, kScale, kMorphWeights };
enum class Interpolation { kStep, kLinear, kCubicSpline };

// One property of one node over time, as in glTF. Channels may share their keys.
struct AnimationChannel {
  int32_t node = 0;  // has a placement, unless its morph weights are what moves
  AnimatedProperty property = AnimatedProperty::kTranslation;
  Interpolation interpolation = Interpolation::kLinear;
  size_t width = 3;                            // numbers in one value
  std::shared_ptr<const Buffer<float>> times;  // in seconds; finite, never falling, at least one
  // A value for each time; for a cubic spline, an in-tangent, a value and an out-tangent.
  std::shared_ptr<const Buffer<float>> values;
};

struct Animation {
  std::string name;
  std::vector<AnimationChannel> channels;

  // The time of the last key.
  [[nodiscard]] double Duration() const;
};

// The channel's value at `time`. The first key holds before it, and the last one after.
std::vector<double> Sample(const AnimationChannel& channel, double time);

}  // namespace rasterd
