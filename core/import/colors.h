#pragma once
#include <limits>
#include <span>

#include "core/base/buffer.h"
#include "core/math/color.h"
#include "core/math/vector.h"

namespace rasterd {

// The default material's colour, for what is left uncoloured among coloured things.
inline constexpr Rgba8 kPlainColor = {188, 188, 188, 255};

// Stands in for the colour of a vertex that has none, and becomes white.
inline constexpr float kNoChannel = std::numeric_limits<float>::quiet_NaN();
inline constexpr Vec3f kUncolored = {kNoChannel, kNoChannel, kNoChannel};

// Rounds sRGB colours, whose channels run from 0 to 1, to opaque 8-bit ones. If any channel is
// plainly above 1, they all run to 255.
Buffer<Rgba8> QuantizeColors(std::span<const Vec3f> colors);

Buffer<Color> LinearColors(std::span<const Rgba8> colors);

}  // namespace rasterd
