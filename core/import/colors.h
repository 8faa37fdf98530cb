#pragma once
#include <span>

#include "core/base/buffer.h"
#include "core/math/color.h"
#include "core/math/vector.h"

namespace rasterd {

// The default material's colour, for what is left uncoloured among coloured things.
inline constexpr Rgba8 kPlainColor = {188, 188, 188, 255};

// Rounds sRGB colours with alpha, whose channels run from 0 to 1, to 8 bits. If any colour channel
// is plainly above 1, they all run to 255; likewise alpha. Alpha that is 0 throughout is unused.
Buffer<Rgba8> QuantizeColors(std::span<const Vec4f> colors);

Buffer<Color> LinearColors(std::span<const Rgba8> colors);

}  // namespace rasterd
