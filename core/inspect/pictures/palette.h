#pragma once
#include "core/math/color.h"
#include "core/math/vector.h"

// Colours that stay apart with any common kind of colour blindness.
namespace rasterd {

// From Okabe and Ito's set.
inline constexpr Rgba8 kSkyBlue = {86, 180, 233, 255};
inline constexpr Rgba8 kBlue = {0, 114, 178, 255};
inline constexpr Rgba8 kOrange = {230, 159, 0, 255};
inline constexpr Rgba8 kVermilion = {213, 94, 0, 255};
inline constexpr Rgba8 kYellow = {240, 228, 66, 255};

inline constexpr Rgba8 kSlate = {74, 80, 94, 255};
inline constexpr Rgba8 kSilver = {196, 200, 208, 255};
inline constexpr Rgba8 kInk = {14, 16, 22, 255};
inline constexpr Rgba8 kClear = {0, 0, 0, 0};

// The nearest code to a value from 0 to 1. Other values are clamped, and NaN gives 0.
inline uint8_t ToCode(float value) {
  return value > 0 ? static_cast<uint8_t>(static_cast<int>(std::min(value, 1.0F) * 510 + 1) / 2)
                   : 0;
}

// `from`, moved by `amount` 255ths towards `to`.
constexpr Rgba8 Mix(Rgba8 from, Rgba8 to, int amount) {
  const auto mix = [amount](int a, int b) {
    return static_cast<uint8_t>((a * (255 - amount) + b * amount + 127) / 255);
  };
  return {mix(from.r, to.r), mix(from.g, to.g), mix(from.b, to.b), mix(from.a, to.a)};
}

// Viridis, whose lightness rises evenly from 0 to 1.
Rgba8 Ramp(float position);

}  // namespace rasterd
