#pragma once
#include <array>

#include "core/math/vector.h"

// The built-in environment: a dim grey room with four round soft boxes. In its axes, +Y is up and
// the viewer is towards +Z.
namespace rasterd::studio {

struct SoftBox {
  Vec3f direction;   // unit length
  float irradiance;  // over pi, on a surface that faces it
};

inline constexpr std::array<SoftBox, 4> kSoftBoxes = {{
    {{-0.52F, 0.68F, 0.517F}, 0.90F},   // key
    {{0.85F, 0.10F, 0.517F}, 0.14F},    // fill
    {{0.55F, 0.50F, -0.669F}, 0.45F},   // rim
    {{-0.84F, 0.05F, -0.540F}, 0.16F},  // kicker
}};
inline constexpr float kBoxRadius = 0.35F;  // as a chord of the unit sphere
inline constexpr float kCeiling = 0.36F;
inline constexpr float kFloor = 0.16F;
// The left wall is this much brighter and the right one darker, so a metal box shows two sides.
inline constexpr float kSideways = 0.09F;

}  // namespace rasterd::studio
