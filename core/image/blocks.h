#pragma once
#include <array>
#include <cstdint>

#include "core/math/color.h"

// The block compressions of graphics cards. Each function reads 8 or 16 bytes.
namespace rasterd {

using PixelBlock = std::array<Rgba8, 16>;  // 4 by 4, row by row

PixelBlock DecodeBc1(const uint8_t* bytes);
PixelBlock DecodeBc2(const uint8_t* bytes);
PixelBlock DecodeBc3(const uint8_t* bytes);
// Grey. A signed value of -1 becomes 0.
PixelBlock DecodeBc4(const uint8_t* bytes, bool is_signed);
// Two components of a normal. Blue is the third.
PixelBlock DecodeBc5(const uint8_t* bytes, bool is_signed);
PixelBlock DecodeBc7(const uint8_t* bytes);

}  // namespace rasterd
