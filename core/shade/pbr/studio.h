#pragma once
#include <array>

#include "core/math/vector.h"

// The built-in environment: a grey room with four soft boxes. In its axes, +Y is up and the viewer
// is towards +Z.
namespace rasterd::studio {

struct SoftBox {
  Vec3f direction;   // unit length
  float irradiance;  // over pi, on a surface that faces it
  float tallness;    // its height over its width
};

inline constexpr std::array<SoftBox, 4> kSoftBoxes = {{
    {{-0.45F, 0.71F, 0.542F}, 0.95F, 1.2F},  // key
    {{0.90F, 0.05F, 0.433F}, 0.06F, 3},      // fill
    {{0.42F, 0.58F, -0.698F}, 0.25F, 0.4F},  // rim
    {{-0.84F, 0.05F, -0.540F}, 0.16F, 3},    // kicker
}};
// Of a disc as large as each box, as a chord of the unit sphere.
inline constexpr float kBoxRadius = 0.35F;

// A pale floor ends against dark walls, which brighten up to the ceiling. That horizon is what
// makes a mirror look like one.
inline constexpr float kFloor = 0.24F;
inline constexpr float kWalls = 0.015F;
inline constexpr float kCeiling = 0.42F;
// All three are brighter to the left and behind, so a metal box shows two sides, and edges shine.
inline constexpr float kLeftwards = 0.6F;
inline constexpr float kBackwards = 0.25F;
// And they are lighter and darker by turns, which gives upright metal its streaks.
inline constexpr float kPanels = 0.95F;

}  // namespace rasterd::studio
