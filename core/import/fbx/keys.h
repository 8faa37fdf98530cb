#pragma once
#include <array>
#include <cstdint>
#include <span>

#include "core/scene/animation.h"

namespace rasterd::fbx {

// A key's flags, as the FBX SDK's FbxAnimCurveDef names them.
inline constexpr uint32_t kConstant = 0x2;
inline constexpr uint32_t kLinear = 0x4;
inline constexpr uint32_t kCubic = 0x8;
inline constexpr uint32_t kConstantNext = 0x100;
inline constexpr uint32_t kTangentTcb = 0x200;
inline constexpr uint32_t kTangentUser = 0x400;
inline constexpr uint32_t kTangentBreak = 0x800;
inline constexpr uint32_t kTangentClamp = 0x1000;
inline constexpr uint32_t kTimeIndependent = 0x2000;
inline constexpr uint32_t kClampProgressive = 0x4000;
inline constexpr uint32_t kWeightedRight = 0x1000000;
inline constexpr uint32_t kWeightedNextLeft = 0x2000000;

// A key, with what it says of the span up to the next one.
struct Key {
  double seconds = 0;
  double value = 0;
  uint32_t flags = kLinear;
  // The slopes at the start and the end of the span; or tension, continuity and bias.
  std::array<double, 3> data = {0, 0, 0};
  // The shares of the span that its two handles take.
  double right_weight = 1.0 / 3;
  double next_left_weight = 1.0 / 3;
};

// The span from key `i` to the next. Files leave out the slopes of automatic tangents.
CurveSpan SpanAfter(std::span<const Key> keys, size_t i);

}  // namespace rasterd::fbx
