#pragma once
#include <array>
#include <cstdint>

#include "core/math/vector.h"

namespace rasterd {

// Linear light, with straight alpha.
struct Color {
  float r, g, b, a;

  bool operator==(const Color&) const = default;
};

inline constexpr Color kWhite = {1, 1, 1, 1};

// A stored pixel: sRGB unless said otherwise, with straight alpha.
struct Rgba8 {
  uint8_t r, g, b, a;

  bool operator==(const Rgba8&) const = default;
};

// The sRGB transfer function of IEC 61966-2-1, on values from 0 to 1. Exact, and slow.
double SrgbToLinear(double encoded);
double LinearToSrgb(double linear);

// The linear value of each 8-bit code.
const std::array<float, 256>& LinearOfSrgb8();

Color ColorFromSrgb(double r, double g, double b, double alpha = 1);
Color ColorFromSrgb(Rgba8 pixel);
// The nearest codes, and opaque.
Rgba8 ToSrgb8(Vec3f linear);

}  // namespace rasterd
